/* Text as terms: words in one case and Unicode form, emoji, and pairs of characters in scripts without
 * spaces. */
#pragma once

#include "base/dictionary.h"

/* Appends each term that is not in `stop_words`, which may be NULL, and a space after it. Links count only in
 * a text that has nothing else; @names, addresses, phone numbers and device ids never do. `scratch` is
 * reused. */
void terms_split(slice text, const dictionary *stop_words, buffer *scratch, buffer *out);

/* Adds the terms of `text`. False when out of memory. */
bool terms_collect(slice text, dictionary *into);

extern const char english_stop_words[];
