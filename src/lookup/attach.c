/* Every row that fits a device offers its cells, with a rank. A higher rank replaces a lower one, and equal
 * ranks are shown side by side, since one code can have several names. */
#include "lookup/attach.h"

#include "base/error.h"
#include "ingest/layout.h"
#include "ingest/log/roles.h"
#include "lookup/makers.h"
#include "recognize/learned/names.h"
#include "store/catalogs.h"

#define BESIDE " / "

enum { LONGEST_JOINED = 200 };

/* From the weakest fit. Among equal fits a later catalogue wins, and then a row of the device's own brand. */
typedef enum { BY_MARKETING_NAME = 1, BY_MODEL, BY_TAC } fit;

typedef struct attachment {
    tacit_devices *devices;
    repository *store;
    bool adds_tacs;
    uint32_t *ranks; /* one for each cell */
    size_t rank_count, rank_capacity;

    fit by_name; /* what `names` holds in this pass */
    size_t name_column;
    dictionary names;       /* bare keys */
    uint32_t *first, *next; /* for each name its first row, and for each row the next with that name */

    uint32_t age; /* of the catalogue that is read */
    GArray *columns;
    buffer scratch;
} attachment;

static bool add_headings(void *context, const catalog *each, tacit_error **error G_GNUC_UNUSED) {
    tacit_devices *devices = context;
    for (slice rest = each->headings; rest.size;) {
        slice heading = slice_take(&rest, '\t');
        g_autofree char *name = g_utf8_make_valid(heading.data, (gssize)heading.size);
        if (devices_column(devices, name) == NO_COLUMN)
            g_ptr_array_add(devices->names, g_steal_pointer(&name));
    }
    return devices->names->len <= ANSWER_CELLS + MOST_CATALOG_COLUMNS ||
           fail(error, "the catalogues have more than %d columns, which is the limit", MOST_CATALOG_COLUMNS);
}

bool catalog_add_columns(tacit_devices *devices, repository *store, tacit_error **error) {
    return catalogs_each(store, add_headings, devices, error);
}

/* The text to store when an equal rank offers `value`. */
static slice join_values(attachment *self, const char *held, slice value) {
    g_auto(GStrv) parts = g_strsplit(held, BESIDE, 0);
    bool is_there = slice_equal(slice_of(held), value) || strlen(held) + value.size > LONGEST_JOINED;
    for (char **part = parts; *part && !is_there; part++)
        is_there = strlen(*part) == value.size && slice_starts_nocase(value, slice_of(*part));
    if (is_there)
        return slice_of(held);
    self->scratch.size = 0;
    buffer_printf(&self->scratch, "%s" BESIDE "%.*s", held, (int)value.size, value.data);
    return buffer_text(&self->scratch);
}

static bool offer(attachment *self, size_t row, slice cells, fit how, bool is_own_brand) {
    size_t width = self->devices->names->len, needed = self->devices->rows * width;
    if (!RESERVE(self->ranks, self->rank_capacity, needed))
        return false;
    for (; self->rank_count < needed; self->rank_count++)
        self->ranks[self->rank_count] = 0;
    uint32_t rank = (uint32_t)how << 30 | self->age << 1 | is_own_brand;
    for (guint index = 0; index < self->columns->len; index++) {
        slice value = slice_take(&cells, '\t');
        int column = g_array_index(self->columns, int, index);
        uint32_t *held = &self->ranks[row * width + (size_t)column];
        if (column < ANSWER_CELLS || !value.size || rank < *held)
            continue;
        if (rank == *held)
            value = join_values(self, devices_row(self->devices, row)[column], value);
        *held = rank;
        if (!devices_set(self->devices, row, (size_t)column, value))
            return false;
    }
    return !self->scratch.failed;
}

static uint32_t find_name(attachment *self, slice name, slice brand) {
    self->scratch.size = 0;
    name_bare_key(name, brand, &self->scratch);
    return self->scratch.size ? dictionary_find(&self->names, buffer_text(&self->scratch)) : NO_ID;
}

static bool offer_by_name(attachment *self, const catalog_row *offered, uint32_t name) {
    for (uint32_t row = name == NO_ID ? 0 : self->first[name]; row; row = self->next[row]) {
        const char **cells = devices_row(self->devices, row);
        slice own = slice_of(cells[self->name_column]), brand = slice_of(cells[CELL_BRAND]);
        makers_relation makers = compare_makers(brand, offered->brand);
        bool fits =
            (names_match(own, offered->model, brand) || names_match(own, offered->model, offered->brand)) &&
            !(makers == MAKERS_DIFFER && key_is_common(self->names.texts[name]));
        if (fits && !offer(self, row, offered->cells, self->by_name, makers == MAKERS_AGREE))
            return false;
    }
    return true;
}

static bool attach_row(void *context, const catalog_row *offered, tacit_error **error) {
    attachment *self = context;
    if (!offered->tac.size) {
        /* Either side may spell the model with a brand that only the list names. */
        uint32_t plain = find_name(self, offered->model, SLICE("")),
                 bare = find_name(self, offered->model, offered->brand);
        g_autofree char *full = g_strdup_printf("%.*s %.*s", (int)offered->brand.size, offered->brand.data,
                                                (int)offered->model.size, offered->model.data);
        uint32_t branded = find_name(self, slice_of(full), SLICE(""));
        return (offer_by_name(self, offered, plain) &&
                (bare == plain || offer_by_name(self, offered, bare)) &&
                (branded == plain || branded == bare || offer_by_name(self, offered, branded))) ||
               fail_memory(error);
    }
    if (self->by_name != BY_MODEL)
        return true;
    size_t row = self->adds_tacs ? devices_add(self->devices, offered->tac)
                                 : devices_find(self->devices, offered->tac);
    return row < FIRST_DEVICE_ROW || (row != NO_ID && offer(self, row, offered->cells, BY_TAC, true)) ||
           fail_memory(error);
}

static bool attach_catalog(void *context, const catalog *each, tacit_error **error) {
    attachment *self = context;
    self->age++;
    g_array_set_size(self->columns, 0);
    for (slice rest = each->headings; rest.size;) {
        slice heading = slice_take(&rest, '\t');
        g_autofree char *name = g_strndup(heading.data, heading.size);
        int column = devices_column(self->devices, name);
        g_array_append_val(self->columns, column);
    }
    return catalogs_each_row(self->store, each, attach_row, self, error);
}

static bool index_names(attachment *self) {
    size_t count = self->devices->rows;
    dictionary_clear(&self->names);
    free(self->first);
    if (!(self->first = calloc(2 * count, sizeof *self->first)))
        return false;
    self->next = self->first + count;
    for (uint32_t row = FIRST_DEVICE_ROW; row < count; row++) {
        const char **cells = devices_row(self->devices, row);
        self->scratch.size = 0;
        name_bare_key(slice_of(cells[self->name_column]), slice_of(cells[CELL_BRAND]), &self->scratch);
        if (!self->scratch.size)
            continue;
        uint32_t name = dictionary_add(&self->names, buffer_text(&self->scratch));
        if (name == NO_ID)
            return false;
        self->next[row] = self->first[name];
        self->first[name] = row;
    }
    return !self->scratch.failed;
}

static bool attach_by(attachment *self, fit by_name, size_t name_column, tacit_error **error) {
    self->by_name = by_name;
    self->name_column = name_column;
    self->age = 0;
    return (index_names(self) || fail_memory(error)) &&
           catalogs_each(self->store, attach_catalog, self, error);
}

bool catalog_attach(tacit_devices *devices, repository *store, bool adds_tacs, tacit_error **error) {
    if (devices->names->len == ANSWER_CELLS)
        return true;
    g_autoptr(GArray) columns = g_array_new(FALSE, FALSE, sizeof(int));
    attachment self = {.devices = devices, .store = store, .adds_tacs = adds_tacs, .columns = columns};
    bool ok = attach_by(&self, BY_MODEL, CELL_MODEL, error);
    /* A price list knows phones by the names that another catalogue has just given them. */
    for (guint column = ANSWER_CELLS; ok && column < devices->names->len; column++)
        if (name_matches(devices->names->pdata[column], "marketingname commercialname name"))
            ok = attach_by(&self, BY_MARKETING_NAME, column, error);
    free(self.ranks);
    free(self.first);
    dictionary_free(&self.names);
    buffer_free(&self.scratch);
    return ok;
}
