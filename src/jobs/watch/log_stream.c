#include "jobs/watch/log_stream.h"

#include "base/error.h"
#include "base/options.h"

/* A stream with steady bad rows is warned of less and less often. */
static const gint64 FIRST_WARNING_PAUSE = 10 * G_TIME_SPAN_SECOND, LONGEST_WARNING_PAUSE = G_TIME_SPAN_HOUR;

bool log_stream_bind(void *context, section *part, slice opening, tacit_error **error) {
    const log_stream *self = context;
    log_plan plan = {
        .options = self->options, .sessions = self->sessions, .needs_agent = true, .wants_time = true};
    log_section *bound = part->binding = g_new0(log_section, 1);
    sample first_rows;
    bool ok = sample_read(&first_rows, part->shape, opening, error) &&
              log_bind(&bound->columns, part->shape, &first_rows, &plan, NULL, 0, error);
    sample_free(&first_rows);
    return ok;
}

static bool bind_section(void *context, section *part, slice opening, tacit_error **error) {
    log_stream *self = context;
    if (!log_stream_bind(self, part, opening, error))
        return false;
    g_free(self->reading);
    self->reading = log_describe(&((log_section *)part->binding)->columns, part->shape);
    self->columns = log_reading(&((log_section *)part->binding)->columns);
    self->place = place_in(part->shape);
    return true;
}

static bool pass_over(void *context G_GNUC_UNUSED, const scan_step *step G_GNUC_UNUSED,
                      tacit_error **error G_GNUC_UNUSED) {
    return true;
}

static bool try_block(void *context, const row_block *some, uint64_t lines_before, tacit_error **error) {
    log_stream *self = context;
    return some->typed.batch ||
           record_reader_read(&self->trial_reader, some, lines_before, pass_over, NULL, error);
}

bool log_stream_screen(log_stream *self, const feed_block *block, tacit_error **error) {
    stream_block next = stream_block_from(block);
    uint64_t *other_header = &self->trial_reader.log.other_header_line;
    *other_header = 0;
    return stretch_read(&self->trial, &next, error) ||
           (*other_header && log_fail_other_header(block->name, *other_header, error));
}

static bool take_records(void *context, const scan_step *step, tacit_error **error) {
    log_stream *self = context;
    return !self->is_counted || gather_take(self->counts, step, error);
}

static bool add_to_fingerprint(log_stream *self, const row_block *some, tacit_error **error) {
    self->printed.size = 0;
    if (some->typed.batch)
        typed_print_rows(some->typed, &self->printed);
    fingerprinter_add(self->content, some->typed.batch ? buffer_text(&self->printed) : some->text);
    return !self->printed.failed || fail_memory(error);
}

static bool take_block(void *context, const row_block *some, uint64_t lines_before, tacit_error **error) {
    log_stream *self = context;
    record_reader *reader = &self->reader;
    if (self->content && !add_to_fingerprint(self, some, error))
        return false;
    if (!record_reader_read(reader, some, lines_before, take_records, self, error))
        return reader->log.other_header_line &&
               log_fail_other_header(self->name, reader->log.other_header_line, error);
    read_counts_add(&self->total, &reader->counts, 0);
    read_counts_add(&self->unreported, &reader->counts, 0);
    return skips_check(&reader->counts.skipped, self->options, self->name, self->place, error);
}

bool log_stream_open(log_stream *self, const tacit_options *options, tacit_error **error) {
    *self = (log_stream){
        .options = options,
        .packets = capture_new(options),
        .stretch = {.bind = bind_section, .take = take_block, .context = self, .options = options},
        .trial = {.bind = log_stream_bind, .take = try_block, .context = self, .options = options},
        .counts = gather_new_stream(options),
        .warned_at = g_get_monotonic_time(),
        .warning_pause = FIRST_WARNING_PAUSE};
    return sessions_load(options, &self->sessions, error);
}

static void report(log_stream *self) {
    read_counts_report(&self->unreported, self->options, self->name, self->place);
    self->unreported = (read_counts){0};
    self->warned_at = g_get_monotonic_time();
}

bool log_stream_read(log_stream *self, const stream_block *arrived, bool is_counted, fingerprinter *content,
                     tacit_error **error) {
    const tacit_block *lines = &arrived->lines;
    self->is_counted = is_counted;
    self->content = content;
    if (g_strcmp0(self->name, lines->name) != 0) {
        report(self);
        g_free(self->name);
        self->name = g_strdup(lines->name);
    }
    if (!stretch_read(&self->stretch, arrived, error))
        return false;
    bool has_warnings =
        self->unreported.skipped.size || self->unreported.unread.size || self->unreported.zeros_restored;
    if (has_warnings && g_get_monotonic_time() - self->warned_at > self->warning_pause) {
        report(self);
        self->warning_pause = MIN(2 * self->warning_pause, LONGEST_WARNING_PAUSE);
    }
    return true;
}

bool log_stream_finish(log_stream *self, tacit_error **error) {
    report(self);
    return capture_finish(self->packets, error);
}

void log_stream_close(log_stream *self) {
    capture_set_cursor(self->packets, NULL);
    capture_free(self->packets);
    session_table_free(self->sessions);
    stretch_reader_free(&self->stretch);
    record_reader_free(&self->reader);
    stretch_reader_free(&self->trial);
    record_reader_free(&self->trial_reader);
    gather_free(self->counts);
    buffer_free(&self->printed);
    g_free(self->name);
    g_free(self->reading);
}
