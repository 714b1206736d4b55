/* Zeek, W3C and combined logs, each as itself whatever the input looks like. */
#include "ingest/text/weblog/weblog.h"

#include "ingest/sample.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const table_format *const formats[] = {&zeek_format, &w3c_format, &combined_format};
    slice text = {(const char *)data, size};
    for (size_t index = 0; index < G_N_ELEMENTS(formats); index++) {
        const table_format *format = formats[index];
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
