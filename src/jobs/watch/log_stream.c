#include "jobs/watch/log_stream.h"

#include "base/error.h"
#include "base/options.h"

/* A stream with steady bad rows is warned of less and less often. */
static const gint64 FIRST_WARNING_PAUSE = 10 * G_TIME_SPAN_SECOND, LONGEST_WARNING_PAUSE = G_TIME_SPAN_HOUR;

static bool bind_columns(void *context, section *part, slice opening, tacit_error **error) {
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
    if (!bind_columns(self, part, opening, error))
        return false;
    g_free(self->reading);
    self->reading = log_describe(&((log_section *)part->binding)->columns, part->shape);
    self->place = place_in(part->shape);
    return true;
}

bool log_stream_screen(const log_stream *self, const feed_block *block, bool *is_sure, tacit_error **error) {
    stretch_reader trial = {.bind = bind_columns, .context = (void *)self, .options = self->options};
    stream_block first = stream_block_from(block);
    bool ok = stretch_read(&trial, &first, error);
    *is_sure = trial.part != NULL;
    stretch_reader_free(&trial);
    return ok;
}

static bool take_block(void *context, const row_block *some, uint64_t lines_before, tacit_error **error) {
    log_stream *self = context;
    record_reader *reader = &self->reader;
    if (!record_reader_read(reader, some, lines_before, gather_take, self->counts, error))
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

bool log_stream_read(log_stream *self, const tacit_block *lines, tacit_error **error) {
    if (g_strcmp0(self->name, lines->name) != 0) {
        report(self);
        g_free(self->name);
        self->name = g_strdup(lines->name);
    }
    if (!stretch_read(&self->stretch, stream_block_of(lines), error))
        return false;
    bool has_warnings = self->unreported.skipped.size || self->unreported.zeros_restored;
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
    gather_free(self->counts);
    g_free(self->name);
    g_free(self->reading);
}
