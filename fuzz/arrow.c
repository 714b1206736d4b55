/* An Arrow format string, a line feed, and the bytes of one value. Offsets are the producer's to get right,
 * so only values of a fixed width are read. */
#include "one_column.h"

enum { WIDEST = 64 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    slice rest = {(const char *)data, size}, first = slice_take(&rest, '\n');
    g_autofree char *format = g_strndup(first.size ? first.data : "", first.size);
    char value[WIDEST] = {0};
    if (rest.size)
        memcpy(value, rest.data, MIN(rest.size, sizeof value));
    struct ArrowArray values = {.length = 1, .n_buffers = 2, .buffers = (const void *[]){NULL, value}};
    typed_rows some = {batch_of_column(&(struct ArrowSchema){.format = format}, &values, NULL), 0, 1};
    if (some.batch && some.batch->width && some.batch->columns[0]->width <= WIDEST) {
        buffer printed = {0};
        typed_print_rows(some, &printed);
        typed_number(some.batch->columns[0], 0);
        if (memchr(printed.data, '\n', printed.size) != printed.data + printed.size - 1)
            abort();
        buffer_free(&printed);
    }
    typed_rows_release(&some);
    return 0;
}
