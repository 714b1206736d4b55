/* One input, cut into blocks of whole rows that threads can take. */
#pragma once

#include "ingest/content.h"
#include "ingest/reader/block.h"

typedef struct input input;

/* Takes over the content. */
input *input_new(input_content opened, const tacit_options *options, section_binder *bind, void *context);
/* For text that was cut, between lines, from further on in a file: takes the layout from that file's start.
 * Fails for a file that cannot be cut so. Call it before input_next. */
bool input_borrow_head(input *self, const char *path, tacit_error **error);
/* Any number of threads may call it. At the end, `out->part` is NULL. Errors don't name the input. */
bool input_next(input *self, row_block *out, tacit_error **error);
void input_free(input *self);