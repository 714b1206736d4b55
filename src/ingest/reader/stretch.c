#include "ingest/reader/stretch.h"

#include "base/error.h"
#include "base/options.h"
#include "ingest/source/feed.h"

static void drop_layout(stretch_reader *self) {
    layout_free(self->shape);
    self->shape = NULL;
}

static layout *detect_alone(const stretch_reader *self, slice sample, tacit_error **error) {
    return (self->detect ? self->detect : layout_detect)(sample, self->options, error);
}

/* The layout of the sample under the last header, if its rows fit that. */
static layout *inherit(const stretch_reader *self, const layout *bare, slice sample) {
    g_autoptr(GString) joined = g_string_new_len(self->header.data, (gssize)self->header.size);
    g_string_append_len(g_string_append_c(joined, '\n'), sample.data, (gssize)sample.size);
    layout *shape = detect_alone(self, (slice){joined->str, joined->len}, NULL);
    if (shape && shape->named && shape->body == self->header.size + 1 && shape->width == bare->width) {
        shape->body = shape->lines_above_body = 0;
        return shape;
    }
    layout_free(shape);
    return NULL;
}

static layout *detect(stretch_reader *self, const char *name, slice sample, tacit_error **error) {
    layout *shape = detect_alone(self, sample, error), *heir;
    if (!shape || shape->format != &delimited_format)
        return shape;
    /* The files of a spool are strangers, but the lives of a followed file and a topic have one writer. */
    if (shape->named && (option_switch(self->options, "follow") || g_str_has_prefix(name, FEED_TOPIC_NAME))) {
        self->header.size = 0;
        buffer_add(&self->header, shape->header);
    } else if (!shape->named && self->header.size && (heir = inherit(self, shape, sample))) {
        layout_free(shape);
        return heir;
    }
    return shape;
}

/* The size of `text` up to the next header, which may be its very first line. */
static size_t before_header(const layout *shape, slice text) {
    if (!shape->format->next_header || !text.size)
        return text.size;
    /* The format looks past the first line, so that line is tried again behind an empty one. */
    slice rest = text, first = slice_take_line(&rest);
    g_autoptr(GString) probe = g_string_append_len(g_string_new("\n"), first.data, (gssize)first.size);
    g_string_append_c(probe, '\n');
    bool starts = shape->format->next_header((slice){probe->str, probe->len}) < probe->len;
    return starts ? 0 : shape->format->next_header(text);
}

static bool is_blank(slice text) {
    text = slice_trim(text);
    return !text.size || slice_equal(text, SLICE("\xEF\xBB\xBF"));
}

/* Takes over `shape`. */
static bool adopt(stretch_reader *self, layout *shape, slice sample, tacit_error **error) {
    self->shape = shape;
    if (shape->body && shape->body < sample.size)
        sample.size = shape->body + before_header(shape, slice_from(sample, shape->body));
    return self->describe(self->context, shape, sample, error);
}

/* A header may arrive alone, and columns are told by their rows too, so the layout waits for the first row.
 * Then `text` and `line` move past what is dealt with. */
static bool open_layout(stretch_reader *self, const char *name, slice *text, uint64_t *line,
                        tacit_error **error) {
    size_t held = self->opening.size;
    if (!held)
        self->lines_before_opening = *line;
    buffer_add(&self->opening, *text);
    if (self->opening.failed)
        return fail_memory(error);
    slice sample = buffer_text(&self->opening);
    layout *shape = NULL;
    if (!is_blank(sample) && !(shape = detect(self, name, sample, error)))
        return error_prefix(error, name);
    size_t body = shape ? MIN(shape->body, sample.size) : 0;
    if (!shape || is_blank(slice_from(sample, body))) {
        layout_free(shape);
        text->size = 0;
        if (sample.size > LONGEST_LINE)
            self->opening.size = 0;
        return true;
    }
    if (!adopt(self, shape, sample, error))
        return error_prefix(error, name);
    *line = self->lines_before_opening + count_line_ends((slice){sample.data, body});
    slice early = {sample.data + body, held - MIN(held, body)};
    bool ok = !early.size || self->take(self->context, shape, early, *line, error);
    *line += count_line_ends(early);
    *text = slice_from(*text, body - MIN(held, body));
    buffer_free(&self->opening);
    return ok;
}

static bool resume(stretch_reader *self, const tacit_block *block, tacit_error **error) {
    slice head = {block->head, block->head_size};
    if (is_blank(head))
        return true;
    layout *shape = detect(self, block->name, head, error);
    return (shape && adopt(self, shape, head, error)) || error_prefix(error, block->name);
}

bool stretch_read(stretch_reader *self, const tacit_block *block, tacit_error **error) {
    if (block->head) {
        drop_layout(self);
        self->opening.size = 0;
        if (block->lines_before && !resume(self, block, error))
            return false;
    }
    slice text = {block->text, block->size};
    for (uint64_t line = block->lines_before; text.size;) {
        size_t size_before = text.size;
        bool opens = !self->shape;
        if (opens && !open_layout(self, block->name, &text, &line, error))
            return false;
        if (!text.size)
            break;
        slice part = {text.data, before_header(self->shape, text)};
        /* A header that took no lines would be found for ever. */
        if (!part.size && opens && text.size == size_before)
            part.size = self->shape->format->next_header(text);
        if (part.size && !self->take(self->context, self->shape, part, line, error))
            return false;
        text = slice_from(text, part.size);
        if (text.size) {
            line += count_line_ends(part);
            drop_layout(self);
        }
    }
    return true;
}

void stretch_reader_free(stretch_reader *self) {
    drop_layout(self);
    buffer_free(&self->opening);
    buffer_free(&self->header);
}
