/* The paper's keywords: its first stage, and the dictionary filter of its second. */
#pragma once

#include "base/dictionary.h"
#include "recognize/evidence.h"

/* Appends the agent in lower case, without its model hint, with a space for each of / ; ( ) , [ ] */
void keywords_prepare(slice agent, buffer *out);
/* False for a stop word, a word of only digits and dots, and an id. */
bool keyword_is_kept(slice word, const dictionary *stop_words);

/* Adds the words of a list, one or more a line, in lower case. False when out of memory. */
bool stop_words_add(dictionary *stop_words, slice list);
extern const char built_in_stop_words[];

/* The distinct kept keywords of every agent on a page. */
typedef struct keyword_index {
    dictionary words;
    uint32_t **lists; /* by agent: a count, then that many ids in `words` */
    struct keyword_worker *workers;
    unsigned worker_count;
} keyword_index;

/* Free the index whether or not this succeeds. */
bool keyword_index_build(keyword_index *self, const evidence_page *page, const dictionary *stop_words,
                         unsigned threads, tacit_error **error);
void keyword_index_free(keyword_index *self);
