/* JSON Lines: the fast path must give the cells that json-c gives. */
#include "ingest/text/json/tree.h"

static void check_row(json_tokener *tokener, const rows *batch, size_t row, rows *careful) {
    json_object *object = json_parse_line(tokener, batch->texts[row]);
    if (!object)
        abort();
    rows_start(careful, batch->shape, SLICE(""), 0);
    json_fill_cells(object, careful);
    json_object_put(object);
    for (size_t cell = 0; cell < batch->width; cell++)
        if (!slice_equal(rows_cells(batch, row)[cell], careful->cells[cell]))
            abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    slice text = {(const char *)data, size};
    layout *shape = size ? layout_describe(&json_lines_format, text, NULL, NULL) : NULL;
    if (!shape)
        return 0;
    if (size % 2)
        layout_select(shape, (int[]){(int)shape->width - 1, 0}, 2);
    json_tokener *tokener = json_tokener_new();
    rows *batch = rows_new(), *careful = rows_new();
    for (rows_start(batch, shape, text, 0); rows_next(batch);)
        for (size_t row = 0; row < batch->count; row++)
            check_row(tokener, batch, row, careful);
    rows_free(batch);
    rows_free(careful);
    json_tokener_free(tokener);
    layout_free(shape);
    return 0;
}
