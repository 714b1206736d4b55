/* The resolved record of each TAC, in memory. Once loaded it never changes.
 *
 * Its columns are those of model/columns.h, and then the catalogues'. */
#pragma once

#include "base/dictionary.h"
#include "model/columns.h"
#include "store/repository.h"

#include <tacit/analysis.h>

/* The first rows stand for devices that the repository lacks, and have no TAC. The others are sorted by key,
 * up to those that only a catalogue or `wanted` has. */
enum { ROW_NO_DEVICE, ROW_UNKNOWN, ROW_BOGUS, FIRST_DEVICE_ROW };

/* Inside a transaction. Takes the TACs in `wanted`, perhaps with others; for NULL, every TAC that was seen
 * and, if `with_unseen`, those that only a catalogue has. With a NULL store it has only the columns. */
tacit_devices *devices_load(repository *store, const dictionary *wanted, bool with_unseen,
                            tacit_error **error);
/* Inside a writer's transaction: brings the view `tacs` up to date. */
bool devices_publish(repository *store, tacit_error **error);

bool devices_have_tacs(const tacit_devices *self);
/* Fails unless the option `key` is given exactly when the repository was learned with it. */
bool devices_check_key(const tacit_devices *self, const tacit_options *options, tacit_error **error);

size_t devices_rows(const tacit_devices *self);
/* The rows from here on are those that only a catalogue has. */
size_t devices_seen_end(const tacit_devices *self);
size_t devices_find(const tacit_devices *self, slice key);
/* The same, and quicker. If keys are TACs, `key` must be 8 digits. */
size_t devices_find_parsed(const tacit_devices *self, slice key);

/* "" when it is empty. */
const char *devices_cell(const tacit_devices *self, size_t row, int column);
tacit_value devices_value(const tacit_devices *self, size_t row, int column);
/* Where a built-in column's value comes from: "a manual answer", "the catalogue NAME". NULL without one. */
const char *devices_source(const tacit_devices *self, size_t row, int column);
bool devices_type_is_inferred(const tacit_devices *self, size_t row);
/* Whether it is doubtful, mixed or unnamed, and no person has settled it. */
bool devices_need_review(const tacit_devices *self, size_t row);
/* Appends the whole record as a JSON object, in which an empty value is null. */
void devices_add_json(const tacit_devices *self, const tacit_device *found, buffer *out);

int devices_width(const tacit_devices *self);
/* A built-in column gets this prefix when a catalogue has taken its name. An attribute always answers to it.
 */
#define OWN_PREFIX "tacit_"
const char *devices_column_name(const tacit_devices *self, int column);
/* By name, give or take case and punctuation; -1 when there is none. */
int devices_column(const tacit_devices *self, const char *name);
/* The same for a name that a user gave to --FLAG. The error lists the columns. */
bool devices_resolve(const tacit_devices *self, const char *flag, const char *name, int *column,
                     tacit_error **error);

/* What a job prints before the columns of the option `add`. Enriching takes those in place of its own, unless
 * they are `all`. */
typedef enum { FOR_LEARN, FOR_LOOKUP, FOR_ENRICH } column_purpose;
/* The columns, as ints, for the caller to free. */
GArray *devices_choose(const tacit_devices *self, column_purpose purpose, const tacit_options *options,
                       tacit_error **error);
/* Appends the column, unless it is there. */
void columns_include(GArray *columns, int column);
/* A table of model/table.h with those columns, and a row's cells for it. */
tacit_table *devices_new_table(const tacit_devices *self, const GArray *columns);
void devices_add_cells(const tacit_devices *self, size_t row, const GArray *columns, tacit_table *table);

/* A row's first cells, which are those of the answer's columns. */
const char **devices_row(const tacit_devices *self, size_t row);
