#include "base/error.h"
#include "base/options.h"
#include "ingest/capture/listing.h"
#include "ingest/reader/inputs.h"

#include <tacit/capture.h>

typedef struct extraction {
    inputs all;
    tacit_writer *write;
    void *context;
    bool has_header;
    buffer text;
} extraction;

static bool copy_rows(extraction *self, typed_source *packets, const char *name, tacit_error **error) {
    inputs *all = &self->all;
    for (typed_rows some;;) {
        if (!options_check_cancel(all->options, error) || !typed_source_next(packets, SIZE_MAX, &some, error))
            return error_prefix(error, name);
        if (!some.batch)
            return true;
        self->text.size = 0;
        if (!self->has_header)
            typed_print_header(some.batch, &self->text);
        self->has_header = true;
        typed_print_rows(some, &self->text);
        if (self->text.failed)
            return fail_memory(error);
        if (self->text.size && !self->write(self->context, self->text.data, self->text.size, error))
            return false;
        say_progress(all->options, all->bytes + typed_source_progress(packets), all->files.bytes,
                     capture_packets(all->packets));
    }
}

/* An empty file passes, as tcpdump leaves one just after it rotates. */
static bool check_empty(const inputs *all, source *text, const char *name, tacit_error **error) {
    slice start = SLICE("a table");
    if (text && !source_peek(text, 1, &start, error))
        return error_prefix(error, name);
    if (start.size)
        return fail(error, "%s: this is not a pcap or pcapng capture; give a log to `tacit learn`", name);
    if (all->count == 1)
        return fail(error, "%s: the file is empty", name);
    say(all->options, TACIT_WARNING, "%s: the file is empty", name);
    return true;
}

static bool extract_input(extraction *self, size_t index, tacit_error **error) {
    const char *name = inputs_name(&self->all, index);
    input_content opened;
    if (!inputs_content(&self->all, index, &opened, error))
        return error_prefix(error, name);
    bool ok = capture_owns(opened.typed) ? copy_rows(self, opened.typed, name, error)
                                         : check_empty(&self->all, opened.text, name, error);
    self->all.bytes += content_progress(opened);
    content_close(&opened);
    return ok;
}

bool tacit_extract(const char *const *paths, size_t path_count, unsigned flags, const tacit_options *options,
                   tacit_writer *write, void *context, tacit_error **error) {
    extraction self = {.write = write, .context = context};
    bool ok = inputs_open(&self.all, paths, path_count, options, error);
    bool lists_sessions = flags & TACIT_EXTRACT_SESSIONS;
    capture_list(self.all.packets,
                 (capture_listing){.sessions = lists_sessions, .all = flags & TACIT_EXTRACT_ALL});
    for (size_t index = 0; ok && index < self.all.count; index++)
        ok = extract_input(&self, index, error);
    typed_source *rest = ok && lists_sessions ? capture_open_rest(self.all.packets) : NULL;
    ok = ok && (!rest || copy_rows(&self, rest, "sessions", error));
    typed_source_close(rest);
    buffer_free(&self.text);
    ok = ok && (self.has_header || fail(error, "every file is empty")) && inputs_finish(&self.all, error);
    inputs_close(&self.all);
    return ok;
}
