#include "ingest/text/cell_writer.h"

#include <json.h>

cell_style cell_style_of(const layout *shape) {
    cell_syntax syntax = shape->backslashes ? CELLS_BACKSLASHED : shape->format->syntax;
    return (cell_style){syntax, syntax == CELLS_JSON ? ',' : shape->delimiter};
}

static bool is_control(char byte) {
    return (unsigned char)byte < ' ' || byte == 0x7F;
}

/* Without an early exit, so that it compiles to vector compares. */
static bool is_plain(slice text, char delimiter) {
    unsigned char special = 0;
    for (size_t index = 0; index < text.size; index++) {
        char byte = text.data[index];
        special |= ((unsigned char)byte < ' ') | (byte == 0x7F) | (byte == '"') | (byte == delimiter);
    }
    return !special;
}

static bool is_formula(slice text) {
    while (text.size && (is_control(text.data[0]) || text.data[0] == ' '))
        text = slice_from(text, 1);
    if (!text.size || !strchr("=+-@", text.data[0]))
        return false;
    /* A negative number, or a lone minus, stays what it is. */
    size_t end = 1;
    while (end < text.size &&
           (g_ascii_isdigit(text.data[end]) || text.data[end] == '.' || text.data[end] == ','))
        end++;
    return text.data[0] != '-' || end < text.size;
}

/* Puts `escape` before each byte that is one of `escaped`. */
static void add_escaped(slice text, const char *escaped, char escape, buffer *out) {
    for (size_t index = 0; index < text.size; index++) {
        char byte = is_control(text.data[index]) ? ' ' : text.data[index];
        if (strchr(escaped, byte))
            buffer_add_char(out, escape);
        buffer_add_char(out, byte);
    }
}

static void write_quoted(slice text, bool as_text, buffer *out) {
    buffer_add(out, as_text ? SLICE("\"'") : SLICE("\""));
    if (is_plain(text, '"'))
        buffer_add(out, text);
    else
        add_escaped(text, "\"", '"', out);
    buffer_add_char(out, '"');
}

static void write_delimited(char delimiter, slice text, buffer *out) {
    bool is_csv = delimiter == ',' || delimiter == ';', as_text = is_csv && is_formula(text);
    /* A spreadsheet set to the other separator would cut there, and run what follows. */
    bool plain = is_csv ? is_plain(text, ',') && is_plain(text, ';') : is_plain(text, delimiter);
    if (plain && !as_text && (text.size || delimiter != ' '))
        buffer_add(out, text);
    else if (is_control(delimiter) && !slice_starts(slice_trim(text), SLICE("\"")))
        add_escaped(text, "", 0, out);
    else
        write_quoted(text, as_text, out);
}

static void write_json(slice text, buffer *out) {
    json_object *value = json_object_new_string_len(text.data, (int)text.size);
    const char *written =
        value ? json_object_to_json_string_ext(value, JSON_C_TO_STRING_NOSLASHESCAPE) : NULL;
    if (written)
        buffer_add(out, slice_of(written));
    else
        out->failed = true;
    json_object_put(value);
}

static void write_zeek(char delimiter, slice text, buffer *out) {
    for (size_t index = 0; index < text.size; index++)
        if (text.data[index] == delimiter && !is_control(delimiter))
            buffer_printf(out, "\\x%02x", (unsigned char)delimiter);
        else
            add_escaped((slice){text.data + index, 1}, "\\", '\\', out);
}

void cell_write(cell_style style, slice text, buffer *out) {
    if (style.syntax != CELLS_DELIMITED && style.syntax != CELLS_BACKSLASHED && style.syntax != CELLS_JSON &&
        !text.size)
        text = SLICE("-");
    switch (style.syntax) {
    case CELLS_DELIMITED:
    case CELLS_W3C:
        write_delimited(style.delimiter, text, out);
        break;
    case CELLS_BACKSLASHED:
        buffer_add(out, is_formula(text) ? SLICE("'") : SLICE(""));
        add_escaped(text, (char[]){'"', '\\', style.delimiter, '\0'}, '\\', out);
        break;
    case CELLS_JSON:
        write_json(text, out);
        break;
    case CELLS_ZEEK:
        write_zeek(style.delimiter, text, out);
        break;
    case CELLS_COMBINED:
        buffer_add_char(out, '"');
        add_escaped(text, "\"\\", '\\', out);
        buffer_add_char(out, '"');
    }
}
