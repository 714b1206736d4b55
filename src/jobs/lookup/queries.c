#include "jobs/lookup/queries.h"

#include "base/error.h"
#include "base/options.h"
#include "ingest/log/roles.h"
#include "ingest/source/source.h"
#include "model/record.h"
#include "model/scrub.h"

enum { SAMPLE_LINES = 1000, TITLE_LINES = 10, READ_BYTES = 256 << 10, MOST_BYTES = 256 << 20 };

static const skip_reason no_key = {
    "the key is empty, too long, or looks like an IMEI, phone number or address", false};
static const skip_reason has_columns = {
    "several of its cells could be the IMEI; give one a line, or use `tacit enrich`", false};

static bool add_id(queries *self, uint32_t id) {
    if (!RESERVE(self->ids, self->capacity, self->count + 1))
        return false;
    self->ids[self->count++] = id;
    return true;
}

static bool add_key(queries *self, slice key) {
    uint32_t id = dictionary_add(&self->keys, key);
    return id != NO_ID && add_id(self, id);
}

static bool is_separator(char byte) {
    return byte == ',' || byte == ';' || byte == '|' || byte == '\t';
}

/* A spreadsheet may save empty columns beside the one that is used. */
static slice only_cell(slice line) {
    while (line.size && (is_separator(slice_end(line)[-1]) || g_ascii_isspace(slice_end(line)[-1])))
        line.size--;
    while (line.size && (is_separator(*line.data) || g_ascii_isspace(*line.data)))
        line = slice_from(line, 1);
    return line;
}

/* A line of a table will do when only one of its cells can be an IMEI. `reason` is why the whole line is
 * none. */
static const skip_reason *parse_cells(slice line, lost_zeros lost, imei *id, const skip_reason *reason) {
    size_t found = 0;
    for (size_t start = 0, end = 0; end <= line.size; end++) {
        if (end < line.size && !is_separator(line.data[end]))
            continue;
        imei each;
        if (!imei_parse((slice){line.data + start, end - start}, lost, &each) && !found++)
            *id = each;
        start = end + 1;
    }
    return found > 1 ? &has_columns : found ? NULL : reason;
}

/* `key` may point into `id`. */
static const skip_reason *parse(const queries *self, slice text, lost_zeros lost, imei *id, slice *key) {
    if (!self->are_tacs) {
        buffer masked = {0};
        *key = slice_trim(text);
        bool is_bad = !key->size || key->size > LONGEST_KEY || mask_ids(*key, &masked);
        buffer_free(&masked);
        return is_bad ? &no_key : NULL;
    }
    *key = imei_tac(id);
    const skip_reason *reason = imei_parse(only_cell(text), lost, id);
    return reason && reason != &imei_in_scientific_notation ? parse_cells(only_cell(text), lost, id, reason)
                                                            : reason;
}

static lost_zeros zeros_lost_in(slice text) {
    slice cells[SAMPLE_LINES];
    sample first_lines = {.width = 1, .cells = cells};
    while (text.size && first_lines.count < SAMPLE_LINES)
        cells[first_lines.count++] = only_cell(slice_take_line(&text));
    return find_lost_zeros(&first_lines, 0);
}

/* A header or a title has no long number. */
static bool is_heading(slice line) {
    for (size_t index = 0, run = 0; index < line.size; index++)
        if ((run = g_ascii_isdigit(line.data[index]) ? run + 1 : 0) > 4)
            return false;
    return true;
}

bool queries_read_lines(queries *self, slice text, const tacit_options *options, tacit_error **error) {
    text = slice_from(text, slice_starts(text, SLICE("\xEF\xBB\xBF")) ? 3 : 0);
    lost_zeros lost = zeros_lost_in(text);
    skips bad = {0};
    size_t before = self->count, restored = 0;
    bool any_good = false;
    for (uint64_t number = 1; text.size; number++) {
        slice line = slice_take_line(&text), key;
        if (!only_cell(line).size || slice_equal(line, SLICE("\x1A")))
            continue;
        imei id = {0};
        const skip_reason *reason = parse(self, line, lost, &id, &key);
        if (reason && self->count == before && number <= TITLE_LINES && text.size && is_heading(line))
            continue;
        if (reason)
            skips_add(&bad, reason, number);
        any_good = any_good || !reason;
        restored += !reason && id.zero_restored;
        if (!(reason ? add_id(self, NO_ID) : add_key(self, key)))
            return fail_memory(error);
    }
    const skip_count *first = skips_first_bad(&bad);
    if (first && !any_good)
        return fail(error, "standard input: nothing to look up: %s", first->reason->text);
    if (!skips_check(&bad, options, "standard input", "line", error))
        return false;
    skips_report(&bad, options, "standard input", "lookup", "line");
    if (restored)
        say(options, TACIT_WARNING,
            "standard input: restored the leading zero that a spreadsheet dropped from %zu IMEI%s", restored,
            plural(restored));
    return true;
}

static bool read_standard_input(queries *self, const tacit_options *options, tacit_error **error) {
    source *input = source_as_utf8(source_decompress(source_open_file("-", error), error), error);
    buffer text = {0};
    ssize_t got = input ? 1 : -1;
    while (got > 0 && text.size <= MOST_BYTES) {
        char *room = buffer_room(&text, READ_BYTES);
        got = room ? source_read(input, room, READ_BYTES, error) : -1;
        text.size += (size_t)MAX(got, 0);
    }
    source_close(input);
    bool ends_lines_with_cr = !slice_contains(buffer_text(&text), SLICE("\n"));
    for (size_t index = 0; ends_lines_with_cr && index < text.size; index++)
        text.data[index] = text.data[index] == '\r' ? '\n' : text.data[index];
    if (got > 0)
        fail(error, "more than 256 MiB, which is the limit here; `tacit enrich` takes any size");
    else if (got < 0)
        fail_memory(error);
    bool ok = got ? error_prefix(error, "standard input")
                  : queries_read_lines(self, buffer_text(&text), options, error);
    buffer_free(&text);
    return ok;
}

bool queries_read(queries *self, const char *const *arguments, size_t count, const tacit_options *options,
                  tacit_error **error) {
    for (size_t index = 0; index < count; index++) {
        if (!strcmp(arguments[index], "-")) {
            if (!read_standard_input(self, options, error))
                return false;
            continue;
        }
        imei id;
        slice key;
        const skip_reason *reason = parse(self, slice_of(arguments[index]), TAC_LOST_ZERO, &id, &key);
        if (reason)
            return fail_misuse(
                error, "argument %zu: %s%s", index + 1, reason->text,
                g_file_test(arguments[index], G_FILE_TEST_EXISTS) ? "; to read a file, use - < FILE" : "");
        if (!add_key(self, key))
            return fail_memory(error);
    }
    return true;
}

void queries_free(queries *self) {
    dictionary_free(&self->keys);
    free(self->ids);
}
