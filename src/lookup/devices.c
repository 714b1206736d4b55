#include "lookup/devices.h"

#include "base/error.h"
#include "base/json_text.h"
#include "base/options.h"
#include "base/plain_text.h"
#include "lookup/listings.h"
#include "lookup/makers.h"
#include "lookup/naming.h"
#include "model/imei.h"
#include "model/table.h"
#include "recognize/apple.h"
#include "store/catalogs.h"
#include "store/conclusions.h"
#include "store/stamp.h"

#include <math.h>
#include <sodium.h>

/* For more TACs than this, reading them all is quicker than asking for each. */
enum { FEW_KEYS = 1000 };

/* A model of less confidence is worth a person's look. */
#define SURE 0.9

static const char by_hand[] = "a manual answer", by_traffic[] = "the traffic",
                  by_inference[] = "inference from the traffic", by_apple[] = "Apple's identifier",
                  by_model[] = "the brand and model";

/* Of the values that a person or a catalogue can give. */
typedef struct provenance {
    const char *sources[FACTS];
    answer_status status;
    bool is_overruled;
} provenance;

typedef struct tac_slot {
    uint32_t tac, row; /* row 0 is a free slot */
} tac_slot;

struct tacit_devices {
    char *path;
    repository_stamp stamp;
    GPtrArray *headings; /* the catalogues' */
    GPtrArray *names;    /* of all columns */
    GArray *fields;      /* the columns of the whole record */
    bool keys_are_tacs;
    dictionary keys; /* a key's id is its row less FIRST_DEVICE_ROW */
    size_t rows, seen_end;
    const char **cells;
    provenance *origins;
    size_t cell_capacity, origin_capacity;
    dictionary texts; /* what the cells point to */
    arena numbers;

    /* The keys again, when they are TACs, in a table small enough to stay in the cache. */
    tac_slot *slots;
    unsigned slot_bits;
    uint64_t multiplier; /* random, since handsets choose their TACs */
};

/* Rows */

/* A row starts as tacit_devices_find gives it: the answer, then the catalogues' cells. */
static const char **cell_at(const tacit_devices *self, size_t row, int column) {
    size_t place = column < ANSWER_WIDTH       ? (size_t)column
                   : column < BUILT_IN_COLUMNS ? (size_t)column + self->headings->len
                                               : (size_t)column - BUILT_IN_COLUMNS + ANSWER_WIDTH;
    return &self->cells[row * self->names->len + place];
}

const char **devices_row(const tacit_devices *self, size_t row) {
    return cell_at(self, row, 0);
}

size_t devices_rows(const tacit_devices *self) {
    return self->rows;
}

size_t devices_seen_end(const tacit_devices *self) {
    return self->seen_end;
}

const char *devices_cell(const tacit_devices *self, size_t row, int column) {
    return *cell_at(self, row, column);
}

tacit_value devices_value(const tacit_devices *self, size_t row, int column) {
    return cell_value(devices_cell(self, row, column), column_type(column));
}

static int column_of_fact(listed_fact fact) {
    return fact == FACT_NAME ? COLUMN_NAME : fact == FACT_BRAND ? COLUMN_BRAND : COLUMN_TYPE;
}

const char *devices_source(const tacit_devices *self, size_t row, int column) {
    const provenance *origin = &self->origins[row];
    if (!*devices_cell(self, row, column))
        return NULL;
    for (listed_fact fact = 0; fact < FACTS; fact++)
        if (column == column_of_fact(fact))
            return origin->sources[fact];
    return column == COLUMN_MODEL && origin->status == STATUS_MANUAL ? by_hand : by_traffic;
}

bool devices_type_is_inferred(const tacit_devices *self, size_t row) {
    return self->origins[row].sources[FACT_TYPE] == by_inference;
}

bool devices_need_review(const tacit_devices *self, size_t row) {
    const provenance *origin = &self->origins[row];
    if (origin->status == STATUS_MANUAL || origin->status == STATUS_BOGUS ||
        origin->sources[FACT_NAME] == by_hand)
        return false;
    if (origin->status != STATUS_MODEL)
        return origin->status == STATUS_MIXED || !*devices_cell(self, row, COLUMN_NAME);
    tacit_value confidence = devices_value(self, row, COLUMN_CONFIDENCE);
    return confidence.type == TACIT_REAL && confidence.real < SURE;
}

/* Finding a row */

static size_t row_of_stranger(const tacit_devices *self, slice key) {
    return self->keys_are_tacs && tac_is_bogus(key) ? ROW_BOGUS : ROW_UNKNOWN;
}

size_t devices_find(const tacit_devices *self, slice key) {
    uint32_t id = dictionary_find(&self->keys, key);
    return id != NO_ID ? id + FIRST_DEVICE_ROW : row_of_stranger(self, key);
}

/* Four bits a digit. */
static uint32_t pack_tac(slice tac) {
    uint32_t halves[2];
    memcpy(halves, tac.data, sizeof halves);
    return (halves[0] & 0x0F0F0F0F) | (halves[1] & 0x0F0F0F0F) << 4;
}

static tac_slot *probe(const tacit_devices *self, uint32_t tac) {
    uint64_t mixed = tac * self->multiplier;
    for (size_t place = (mixed ^ mixed >> 32) * self->multiplier >> (64 - self->slot_bits);; place++) {
        tac_slot *slot = &self->slots[place & (((size_t)1 << self->slot_bits) - 1)];
        if (slot->tac == tac || !slot->row)
            return slot;
    }
}

static bool index_tacs(tacit_devices *self) {
    randombytes_buf(&self->multiplier, sizeof self->multiplier);
    self->multiplier |= 1;
    self->slot_bits = g_bit_storage(3 * self->rows);
    if (!(self->slots = calloc((size_t)1 << self->slot_bits, sizeof *self->slots)))
        return false;
    for (uint32_t id = 0; self->keys_are_tacs && id < self->keys.count; id++) {
        slice key = self->keys.texts[id];
        if (key.size == TAC_DIGITS)
            *probe(self, pack_tac(key)) = (tac_slot){pack_tac(key), id + FIRST_DEVICE_ROW};
    }
    return true;
}

size_t devices_find_parsed(const tacit_devices *self, slice key) {
    if (!self->keys_are_tacs)
        return devices_find(self, key);
    size_t row = probe(self, pack_tac(key))->row;
    return row ? row : row_of_stranger(self, key);
}

bool devices_have_tacs(const tacit_devices *self) {
    return self->keys_are_tacs;
}

bool devices_check_key(const tacit_devices *self, const tacit_options *options, tacit_error **error) {
    return self->keys_are_tacs != option_given(options, "key") ||
           fail_misuse(error, self->keys_are_tacs
                                  ? "this repository holds TACs, so leave out --key"
                                  : "this repository was learned with --key, so name that column with --key");
}

/* Columns */

int devices_width(const tacit_devices *self) {
    return (int)self->names->len;
}

const char *devices_column_name(const tacit_devices *self, int column) {
    return self->names->pdata[column];
}

int devices_column(const tacit_devices *self, const char *name) {
    int column = headings_find(self->names, name);
    for (int own = ANSWER_WIDTH; column == NO_HEADING && own < BUILT_IN_COLUMNS; own++)
        if (g_str_has_prefix(name, OWN_PREFIX) &&
            !strcmp(name + strlen(OWN_PREFIX), device_columns[own].name))
            column = own;
    return column;
}

bool devices_resolve(const tacit_devices *self, const char *flag, const char *name, int *column,
                     tacit_error **error) {
    if ((*column = devices_column(self, name)) != NO_HEADING)
        return true;
    g_autoptr(GString) list = g_string_new(NULL);
    for (int each = 0; each < devices_width(self); each++)
        g_string_append_printf(list, "%s%s", each ? ", " : "", devices_column_name(self, each));
    return fail_misuse(error,
                       "--%s %s: the repository has no such column, only %s; `tacit catalog` adds more", flag,
                       name, list->str);
}

void columns_include(GArray *columns, int column) {
    for (guint index = 0; index < columns->len; index++)
        if (g_array_index(columns, int, index) == column)
            return;
    g_array_append_val(columns, column);
}

static void choose_usual(const tacit_devices *self, column_purpose purpose, GArray *columns) {
    for (int column = 0; column < ANSWER_WIDTH; column++)
        if (purpose != FOR_ENRICH || device_columns[column].uses & ENRICHES)
            columns_include(columns, column);
    for (int column = BUILT_IN_COLUMNS; purpose != FOR_LEARN && column < devices_width(self); column++)
        columns_include(columns, column);
}

static void choose_attributes(GArray *columns) {
    for (int column = 0; column < BUILT_IN_COLUMNS; column++)
        if (device_columns[column].uses & IS_ATTRIBUTE)
            columns_include(columns, column);
}

GArray *devices_choose(const tacit_devices *self, column_purpose purpose, const tacit_options *options,
                       tacit_error **error) {
    g_autoptr(GArray) columns = g_array_new(FALSE, FALSE, sizeof(int));
    g_auto(GStrv) wanted = option_list(options, "add");
    if (purpose != FOR_ENRICH || !*wanted)
        choose_usual(self, purpose, columns);
    for (char **name = wanted; *name; name++) {
        int column;
        if (!g_ascii_strcasecmp(*name, "all") && devices_column(self, *name) == NO_HEADING) {
            choose_usual(self, purpose, columns);
            choose_attributes(columns);
        } else if (devices_resolve(self, "add", *name, &column, error)) {
            columns_include(columns, column);
        } else {
            return NULL;
        }
    }
    return g_steal_pointer(&columns);
}

tacit_table *devices_new_table(const tacit_devices *self, const GArray *columns) {
    tacit_table *table = table_new("");
    for (guint index = 0; index < columns->len; index++) {
        int column = g_array_index(columns, int, index);
        table_add_column(table, devices_column_name(self, column), column_type(column));
    }
    return table;
}

void devices_add_cells(const tacit_devices *self, size_t row, const GArray *columns, tacit_table *table) {
    for (guint index = 0; index < columns->len; index++)
        table_add_value(table, devices_value(self, row, g_array_index(columns, int, index)));
}

static void name_columns(tacit_devices *self) {
    for (int column = 0; column < BUILT_IN_COLUMNS; column++) {
        GString *name = g_string_new(device_columns[column].name);
        while (column >= ANSWER_WIDTH && headings_find(self->headings, name->str) != NO_HEADING)
            g_string_prepend(name, OWN_PREFIX);
        g_ptr_array_add(self->names, g_string_free(name, FALSE));
    }
    for (guint index = 0; index < self->headings->len; index++)
        g_ptr_array_add(self->names, plain_text_copy(slice_of(self->headings->pdata[index])));
    choose_usual(self, FOR_LOOKUP, self->fields);
    choose_attributes(self->fields);
}

/* Loading */

static bool set_text(tacit_devices *self, size_t row, int column, slice text) {
    uint32_t id = text.size ? shown_text_add(&self->texts, text) : 0;
    if (id != NO_ID)
        *cell_at(self, row, column) = text.size ? self->texts.texts[id].data : "";
    return id != NO_ID;
}

static bool add_row(tacit_devices *self, const device_record *known) {
    if (!RESERVE(self->cells, self->cell_capacity, (self->rows + 1) * self->names->len) ||
        !RESERVE(self->origins, self->origin_capacity, self->rows + 1))
        return false;
    size_t row = self->rows++;
    for (int column = 0; column < devices_width(self); column++)
        *cell_at(self, row, column) = "";
    self->origins[row] = (provenance){.status = STATUS_BOGUS};
    if (!known)
        return true;
    self->origins[row] = (provenance){{[FACT_NAME] = known->name ? by_hand : NULL,
                                       [FACT_BRAND] = known->brand_is_manual           ? by_hand
                                                      : known->found.brand_is_inferred ? by_inference
                                                                                       : by_traffic,
                                       [FACT_TYPE] = known->type_is_manual ? by_hand : by_inference},
                                      known->found.status,
                                      known->is_overruled};
    for (int column = 0; column < BUILT_IN_COLUMNS; column++)
        if (column_type(column) == TACIT_TEXT
                ? !set_text(self, row, column, record_text(known, column))
                : !(*cell_at(self, row, column) = record_number(known, column, &self->numbers)))
            return false;
    return true;
}

static bool add_record(void *context, const device_record *known, tacit_error **error) {
    tacit_devices *self = context;
    size_t count = self->keys.count;
    uint32_t id = dictionary_add(&self->keys, known->key);
    return (id != NO_ID && (id < count || add_row(self, known))) || fail_memory(error);
}

static device_record stranger(slice key, size_t row) {
    return (device_record){.key = key,
                           .found = {.status = row == ROW_BOGUS ? STATUS_BOGUS : STATUS_UNKNOWN,
                                     .confidence = NAN,
                                     .jaccard = NAN}};
}

static bool add_stranger(tacit_devices *self, slice key, tacit_error **error) {
    device_record known = stranger(key, row_of_stranger(self, key));
    return add_record(self, &known, error);
}

static bool add_listed(void *self, const catalog_row *row, tacit_error **error) {
    return add_stranger(self, row->tac, error);
}

static bool add_records(tacit_devices *self, repository *store, const dictionary *wanted,
                        tacit_error **error) {
    bool one_by_one = wanted && wanted->count <= FEW_KEYS;
    if (!one_by_one && !conclusions_read(store, SLICE(""), add_record, self, error))
        return false;
    for (size_t index = 0; wanted && index < wanted->count; index++)
        if ((one_by_one && !conclusions_read(store, wanted->texts[index], add_record, self, error)) ||
            !add_stranger(self, wanted->texts[index], error))
            return false;
    return true;
}

/* Whether a catalogue's value takes the place of the row's own: manual answers come first, then what was
 * observed or catalogued, then what was inferred. A brand keeps its own spelling. */
static bool yields_to(const tacit_devices *self, size_t row, listed_fact fact, const char *listed) {
    const char *own = devices_cell(self, row, column_of_fact(fact)),
               *source = self->origins[row].sources[fact];
    return (!*own && source != by_hand) ||
           (source == by_inference &&
            (fact != FACT_BRAND || compare_makers(slice_of(own), slice_of(listed)) == MAKERS_DIFFER));
}

static void take_listings(tacit_devices *self, const listings *listed) {
    for (size_t id = 0, row = FIRST_DEVICE_ROW; row < self->rows; id++, row++) {
        for (guint heading = 0; heading < self->headings->len; heading++)
            *cell_at(self, row, BUILT_IN_COLUMNS + (int)heading) = listings_cell(listed, id, heading);
        for (listed_fact fact = 0; fact < FACTS; fact++) {
            listed_value value = listings_fact(listed, id, fact);
            if (value.text && yields_to(self, row, fact, value.text)) {
                *cell_at(self, row, column_of_fact(fact)) = value.text;
                self->origins[row].sources[fact] = value.source;
            }
        }
    }
}

static bool join_catalogs(tacit_devices *self, repository *store, tacit_error **error) {
    if (!self->headings->len || !self->keys.count)
        return true;
    g_autofree sought_device *sought = g_try_new(sought_device, self->keys.count);
    if (!sought)
        return fail_memory(error);
    for (size_t row = FIRST_DEVICE_ROW; row < self->rows; row++)
        sought[row - FIRST_DEVICE_ROW] =
            (sought_device){devices_cell(self, row, COLUMN_MODEL), devices_cell(self, row, COLUMN_BRAND),
                            self->origins[row].is_overruled};
    listings *listed = listings_match(store, self->headings, &self->keys, sought, &self->texts, error);
    if (!listed)
        return false;
    take_listings(self, listed);
    listings_free(listed);
    return true;
}

/* What is still empty may follow from the model itself. */
static bool complete_rows(tacit_devices *self) {
    buffer scratch = {0};
    bool ok = true;
    for (size_t row = FIRST_DEVICE_ROW; ok && row < self->rows; row++, scratch.size = 0) {
        slice model = slice_of(devices_cell(self, row, COLUMN_MODEL));
        const char **sources = self->origins[row].sources, *type = apple_type(model);
        if (type && sources[FACT_TYPE] == by_inference) {
            *cell_at(self, row, COLUMN_TYPE) = type;
            sources[FACT_TYPE] = by_apple;
        }
        if (type && !*devices_cell(self, row, COLUMN_BRAND)) {
            *cell_at(self, row, COLUMN_BRAND) = "Apple";
            sources[FACT_BRAND] = by_apple;
        }
        if (model.size && !*devices_cell(self, row, COLUMN_NAME)) {
            slice brand = slice_of(devices_cell(self, row, COLUMN_BRAND));
            ok = set_text(self, row, COLUMN_NAME, name_of_model(brand, model, &scratch)) && !scratch.failed;
            sources[FACT_NAME] = apple_name(model) ? by_apple : by_model;
        }
    }
    buffer_free(&scratch);
    return ok;
}

static bool load_rows(tacit_devices *self, repository *store, const dictionary *wanted, bool with_unseen,
                      tacit_error **error) {
    device_record unknown = stranger(SLICE(""), ROW_UNKNOWN), bogus = stranger(SLICE(""), ROW_BOGUS);
    if (!add_row(self, NULL) || !add_row(self, &unknown) || !add_row(self, &bogus))
        return fail_memory(error);
    if (!repository_keys_are_tacs(store, &self->keys_are_tacs, error) ||
        !add_records(self, store, wanted, error))
        return false;
    self->seen_end = self->rows;
    return (!with_unseen || catalogs_each_tac(store, add_listed, self, error)) &&
           join_catalogs(self, store, error) &&
           ((complete_rows(self) && index_tacs(self)) || fail_memory(error));
}

tacit_devices *devices_load(repository *store, const dictionary *wanted, bool with_unseen,
                            tacit_error **error) {
    GPtrArray *headings = store ? listings_headings(store, error) : g_ptr_array_new();
    if (!headings)
        return NULL;
    tacit_devices *self = g_new(tacit_devices, 1);
    *self = (tacit_devices){.headings = headings,
                            .names = g_ptr_array_new_with_free_func(g_free),
                            .fields = g_array_new(FALSE, FALSE, sizeof(int))};
    name_columns(self);
    if (store && !load_rows(self, store, wanted, with_unseen, error))
        tacit_devices_free(g_steal_pointer(&self));
    return self;
}

static tacit_value published_value(const void *devices, size_t index, size_t field) {
    const tacit_devices *self = devices;
    return devices_value(self, FIRST_DEVICE_ROW + index, g_array_index(self->fields, int, field));
}

bool devices_publish(repository *store, tacit_error **error) {
    tacit_devices *self = devices_load(store, NULL, false, error);
    if (!self)
        return false;
    tacit_table *columns = devices_new_table(self, self->fields);
    bool ok = conclusions_publish(store, columns, self->keys.count, published_value, self, error);
    tacit_table_free(columns);
    tacit_devices_free(self);
    return ok;
}

/* The public snapshot */

tacit_devices *tacit_devices_open(const tacit_options *options, tacit_error **error) {
    const char *path = option_text(options, "db");
    repository_stamp stamp = path ? repository_stamp_take(path) : (repository_stamp){0};
    repository *store = repository_open(path, REPOSITORY_READ, options, error);
    tacit_devices *devices =
        store && repository_begin(store, error) ? devices_load(store, NULL, true, error) : NULL;
    repository_close(store);
    if (devices) {
        /* The caller may change its folder. */
        g_autofree char *folder = g_get_current_dir();
        devices->path = g_path_is_absolute(path) ? g_strdup(path) : g_build_filename(folder, path, NULL);
        devices->stamp = stamp;
    }
    return devices;
}

bool tacit_devices_are_stale(const tacit_devices *devices) {
    return !repository_stamp_is_current(&devices->stamp, devices->path);
}

tacit_device tacit_devices_lookup(const tacit_devices *devices, const char *text, size_t size) {
    tacit_device found = {.outcome = TACIT_MALFORMED, .problem = "the entry is empty", .row = ROW_NO_DEVICE};
    slice key = slice_trim((slice){text, text ? size : 0});
    if (!key.size)
        return found;
    if (devices->keys_are_tacs) {
        imei id;
        const skip_reason *reason = imei_parse(key, TAC_LOST_ZERO, &id);
        if (reason) {
            found.problem = reason->text;
            return found;
        }
        key = (slice){memcpy(found.tac, id.digits, TAC_DIGITS), TAC_DIGITS};
    }
    found.row = devices_find_parsed(devices, key);
    found.outcome = found.row < FIRST_DEVICE_ROW ? TACIT_UNKNOWN : TACIT_FOUND;
    found.problem = NULL;
    return found;
}

void tacit_devices_lookup_many(const tacit_devices *devices, const char *const *texts, const size_t *sizes,
                               size_t count, tacit_device *found) {
    for (size_t index = 0; index < count; index++)
        found[index] = tacit_devices_lookup(devices, texts[index], sizes[index]);
}

const char *const *tacit_devices_find(const tacit_devices *devices, const char *text) {
    tacit_device found = tacit_devices_lookup(devices, text, text ? strlen(text) : 0);
    return found.outcome == TACIT_FOUND ? cell_at(devices, found.row, 0) : NULL;
}

const char *tacit_devices_field_name(const tacit_devices *devices, size_t field) {
    return field < devices->fields->len
               ? devices_column_name(devices, g_array_index(devices->fields, int, field))
               : NULL;
}

tacit_type tacit_devices_field_type(const tacit_devices *devices, size_t field) {
    return field < devices->fields->len ? column_type(g_array_index(devices->fields, int, field))
                                        : TACIT_NULL;
}

const char *tacit_devices_column_name(const tacit_devices *devices, size_t column) {
    return column < ANSWER_WIDTH + devices->headings->len ? tacit_devices_field_name(devices, column) : NULL;
}

static tacit_value value_found(const tacit_devices *self, const tacit_device *found, int column) {
    return column == COLUMN_TAC && found->outcome != TACIT_FOUND ? cell_value(found->tac, TACIT_TEXT)
                                                                 : devices_value(self, found->row, column);
}

tacit_value tacit_devices_get(const tacit_devices *devices, const tacit_device *found, const char *field) {
    for (int column = 0; column < devices_width(devices); column++)
        if (!g_strcmp0(devices_column_name(devices, column), field))
            return value_found(devices, found, column);
    return cell_value("", TACIT_NULL);
}

void devices_add_json(const tacit_devices *self, const tacit_device *found, buffer *out) {
    for (guint field = 0; field < self->fields->len; field++) {
        int column = g_array_index(self->fields, int, field);
        tacit_value value = value_found(self, found, column);
        buffer_add_char(out, field ? ',' : '{');
        json_add_string(out, slice_of(devices_column_name(self, column)));
        buffer_add_char(out, ':');
        if (value.type == TACIT_TEXT)
            json_add_string(out, slice_of(value.text));
        else
            buffer_add(out, slice_of(value.type == TACIT_NULL ? "null" : value.text));
    }
    buffer_add_char(out, '}');
}

void tacit_devices_free(tacit_devices *devices) {
    if (!devices)
        return;
    g_free(devices->path);
    g_ptr_array_unref(devices->headings);
    g_ptr_array_unref(devices->names);
    g_array_unref(devices->fields);
    dictionary_free(&devices->keys);
    dictionary_free(&devices->texts);
    arena_free(&devices->numbers);
    free((void *)devices->cells);
    free(devices->origins);
    free(devices->slots);
    g_free(devices);
}
