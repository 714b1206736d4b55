/* Strangers' text, made fit for a terminal or a page. Plain text is valid UTF-8 without what would move the
 * cursor or reorder its neighbours: C0 and C1 controls, line and paragraph separators, and the marks,
 * embeddings, overrides and isolates of direction. */
#pragma once

#include "base/memory.h"

bool is_plain_text(slice text);
/* Appends the text with a space for each control or separator, nothing for those of direction, and U+FFFD for
 * each byte that is not UTF-8. */
void plain_text_add(buffer *out, slice text);
/* The same, for the caller to g_free. */
char *plain_text_copy(slice text);
