/* The vector kernels have listed every quote, so a string of any length is passed in one step. What lies
 * between strings is checked here, a few bytes for each member. A line feed ends every loop, as nothing
 * accepts it. Each function takes the place where its part starts, and returns its end or NULL. */
#include "ingest/text/json/picker.h"

#include "ingest/text/escapes.h"

#define ALWAYS_INLINE inline __attribute__((always_inline))

enum { DEEPEST = 24, LONGEST_INTEGER = 19 };

/* A place in the text, and the first mark that is not before it. It fits two registers. */
typedef struct cursor {
    const char *at;
    const uint32_t *mark;
} cursor;

typedef struct picking {
    json_picker *picker;
    const char *text;
    rows *batch;
    slice *cells;
    cursor gap_start;
    size_t gap_count;
} picking;

static const cursor refused = {0};

/* What a value is wanted for: as these cells, or for the cells whose names go on, at `prefix`, inside it. */
typedef struct interest {
    uint64_t whole, inside;
    size_t prefix;
} interest;

bool json_picker_start(json_picker *self, const layout *shape) {
    self->all = self->gap_count = 0;
    memset(self->key_ends_at, 0, sizeof self->key_ends_at);
    if (shape->selected_count > MOST_PICKED)
        return false;
    for (size_t cell = 0; cell < shape->selected_count; cell++) {
        if (shape->selected[cell] == NO_COLUMN)
            continue;
        slice name = slice_of(shape->names[shape->selected[cell]]);
        if (name.size > LONGEST_PICKED_NAME)
            return false;
        memcpy(self->names[cell], name.data, name.size + 1);
        self->all |= (uint64_t)1 << cell;
        for (size_t at = 0; at <= name.size; at++)
            self->key_ends_at[at] |= (uint64_t)(at == name.size || name.data[at] == '.') << cell;
    }
    return true;
}

static ALWAYS_INLINE const char *skip_spaces(const char *at) {
    while (G_UNLIKELY(*at == ' '))
        at++;
    return at;
}

static ALWAYS_INLINE const char *skip_digits(const char *at) {
    for (;; at += 8) {
        uint64_t bytes = word_at(at),
                 others = ((bytes + 0x4646464646464646) | (bytes - 0x3030303030303030)) & 0x8080808080808080;
        if (others)
            return at + __builtin_ctzll(others) / 8;
    }
}

static ALWAYS_INLINE const char *skip_some_digits(const char *at) {
    const char *end = skip_digits(at);
    return end > at ? end : NULL;
}

static ALWAYS_INLINE const char *skip_number(const char *at) {
    at = skip_some_digits(at + (*at == '-'));
    if (at && *at == '.')
        at = skip_some_digits(at + 1);
    if (at && G_UNLIKELY((*at | 0x20) == 'e'))
        at = skip_some_digits(at + 1 + (at[1] == '+' || at[1] == '-'));
    return at;
}

static bool is_escape(const char *backslash) {
    slice digits = {backslash + 2, 4};
    return backslash[1] == 'u'   ? hex_byte_at(digits, 0) >= 0 && hex_byte_at(digits, 2) >= 0
           : backslash[1] == 'x' ? hex_byte_at(digits, 0) >= 0
                                 : backslash[1] && strchr("/\"\\bfnrt", backslash[1]);
}

/* From a mark inside a string to its closing quote's. */
static const uint32_t *skip_escapes(const char *text, const uint32_t *mark) {
    for (const char *at; *(at = text + *mark) != '"'; mark += 1 + (at[1] == '"' || at[1] == '\\'))
        if (*at != '\\' || (at[1] != '/' && !is_escape(at)))
            return NULL;
    return mark;
}

/* Nothing for a surrogate, which is left to json-c. */
static slice unescape(rows *batch, slice text) {
    char *plain = rows_scratch(batch, text.size), *out = plain;
    for (const char *at; plain && (at = memchr(text.data, '\\', text.size));) {
        out = mempcpy(out, text.data, (size_t)(at - text.data));
        text = slice_between(at + 2, slice_end(text));
        if (at[1] == 'u') {
            gunichar code = (gunichar)(hex_byte_at(text, 0) << 8 | hex_byte_at(text, 2));
            if (!g_unichar_validate(code))
                return (slice){0};
            out += g_unichar_to_utf8(code, out);
            text = slice_from(text, 4);
        } else if (at[1] == 'x') {
            *out++ = (char)hex_byte_at(text, 0);
            text = slice_from(text, 2);
        } else {
            static const char letters[] = "/\"\\bfnrt";
            *out++ = "/\"\\\b\f\n\r\t"[at[1] == '/' ? 0 : strchr(letters, at[1]) - letters];
        }
    }
    return plain ? slice_between(plain, mempcpy(out, text.data, text.size)) : (slice){0};
}

/* json-c prints an integer from its value. */
static ALWAYS_INLINE bool is_as_printed(slice number) {
    const char *digits = number.data + (*number.data == '-');
    return (number.size <= LONGEST_INTEGER && (*digits != '0' || number.size == 1)) ||
           skip_digits(digits) < slice_end(number);
}

/* Any value but an object or an array. */
static ALWAYS_INLINE cursor read_scalar(const picking *self, const char *text, cursor from, uint64_t cells) {
    slice value;
    if (*from.at == '"') {
        const uint32_t *closing = from.mark + 1;
        if (G_UNLIKELY(text[*closing] != '"') && !(closing = skip_escapes(text, closing)))
            return refused;
        value = slice_between(from.at + 1, text + *closing);
        if (G_UNLIKELY(closing > from.mark + 1) && cells && !(value = unescape(self->batch, value)).data)
            return refused;
        from = (cursor){text + *closing + 1, closing + 1};
    } else if (*from.at <= '9') {
        const char *end = skip_number(from.at);
        if (!end || (cells && !is_as_printed(slice_between(from.at, end))))
            return refused;
        value = slice_between(from.at, end);
        from.at = end;
    } else {
        bool is_null = !memcmp(from.at, "null", 4), is_false = !memcmp(from.at, "false", 5);
        if (!is_null && !is_false && memcmp(from.at, "true", 4) != 0)
            return refused;
        value = (slice){from.at, is_null ? 0 : 4 + is_false};
        from.at += 4 + is_false;
    }
    for (; cells; cells &= cells - 1)
        self->cells[__builtin_ctzll(cells)] = value;
    return from;
}

static ALWAYS_INLINE void note_gap(picking *self, cursor end, uint64_t cells) {
    self->picker->gaps[self->gap_count++ % MOST_GAPS] = (json_gap){
        slice_between(self->gap_start.at, end.at), (size_t)(end.mark - self->gap_start.mark), cells};
}

static cursor read_object(picking *self, cursor from, uint64_t wanted, size_t prefix, int depth);
static cursor read_array(picking *self, cursor from, interest wants, int depth);

static ALWAYS_INLINE cursor read_value(picking *self, const char *text, cursor from, interest wants,
                                       int depth) {
    if (*from.at == '{')
        return wants.whole ? refused : read_object(self, from, wants.inside, wants.prefix, depth + 1);
    if (*from.at == '[')
        return read_array(self, from, wants, depth + 1);
    note_gap(self, from, wants.whole);
    return self->gap_start = read_scalar(self, text, from, wants.whole);
}

/* A wanted array must be one item, which stands for it. */
static cursor read_array(picking *self, cursor from, interest wants, int depth) {
    const bool is_wanted = wants.whole | wants.inside;
    from.at = skip_spaces(from.at + 1);
    if (depth > DEEPEST || (is_wanted && *from.at == '['))
        return refused;
    for (bool more = *from.at != ']'; more;) {
        if (!(from = read_value(self, self->text, from, wants, depth)).at)
            return refused;
        from.at = skip_spaces(from.at);
        if ((more = *from.at == ',' && !is_wanted))
            from.at = skip_spaces(from.at + 1);
    }
    return *from.at == ']' ? (cursor){from.at + 1, from.mark} : refused;
}

/* Both may be read for eight bytes past their size. */
static ALWAYS_INLINE bool same_bytes(const char *left, const char *right, size_t size) {
    for (; size >= 8; left += 8, right += 8, size -= 8)
        if (word_at(left) != word_at(right))
            return false;
    return !((word_at(left) ^ word_at(right)) & (((uint64_t)1 << 8 * size) - 1));
}

static ALWAYS_INLINE interest match_key(const json_picker *picker, slice key, uint64_t wanted,
                                        size_t prefix) {
    const size_t end = prefix + key.size;
    interest wants = {0, 0, end + 1};
    for (wanted &= end <= LONGEST_PICKED_NAME ? picker->key_ends_at[end] : 0; wanted; wanted &= wanted - 1) {
        const char *name = picker->names[__builtin_ctzll(wanted)];
        if (!same_bytes(key.data, name + prefix, key.size))
            continue;
        if (name[end])
            wants.inside |= wanted & -wanted;
        else
            wants.whole |= wanted & -wanted;
    }
    return wants;
}

static cursor read_object(picking *self, cursor from, uint64_t wanted, size_t prefix, int depth) {
    const char *const text = self->text;
    const json_picker *const picker = self->picker;
    from.at = skip_spaces(from.at + 1);
    if (depth > DEEPEST || *from.at == '}')
        return depth > DEEPEST ? refused : (cursor){from.at + 1, from.mark};
    for (uint64_t met = 0;;) {
        if (*from.at != '"' || text[from.mark[1]] != '"')
            return refused;
        slice key = slice_between(from.at + 1, text + from.mark[1]);
        interest wants = match_key(picker, key, wanted, prefix);
        from = (cursor){slice_end(key) + 1, from.mark + 2};
        if (G_UNLIKELY(met & (wants.whole | wants.inside)) ||
            (G_UNLIKELY(*from.at != ':') && *(from.at = skip_spaces(from.at)) != ':'))
            return refused;
        met |= wants.whole | wants.inside;
        from.at = skip_spaces(from.at + 1);
        if (!(from = read_value(self, text, from, wants, depth)).at)
            return refused;
        if (*from.at != ',' && *(from.at = skip_spaces(from.at)) != ',')
            return *from.at == '}' ? (cursor){from.at + 1, from.mark} : refused;
        from.at = skip_spaces(from.at + 1);
    }
}

/* Only the last gap has a line feed, so no comparison goes on past the line. */
static ALWAYS_INLINE bool read_as_last_line(const picking *self, cursor from) {
    const json_gap *gap = self->picker->gaps;
    for (const json_gap *end = gap + self->picker->gap_count; gap < end; gap++) {
        if (!same_bytes(from.at, gap->text.data, gap->text.size))
            return false;
        if (gap + 1 == end)
            return true;
        from = (cursor){from.at + gap->text.size, from.mark + gap->marks};
        if (!(from = read_scalar(self, self->text, from, gap->cells)).at)
            return false;
    }
    return false;
}

static void clear_cells(const picking *self) {
    for (size_t cell = 0; cell < self->batch->width; cell++)
        self->cells[cell] = SLICE("");
}

G_GNUC_NO_INLINE static bool read_line(picking self, cursor from) {
    clear_cells(&self);
    self.picker->gap_count = 0;
    self.gap_start = from;
    from.at = skip_spaces(from.at);
    if (*from.at != '{' || !(from = read_object(&self, from, self.picker->all, 0, 1)).at)
        return false;
    const char *end = skip_spaces(from.at + (*from.at == ','));
    end += *end == '\r';
    if (*end != '\n')
        return false;
    note_gap(&self, (cursor){end + 1, from.mark}, 0);
    self.picker->gap_count = self.gap_count <= MOST_GAPS ? self.gap_count : 0;
    return true;
}

bool json_pick(json_picker *self, const char *text, const marks *found, size_t line, rows *batch) {
    const uint32_t *last_feed = found->places + found->line_ends[line];
    const picking job = {self, text, batch, .cells = rows_cells(batch, batch->count)};
    const cursor from = {text + (uint32_t)(*last_feed + 1), last_feed + 1};
    clear_cells(&job);
    return read_as_last_line(&job, from) || read_line(job, from);
}
