#include "base/error.h"
#include "base/options.h"
#include "ingest/capture/listing.h"
#include "ingest/reader/inputs.h"
#include "jobs/print/print.h"

#include <tacit/capture.h>

/* The rows of all inputs, and then the rest that the capture held back. */
typedef struct extraction {
    typed_source base;
    inputs *all;
    size_t next;
    const char *name;
    input_content open;
    bool is_at_rest, has_capture;
    bool hides_empty;   /* an aligned table takes its widths from the first batch */
    typed_batch *empty; /* the first that was hidden, until there are rows */
    tacit_error *error; /* follows the rest */
} extraction;

/* An empty file passes, as tcpdump leaves one just after it rotates. */
static bool check_empty(const inputs *all, source *text, const char *name, tacit_error **error) {
    slice start = SLICE("a table");
    if (text && !source_peek(text, 1, &start, error))
        return false;
    if (start.size)
        return fail(error, "this is not a pcap or pcapng capture; give a log to `tacit learn`");
    if (all->count == 1)
        return fail(error, "the file is empty");
    say(all->options, TACIT_WARNING, "%s: the file is empty", name);
    return true;
}

static void open_next(extraction *self) {
    inputs *all = self->all;
    do {
        all->bytes += self->open.typed ? content_progress(self->open) : 0;
        content_close(&self->open);
        if ((self->is_at_rest = self->error || self->next == all->count)) {
            self->open.typed = capture_open_rest(all->packets);
            return;
        }
        self->name = inputs_name(all, self->next);
        if (!inputs_content(all, self->next++, &self->open, &self->error) ||
            (!capture_owns(self->open.typed) && !check_empty(all, self->open.text, self->name, &self->error)))
            error_prefix(&self->error, self->name);
    } while (!capture_owns(self->open.typed));
    self->has_capture = true;
}

/* Stores NULL after the last. */
static bool read_any(extraction *self, typed_batch **batch, tacit_error **error) {
    if (!self->open.typed)
        open_next(self);
    while (!self->is_at_rest) {
        if (!self->open.typed->kind->read(self->open.typed, batch, &self->error))
            error_prefix(&self->error, self->name);
        if (*batch)
            return true;
        open_next(self);
    }
    return self->open.typed->kind->read(self->open.typed, batch, error);
}

static bool read_rows(typed_source *base, typed_batch **batch, tacit_error **error) {
    extraction *self = (extraction *)base;
    const inputs *all = self->all;
    for (;;) {
        if (!options_check_cancel(all->options, error) || !read_any(self, batch, error))
            return false;
        say_progress(all->options, all->bytes + content_progress(self->open), all->files.bytes,
                     capture_packets(all->packets));
        if (!*batch || (*batch)->array.length || !self->hides_empty)
            break;
        typed_rows_release(&(typed_rows){.batch = self->empty});
        self->empty = g_steal_pointer(batch);
    }
    bool is_only_batch = !*batch && self->hides_empty && !self->error;
    self->hides_empty = false;
    if (is_only_batch)
        *batch = g_steal_pointer(&self->empty);
    if (*batch)
        return true;
    bool ok = !self->error;
    error_move(error, g_steal_pointer(&self->error));
    return ok && (self->has_capture || fail(error, "every file is empty"));
}

static void release_extraction(typed_source *base) {
    extraction *self = (extraction *)base;
    content_close(&self->open);
    typed_rows_release(&(typed_rows){.batch = self->empty});
    tacit_error_free(self->error);
}

/* Straight from the batches, which is quicker than print_typed and keeps an agent's bytes as they were sent.
 */
static bool print_tsv(typed_source *lines, tacit_writer *write, void *context, tacit_error **error) {
    buffer text = {0};
    typed_rows some;
    bool ok = true;
    for (bool is_first = true; ok && (ok = typed_source_next(lines, SIZE_MAX, &some, error)) && some.batch;
         is_first = false) {
        text.size = 0;
        if (is_first)
            typed_print_header(some.batch, &text);
        typed_print_rows(some, &text);
        ok = text.failed ? fail_memory(error) : !text.size || write(context, text.data, text.size, error);
    }
    buffer_free(&text);
    typed_source_close(lines);
    return ok;
}

static bool check_column(const tacit_options *options, const char *option, const char *column,
                         tacit_error **error) {
    const char *given = option_text(options, option);
    return !given || !g_ascii_strcasecmp(given, column) ||
           fail_misuse(error, "a capture has no column '%s'; give --%s %s", given, option, column);
}

bool tacit_extract(const char *const *paths, size_t path_count, unsigned flags, const tacit_options *options,
                   tacit_writer *write, void *context, tacit_error **error) {
    static const typed_source_kind kind = {read_rows, release_extraction};
    inputs all;
    bool ok = inputs_open(&all, paths, path_count, options, error) &&
              check_column(options, "hosts", "host", error) && check_column(options, "radio", "radio", error);
    if (ok) {
        capture_list(all.packets, (capture_listing){.sessions = flags & TACIT_EXTRACT_SESSIONS,
                                                    .all = flags & TACIT_EXTRACT_ALL});
        bool is_tsv = !option_given(options, "output") || option_is(options, "output", "tsv");
        extraction *lines = typed_source_new(&kind, sizeof *lines, NULL);
        lines->all = &all;
        lines->hides_empty = !is_tsv;
        ok = (is_tsv ? print_tsv(&lines->base, write, context, error)
                     : print_typed(&lines->base, options, write, context, error)) &&
             inputs_finish(&all, error);
    }
    inputs_close(&all);
    return ok;
}
