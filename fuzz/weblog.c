/* Each text format as itself, whatever the input looks like. */
#include "ingest/sample.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    slice text = {(const char *)data, size};
    for (size_t index = 0; text_formats[index]; index++) {
        const table_format *format = text_formats[index];
        format->matches(text);
        if (format->next_header && format->next_header(text) > size)
            abort();
        layout *shape = layout_describe(format, text, NULL, NULL);
        sample first_rows = {0};
        if (shape)
            sample_read(&first_rows, shape, text, NULL);
        sample_free(&first_rows);
        layout_free(shape);
    }
    return 0;
}
