#include "base/error.h"
#include "base/options.h"
#include "ingest/capture/listing.h"
#include "ingest/reader/inputs.h"

#include <tacit/capture.h>

enum { CHUNK_BYTES = 256 << 10, SESSIONS_AT_ONCE = 2048 };

typedef struct extraction {
    inputs all;
    tacit_writer *write;
    void *context;
    bool has_header;
    char *chunk;
} extraction;

static bool copy_lines(extraction *self, source *lines, const char *name, tacit_error **error) {
    inputs *all = &self->all;
    /* Each capture's first read is the header, which is wanted once. */
    for (bool is_header = true;; is_header = false) {
        ssize_t size = source_read(lines, self->chunk, CHUNK_BYTES, error);
        if (size <= 0)
            return !size || error_prefix(error, name);
        if (!(is_header && self->has_header) && !self->write(self->context, self->chunk, (size_t)size, error))
            return false;
        self->has_header = true;
        say_progress(all->options, all->bytes + source_progress(lines), all->files.bytes,
                     capture_packets(all->packets));
    }
}

/* An empty file passes, as tcpdump leaves one just after it rotates. */
static bool check_empty(const inputs *all, source *text, const char *name, tacit_error **error) {
    slice start;
    if (!source_peek(text, 1, &start, error))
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
    bool is_capture;
    source *text = inputs_text(&self->all, index, &is_capture, error);
    if (!text)
        return error_prefix(error, name);
    bool ok = is_capture ? copy_lines(self, text, name, error) : check_empty(&self->all, text, name, error);
    self->all.bytes += source_progress(text);
    source_close(text);
    return ok;
}

bool tacit_extract(const char *const *paths, size_t path_count, unsigned flags, const tacit_options *options,
                   tacit_writer *write, void *context, tacit_error **error) {
    g_autofree char *chunk = g_malloc(CHUNK_BYTES);
    extraction self = {.write = write, .context = context, .chunk = chunk};
    bool ok = inputs_open(&self.all, paths, path_count, options, error);
    bool lists_sessions = flags & TACIT_EXTRACT_SESSIONS;
    self.all.packets = capture_new(options);
    capture_list(self.all.packets,
                 (capture_listing){.sessions = lists_sessions, .all = flags & TACIT_EXTRACT_ALL});
    for (size_t index = 0; ok && index < self.all.count; index++)
        ok = extract_input(&self, index, error);
    for (slice lines; ok && lists_sessions && capture_list_rest(self.all.packets, SESSIONS_AT_ONCE, &lines);)
        ok = write(context, lines.data, lines.size, error);
    ok = ok && (self.has_header || fail(error, "every file is empty")) && inputs_finish(&self.all, error);
    inputs_close(&self.all);
    return ok;
}
