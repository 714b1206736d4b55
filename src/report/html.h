/* Building a page that needs nothing but itself. */
#pragma once

#include "base/memory.h"

/* Appends the format as markup and every argument as text, so users' text can never become markup. */
void html_add(buffer *out, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Appends JSON as a block of data for the page's script. */
void html_add_data(buffer *out, const char *id, const buffer *json);

typedef struct page_frame {
    const char *title, *subject;
    const char *script;  /* or NULL */
    int refresh_seconds; /* or 0 */
    const char *style;   /* rules of its own, or NULL */
} page_frame;

/* Leaves the header open for a line about the page; html_end_header closes it. */
void html_begin(buffer *out, const page_frame *frame);
void html_end_header(buffer *out);
void html_end(buffer *out, const page_frame *frame);

/* A titled box, ended by html_end_card. A wide one takes a whole row. */
void html_begin_card(buffer *out, const char *id, const char *title, bool is_wide);
void html_end_card(buffer *out);
/* A headline figure, inside an element of the class "tiles". */
void html_add_tile(buffer *out, const char *value, const char *label, const char *note_format, ...)
    G_GNUC_PRINTF(4, 5);
