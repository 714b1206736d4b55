/* The few conventions of User-Agents that are known before any traffic is seen. */
#pragma once

#include "recognize/learned/phrases.h"

/* How often a phrase with this cue is the model, until the traffic says otherwise. */
float cue_prior(cue which);

/* The field of Android's usual slot, or an empty span. */
span android_field(const sentence *agent);

/* The words of the field that convention takes for the model, and why. The whole field, if none does. */
cue field_cue(const sentence *agent, span field, span *name);

bool is_language_tag(const sentence *agent, span field);
bool is_apple_identifier(const sentence *agent, size_t index);

/* The well-known brand that the words start with, as a word or glued to a code; or NULL. */
const known_brand *leading_brand(const sentence *agent, span words);
