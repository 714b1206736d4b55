/* What input.h does, for a typed source. */
#pragma once

#include "ingest/reader/block.h"
#include "ingest/typed/source.h"

typedef struct typed_input typed_input;

typed_input *typed_input_new(typed_source *from, const tacit_options *options, section_binder *bind,
                             void *context);
bool typed_input_next(typed_input *self, row_block *out, tacit_error **error);
void typed_input_free(typed_input *self);
