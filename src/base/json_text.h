/* Appending JSON values to a buffer, for output that is too large or too frequent to build as a tree. */
#pragma once

#include "base/memory.h"

/* With at most `digits` significant digits, in any locale; null when it is not finite. */
void json_add_number(buffer *out, double number, int digits);
/* Bytes that are not UTF-8 become replacement characters. */
void json_add_string(buffer *out, slice text);
/* Appends `before` as it is, then the text, or null when that is NULL or empty. */
void json_add_text_member(buffer *out, const char *before, const char *text);
/* An array of the texts, whose list ends with NULL. */
void json_add_strings(buffer *out, const char *const *texts);
