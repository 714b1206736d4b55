/* The paper's binary vectors: one coordinate for each topic, set when a text has any of the topic's words.
 *
 * A topic is a line, "[NAME:] WORD WORD..." or "[NAME:] PHRASE, PHRASE...". */
#pragma once

#include "base/dictionary.h"
#include "stream/points/numbers.h"

/* Starts as {0}. */
typedef struct topics {
    char **lines, **names; /* each list ends with NULL */
    size_t count;
    dictionary phrases;
    GPtrArray *owners; /* for each phrase, a GArray of its topics */
    size_t longest_phrase;
} topics;

/* Errors leave the naming of the file to the caller. */
bool topics_parse(topics *self, slice text, tacit_error **error);
/* Adds a 1 for each topic among `terms`, which come from terms_split. */
void topics_mark(const topics *self, slice terms, coordinates *into);
void topics_free(topics *self);
