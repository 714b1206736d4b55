/* Manual answers: one from the caller, or many from a list. */
#include "base/error.h"
#include "base/options.h"
#include "jobs/catalog/list.h"
#include "jobs/learn/stored.h"
#include "jobs/lookup/review.h"
#include "lookup/naming.h"
#include "model/scrub.h"
#include "store/conclusions.h"

#include <inttypes.h>
#include <tacit/repository.h>

enum { LONGEST_NAME = 200 };

/* What a person said of one device. A value is NULL where they said nothing, and "" for "it has none". */
typedef struct edit {
    char *values[EDITABLE];
    bool lacks_model; /* a model could have been given, and was not */
} edit;

static void edit_clear(edit *self) {
    for (int field = 0; field < EDITABLE; field++)
        g_free(self->values[field]);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(edit, edit_clear)

static bool edit_is_empty(const edit *self) {
    return !self->values[EDITED_MODEL] && !self->values[EDITED_BRAND] && !self->values[EDITED_NAME] &&
           !self->values[EDITED_TYPE];
}

/* `kind` is that of its errors. */
static bool edit_put(edit *self, int field, slice text, tacit_error_kind kind, tacit_error **error) {
    const char *what = device_columns[editable_columns[field]].name;
    text = slice_trim(text);
    if (field == EDITED_TYPE)
        return (self->values[field] = g_strdup(device_type_named(text))) ||
               tacit_error_set(error, kind, "a type is one of " DEVICE_TYPES);
    if (!text.size || text.size > LONGEST_NAME || !g_utf8_validate_len(text.data, text.size, NULL) ||
        g_regex_match_simple("\\p{Cc}", self->values[field] = g_strndup(text.data, text.size), 0, 0))
        return tacit_error_set(error, kind, "a %s is one line of UTF-8 text, of 1 to %d bytes", what,
                               LONGEST_NAME);
    buffer masked = {0};
    bool is_personal = mask_ids_in_model(text, &masked);
    buffer_free(&masked);
    return !is_personal ||
           tacit_error_set(
               error, kind,
               "the %s holds what looks like an IMEI, phone number or address, which a repository "
               "never keeps",
               what);
}

/* The model that a router's traffic shows is a guest's, unless the device was known not to be a handheld. */
static bool loses_model(const edit *self, const tacit_devices *devices, size_t row) {
    const char *type = devices_cell(devices, row, COLUMN_TYPE);
    return !self->values[EDITED_MODEL] && serves_guests(self->values[EDITED_TYPE]) &&
           (!*devices_cell(devices, row, COLUMN_MODEL) ||
            (!serves_guests(type) && (*type || self->lacks_model)));
}

static bool edit_store(const edit *self, repository *store, const tacit_devices *devices, slice key,
                       tacit_error **error) {
    manual_answer given = {
        loses_model(self, devices, devices_find(devices, key)) ? "" : self->values[EDITED_MODEL],
        self->values[EDITED_BRAND], self->values[EDITED_NAME], self->values[EDITED_TYPE]};
    return conclusions_set(store, key, &given, error);
}

static bool commit(repository *store, tacit_error **error) {
    int64_t update_id = 0;
    return conclusions_record(store, "set", &update_id, error) && devices_publish(store, error) &&
           repository_commit(store, error);
}

/* One answer */

static bool set_one(const edit *given, repository *store, const char *key, char **outcome,
                    tacit_error **error) {
    if (edit_is_empty(given)) {
        bool removed;
        *outcome = g_strdup("follows the traffic again");
        return conclusions_unset(store, slice_of(key), &removed, error) &&
               (removed || fail(error, "%s has no manual answer to remove", key));
    }
    dictionary wanted = {0};
    tacit_devices *devices = dictionary_add(&wanted, slice_of(key)) != NO_ID || fail_memory(error)
                                 ? devices_load(store, &wanted, false, error)
                                 : NULL;
    bool ok = devices && edit_store(given, store, devices, slice_of(key), error);
    int first = 0;
    while (!given->values[first])
        first++;
    if (ok && loses_model(given, devices, devices_find(devices, slice_of(key))))
        *outcome = g_strdup_printf("is now a %s with no model, whatever later loads show",
                                   given->values[EDITED_TYPE]);
    else
        *outcome = g_strdup_printf("is now %s, whatever later loads show", given->values[first]);
    tacit_devices_free(devices);
    dictionary_free(&wanted);
    return ok;
}

bool tacit_set(const char *tac, const char *model, const tacit_options *options, tacit_error **error) {
    const char *typed[EDITABLE] = {model, option_text(options, "brand"), option_text(options, "name"),
                                   option_text(options, "type")};
    /* Options that gave a brand may serve again, to remove the answer. */
    bool removes = !model && !typed[EDITED_NAME] && !typed[EDITED_TYPE];
    g_auto(edit) given = {0};
    for (int field = 0; !removes && field < EDITABLE; field++)
        if (typed[field] && !edit_put(&given, field, slice_of(typed[field]), TACIT_MISUSED, error))
            return false;
    repository *store = repository_open(option_text(options, "db"), REPOSITORY_WRITE, options, error);
    g_autofree char *key = NULL, *outcome = NULL;
    bool ok = store && repository_begin(store, error) && (key = stored_key_parse(store, tac, error)) &&
              set_one(&given, store, key, &outcome, error) && commit(store, error);
    if (ok)
        say(options, TACIT_SUMMARY, "%s %s", key, outcome);
    repository_close(store);
    return ok;
}

/* A list */

typedef struct answer_list {
    repository *store;
    tacit_devices *devices;
    device_list list;
    int columns[EDITABLE], before;
    bool is_printout;   /* of ours, so a row that nobody touched is no answer */
    GHashTable *edited; /* for each key, its values as one text */
    size_t untouched;
} answer_list;

static bool find_columns(answer_list *self, tacit_error **error) {
    /* Our own column comes first, where a catalogue has taken its name. */
    static const char *const headings[EDITABLE][3] = {{"model", "model", "modelname"},
                                                      {"brand", "brand", "manufacturer maker make vendor"},
                                                      {"tacitname", "name", "marketingname"},
                                                      {"tacittype", "type", "devicetype"}};
    const layout *shape = self->list.shape;
    bool has_any = false;
    for (int field = 0; field < EDITABLE; field++) {
        self->columns[field] = NO_COLUMN;
        for (size_t rank = 0; self->columns[field] == NO_COLUMN && rank < G_N_ELEMENTS(headings[0]); rank++)
            self->columns[field] = layout_find(shape, headings[field][rank]);
        has_any = has_any || self->columns[field] != NO_COLUMN;
    }
    self->before = layout_find(shape, REVIEW_BEFORE);
    self->is_printout = layout_find(shape, "status confidence handsets reason runnerup") != NO_COLUMN;
    if (layout_find(shape, "tac") != NO_COLUMN)
        self->list.tac = layout_find(shape, "tac");
    return (has_any && self->list.tac != NO_COLUMN) ||
           fail(error,
                "%s: it needs a header that names a tac column, and any of model, brand, name and type",
                self->list.name);
}

/* Without the apostrophe that keeps our CSV's text from being a formula. */
static slice typed_cell(const slice *cells, int column) {
    slice cell = column == NO_COLUMN ? SLICE("") : slice_trim(cells[column]);
    return slice_from(cell, cell.size > 1 && cell.data[0] == '\'' && strchr("=+-@", cell.data[1]));
}

/* A spreadsheet saves 007 as 7, and 5.10 as 5.1. */
static bool is_same_cell(slice cell, slice before) {
    g_autofree char *one = g_strndup(cell.data, cell.size), *other = g_strndup(before.data, before.size);
    char *one_end, *other_end;
    return slice_equal(cell, before) ||
           (cell.size && before.size &&
            g_ascii_strtod(g_strdelimit(one, ",", '.'), &one_end) == g_ascii_strtod(other, &other_end) &&
            !*one_end && !*other_end);
}

/* `before` is what the person was shown, or else what the repository has. */
static bool read_edit(const answer_list *self, const slice *cells, char *const *before, bool takes_all,
                      edit *out, tacit_error **error) {
    bool has_new_model = false;
    for (int field = 0; field < EDITABLE; field++) {
        slice cell = typed_cell(cells, self->columns[field]), old = slice_trim(slice_of(before[field]));
        bool is_same = is_same_cell(cell, old), is_shown = self->columns[field] != NO_COLUMN;
        if (field == EDITED_MODEL) {
            has_new_model = cell.size && !is_same;
            out->lacks_model = is_shown && !cell.size;
        }
        /* A new model keeps the brand that stands beside it, but not the old model's name. */
        bool counts =
            !is_same || (has_new_model ? field == EDITED_BRAND || (takes_all && field == EDITED_TYPE)
                                       : takes_all && (field != EDITED_NAME || !out->values[EDITED_MODEL]));
        if (counts && cell.size && !edit_put(out, field, cell, TACIT_FAILED, error))
            return false;
        if (!is_same && !cell.size && is_shown && !takes_all && self->before != NO_COLUMN &&
            field <= EDITED_BRAND)
            out->values[field] = g_strdup("");
    }
    return true;
}

/* Whether it is a row of the review list that has lost only the other columns. */
static bool is_as_reviewed(const answer_list *self, const slice *cells, size_t row) {
    for (int field = 0; field < EDITABLE; field++)
        if (self->columns[field] == NO_COLUMN ||
            !is_same_cell(typed_cell(cells, self->columns[field]),
                          slice_of(review_cell(self->devices, row, editable_columns[field]))))
            return false;
    return devices_need_review(self->devices, row);
}

static bool read_row(answer_list *self, const slice *cells, const char *key, edit *out, tacit_error **error) {
    slice note = typed_cell(cells, self->before);
    g_autofree char *joined = g_strdup_printf(" %.*s ", (int)note.size, note.data);
    g_auto(GStrv) shown = g_strsplit(joined, REVIEW_BETWEEN, 0);
    char *stored[EDITABLE];
    size_t row = devices_find(self->devices, slice_of(key));
    for (int field = 0; field < EDITABLE; field++)
        stored[field] = (char *)devices_cell(self->devices, row, editable_columns[field]);
    bool takes_all =
        self->before != NO_COLUMN ? !note.size : !self->is_printout && !is_as_reviewed(self, cells, row);
    return read_edit(self, cells, g_strv_length(shown) == EDITABLE ? shown : stored, takes_all, out, error);
}

static bool set_row(answer_list *self, const slice *cells, tacit_error **error) {
    slice cell = typed_cell(cells, self->list.tac);
    bool is_blank = !cell.size;
    for (int field = 0; field < EDITABLE; field++)
        is_blank = is_blank && !typed_cell(cells, self->columns[field]).size;
    if (is_blank)
        return true;
    g_autofree char *typed = g_strndup(cell.data, cell.size);
    tacit_error *problem = NULL;
    g_autofree char *key = stored_key_parse(self->store, typed, &problem);
    if (!key) {
        fail(error, "%s", tacit_error_message(problem));
        tacit_error_free(problem);
        return false;
    }
    g_auto(edit) given = {0};
    if (!read_row(self, cells, key, &given, error))
        return false;
    self->untouched += edit_is_empty(&given);
    if (edit_is_empty(&given))
        return true;
    g_autoptr(GString) values = g_string_new(NULL);
    for (int field = 0; field < EDITABLE; field++)
        g_string_append_printf(values, "%s\n", given.values[field] ? given.values[field] : "\t");
    const char *earlier = g_hash_table_lookup(self->edited, key);
    if (earlier)
        return !strcmp(earlier, values->str) || fail(error, "an earlier row gives %s another answer", key);
    g_hash_table_insert(self->edited, g_strdup(key), g_strdup(values->str));
    return edit_store(&given, self->store, self->devices, slice_of(key), error);
}

static bool set_rows(answer_list *self, const tacit_options *options, tacit_error **error) {
    table_reader *reader = self->list.reader;
    const slice *cells;
    bool ok;
    while ((ok = options_check_cancel(options, error) && table_reader_next(reader, &cells, error)) && cells)
        if (!set_row(self, cells, error)) {
            g_autofree char *place =
                g_strdup_printf("%s, line %" PRIu64, self->list.name, table_reader_line(reader));
            return error_prefix(error, place);
        }
    tacit_options *strict = tacit_options_new();
    ok = ok && tacit_options_set(strict, "strict", "true", error) &&
         table_reader_finish(reader, strict, error);
    tacit_options_free(strict);
    return ok;
}

bool tacit_set_from(const char *path, const tacit_options *options, tacit_error **error) {
    answer_list self = {.store =
                            repository_open(option_text(options, "db"), REPOSITORY_WRITE, options, error),
                        .edited = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    bool ok = self.store && device_list_open(&self.list, path, options, error) &&
              find_columns(&self, error) && repository_begin(self.store, error) &&
              (self.devices = devices_load(self.store, NULL, true, error)) &&
              (set_rows(&self, options, error) || error_prefix(error, "nothing was changed"));
    guint count = g_hash_table_size(self.edited);
    if ((ok = ok && (!count || commit(self.store, error))))
        say(options, count ? TACIT_SUMMARY : TACIT_WARNING,
            "%s: %u manual answer%s; %zu row%s had nothing new", self.list.name, count, plural(count),
            self.untouched, plural(self.untouched));
    g_hash_table_unref(self.edited);
    tacit_devices_free(self.devices);
    device_list_close(&self.list);
    repository_close(self.store);
    return ok;
}
