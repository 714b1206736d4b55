#include "jobs/print/workbook.h"

#include "base/error.h"

#include <glib.h>
#include <string.h>
#include <unistd.h>
#include <xlsxwriter.h>

enum { NARROWEST = 8, WIDEST = 70, ROOM_FOR_FILTER = 3 };

struct workbook {
    char *path; /* the library writes only to a named file */
    lxw_workbook *book;
    lxw_worksheet *sheet;
    lxw_format *text;
    lxw_row_t rows;
    lxw_col_t width;
    GRegex *escapes;
};

static bool check(lxw_error problem, tacit_error **error) {
    return !problem || fail(error, "cannot make the workbook: %s", lxw_strerror(problem));
}

static lxw_error write_text(workbook *self, lxw_col_t column, const char *text, lxw_format *format) {
    /* A reader takes _x0041_ for the letter A, unless the first underscore is itself escaped. */
    g_autofree char *escaped =
        strstr(text, "_x") ? g_regex_replace_literal(self->escapes, text, -1, 0, "_x005F_", 0, NULL) : NULL;
    text = escaped ? escaped : text;
    if (!g_str_has_prefix(text, "<r>"))
        return worksheet_write_string(self->sheet, self->rows, column, text, format);
    /* The library would copy such a text into the file as markup. */
    lxw_rich_string_tuple first = {NULL, "<"}, rest = {NULL, (char *)text + 1};
    return worksheet_write_rich_string(self->sheet, self->rows, column,
                                       (lxw_rich_string_tuple *[]){&first, &rest, NULL}, format);
}

static double width_of(const tacit_table *table, size_t column) {
    long width = g_utf8_strlen(tacit_table_column_name(table, column), -1) + ROOM_FOR_FILTER;
    for (size_t row = 0; row < tacit_table_rows(table); row++)
        width = MAX(width, g_utf8_strlen(tacit_table_cell(table, row, column), WIDEST) + 1);
    return (double)CLAMP(width, NARROWEST, WIDEST);
}

static bool start_sheet(workbook *self, const tacit_table *table, tacit_error **error) {
    g_autoptr(GError) problem = NULL;
    int file = g_file_open_tmp("tacit-XXXXXX.xlsx", &self->path, &problem);
    if (file < 0)
        return fail(error, "cannot make the workbook: %s", problem->message);
    close(file);
    lxw_workbook_options settings = {.constant_memory = true, .tmpdir = (char *)g_get_tmp_dir()};
    lxw_format *heading = NULL;
    if (!(self->book = workbook_new_opt(self->path, &settings)) ||
        !(self->sheet = workbook_add_worksheet(self->book, NULL)) ||
        !(self->text = workbook_add_format(self->book)) || !(heading = workbook_add_format(self->book)))
        return fail(error, "cannot make the workbook in %s", g_get_tmp_dir());
    format_set_num_format(self->text, "@");
    format_set_bold(heading);
    worksheet_freeze_panes(self->sheet, 1, 0);
    for (lxw_col_t column = 0; column < self->width; column++)
        if (!check(worksheet_set_column(self->sheet, column, column, width_of(table, column),
                                        tacit_table_column_is_number(table, column) ? NULL : self->text),
                   error) ||
            !check(write_text(self, column, tacit_table_column_name(table, column), heading), error))
            return false;
    self->rows++;
    return true;
}

workbook *workbook_open(const tacit_table *first_rows, tacit_error **error) {
    workbook *self = g_new0(workbook, 1);
    self->width = (lxw_col_t)MIN(tacit_table_columns(first_rows), LXW_COL_MAX + 1);
    self->escapes = g_regex_new("_(?=x[[:xdigit:]]{4}_)", 0, 0, NULL);
    if (!start_sheet(self, first_rows, error))
        workbook_discard(g_steal_pointer(&self));
    return self;
}

bool workbook_add_rows(workbook *self, const tacit_table *rows, tacit_error **error) {
    if (self->rows + tacit_table_rows(rows) > LXW_ROW_MAX)
        return fail(error, "a workbook holds %d rows at most; use --output csv or parquet", LXW_ROW_MAX - 1);
    lxw_error problem = LXW_NO_ERROR;
    for (size_t row = 0; row < tacit_table_rows(rows); row++, self->rows++)
        for (lxw_col_t column = 0; !problem && column < self->width; column++) {
            tacit_value value = tacit_table_value(rows, row, column);
            if (value.type == TACIT_TEXT)
                problem = write_text(self, column, value.text, self->text);
            else if (value.type != TACIT_NULL)
                problem = worksheet_write_number(self->sheet, self->rows, column, value.real, NULL);
        }
    return check(problem, error);
}

bool workbook_write(workbook *self, tacit_writer *write, void *context, tacit_error **error) {
    if (self->width)
        worksheet_autofilter(self->sheet, 0, 0, self->rows - 1, self->width - 1);
    if (!check(workbook_close(g_steal_pointer(&self->book)), error))
        return false;
    g_autoptr(GError) problem = NULL;
    g_autoptr(GMappedFile) file = g_mapped_file_new(self->path, FALSE, &problem);
    return file ? write(context, g_mapped_file_get_contents(file), g_mapped_file_get_length(file), error)
                : fail(error, "cannot make the workbook: %s", problem->message);
}

void workbook_discard(workbook *self) {
    if (!self)
        return;
    /* Only closing it releases the sheet's own temporary file. */
    if (self->book)
        workbook_close(self->book);
    if (self->path)
        unlink(self->path);
    g_free(self->path);
    g_regex_unref(self->escapes);
    g_free(self);
}
