#include "jobs/watch/reread.h"

#include "base/options.h"

enum { BLOCK_BYTES = 256 << 10 };

static bool bind(void *context, section *part, slice opening, tacit_error **error) {
    return log_stream_bind(((rereader *)context)->logs, part, opening, error);
}

static bool take(void *context, const row_block *some, uint64_t lines_before, tacit_error **error) {
    rereader *self = context;
    if (self->content)
        fingerprinter_add(self->content, some->text);
    return !self->counts ||
           record_reader_read(&self->reader, some, lines_before, gather_take, self->logs->counts, error);
}

static bool next_block(rereader *self) {
    feed_block got = {.text = SLICE(""), .name = self->file.name};
    if (!options_check_cancel(self->logs->options, NULL) ||
        !file_reader_next(&self->file, BLOCK_BYTES, &got, NULL))
        return false;
    while (!self->takes_cut_line && got.text.size && slice_end(got.text)[-1] != '\n')
        got.text.size--;
    if (got.lines_before)
        got.head = (slice){0};
    self->rest = stream_block_from(&got);
    return got.text.size || got.typed.count;
}

bool rereader_open(rereader *self, const char *path, slice head) {
    self->stretch =
        (stretch_reader){.bind = bind, .take = take, .context = self, .options = self->logs->options};
    buffer_add(&self->stretch.header, buffer_text(&self->logs->stretch.header));
    self->file = (file_reader){.name = path,
                               .options = self->logs->options,
                               .is_complete = true,
                               .takes_typed = true,
                               .cancelled = &self->never};
    if (!file_reader_open(&self->file, path, NULL))
        return false;
    bookmark_take_fingerprint(&self->mark, self->file.start);
    if (!file_reader_seek(&self->file, &self->mark, NULL) || !next_block(self))
        return false;
    size_t common = MIN(head.size, self->rest.lines.size);
    return !common || !memcmp(head.data, self->rest.lines.text, common);
}

bool rereader_reach(rereader *self, uint64_t line) {
    while (self->lines < line) {
        if (!self->rest.lines.size && !self->rest.typed.count && !next_block(self))
            return false;
        stream_block some = stream_block_take(&self->rest, line - self->lines);
        self->lines = self->rest.lines.lines_before;
        if (!stretch_read(&self->stretch, &some, NULL))
            return false;
    }
    return true;
}

void rereader_close(rereader *self) {
    stretch_reader_free(&self->stretch);
    record_reader_free(&self->reader);
    file_reader_close(&self->file);
}
