/* Finds what identifies a person or a handset in free text, by its kind and in any usual spelling. */
#pragma once

#include "base/memory.h"

/* What stands for an id. Being only dots, it is no keyword to either method. */
#define ID_MASK "..."

/* Appends `text` with these masked: IMEIs, IMSIs and phone numbers, whole, in groups or in base64; 12 or more
 * hex digits; UUIDs; e-mail, IP and MAC addresses. It sees through escapes (%2D, \x2d, \u002d, &#45;) and
 * other scripts' digits, dashes and spaces. True if it masked any. */
bool mask_ids(slice text, buffer *out);
/* Whether it has bytes that mask_ids may read as others. */
bool may_hide_ids(slice text);
/* As mask_ids, for the name of a model, which may be nine digits. */
bool mask_ids_in_model(slice name, buffer *out);
/* As mask_ids, for a file's name, in which 20260131235958 and 1769900398 are times. */
bool mask_ids_in_file_name(slice name, buffer *out);
/* A message as plain text, with the IMEIs and phone numbers masked that a file's name or an argument brought
 * into it. The caller g_frees it. */
char *message_copy(slice message);
