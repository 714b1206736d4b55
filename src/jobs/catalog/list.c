#include "jobs/catalog/list.h"

#include "base/error.h"
#include "base/options.h"
#include "ingest/log/roles.h"
#include "ingest/source/source.h"
#include "recognize/learned/brands.h"
#include "recognize/learned/names.h"

#include <inttypes.h>

static const skip_reason not_a_tac = {"the TAC is not a number of 8 digits", false};

/* The likeliest to hold what a device announces come first. */
static const char *const model_names[] = {
    "internalmodelname internalmodel modelcode modelnumber modelno modelid",
    "model",
    "modelname devicemodel phonemodel handsetmodel",
    "*model code",
    "device phone handset terminal",
    "*marketing name *devicename *productname"};
static const char *const brand_names[] = {"brand retailbranding brandname",
                                          "make maker vendor oem *manufacturer *brand"};

bool is_naming_column(const char *name) {
    return name_matches(name, "*model *name *marketing *alias aka") &&
           !name_matches(name, "*brand *manufacturer *vendor *type *year osname *chipset *count *codename "
                               "*filename *username");
}

static bool holds_tacs(const sample *first_rows, int column, bool is_named) {
    size_t filled = 0, tacs = 0;
    for (size_t row = 0; row < first_rows->count; row++) {
        slice cell = slice_trim(sample_cell(first_rows, row, column));
        imei id;
        const skip_reason *reason = imei_parse(cell, TAC_LOST_ZERO, &id);
        filled += cell.size > 0;
        tacs += !reason || (is_named && reason == &imei_in_scientific_notation);
    }
    return tacs && 2 * tacs >= filled;
}

static bool holds_brands(const sample *first_rows, int column) {
    size_t brands = 0;
    buffer key = {0};
    for (size_t row = 0; row < first_rows->count; row++) {
        key.size = 0;
        name_key(sample_cell(first_rows, row, column), &key);
        const known_brand *brand = brand_leading(buffer_text(&key));
        brands += brand && strlen(brand->key) == key.size;
    }
    buffer_free(&key);
    return 3 * brands > first_rows->count;
}

static int find_tac(const layout *shape, const sample *first_rows) {
    for (int column = 0; column < (int)shape->width; column++)
        if (column_is_named(shape, column, "*tac *typeallocation *imei") &&
            !column_is_named(shape, column, "*contac") && holds_tacs(first_rows, column, true))
            return column;
    int column;
    return find_imei_column(shape, first_rows, &column, NULL) && column != NO_COLUMN &&
                   holds_tacs(first_rows, column, false)
               ? column
               : NO_COLUMN;
}

static int find_named(const device_list *self, const char *const *patterns, size_t count) {
    for (size_t index = 0; index < count; index++)
        for (int column = 0; column < (int)self->shape->width; column++)
            if (column != self->tac && column != self->model && column != self->brand &&
                column_is_named(self->shape, column, patterns[index]))
                return column;
    return NO_COLUMN;
}

static bool resolve(const device_list *self, const tacit_options *options, const char *flag, int *column,
                    tacit_error **error) {
    const char *given = option_text(options, flag);
    return !given || layout_resolve(self->shape, flag, given, column, error) ||
           error_prefix(error, self->name);
}

bool device_list_open(device_list *self, const char *path, const tacit_options *options,
                      tacit_error **error) {
    *self = (device_list){table_reader_open(path, options, error),
                          NULL,
                          source_name(path),
                          NO_COLUMN,
                          NO_COLUMN,
                          NO_COLUMN,
                          0,
                          0};
    if (!self->reader)
        return false;
    const layout *shape = self->shape = table_reader_layout(self->reader);
    const sample *first_rows = table_reader_sample(self->reader);
    if (!resolve(self, options, "tac-column", &self->tac, error) ||
        !resolve(self, options, "model-column", &self->model, error) ||
        !resolve(self, options, "brand-column", &self->brand, error))
        return false;
    if (self->tac == NO_COLUMN)
        self->tac = find_tac(shape, first_rows);
    if (self->tac != NO_COLUMN)
        self->lost = find_lost_zeros(first_rows, self->tac);
    if (self->brand == NO_COLUMN)
        self->brand = find_named(self, brand_names, G_N_ELEMENTS(brand_names));
    /* Osmocom's list calls both the brand and the model "name". */
    for (int column = 0; self->brand == NO_COLUMN && column < (int)shape->width; column++) {
        bool has_twin = shape->named && column + 1 < (int)shape->width &&
                        !g_ascii_strcasecmp(shape->names[column], "name") &&
                        !g_ascii_strcasecmp(shape->names[column + 1], "name");
        if (column != self->model && (has_twin || holds_brands(first_rows, column)))
            self->brand = column;
    }
    if (self->model == NO_COLUMN)
        self->model = find_named(self, model_names, G_N_ELEMENTS(model_names));
    return true;
}

const skip_reason *device_list_tac(device_list *self, const slice *cells, imei *out) {
    const skip_reason *reason = imei_parse(device_list_cell(cells, self->tac), self->lost, out);
    self->zeros_restored += !reason && out->zero_restored;
    return reason && reason != &imei_in_scientific_notation ? &not_a_tac : reason;
}

bool device_list_finish(device_list *self, const tacit_options *options, tacit_error **error) {
    if (self->zeros_restored)
        say(options, TACIT_WARNING,
            "%s: restored the leading zero that a spreadsheet dropped from %" PRIu64 " TAC%s", self->name,
            self->zeros_restored, plural(self->zeros_restored));
    return table_reader_finish(self->reader, options, error);
}

void device_list_close(device_list *self) {
    table_reader_close(self->reader);
}
