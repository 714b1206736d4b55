/* Evidence as bytes, for a repository to keep. Decoding several into one is merging them. */
#pragma once

#include "recognize/evidence.h"

/* Calls `write` with chunks of about 1 MiB, uncompressed. The same evidence may give other bytes. */
bool evidence_encode(evidence *self, tacit_writer *write, void *context, tacit_error **error);

typedef struct evidence_decoder evidence_decoder;

/* Adds to `into`, which nothing else may change or read until the decoder is freed. Unless `only_key` is
 * empty, it skips the other devices. */
evidence_decoder *evidence_decoder_new(evidence *into, slice only_key);
/* Takes the chunks of any number of encodings, whole and in order. Other bytes are TACIT_ERROR_DAMAGED. */
bool evidence_decode(evidence_decoder *self, slice chunk, tacit_error **error);
void evidence_decoder_free(evidence_decoder *self);
