#include "stream/points/reader.h"

#include "base/error.h"
#include "base/options.h"
#include "base/parallel.h"
#include "ingest/rows.h"
#include "stream/points/binding.h"
#include "stream/points/terms.h"

enum { PART_BYTES = 128 << 10, MOST_PARTS = 16 };

static const skip_reason wrong_width = {"the wrong number of coordinates", false};
static const skip_reason no_direction = {"all zeros, which has no direction; see --metric", false};
static const skip_reason no_terms = {"no terms", false};
static const skip_reason no_topics = {"none of the topics", false};
static const skip_reason totals = {"a row of totals", true};
/* Stands for the reason that the splitter has already counted. */
static const skip_reason not_split = {"", true};

typedef struct parsed_row {
    const skip_reason *skipped;
    uint32_t line, end; /* `end` of its values, or of its terms */
    uint32_t text_end;
} parsed_row;

typedef struct reader_part {
    slice text;
    typed_rows typed; /* borrowed, in place of the text */
    rows *batch;
    coordinates values;
    buffer terms, texts, scratch;
    parsed_row *parsed;
    size_t count, capacity;
    char apart[64]; /* from the next thread's cache line */
} reader_part;

typedef struct parsing {
    point_reader *reader;
    const layout *shape;
} parsing;

bool point_reader_bind(void *reader, section *part, slice opening, tacit_error **error) {
    point_reader *self = reader;
    g_clear_pointer(&self->note, g_free);
    return space_bind(self->space, part->shape, opening, self->options, &self->note, error);
}

static bool all_zeros(const coordinates *values, size_t start) {
    while (start < values->count && values->values[start] == 0)
        start++;
    return start == values->count;
}

/* As a spreadsheet puts under a table. */
static bool is_totals(const layout *shape, slice row) {
    slice first = slice_from(row, row.data[0] == '"');
    if (!first.size || !g_ascii_isalpha(*first.data))
        return false;
    first = slice_take(&first, shape->delimiter);
    return is_one_of(slice_take(&first, '"'), "total totals total:");
}

/* Checks the values from `start` on, which were read with this outcome, and drops them if they are no point.
 */
static const skip_reason *check_point(const point_reader *self, coordinates *values, size_t start,
                                      const skip_reason *reason) {
    if (!reason && self->space->kind == SPACE_COLUMNS && values->count - start != self->space->dimensions)
        reason = &wrong_width;
    if (!reason && self->needs_direction && all_zeros(values, start))
        reason = &no_direction;
    if (reason)
        values->count = start;
    return reason;
}

static const skip_reason *parse_row(const parsing *job, reader_part *part, size_t row) {
    const slice *cells = rows_cells(part->batch, row);
    const point_space *space = job->reader->space;
    size_t start = part->values.count, terms_before = part->terms.size;
    if (job->reader->keeps_texts)
        buffer_add(&part->texts, *cells);
    if (space->kind == SPACE_TERMS) {
        terms_split(*cells, job->reader->stop_words, &part->scratch, &part->terms);
        return part->terms.size > terms_before ? NULL : &no_terms;
    }
    if (space->kind == SPACE_TOPICS) {
        part->terms.size = 0;
        terms_split(*cells, NULL, &part->scratch, &part->terms);
        topics_mark(&space->subjects, buffer_text(&part->terms), &part->values);
        return part->values.count > start ? NULL : &no_topics;
    }
    if (is_totals(job->shape, part->batch->texts[row]))
        return &totals;
    const skip_reason *reason =
        space->kind == SPACE_SVMLIGHT
            ? read_svmlight(&part->values, *cells)
            : read_cells(&part->values, cells, part->batch->width, job->shape->decimal_mark);
    return check_point(job->reader, &part->values, start, reason);
}

static bool add_row(const parsing *job, reader_part *part, const skip_reason *skipped, uint64_t line) {
    if (!RESERVE(part->parsed, part->capacity, part->count + 1))
        return false;
    size_t end = job->reader->space->kind == SPACE_TERMS ? part->terms.size : part->values.count;
    part->parsed[part->count++] =
        (parsed_row){skipped, (uint32_t)line, (uint32_t)end, (uint32_t)part->texts.size};
    return true;
}

/* The lines between two rows were skipped, but still get a label; the brackets around JSON objects don't. */
static bool add_gap(const parsing *job, reader_part *part, slice gap) {
    while (gap.size) {
        slice line = slice_trim(slice_take_line(&gap));
        bool bracket = job->shape->format == &json_lines_format && line.size == 1 && strchr("[]", *line.data);
        if (!bracket && !add_row(job, part, &not_split, 0))
            return false;
    }
    return true;
}

static bool parse_lines(const parsing *job, reader_part *part) {
    rows *batch = part->batch;
    slice rest = part->text;
    while (rows_next(batch))
        for (size_t row = 0; row < batch->count; row++) {
            if (!add_gap(job, part, slice_between(rest.data, batch->texts[row].data)) ||
                !add_row(job, part, parse_row(job, part, row), batch->lines[row]))
                return false;
            rest = slice_between(slice_end(batch->texts[row]), slice_end(rest));
            slice_take_line(&rest);
        }
    return add_gap(job, part, rest);
}

static bool parse_typed_texts(const parsing *job, reader_part *part) {
    while (rows_next(part->batch))
        for (size_t row = 0; row < part->batch->count; row++)
            if (!add_row(job, part, parse_row(job, part, row), part->batch->lines[row]))
                return false;
    return true;
}

static bool parse_typed_numbers(const parsing *job, reader_part *part) {
    const layout *shape = job->shape;
    for (size_t row = part->typed.first; row < part->typed.first + part->typed.count; row++) {
        size_t start = part->values.count;
        const skip_reason *reason = read_typed_row(&part->values, part->typed.batch, row, shape->selected,
                                                   shape->selected_count, shape->decimal_mark);
        if (!add_row(job, part, check_point(job->reader, &part->values, start, reason), ++part->batch->line))
            return false;
    }
    return true;
}

static bool parse_part(void *context, size_t index, unsigned worker, tacit_error **error) {
    (void)worker;
    const parsing *job = context;
    reader_part *part = &job->reader->parts[index];
    rows *batch = part->batch = part->batch ? part->batch : rows_new();
    part->count = part->values.count = part->terms.size = part->texts.size = batch->skipped.size = 0;
    rows_start_typed(batch, job->shape, part->typed, part->text, 0);
    bool ok = !part->typed.batch                          ? parse_lines(job, part)
              : job->reader->space->kind == SPACE_COLUMNS ? parse_typed_numbers(job, part)
                                                          : parse_typed_texts(job, part);
    return (ok && !batch->failed && !part->values.failed && !part->terms.failed && !part->texts.failed) ||
           fail_memory(error);
}

static size_t cut_parts(point_reader *self, const row_block *some) {
    slice text = some->text;
    typed_rows typed = some->typed;
    bool spans_lines = some->part->shape->multiline && slice_contains(text, SLICE("\""));
    size_t count = spans_lines ? 1 : CLAMP((text.size + typed_rows_bytes(typed)) / PART_BYTES, 1, MOST_PARTS);
    for (size_t index = 0; index < count; index++) {
        slice rest = slice_from(text, text.size / (count - index));
        slice_take_line(&rest);
        self->parts[index].text = (slice){text.data, text.size - rest.size};
        text = slice_from(text, text.size - rest.size);
        size_t first = index * typed.count / count, end = (index + 1) * typed.count / count;
        self->parts[index].typed = (typed_rows){typed.batch, typed.first + first, end - first};
    }
    return count;
}

static bool hand_over(point_reader *self, const reader_part *part, uint64_t lines_before,
                      tacit_error **error) {
    static const uint32_t no_indices[1];
    space_kind kind = self->space->kind;
    skips_merge(&self->skipped, &part->batch->skipped, lines_before);
    uint32_t start = 0;
    for (size_t index = 0; index < part->count; start = part->parsed[index++].end) {
        parsed_row parsed = part->parsed[index];
        point_row row = {.skipped = parsed.skipped, .count = parsed.end - start};
        row.text = slice_from((slice){buffer_text(&part->texts).data, parsed.text_end},
                              index ? part->parsed[index - 1].text_end : 0);
        if (kind == SPACE_TERMS)
            row.terms = (slice){buffer_text(&part->terms).data + start, row.count};
        else if (row.count)
            row.values = part->values.values + start;
        if (kind == SPACE_SVMLIGHT || kind == SPACE_TOPICS)
            row.indices = row.count ? part->values.indices + start : no_indices;
        for (size_t entry = 0; kind == SPACE_SVMLIGHT && entry < row.count; entry++)
            self->space->from_zero = self->space->from_zero || !row.indices[entry];
        if (!self->take(self->context, &row, error))
            return false;
        if (row.skipped && row.skipped != &not_split)
            skips_add(&self->skipped, row.skipped, lines_before + parsed.line);
    }
    return true;
}

bool point_reader_take(void *reader, const row_block *some, uint64_t lines_before, tacit_error **error) {
    point_reader *self = reader;
    if (!self->parts)
        self->parts = g_new0(reader_part, MOST_PARTS);
    const layout *shape = some->part->shape;
    lines_before = block_lines_before_rows(some, lines_before);
    size_t count = cut_parts(self, some);
    if (!parallel_for(count > 1 ? options_threads(self->options) : 1, count, parse_part,
                      &(parsing){self, shape}, error))
        return false;
    for (size_t index = 0; index < count; lines_before += self->parts[index++].batch->line)
        if (!hand_over(self, &self->parts[index], lines_before, error))
            return false;
    return true;
}

void point_reader_free(point_reader *self) {
    for (size_t index = 0; self->parts && index < MOST_PARTS; index++) {
        reader_part *part = &self->parts[index];
        rows_free(part->batch);
        coordinates_free(&part->values);
        buffer_free(&part->terms);
        buffer_free(&part->texts);
        buffer_free(&part->scratch);
        free(part->parsed);
    }
    g_clear_pointer(&self->parts, g_free);
    g_clear_pointer(&self->note, g_free);
}
