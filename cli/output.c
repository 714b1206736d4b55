/* Standard output: result tables in each format, and streamed text. */
#include "command.h"
#include "console.h"

#include <errno.h>
#include <json.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static bool check_output(tacit_error **error) {
    return (!fflush(stdout) && !ferror(stdout)) ||
           tacit_error_set(error, TACIT_FAILED, "cannot write to standard output: %s", g_strerror(errno));
}

bool write_output(void *context, const char *data, size_t size, tacit_error **error) {
    (void)context;
    if (isatty(STDOUT_FILENO))
        console_clear();
    fwrite(data, 1, size, stdout);
    return check_output(error);
}

/* Row 0 is the header. */
static const char *text_at(const tacit_table *table, size_t row, size_t column) {
    return row ? tacit_table_cell(table, row - 1, column) : tacit_table_column_name(table, column);
}

static void print_tsv_cell(const char *text, bool is_number) {
    g_autofree char *plain = is_number ? NULL : without_controls(text);
    fputs(plain ? plain : text, stdout);
}

static void print_csv_cell(const char *text, bool is_number) {
    /* An apostrophe makes a spreadsheet show a formula as text. */
    char first = text[strspn(text, " ")];
    bool is_formula = !is_number && first && strchr("=+-@\t\r\n", first);
    bool quoted = is_formula || strpbrk(text, ",;\"\t\r\n");
    fputs(is_formula ? "\"'" : quoted ? "\"" : "", stdout);
    for (; *text; text++) {
        if (*text == '"')
            putchar('"');
        putchar(*text);
    }
    fputs(quoted ? "\"" : "", stdout);
}

static void print_delimited(const tacit_table *table, char delimiter,
                            void (*print_cell)(const char *, bool)) {
    size_t columns = tacit_table_columns(table);
    for (size_t row = 0; row <= tacit_table_rows(table); row++)
        for (size_t column = 0; column < columns; column++) {
            print_cell(text_at(table, row, column), row && tacit_table_column_is_number(table, column));
            putchar(column + 1 < columns ? delimiter : '\n');
        }
}

static void print_json(const tacit_table *table) {
    putchar('[');
    for (size_t row = 0; row < tacit_table_rows(table); row++) {
        json_object *object = json_object_new_object();
        for (size_t column = 0; column < tacit_table_columns(table); column++) {
            const char *text = tacit_table_cell(table, row, column);
            json_object *value = !tacit_table_column_is_number(table, column) ? json_object_new_string(text)
                                 : *text ? json_object_new_double_s(g_ascii_strtod(text, NULL), text)
                                         : NULL;
            json_object_object_add(object, tacit_table_column_name(table, column), value);
        }
        printf("%s\n%s", row ? "," : "",
               json_object_to_json_string_ext(object, JSON_C_TO_STRING_NOSLASHESCAPE));
        json_object_put(object);
    }
    puts("\n]");
}

static int screen_width(const char *text) {
    int width = 0;
    for (; *text; text = g_utf8_next_char(text)) {
        gunichar character = g_utf8_get_char(text);
        width += g_unichar_iswide(character) ? 2 : !g_unichar_iszerowidth(character);
    }
    return width;
}

static void print_aligned(const tacit_table *table) {
    size_t columns = tacit_table_columns(table), rows = tacit_table_rows(table);
    g_autofree int *widths = g_new0(int, columns);
    for (size_t row = 0; row <= rows; row++)
        for (size_t column = 0; column < columns; column++)
            widths[column] = MAX(widths[column], screen_width(text_at(table, row, column)));
    g_autoptr(GString) line = g_string_new(NULL);
    for (size_t row = 0; row <= rows; row++) {
        g_string_truncate(line, 0);
        for (size_t column = 0; column < columns; column++) {
            g_autofree char *text = without_controls(text_at(table, row, column));
            int padding = widths[column] - screen_width(text);
            int before = tacit_table_column_is_number(table, column) ? padding : 0;
            g_string_append_printf(line, "%*s%s%*s", before, "", text, padding - before + 2, "");
        }
        puts(g_strchomp(line->str));
    }
}

bool print_table(const call *self, tacit_table *table, tacit_error **error) {
    if (!table)
        return false;
    const char *format = call_flag(self, "output");
    if (!format)
        format = isatty(STDOUT_FILENO) ? "table" : "tsv";
    console_clear();
    if (!g_ascii_strcasecmp(format, "table"))
        print_aligned(table);
    else if (!g_ascii_strcasecmp(format, "json"))
        print_json(table);
    else if (!g_ascii_strcasecmp(format, "csv"))
        print_delimited(table, ',', print_csv_cell);
    else
        print_delimited(table, '\t', print_tsv_cell);
    tacit_table_free(table);
    return check_output(error);
}
