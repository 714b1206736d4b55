/* An operator's TAC list against what the traffic shows. */
#include "base/error.h"
#include "base/options.h"
#include "jobs/catalog/list.h"
#include "jobs/catalog/verdict.h"
#include "model/scrub.h"
#include "model/table.h"
#include "store/catalogs.h"
#include "store/conclusions.h"

#include <tacit/analysis.h>

enum { MOST_NAMES = 16 };

static const char *const verdict_names[] = {"missing", "disagrees", "unverified", "agrees"};

typedef struct finding {
    const char *tac, *model, *brand, *family, *listed;
    bool is_bogus;
    uint64_t handsets, records;
    verdict judged;
} finding;

typedef struct audit {
    repository *store;
    dictionary tacs; /* a TAC's id is its finding's */
    finding *findings;
    size_t capacity;
    arena text;
    synonyms known;
    GArray *naming; /* for each heading of the catalogue that is read, whether it names phones */
    size_t listed, unseen;
} audit;

static const char *keep(audit *self, const char *text) {
    return text ? arena_copy(&self->text, slice_of(text)) : "";
}

static bool add_finding(void *context, const device_record *row, tacit_error **error) {
    audit *self = context;
    uint32_t id = RESERVE(self->findings, self->capacity, self->tacs.count + 1)
                      ? dictionary_add(&self->tacs, row->key)
                      : NO_ID;
    if (id == NO_ID)
        return fail_memory(error);
    const answer *found = &row->found;
    finding *added = &self->findings[id];
    *added = (finding){self->tacs.texts[id].data,
                       keep(self, found->model),
                       keep(self, found->brand),
                       keep(self, found->family),
                       NULL,
                       found->status == STATUS_BOGUS,
                       row->handsets,
                       row->records,
                       {VERDICT_MISSING, "the list lacks the TAC"}};
    return (added->model && added->brand && added->family) || fail_memory(error);
}

/* Only its names count, never its TAC: the list under audit may itself have been imported. */
static bool learn_row(void *context, const catalog_row *row, tacit_error **error) {
    audit *self = context;
    slice cells = row->cells;
    for (guint index = 0; index < self->naming->len; index++) {
        slice cell = catalog_value(slice_take(&cells, '\t'));
        if (g_array_index(self->naming, bool, index) &&
            !synonyms_add(&self->known, row->brand, row->model, cell))
            return fail_memory(error);
    }
    return true;
}

static bool learn_catalog(void *context, const catalog *each, tacit_error **error) {
    audit *self = context;
    g_array_set_size(self->naming, 0);
    for (slice rest = each->headings; rest.size;) {
        slice heading = slice_take(&rest, '\t');
        g_autofree char *name = g_utf8_make_valid(heading.data, (gssize)heading.size);
        bool names_phones = is_naming_column(name);
        g_array_append_val(self->naming, names_phones);
    }
    return catalogs_each_row(self->store, each, true, learn_row, self, error);
}

/* The model's column comes first. A list that calls none a name has them in all its other columns. */
static size_t find_name_columns(const device_list *list, int columns[MOST_NAMES]) {
    size_t count = 0;
    if (list->model != NO_COLUMN)
        columns[count++] = list->model;
    for (int column = 0; column < (int)list->shape->width && count < MOST_NAMES; column++)
        if (column != list->tac && column != list->brand && column != list->model &&
            (list->model == NO_COLUMN ||
             (list->shape->named && is_naming_column(list->shape->names[column]))))
            columns[count++] = column;
    return count;
}

static const char *describe(audit *self, const listed_device *listed) {
    slice name = SLICE("");
    for (size_t index = 0; index < listed->name_count && !name.size; index++)
        name = listed->names[index];
    buffer text = {0};
    mask_ids(slice_starts_nocase(name, listed->brand) ? SLICE("") : listed->brand, &text);
    buffer_add(&text, text.size && name.size ? SLICE(" ") : SLICE(""));
    mask_ids_in_model(name, &text);
    const char *kept = text.failed ? NULL : arena_copy(&self->text, buffer_text(&text));
    buffer_free(&text);
    return kept;
}

/* Of several rows for one TAC, the best counts. */
static bool judge_row(audit *self, finding *seen, const listed_device *listed) {
    verdict judged = judge_listing(&self->known, slice_of(seen->model), slice_of(seen->brand),
                                   slice_of(seen->family), listed);
    if (seen->listed && judged.kind <= seen->judged.kind)
        return true;
    seen->judged = judged;
    return (seen->listed = describe(self, listed));
}

static bool judge_list(audit *self, device_list *list, const tacit_options *options, tacit_error **error) {
    if (list->tac == NO_COLUMN)
        return fail(error, "%s: found no column of TACs; name it with --tac-column", list->name);
    int columns[MOST_NAMES];
    slice names[MOST_NAMES];
    listed_device listed = {.names = names, .name_count = find_name_columns(list, columns)};
    const skip_reason *problem = NULL;
    const slice *cells;
    bool ok;
    while ((ok = options_check_cancel(options, error) && table_reader_next(list->reader, &cells, error)) &&
           cells) {
        imei id;
        const skip_reason *reason = device_list_tac(list, cells, &id);
        if (reason) {
            table_reader_skip(list->reader, problem = reason);
            continue;
        }
        uint32_t seen = dictionary_find(&self->tacs, imei_tac(&id));
        self->listed++;
        self->unseen += seen == NO_ID;
        listed.brand = device_list_cell(cells, list->brand);
        for (size_t index = 0; index < listed.name_count; index++)
            names[index] = device_list_cell(cells, columns[index]);
        if (seen != NO_ID && !judge_row(self, &self->findings[seen], &listed))
            return fail_memory(error);
    }
    return ok && device_list_finish(list, options, error) &&
           (self->listed || fail(error, "%s: no usable row: %s", list->name,
                                 problem ? problem->text : "it is only a header"));
}

static int most_handsets_first(const void *left_address, const void *right_address) {
    const finding *left = left_address, *right = right_address;
    if (left->handsets != right->handsets)
        return left->handsets > right->handsets ? -1 : 1;
    return strcmp(left->tac, right->tac);
}

static tacit_table *report(audit *self, const tacit_options *options, tacit_error **error) {
    size_t count = self->tacs.count, counts[G_N_ELEMENTS(verdict_names)] = {0};
    if (count)
        qsort(self->findings, count, sizeof *self->findings, most_handsets_first);
    tacit_table *table = table_new("tac verdict model brand listed #handsets #records reason");
    for (size_t index = 0; index < count; index++) {
        const finding *each = &self->findings[index];
        counts[each->judged.kind] += !each->is_bogus;
        table_add_text(table, each->tac);
        table_add_text(table, each->is_bogus ? "bogus" : verdict_names[each->judged.kind]);
        table_add_text(table, each->model);
        table_add_text(table, each->brand);
        table_add_text(table, each->listed);
        table_add_count(table, each->handsets);
        table_add_count(table, each->records);
        table_add_text(table, each->is_bogus ? "a test or placeholder TAC" : each->judged.reason);
    }
    if ((table = table_finish(table, error)))
        say(options, TACIT_SUMMARY,
            "%zu TACs in the traffic: %zu missing, %zu agree, %zu disagree, %zu unverified; %zu of the "
            "list's %zu rows were not seen%s",
            count, counts[VERDICT_MISSING], counts[VERDICT_AGREES], counts[VERDICT_DISAGREES],
            counts[VERDICT_UNVERIFIED], self->unseen, self->listed,
            counts[VERDICT_UNVERIFIED] && !self->known.pairs.count
                ? "; `tacit catalog` imports the names that would verify more"
                : "");
    return table;
}

tacit_table *tacit_audit(const char *path, const tacit_options *options, tacit_error **error) {
    g_autoptr(GArray) naming = g_array_new(FALSE, FALSE, sizeof(bool));
    audit self = {.store = repository_open(option_text(options, "db"), REPOSITORY_READ, options, error),
                  .naming = naming};
    device_list list = {0};
    bool are_tacs;
    bool ok = self.store && device_list_open(&list, path, options, error) &&
              repository_begin(self.store, error) && repository_keys_are_tacs(self.store, &are_tacs, error) &&
              (are_tacs || fail(error, "%s was learned with --key, so it has no TACs to check",
                                repository_path(self.store))) &&
              conclusions_read(self.store, SLICE(""), add_finding, &self, error) &&
              catalogs_each(self.store, learn_catalog, &self, error);
    repository_close(self.store);
    tacit_table *table =
        ok && judge_list(&self, &list, options, error) ? report(&self, options, error) : NULL;
    device_list_close(&list);
    dictionary_free(&self.tacs);
    free(self.findings);
    arena_free(&self.text);
    synonyms_free(&self.known);
    return table;
}
