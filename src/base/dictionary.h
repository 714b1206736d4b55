/* Numbers distinct texts 0, 1, 2... in order of arrival. Keyed SipHash, since strangers choose the texts. */
#pragma once

#include "base/memory.h"

#include <stdint.h>

#define NO_ID UINT32_MAX

/* Starts as {0}. Any number of threads may read while none adds. */
typedef struct dictionary {
    slice *texts; /* by id, each also terminated */
    size_t count, capacity;
    struct dictionary_slot *slots;
    size_t slot_count;
    arena storage;
    unsigned char secret[16];
} dictionary;

/* The text's id, new or old. NO_ID when out of memory. */
uint32_t dictionary_add(dictionary *self, slice text);
/* NO_ID when absent. */
uint32_t dictionary_find(const dictionary *self, slice text);
size_t dictionary_bytes(const dictionary *self);
/* Empties it and keeps its memory. */
void dictionary_clear(dictionary *self);
void dictionary_free(dictionary *self);
