/* Every row that fits a device offers its cells, with a rank. A higher rank replaces a lower one, and equal
 * ranks are shown side by side, since one code can have several names. */
#include "lookup/listings.h"

#include "base/error.h"
#include "lookup/makers.h"
#include "lookup/naming.h"
#include "model/columns.h"
#include "recognize/apple.h"
#include "recognize/learned/names.h"
#include "store/catalogs.h"

#define BESIDE " / "

enum { LONGEST_JOINED = 200 };

/* From the weakest fit. Among equal fits a later catalogue wins, and then a row of the device's own brand. */
typedef enum { BY_MARKETING_NAME = 1, BY_MODEL, BY_TAC } fit;

typedef struct offered_cell {
    uint32_t text;
    uint32_t fit : 2, age : 29, is_own_brand : 1; /* all 0 while it is empty */
} offered_cell;

typedef enum { HOLDS_OTHER, HOLDS_NAMES, HOLDS_TYPES } heading_role;

struct listings {
    repository *store;
    const GPtrArray *headings;
    heading_role *roles;
    const dictionary *keys;
    const sought_device *devices;
    dictionary *texts;
    offered_cell *cells; /* for each device: one for each heading, then the facts */
    GArray *sources;     /* by age less one: ids in `texts` */

    fit by_name;            /* what `names` holds in this pass */
    const char **own_names; /* by device */
    dictionary names;       /* their bare keys */
    uint32_t *first, *next; /* one more than each name's first device, and than each device's next */

    uint32_t age;    /* of the catalogue that is read, from 1 */
    GArray *columns; /* its headings, among all */
    buffer scratch, joined;
};

int headings_find(const GPtrArray *headings, const char *heading) {
    g_autofree char *wanted = heading_fold(heading);
    for (guint index = 0; index < headings->len; index++) {
        g_autofree char *folded = heading_fold(headings->pdata[index]);
        if (!strcmp(folded, wanted))
            return (int)index;
    }
    return NO_HEADING;
}

static char *take_heading(slice *rest) {
    slice heading = slice_take(rest, '\t');
    return g_utf8_make_valid(heading.data, (gssize)heading.size);
}

static bool add_headings(void *context, const catalog *each, tacit_error **error) {
    GPtrArray *headings = context;
    for (slice rest = each->headings; rest.size;) {
        g_autofree char *heading = take_heading(&rest);
        if (headings_find(headings, heading) == NO_HEADING)
            g_ptr_array_add(headings, g_steal_pointer(&heading));
    }
    return headings->len <= MOST_CATALOG_COLUMNS ||
           fail(error, "the catalogues have more than %d columns, which is the limit", MOST_CATALOG_COLUMNS);
}

GPtrArray *listings_headings(repository *store, tacit_error **error) {
    g_autoptr(GPtrArray) headings = g_ptr_array_new_with_free_func(g_free);
    return catalogs_each(store, add_headings, headings, error) ? g_steal_pointer(&headings) : NULL;
}

static heading_role role_of(const char *heading) {
    static const char *const names[] = {"marketingname", "commercialname", "name", NULL},
                             *const types[] = {"devicetype", "type", "formfactor", "category", NULL};
    g_autofree char *folded = heading_fold(heading);
    return g_strv_contains(names, folded)   ? HOLDS_NAMES
           : g_strv_contains(types, folded) ? HOLDS_TYPES
                                            : HOLDS_OTHER;
}

static offered_cell *cell_at(const listings *self, size_t device, size_t column) {
    return &self->cells[device * (self->headings->len + FACTS) + column];
}

const char *listings_cell(const listings *self, size_t device, size_t heading) {
    const offered_cell *cell = cell_at(self, device, heading);
    return cell->fit ? self->texts->texts[cell->text].data : "";
}

listed_value listings_fact(const listings *self, size_t device, listed_fact fact) {
    size_t column = self->headings->len + fact;
    const char *text = listings_cell(self, device, column);
    if (!*text || (fact != FACT_NAME && strstr(text, BESIDE)))
        return (listed_value){0};
    uint32_t source = g_array_index(self->sources, uint32_t, cell_at(self, device, column)->age - 1);
    return (listed_value){text, self->texts->texts[source].data};
}

/* The text to store when an equal rank offers `value`. */
static slice join_values(listings *self, const char *held, slice value) {
    g_auto(GStrv) parts = g_strsplit(held, BESIDE, 0);
    bool is_there = slice_equal(slice_of(held), value) || strlen(held) + value.size > LONGEST_JOINED;
    for (char **part = parts; *part && !is_there; part++)
        is_there = strlen(*part) == value.size && slice_starts_nocase(value, slice_of(*part));
    if (is_there)
        return slice_of(held);
    self->joined.size = 0;
    buffer_printf(&self->joined, "%s" BESIDE "%.*s", held, (int)value.size, value.data);
    return buffer_text(&self->joined);
}

static uint32_t rank_of(offered_cell cell) {
    return (uint32_t)cell.fit << 30 | (uint32_t)cell.age << 1 | cell.is_own_brand;
}

static bool offer_cell(listings *self, size_t device, size_t column, slice value, offered_cell offer) {
    offered_cell *held = cell_at(self, device, column);
    if (!value.size || rank_of(offer) < rank_of(*held))
        return true;
    if (rank_of(offer) == rank_of(*held))
        value = join_values(self, listings_cell(self, device, column), value);
    if ((offer.text = shown_text_add(self->texts, value)) != NO_ID)
        *held = offer;
    return offer.text != NO_ID && !self->joined.failed;
}

/* Whether a row for the device's TAC names another model than the one that a person gave it. */
static bool is_outdated(const listings *self, const sought_device *device, const catalog_row *row) {
    if (!device->is_overruled || !*device->model)
        return false;
    slice model = slice_of(device->model), cells = row->cells;
    bool has_name = row->model.size;
    for (guint index = 0; index < self->columns->len; index++) {
        slice value = catalog_value(slice_take(&cells, '\t'));
        if (names_match(model, value, row->brand))
            return false;
        has_name |= value.size && self->roles[g_array_index(self->columns, int, index)] == HOLDS_NAMES;
    }
    return has_name;
}

static bool offer_row(listings *self, size_t device, const catalog_row *row, fit how, bool is_own_brand) {
    offered_cell offer = {0, how, self->age, is_own_brand};
    bool outdated = how == BY_TAC && is_outdated(self, &self->devices[device], row);
    slice cells = row->cells, name = SLICE("");
    const char *type = NULL;
    for (guint index = 0; index < self->columns->len; index++) {
        slice value = catalog_value(slice_take(&cells, '\t'));
        int column = g_array_index(self->columns, int, index);
        heading_role role = self->roles[column];
        /* Osmocom's list calls its brand "name". */
        if (role == HOLDS_NAMES && !name.size && !slice_equal(value, row->brand))
            name = value;
        if (role == HOLDS_TYPES && !type)
            type = device_type_named(value);
        if (!(outdated && role == HOLDS_NAMES) && !offer_cell(self, device, (size_t)column, value, offer))
            return false;
    }
    size_t facts = self->headings->len;
    if (outdated || !offer_cell(self, device, facts + FACT_TYPE, slice_of(type ? type : ""), offer))
        return outdated;
    if (how == BY_MARKETING_NAME)
        return true;
    slice brand = brand_of_maker(row->brand);
    self->scratch.size = 0;
    if (!name.size && !*self->devices[device].model)
        name = name_of_model(brand, row->model, &self->scratch);
    return offer_cell(self, device, facts + FACT_NAME, name, offer) &&
           offer_cell(self, device, facts + FACT_BRAND, brand, offer) && !self->scratch.failed;
}

static uint32_t find_name(listings *self, slice name, slice brand) {
    self->scratch.size = 0;
    name_bare_key(name, brand, &self->scratch);
    return self->scratch.size ? dictionary_find(&self->names, buffer_text(&self->scratch)) : NO_ID;
}

static bool offer_by_name(listings *self, const catalog_row *row, uint32_t name) {
    for (uint32_t link = name == NO_ID ? 0 : self->first[name]; link; link = self->next[link - 1]) {
        slice own = slice_of(self->own_names[link - 1]), brand = slice_of(self->devices[link - 1].brand);
        makers_relation makers = compare_makers(brand, row->brand);
        bool fits = (names_match(own, row->model, brand) || names_match(own, row->model, row->brand)) &&
                    !(makers == MAKERS_DIFFER && key_is_common(self->names.texts[name]));
        if (fits && !offer_row(self, link - 1, row, self->by_name, makers == MAKERS_AGREE))
            return false;
    }
    return true;
}

static bool match_row(void *context, const catalog_row *row, tacit_error **error) {
    listings *self = context;
    if (row->tac.size) {
        uint32_t device = self->by_name == BY_MODEL ? dictionary_find(self->keys, row->tac) : NO_ID;
        return device == NO_ID || offer_row(self, device, row, BY_TAC, true) || fail_memory(error);
    }
    /* Either side may spell the model with a brand that only the list names. */
    uint32_t plain = find_name(self, row->model, SLICE("")), bare = find_name(self, row->model, row->brand);
    g_autofree char *full = g_strdup_printf("%.*s %.*s", (int)row->brand.size, row->brand.data,
                                            (int)row->model.size, row->model.data);
    uint32_t branded = find_name(self, slice_of(full), SLICE(""));
    return (offer_by_name(self, row, plain) && (bare == plain || offer_by_name(self, row, bare)) &&
            (branded == plain || branded == bare || offer_by_name(self, row, branded))) ||
           fail_memory(error);
}

static bool match_catalog(void *context, const catalog *each, tacit_error **error) {
    listings *self = context;
    if (++self->age > self->sources->len) {
        g_autofree char *source =
            g_strdup_printf("the catalogue %.*s", (int)each->name.size, each->name.data);
        uint32_t id = shown_text_add(self->texts, slice_of(source));
        if (id == NO_ID)
            return fail_memory(error);
        g_array_append_val(self->sources, id);
    }
    g_array_set_size(self->columns, 0);
    for (slice rest = each->headings; rest.size;) {
        g_autofree char *heading = take_heading(&rest);
        int column = headings_find(self->headings, heading);
        g_array_append_val(self->columns, column);
    }
    return catalogs_each_row(self->store, each, self->by_name == BY_MODEL, match_row, self, error);
}

static bool index_names(listings *self) {
    dictionary_clear(&self->names);
    memset(self->first, 0, self->keys->count * sizeof *self->first);
    for (uint32_t device = 0; device < self->keys->count; device++) {
        self->scratch.size = 0;
        name_bare_key(slice_of(self->own_names[device]), slice_of(self->devices[device].brand),
                      &self->scratch);
        if (!self->scratch.size)
            continue;
        uint32_t name = dictionary_add(&self->names, buffer_text(&self->scratch));
        if (name == NO_ID)
            return false;
        self->next[device] = self->first[name];
        self->first[name] = device + 1;
    }
    return !self->scratch.failed;
}

/* Goes through the catalogues once, for the names in `own_names`. */
static bool match_by(listings *self, fit by_name, tacit_error **error) {
    self->by_name = by_name;
    self->age = 0;
    return (index_names(self) || fail_memory(error)) &&
           ((by_name != BY_MODEL && !self->names.count) ||
            catalogs_each(self->store, match_catalog, self, error));
}

static bool match_all(listings *self, tacit_error **error) {
    size_t count = self->keys->count;
    for (size_t device = 0; device < count; device++)
        self->own_names[device] = self->devices[device].model;
    if (!match_by(self, BY_MODEL, error))
        return false;
    /* A price list knows phones by the names that another catalogue, or Apple, has given them. */
    for (size_t device = 0; device < count; device++) {
        const char *listed = listings_fact(self, device, FACT_NAME).text,
                   *apple = apple_name(slice_of(self->devices[device].model));
        self->own_names[device] = listed ? listed : apple ? apple : "";
    }
    return match_by(self, BY_MARKETING_NAME, error);
}

listings *listings_match(repository *store, const GPtrArray *headings, const dictionary *keys,
                         const sought_device *devices, dictionary *texts, tacit_error **error) {
    listings *self = g_new(listings, 1);
    size_t room = keys->count + 1;
    *self = (listings){.store = store,
                       .headings = headings,
                       .roles = g_new(heading_role, headings->len),
                       .keys = keys,
                       .devices = devices,
                       .texts = texts,
                       .cells = calloc(room, (headings->len + FACTS) * sizeof(offered_cell)),
                       .sources = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                       .own_names = (const char **)calloc(room, sizeof(const char *)),
                       .first = calloc(room, sizeof(uint32_t)),
                       .next = calloc(room, sizeof(uint32_t)),
                       .columns = g_array_new(FALSE, FALSE, sizeof(int))};
    for (guint index = 0; index < headings->len; index++)
        self->roles[index] = role_of(headings->pdata[index]);
    if (!((self->cells && self->own_names && self->first && self->next) || fail_memory(error)) ||
        !match_all(self, error))
        listings_free(g_steal_pointer(&self));
    return self;
}

void listings_free(listings *self) {
    if (!self)
        return;
    g_free(self->roles);
    free(self->cells);
    g_array_unref(self->sources);
    free((void *)self->own_names);
    dictionary_free(&self->names);
    free(self->first);
    free(self->next);
    g_array_unref(self->columns);
    buffer_free(&self->scratch);
    buffer_free(&self->joined);
    g_free(self);
}
