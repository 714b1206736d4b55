/* A user's list of devices, by TAC or by model: a catalogue, or a TAC list to audit. */
#pragma once

#include "ingest/reader/table_reader.h"
#include "model/imei.h"
#include "store/catalogs.h"

typedef struct device_list {
    table_reader *reader;
    const layout *shape;
    const char *name;
    int tac, model, brand; /* NO_COLUMN where it has none */
    lost_zeros lost;
    uint64_t zeros_restored;
} device_list;

/* Obeys tac-column, model-column and brand-column. Close it whether or not this succeeds. */
bool device_list_open(device_list *self, const char *path, const tacit_options *options, tacit_error **error);
/* Returns NULL, or why the row has no TAC. */
const skip_reason *device_list_tac(device_list *self, const slice *cells, imei *out);
/* Warns of skipped rows and restored zeros. */
bool device_list_finish(device_list *self, const tacit_options *options, tacit_error **error);
void device_list_close(device_list *self);

static inline slice device_list_cell(const slice *cells, int column) {
    return column == NO_COLUMN ? SLICE("") : catalog_value(slice_trim(cells[column]));
}

/* Whether a column of this name holds what a phone is called: its model, its marketing name, its aliases. */
bool is_naming_column(const char *name);
