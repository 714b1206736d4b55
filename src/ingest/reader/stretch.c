#include "ingest/reader/stretch.h"

#include "base/error.h"
#include "base/options.h"
#include "ingest/source/feed.h"

stream_block stream_block_take(stream_block *self, uint64_t count) {
    stream_block first = *self;
    slice rest = {self->lines.text, self->lines.size};
    uint64_t lines = count_line_ends(rest);
    if (lines < count)
        rest = slice_from(rest, rest.size);
    for (uint64_t line = 0; rest.size && line < count; line++)
        slice_take(&rest, '\n');
    first.lines.size -= rest.size;
    first.typed.count = MIN(first.typed.count, count);
    self->lines =
        (tacit_block){.text = rest.data,
                      .size = rest.size,
                      .name = first.lines.name,
                      .lines_before = first.lines.lines_before + MIN(lines, count) + first.typed.count};
    self->typed.first += first.typed.count;
    self->typed.count -= first.typed.count;
    return first;
}

static layout *detect_alone(const stretch_reader *self, slice opening, tacit_error **error) {
    return (self->detect ? self->detect : layout_detect)(opening, self->options, error);
}

/* The layout of the sample under the last header, if its rows fit that. */
static layout *inherit(const stretch_reader *self, const layout *bare, slice opening) {
    g_autoptr(GString) joined = g_string_new_len(self->header.data, (gssize)self->header.size);
    g_string_append_len(g_string_append_c(joined, '\n'), opening.data, (gssize)opening.size);
    layout *shape = detect_alone(self, (slice){joined->str, joined->len}, NULL);
    if (shape && shape->named && shape->body == self->header.size + 1 && shape->width == bare->width) {
        shape->body = shape->lines_above_body = 0;
        return shape;
    }
    layout_free(shape);
    return NULL;
}

static layout *detect(stretch_reader *self, const char *name, slice opening, tacit_error **error) {
    if (self->earlier)
        return layout_describe_below(self->earlier->shape, opening, self->options, error);
    layout *shape = detect_alone(self, opening, error), *heir;
    if (!shape || shape->format != &delimited_format)
        return shape;
    /* The files of a spool are strangers, but the lives of a followed file and a topic have one writer. */
    if (shape->named && (option_switch(self->options, "follow") || g_str_has_prefix(name, FEED_TOPIC_NAME))) {
        self->header.size = 0;
        buffer_add(&self->header, shape->header);
    } else if (!shape->named && self->header.size && (heir = inherit(self, shape, opening))) {
        layout_free(shape);
        return heir;
    }
    return shape;
}

static bool adopt(stretch_reader *self, layout *shape, slice opening, const char *name, tacit_error **error) {
    return (self->part = section_open(shape, opening, self->bind, self->context, error)) ||
           error_prefix(error, name);
}

static bool take_text(const stretch_reader *self, slice text, bool opens_section, uint64_t lines_before,
                      tacit_error **error) {
    return self->take(self->context,
                      &(row_block){.text = text, .part = self->part, .opens_section = opens_section},
                      lines_before, error);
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
    slice opening = buffer_text(&self->opening);
    layout *shape = NULL;
    if (!is_blank(opening) && !(shape = detect(self, name, opening, error)))
        return error_prefix(error, name);
    size_t body = shape ? MIN(shape->body, opening.size) : 0;
    if (!shape || is_blank(slice_from(opening, body))) {
        layout_free(shape);
        text->size = 0;
        if (opening.size > LONGEST_LINE)
            self->opening.size = 0;
        return true;
    }
    slice early = {opening.data + body, held - MIN(held, body)};
    bool ok = adopt(self, shape, opening, name, error) &&
              take_text(self, early, true, self->lines_before_opening, error);
    *line = self->lines_before_opening + count_line_ends((slice){opening.data, body});
    *line += count_line_ends(early);
    *text = slice_from(*text, body - MIN(held, body));
    buffer_free(&self->opening);
    return ok;
}

static bool read_typed(stretch_reader *self, const stream_block *arrived, tacit_error **error) {
    if (!arrived->typed.count)
        return true;
    if (!self->part && !adopt(self, layout_of_typed(&arrived->typed, 1, self->options, error), SLICE(""),
                              arrived->lines.name, error))
        return false;
    if (!self->is_preview)
        section_settle_columns(self->part);
    return self->take(self->context,
                      &(row_block){.text = SLICE(""), .typed = arrived->typed, .part = self->part},
                      arrived->lines.lines_before, error);
}

bool stretch_read(stretch_reader *self, const stream_block *arrived, tacit_error **error) {
    const tacit_block *lines = &arrived->lines;
    slice text = {lines->text, lines->size}, head = {lines->head, lines->head_size};
    if (head.data) {
        section_release(&self->part);
        section_release(&self->earlier);
        self->opening.size = 0;
        if (lines->lines_before && !is_blank(head) &&
            !adopt(self, detect(self, lines->name, head, error), head, lines->name, error))
            return false;
    }
    for (uint64_t line = lines->lines_before; text.size;) {
        size_t size_before = text.size;
        bool opens = !self->part;
        if (opens && !open_layout(self, lines->name, &text, &line, error))
            return false;
        if (!text.size)
            break;
        slice part = {text.data, section_extent(self->part, text, opens && text.size == size_before)};
        if (part.size && !take_text(self, part, false, line, error))
            return false;
        text = slice_from(text, part.size);
        if (text.size) {
            line += count_line_ends(part);
            section_release(&self->earlier);
            self->earlier = g_steal_pointer(&self->part);
        }
    }
    return read_typed(self, arrived, error);
}

void stretch_reader_free(stretch_reader *self) {
    section_release(&self->part);
    section_release(&self->earlier);
    buffer_free(&self->opening);
    buffer_free(&self->header);
}
