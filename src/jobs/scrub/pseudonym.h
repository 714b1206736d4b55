/* Keyed stand-ins for identifiers. Sites that share a key file must agree, so never change how they are made.
 */
#pragma once

#include "model/imei.h"

typedef struct pseudonyms {
    unsigned char serial_key[16], text_key[32];
} pseudonyms;

enum { PSEUDONYM_IMEI_SIZE = 15, PSEUDONYM_TEXT_SIZE = 16 };

/* From the secret in the file or, for NULL, from a random one. */
bool pseudonyms_init(pseudonyms *self, const char *key_path, tacit_error **error);
void pseudonyms_wipe(pseudonyms *self);

/* The TAC, another serial, and a wrong check digit, so that it is nobody's real IMEI. The serials of a TAC
 * are permuted, so two handsets never share one. An unknown serial is written as x. */
void pseudonym_of_imei(const pseudonyms *self, const imei *id, char out[PSEUDONYM_IMEI_SIZE]);
/* Lower-case letters, which no later masking takes for an id. */
void pseudonym_of_text(const pseudonyms *self, slice text, char out[PSEUDONYM_TEXT_SIZE]);
