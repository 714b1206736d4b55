#include "jobs/evaluate/marks.h"

#include "base/error.h"
#include "jobs/catalog/list.h"
#include "recognize/learned/names.h"

#include <inttypes.h>
#include <math.h>

static const skip_reason bad_number = {"records, evidence or confidence is not a number", false};

typedef struct sheet {
    device_list list;
    int confidence, records, evidence, names, kind;
} sheet;

typedef struct entry {
    const slice *cells;
    slice tac;
    double confidence, records, evidence; /* NaN when absent */
} entry;

typedef bool entry_taker(marks *self, const sheet *from, const entry *row, tacit_error **error);

/* Whether every separator has a multiple of three digits after it. */
static bool has_thousands(const char *text) {
    for (size_t left = strlen(text); left; left--, text++)
        if (!g_ascii_isdigit(*text) && (!strchr(",. '", *text) || left % 4))
            return false;
    return true;
}

/* NaN for an empty cell. Only a confidence has decimals, so a count's commas and points group its thousands.
 */
static bool read_number(const slice *cells, int column, bool is_count, double *out) {
    slice cell = device_list_cell(cells, column);
    *out = NAN;
    if (!cell.size)
        return true;
    if (!g_utf8_validate_len(cell.data, cell.size, NULL))
        return false;
    g_autofree char *text = g_utf8_normalize(cell.data, (gssize)cell.size, G_NORMALIZE_NFKC);
    if (is_count && has_thousands(text)) {
        *out = 0;
        for (const char *at = text; *at; at++)
            *out = g_ascii_isdigit(*at) ? *out * 10 + (*at - '0') : *out;
        return isfinite(*out);
    }
    char *end;
    *out = g_ascii_strtod(g_strdelimit(text, ",", '.'), &end);
    return !*end && isfinite(*out) && *out >= 0;
}

static bool open_sheet(sheet *self, const char *path, const tacit_options *options, tacit_error **error) {
    device_list *list = &self->list;
    if (!device_list_open(list, path, options, error))
        return false;
    const layout *shape = list->shape;
    if (list->tac == NO_COLUMN || list->model == NO_COLUMN) {
        const char *role = list->tac == NO_COLUMN ? "tac" : "model";
        return fail(error, "%s: found no %s column; call it \"%s\" in a header%s", list->name, role, role,
                    !options                 ? ""
                    : list->tac == NO_COLUMN ? ", or give --tac-column"
                                             : ", or give --model-column");
    }
    *self = (sheet){*list,
                    layout_find(shape, "confidence"),
                    layout_find(shape, "records"),
                    layout_find(shape, "evidence"),
                    layout_find(shape, "names aka aliases"),
                    layout_find(shape, "kind")};
    return true;
}

static bool read_rows(marks *self, sheet *from, entry_taker *take, tacit_error **error) {
    entry row;
    while (table_reader_next(from->list.reader, &row.cells, error)) {
        if (!row.cells)
            return true;
        imei id;
        const skip_reason *reason = device_list_tac(&from->list, row.cells, &id);
        if (!reason && !(read_number(row.cells, from->confidence, false, &row.confidence) &&
                         read_number(row.cells, from->records, true, &row.records) &&
                         read_number(row.cells, from->evidence, true, &row.evidence)))
            reason = &bad_number;
        row.tac = imei_tac(&id);
        if (reason)
            table_reader_skip(from->list.reader, reason);
        else if (!take(self, from, &row, error))
            return false;
    }
    return false;
}

/* NULL when out of memory. */
static mark *add_mark(marks *self, slice tac) {
    uint32_t id =
        RESERVE(self->items, self->capacity, self->tacs.count + 1) ? dictionary_add(&self->tacs, tac) : NO_ID;
    if (id == NO_ID)
        return NULL;
    self->items[id] = (mark){.tac = self->tacs.texts[id].data,
                             .answer = "",
                             .truth = "",
                             .kind = "",
                             .confidence = NAN,
                             .records = 1};
    return &self->items[id];
}

static bool take_answer(marks *self, const sheet *from, const entry *row, tacit_error **error) {
    if (dictionary_find(&self->tacs, row->tac) != NO_ID)
        return fail(error,
                    "%s, line %" PRIu64
                    ": a second answer for TAC %.8s; give the answers first, then the truth",
                    from->list.name, table_reader_line(from->list.reader), row->tac.data);
    mark *added = add_mark(self, row->tac);
    if (!added || !(added->answer = arena_copy(&self->text, device_list_cell(row->cells, from->list.model))))
        return fail_memory(error);
    added->confidence = row->confidence;
    added->records = isnan(row->records) ? 1 : row->records;
    return true;
}

static bool take_truth(marks *self, const sheet *from, const entry *row, tacit_error **error) {
    uint32_t id = dictionary_find(&self->tacs, row->tac);
    /* A list that counts records describes this traffic, so a TAC without an answer is a miss. */
    if (id == NO_ID && !(row->records > 0)) {
        self->unseen++;
        return true;
    }
    mark *marked = id == NO_ID ? add_mark(self, row->tac) : &self->items[id];
    if (!marked)
        return fail_memory(error);
    slice model = device_list_cell(row->cells, from->list.model),
          brand = device_list_cell(row->cells, from->list.brand);
    if (!*marked->truth &&
        !((marked->truth = arena_copy(&self->text, model)) &&
          (marked->kind = arena_copy(&self->text, device_list_cell(row->cells, from->kind)))))
        return fail_memory(error);
    marked->is_listed = true;
    marked->can_be_named |= model.size && row->evidence != 0;
    marked->records = isnan(row->records) ? marked->records : row->records;
    marked->is_right |= names_match(slice_of(marked->answer), model, brand);
    for (slice rest = device_list_cell(row->cells, from->names); rest.size && !marked->is_right;)
        marked->is_right = names_match(slice_of(marked->answer), slice_take(&rest, '|'), brand);
    return true;
}

/* The options that name columns are for the truth alone. */
static bool read_sheet(marks *self, const char *path, entry_taker *take, const tacit_options *options,
                       tacit_error **error) {
    sheet from;
    bool ok = open_sheet(&from, path, take == take_truth ? options : NULL, error) &&
              read_rows(self, &from, take, error) && device_list_finish(&from.list, options, error);
    device_list_close(&from.list);
    return ok;
}

bool marks_read_answers(marks *self, const char *path, const tacit_options *options, tacit_error **error) {
    return read_sheet(self, path, take_answer, options, error);
}

bool marks_read_truth(marks *self, const char *path, const tacit_options *options, tacit_error **error) {
    return read_sheet(self, path, take_truth, options, error);
}

void marks_free(marks *self) {
    dictionary_free(&self->tacs);
    free(self->items);
    arena_free(&self->text);
}
