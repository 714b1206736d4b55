/* One JSON object a line. Its keys are the columns, nested ones joined by dots. */
#include "base/dictionary.h"
#include "base/error.h"
#include "base/options.h"
#include "ingest/log/flows.h"
#include "ingest/rows.h"

#include <json.h>

enum { SAMPLE_OBJECTS = 2000, MOST_KEYS = 4096 };

static const skip_reason not_an_object = {"not one JSON object", false};

/* An array written with one object a line is read too. */
static bool is_bracket(slice line) {
    line = slice_trim(line);
    return line.size == 1 && (line.data[0] == '[' || line.data[0] == ']');
}

/* NULL unless the line is one object. */
static json_object *parse_line(json_tokener *tokener, slice line) {
    line = slice_trim(line);
    if (slice_starts(line, SLICE("\xEF\xBB\xBF")))
        line = slice_from(line, 3);
    line = slice_from(line, slice_starts(line, SLICE("[{")));
    json_tokener_reset(tokener);
    json_object *object = json_tokener_parse_ex(tokener, line.data, (int)MIN(line.size, LONGEST_LINE));
    slice rest = slice_trim(slice_from(line, object ? json_tokener_get_parse_end(tokener) : 0));
    if (json_object_is_type(object, json_type_object) &&
        (!rest.size || slice_equal(rest, SLICE(",")) || is_bracket(rest)))
        return object;
    json_object_put(object);
    return NULL;
}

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

static void add_key(layout *self, dictionary *known, slice name) {
    size_t count = known->count;
    if (name.size && count < MOST_KEYS && dictionary_add(known, name) == count)
        layout_add_column(self, name);
}

/* Servers log each header as a list of its values. A list of one stands for its item, and one of none for
 * null. */
static json_object *unless_listed(json_object *value) {
    bool is_short = json_object_is_type(value, json_type_array) && json_object_array_length(value) < 2;
    return is_short ? json_object_array_get_idx(value, 0) : value;
}

static void add_keys(layout *self, dictionary *known, json_object *object, GString *path) {
    size_t prefix = path->len;
    json_object_iter member;
    json_object_object_foreachC(object, member) {
        g_string_append(g_string_truncate(path, prefix), member.key);
        json_object *value = unless_listed(member.val);
        if (json_object_is_type(value, json_type_object))
            add_keys(self, known, value, g_string_append_c(path, '.'));
        else
            add_key(self, known, (slice){path->str, path->len});
    }
}

static void add_missing(layout *self, dictionary *known, const char *names) {
    g_auto(GStrv) list = g_strsplit(names, " ", 0);
    for (char **name = list; *name; name++)
        if (layout_find(self, *name) == NO_COLUMN)
            add_key(self, known, slice_of(*name));
}

/* A key may first appear after the sample: a sensor's, among its other events, or one given by name. */
static void add_late_keys(layout *self, dictionary *known, const tacit_options *options) {
    const char *agent = option_text(options, "agent"), *hosts = option_text(options, "hosts");
    if (layout_find(self, "event_type") != NO_COLUMN) {
        add_missing(self, known, "http.http_user_agent src_ip");
        add_missing(self, known, hosts ? SURICATA_HOSTS " dns.type" : "");
    }
    if (layout_find(self, "id.orig_h") != NO_COLUMN) {
        add_missing(self, known, layout_find(self, "trans_depth") != NO_COLUMN ? "user_agent" : "");
        add_missing(self, known, hosts ? ZEEK_HOSTS : "");
    }
    if (agent && !g_ascii_isdigit(*agent) && !strchr(agent, ' '))
        add_missing(self, known, agent);
}

static bool describe(layout *self, slice text, const tacit_options *options, tacit_error **error) {
    json_tokener *tokener = json_tokener_new();
    if (!tokener)
        return fail_memory(error);
    dictionary known = {0};
    g_autoptr(GString) path = g_string_new(NULL);
    for (int count = 0; text.size && count < SAMPLE_OBJECTS; count++) {
        json_object *object = parse_line(tokener, slice_take_line(&text));
        if (object)
            add_keys(self, &known, object, g_string_truncate(path, 0));
        json_object_put(object);
    }
    json_tokener_free(tokener);
    self->named = true;
    bool has_keys = self->width > 0;
    add_late_keys(self, &known, options);
    dictionary_free(&known);
    return has_keys ||
           fail(error, "this JSON does not have one object a line; convert it, as `jq -c '.[]'` does");
}

/* A dot may be part of a key, as in Zeek's id.orig_h, or lead into an object. */
static json_object *find_member(json_object *object, const char *name) {
    json_object *value = NULL;
    if (json_object_object_get_ex(object, name, &value))
        return unless_listed(value);
    char key[256];
    for (const char *dot = name; !value && (dot = strchr(dot, '.')) && dot - name < (ptrdiff_t)sizeof key;
         dot++) {
        g_strlcpy(key, name, (size_t)(dot - name) + 1);
        json_object *inner;
        if (json_object_object_get_ex(object, key, &inner) &&
            json_object_is_type(unless_listed(inner), json_type_object))
            value = find_member(unless_listed(inner), dot + 1);
    }
    return value;
}

static slice copy_value(rows *batch, json_object *value) {
    const char *text = value ? json_object_get_string(value) : NULL;
    if (!text)
        return SLICE("");
    size_t size = json_object_is_type(value, json_type_string) ? (size_t)json_object_get_string_len(value)
                                                               : strlen(text);
    char *copy = rows_scratch(batch, size);
    /* NOLINTNEXTLINE(bugprone-not-null-terminated-result): a slice needs no end mark. */
    return copy ? (slice){memcpy(copy, text, size), size} : SLICE("");
}

static void free_tokener(void *tokener) {
    json_tokener_free(tokener);
}

static void split(const layout *self, rows *batch) {
    batch->free_state = free_tokener;
    if (!batch->state && !(batch->state = json_tokener_new())) {
        batch->failed = true;
        return;
    }
    for (slice line; rows_wanted(batch);) {
        if (!rows_take_line(batch, &line) || is_bracket(line))
            continue;
        json_object *object = parse_line(batch->state, line);
        if (!object) {
            rows_skip(batch, &not_an_object);
            continue;
        }
        slice *cells = rows_cells(batch, batch->count);
        for (size_t index = 0; index < batch->width; index++) {
            int column = self->selected[index];
            cells[index] =
                copy_value(batch, column == NO_COLUMN ? NULL : find_member(object, self->names[column]));
        }
        batch->texts[batch->count] = line;
        batch->lines[batch->count++] = batch->line;
        json_object_put(object);
    }
}

const table_format json_lines_format = {
    .name = "jsonl", .matches = matches, .describe = describe, .split = split};
