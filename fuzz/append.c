/* A log in any format, copied with a cell after each row, still holds every byte in order. */
#include "jobs/enrich/append.h"
#include "ingest/rows.h"

static bool holds_in_order(slice whole, slice part) {
    for (; whole.size && part.size; whole = slice_from(whole, 1))
        part = slice_from(part, *whole.data == *part.data);
    return !part.size;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    slice text = {(const char *)data, size};
    layout *shape = size && size < LONGEST_LINE ? layout_detect(text, NULL, NULL) : NULL;
    if (!shape)
        return 0;
    shape->elastic = size % 2 && shape->width ? 0 : NO_COLUMN;
    shape->least_width = shape->ragged ? 1 : shape->least_width;
    appender copy = {.done = text.data};
    buffer suffix = {0};
    appender_set_columns(&copy, shape, (const char *[]){"model", NULL});
    appender_write_cell(&copy, 0, SLICE("a, \"b\""), &suffix);
    rows *batch = rows_new();
    rows_start(batch, shape, slice_from(text, shape->body), 0);
    while (rows_next(batch))
        for (size_t row = 0; row < batch->count; row++)
            appender_copy_row(&copy, batch->texts[row], buffer_text(&suffix));
    appender_copy_lines(&copy, slice_end(text));
    if (!holds_in_order(buffer_text(&copy.page), text))
        abort();
    rows_free(batch);
    buffer_free(&suffix);
    appender_free(&copy);
    layout_free(shape);
    return 0;
}
