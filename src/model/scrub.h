/* Takes personal data, and detail that no method reads, out of free text such as a User-Agent. */
#pragma once

#include "base/memory.h"
#include "base/plain_text.h"

/* What stands for an id. Being only dots, it is no keyword to either method. */
#define ID_MASK "..."

/* In version 1 of the stored formats, an agent's text went on with this and its record's hint. */
#define MODEL_HINT_MARK "\nSec-CH-UA-Model: "

/* Appends `text` with these masked: 14 or more hex digits, which covers IMEIs and IMSIs, also in groups or in
 * base64; UUIDs; phone numbers; e-mail, IP and MAC addresses. True if it masked any. */
bool mask_ids(slice text, buffer *out);

/* The quick first step of scrub_agent, which gives the same for its result as for `text`: runs of 14 or more
 * hex digits are masked. Returns `text` itself if it has none, and otherwise the text of `scratch`, which
 * starts empty. */
slice mask_request_ids(slice text, buffer *scratch);

/* Appends an agent as evidence keeps it: valid UTF-8, no control characters, no space around it, ids masked,
 * and versions of three or more numbers cut to their first. */
void scrub_agent(slice agent, buffer *out);
/* The same for a Sec-CH-UA-Model, which is a model and nothing else. */
void scrub_hint(slice hint, buffer *out);
/* Scrubs an agent that an earlier release stored, perhaps with MODEL_HINT_MARK and a hint, which stay. */
void scrub_stored_agent(slice agent, buffer *out);
