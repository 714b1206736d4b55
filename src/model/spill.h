/* Rows that don't fit in memory: added in any order, read back sorted. Those who count are handed a way to
 * open one, and so know nothing of files. One thread at a time. */
#pragma once

#include "base/slice.h"

#include <tacit/core.h>

typedef struct spill_row {
    slice major, minor; /* the order, by bytes */
    uint64_t count;
    slice value;
} spill_row;

/* Rows with equal keys come one after another. A row lasts for the call. */
typedef bool spill_visitor(void *context, const spill_row *row, tacit_error **error);

typedef struct spill spill;

struct spill {
    bool (*add)(spill *self, const spill_row *row, tacit_error **error);
    bool (*read)(spill *self, spill_visitor *visit, void *context, tacit_error **error);
    void (*close)(spill *self);
};

typedef spill *spill_opener(tacit_error **error);

static inline bool spill_add(spill *self, const spill_row *row, tacit_error **error) {
    return self->add(self, row, error);
}

static inline bool spill_read(spill *self, spill_visitor *visit, void *context, tacit_error **error) {
    return self->read(self, visit, context, error);
}

static inline void spill_free(spill *self) {
    if (self)
        self->close(self);
}
