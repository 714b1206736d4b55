/* One JSON object a line. Its keys are the columns, nested ones joined by dots. */
#include "base/dictionary.h"
#include "base/error.h"
#include "base/options.h"
#include "ingest/log/flows.h"
#include "ingest/text/json/picker.h"
#include "ingest/text/json/tree.h"

enum { SAMPLE_OBJECTS = 2000, FEW_OBJECTS = 4, MOST_KEYS = 4096 };

static const skip_reason not_an_object = {"not one JSON object", false};

/* The first line may be the cut end of a row. */
static bool matches(slice text) {
    for (int tried = 0; text.size && tried < 3;) {
        slice line = slice_trim(slice_take_line(&text));
        slice inside = slice_starts(line, SLICE("{")) ? slice_trim(slice_from(line, 1)) : SLICE("-");
        if (!inside.size || inside.data[0] == '"' || slice_starts(line, SLICE("[{")))
            return true;
        tried += line.size > 0;
    }
    return false;
}

typedef struct key_list {
    layout *shape;
    dictionary known;
} key_list;

static void add_key(void *context, slice name) {
    key_list *keys = context;
    size_t count = keys->known.count;
    if (name.size && count < MOST_KEYS && dictionary_add(&keys->known, name) == count)
        layout_add_column(keys->shape, name);
}

static void add_missing(key_list *keys, const char *names) {
    g_auto(GStrv) list = g_strsplit_set(names, " ,", 0);
    for (char **name = list; *name; name++)
        if (layout_find(keys->shape, *name) == NO_COLUMN)
            add_key(keys, slice_of(*name));
}

static bool is_key(const char *given) {
    return given && !g_ascii_isdigit(*given) && !strchr(given, ' ');
}

/* A key may first appear after the sample: a sensor's, among its other events, or one given by name. */
static void add_late_keys(key_list *keys, const tacit_options *options, bool is_short) {
    const layout *shape = keys->shape;
    const char *agent = option_text(options, "agent"), *hosts = option_text(options, "hosts"),
               *radio = option_text(options, "radio");
    if (layout_find(shape, "event_type") != NO_COLUMN) {
        add_missing(keys, "http.http_user_agent src_ip");
        add_missing(keys, hosts ? SURICATA_HOSTS " dns.type" : "");
    }
    if (layout_find(shape, "id.orig_h") != NO_COLUMN) {
        add_missing(keys, layout_find(shape, "trans_depth") != NO_COLUMN ? "user_agent" : "");
        add_missing(keys, hosts ? ZEEK_HOSTS : "");
    }
    add_missing(keys, is_key(agent) ? agent : "");
    /* A stream may start with a single row. A longer sample without the key shows a misspelling. */
    add_missing(keys, is_short && is_key(hosts) ? hosts : "");
    add_missing(keys, is_short && is_key(radio) ? radio : "");
}

static bool describe(layout *self, slice text, const tacit_options *options, tacit_error **error) {
    json_tokener *tokener = json_tokener_new();
    if (!tokener)
        return fail_memory(error);
    key_list keys = {.shape = self};
    int count = 0;
    for (; text.size && count < SAMPLE_OBJECTS; count++) {
        json_object *object = json_parse_line(tokener, slice_take_line(&text));
        if (object)
            json_list_keys(object, add_key, &keys);
        json_object_put(object);
    }
    json_tokener_free(tokener);
    self->named = true;
    bool has_keys = self->width > 0;
    add_late_keys(&keys, options, count < FEW_OBJECTS);
    dictionary_free(&keys.known);
    return has_keys ||
           fail(error, "this JSON does not have one object a line, and cannot be read as an array here; "
                       "remove what stands above the objects, or convert it, as `jq -c '.[]'` does");
}

typedef struct splitter {
    json_tokener *tokener;
    json_picker picker;
    marks found;
} splitter;

static void free_splitter(void *state) {
    json_tokener_free(((splitter *)state)->tokener);
    g_free(state);
}

static void add_row(rows *batch, slice line) {
    batch->texts[batch->count] = line;
    batch->lines[batch->count++] = batch->line;
}

static void split_carefully(splitter *self, rows *batch) {
    slice line;
    if (!rows_take_line(batch, &line) || json_is_bracket(line))
        return;
    json_object *object = json_parse_line(self->tokener, line);
    if (object) {
        json_fill_cells(object, batch);
        add_row(batch, line);
    } else {
        rows_skip(batch, &not_an_object);
    }
    json_object_put(object);
}

static void split(const layout *shape, rows *batch) {
    if (!batch->state) {
        json_tokener *tokener = json_tokener_new();
        if ((batch->failed = !tokener))
            return;
        batch->state = g_new0(splitter, 1);
        batch->free_state = free_splitter;
        ((splitter *)batch->state)->tokener = tokener;
    }
    splitter *self = batch->state;
    marks *found = &self->found;
    const slice text = batch->rest;
    found->line_count = 0;
    /* The picker reads a word at a time, so the last line is not for it. */
    if (text.size > 8 && json_picker_start(&self->picker, shape))
        marks_find(found, (slice){text.data, text.size - 8}, MARK_JSON, 0, batch->capacity, shape->simd);
    for (size_t line = 0; line < found->line_count && rows_wanted(batch); line++) {
        if (!json_pick(&self->picker, text.data, found, line, batch)) {
            split_carefully(self, batch);
            continue;
        }
        const char *feed = text.data + found->places[found->line_ends[line + 1]];
        batch->line++;
        add_row(batch, slice_between(batch->rest.data, feed - (feed[-1] == '\r')));
        batch->rest = slice_between(feed + 1, slice_end(text));
    }
    while (!found->line_count && rows_wanted(batch))
        split_carefully(self, batch);
}

const table_format json_lines_format = {.name = "jsonl",
                                        .other_names = "json ndjson eve suricata",
                                        .syntax = CELLS_JSON,
                                        .matches = matches,
                                        .describe = describe,
                                        .split = split};
