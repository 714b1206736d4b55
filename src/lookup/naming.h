/* The words that a device is shown in. */
#pragma once

#include "base/dictionary.h"

#define DEVICE_TYPES "phone, feature-phone, tablet, watch, router or module"

/* One of DEVICE_TYPES, for our own word or a list's, such as "WLAN Router". NULL for any other. */
const char *device_type_named(slice word);

/* Whether devices of this type, which may be NULL, show other devices' models in their traffic. */
static inline bool serves_guests(const char *type) {
    return !g_strcmp0(type, "router") || !g_strcmp0(type, "module");
}

/* What people call the model, without a catalogue: Apple's name, or else the brand and model. Empty without a
 * model. It may lie in `scratch`, which starts empty, and is terminated if `model` is. */
slice name_of_model(slice brand, slice model, buffer *scratch);

/* As dictionary_add, for text that is made fit for a terminal or a page first. */
uint32_t shown_text_add(dictionary *texts, slice text);
