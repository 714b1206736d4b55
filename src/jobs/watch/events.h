/* What a stage of `watch` has to report, as JSON. */
#pragma once

#include "recognize/recent/lookout.h"
#include "store/conclusions.h"

/* The members of two arrays. Starts as {0}. */
typedef struct news {
    buffer newcomers, dissent;
    uint64_t all_newcomers, all_dissent; /* in the whole run */
} news;

void news_add_newcomer(news *self, const stored_answer *newcomer);
void news_add_dissent(news *self, slice key, const char *model, const char *rival, double share,
                      uint64_t handsets);
/* Appends "new":[...],"disagreeing":[...] and starts the next stage. */
void news_publish(news *self, buffer *out);
void news_free(news *self);
