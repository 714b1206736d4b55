#include "jobs/partial/stream.h"

#include "base/error.h"
#include "ingest/source/feed.h"

#include <inttypes.h>

enum { BLOCK_BYTES = 256 << 10 };

typedef struct line_stream {
    line_order order;
    line_visitor *visit;
    void *context;
    line_parser parser, held;
    buffer held_key; /* empty when no line is held */
} line_stream;

static bool release_held(line_stream *self, tacit_error **error) {
    bool was_held = self->held_key.size;
    self->held_key.size = 0;
    return !was_held || self->visit(self->context, &self->held.line, error);
}

static bool take_line(line_stream *self, slice text, tacit_error **error) {
    if (!line_parse(&self->parser, text, error))
        return false;
    if (self->order == LINES_AS_THEY_COME)
        return self->visit(self->context, &self->parser.line, error);
    int order = slice_compare(self->parser.key, buffer_text(&self->held_key));
    if (!order && self->held.line.is_first_version == self->parser.line.is_first_version)
        return line_merge(&self->held.line, &self->parser.line, error);
    if (order < 0 && self->order == LINES_SORTED)
        return fail(error, "a join needs its lines sorted by bytes, as LC_ALL=C sort does");
    if (!release_held(self, error))
        return false;
    line_parser spare = self->held;
    self->held = self->parser;
    self->parser = spare;
    buffer_add(&self->held_key, self->held.key);
    return !self->held_key.failed || fail_memory(error);
}

static bool take_block(line_stream *self, const feed_block *block, tacit_error **error) {
    slice rest = block->text;
    if (!block->lines_before && slice_starts(rest, SLICE("\xEF\xBB\xBF")))
        rest = slice_from(rest, 3);
    for (uint64_t number = block->lines_before + 1; rest.size; number++) {
        slice text = slice_trim(slice_take_line(&rest));
        if (text.size && !take_line(self, text, error)) {
            g_autofree char *place = g_strdup_printf("%s: line %" PRIu64, block->name, number);
            return error_prefix(error, place);
        }
    }
    return true;
}

static bool read_file(line_stream *self, const char *path, tacit_error **error) {
    feed *file = feed_open_file(&(feed_request){.source = path}, error);
    feed_status status = file ? FEED_QUIET : FEED_FAILED;
    for (feed_block block; status == FEED_LINES || status == FEED_QUIET;) {
        status = file->kind->next(file, BLOCK_BYTES, 1, &block, error);
        if (status == FEED_LINES && !take_block(self, &block, error))
            status = FEED_FAILED;
    }
    feed_close(file);
    return status == FEED_ENDED;
}

bool lines_read(const path_list *files, line_order order, line_visitor *visit, void *context,
                tacit_error **error) {
    line_stream self = {.order = order, .visit = visit, .context = context};
    bool ok = true;
    for (guint index = 0; ok && index < files->paths->len; index++)
        ok = read_file(&self, files->paths->pdata[index], error);
    ok = ok && release_held(&self, error);
    line_parser_free(&self.parser);
    line_parser_free(&self.held);
    buffer_free(&self.held_key);
    return ok;
}
