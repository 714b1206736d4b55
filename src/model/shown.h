/* Text that is fit for a terminal, a line of TSV or a page: valid UTF-8, with spaces for control characters.
 */
#pragma once

#include "base/dictionary.h"

void add_shown(slice text, buffer *out);
/* A copy, which the caller frees. */
char *shown_text(const char *text);
/* As dictionary_add. */
uint32_t shown_text_add(dictionary *texts, slice text);
