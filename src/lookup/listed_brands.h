/* The brands that catalogues give, for a method that learns from them which hosts are whose. */
#pragma once

#include "base/dictionary.h"
#include "store/repository.h"

/* Starts as {.store = ...}, inside a transaction. The catalogues are read at the first question. */
typedef struct listed_brands {
    repository *store;
    bool is_read;
    dictionary keys, brands; /* a key is a TAC, or a space and a model's bare key */
    uint32_t *by_key;        /* among the brands; NO_ID where rows disagree */
    size_t capacity;
    buffer scratch;
    tacit_error *error;
} listed_brands;

/* A catalog_brand_of, as recognize/method.h has it. */
const char *listed_brand(void *brands, slice key, slice model);
/* Frees it, and fails if the catalogues could not be read. */
bool listed_brands_finish(listed_brands *self, tacit_error **error);
