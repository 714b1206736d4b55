/* An Arrow batch of one column, over the caller's buffers. */
#pragma once

#include "ingest/typed/batch.h"

static inline typed_batch *batch_of_column(struct ArrowSchema *field, struct ArrowArray *values,
                                           tacit_error **error) {
    static const void *no_nulls[] = {NULL};
    struct ArrowSchema schema = {.format = "+s", .n_children = 1, .children = &field};
    struct ArrowArray table = {
        .length = values->length, .n_buffers = 1, .buffers = no_nulls, .n_children = 1, .children = &values};
    return typed_batch_new(&schema, &table, error);
}
