/* When two spellings name one model. */
#pragma once

#include "base/memory.h"

/* Appends the name's comparison key: its letters in lower case, its digits and +, in any script. So case,
 * spaces, %20 and punctuation make no difference, and "Zeta 4+" is not "Zeta 4". */
void name_key(slice name, buffer *out);

/* Appends the key less a leading `brand`, which may be empty, or a well-known brand that agrees with it:
 * "SAMSUNG SM-T332" gives "smt332". Names that match have the same bare key, so it can index a list; but
 * so have "Nokia X1" and "LG X1", which names_match tells apart. */
void name_bare_key(slice name, slice brand, buffer *out);

/* Whether they are one model, whatever the spelling and with or without a leading brand. `brand` is the
 * model's, or empty. A name with an empty key matches nothing. */
bool names_match(slice left, slice right, slice brand);

enum { KEY_GROWTH = 2 }; /* a key is at most this many times as long as its name */

/* Writes the key to `out`, and returns its size. */
size_t name_fold(slice name, char *out);
