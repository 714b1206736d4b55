/* Makes agents and hints what evidence keeps: without personal data, and without detail that no method reads.
 */
#pragma once

#include "base/identities.h"
#include "base/plain_text.h"

/* Appends an agent decoded if it came in %XX, as plain text without space around it, with identities and
 * request ids masked, and with versions of three or more numbers cut to their first. */
void scrub_agent(slice agent, buffer *out);
/* The same for a Sec-CH-UA-Model, which is a model and nothing else. */
void scrub_hint(slice hint, buffer *out);

/* The steps of scrub_agent, for a cache to be asked between them. The first, which is quick, masks 14 or more
 * hex digits. The second masks shorter words that would make every request's agent a new one: those after a
 * name such as rid/ or trace=, and those that look drawn by lot. Each of the two returns `text` itself if it
 * has none, and otherwise the text of `scratch`, which starts empty. */
slice mask_long_hex(slice text, buffer *scratch);
slice mask_request_ids(slice text, buffer *scratch);
void scrub_folded_agent(slice agent, buffer *out);

/* In version 1 of the stored formats, an agent's text went on with this and its record's hint. */
#define MODEL_HINT_MARK "\nSec-CH-UA-Model: "

/* Cuts the mark and the hint off such a text, and returns the hint, which may be empty. */
slice take_stored_hint(slice *agent);
/* Scrubs both parts of such a text, as an earlier release let more through. */
void scrub_stored_agent(slice agent, buffer *out);
