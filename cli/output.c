/* Standard output: result tables, and streamed text. */
#include "command.h"
#include "console.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* How Parquet files and workbooks start. */
static bool is_binary(const char *data, size_t size) {
    return size >= 4 && (!memcmp(data, "PAR1", 4) || !memcmp(data, "PK\3\4", 4));
}

bool write_output(void *context, const char *data, size_t size, tacit_error **error) {
    static bool has_begun;
    (void)context;
    if (isatty(STDOUT_FILENO)) {
        if (!has_begun && is_binary(data, size))
            return tacit_error_set(
                error, TACIT_MISUSED,
                "this output is not text; send it to a file with >, or give --output table");
        has_begun = true;
        console_clear();
    }
    fwrite(data, 1, size, stdout);
    return (!fflush(stdout) && !ferror(stdout)) ||
           tacit_error_set(error, TACIT_FAILED, "cannot write to standard output: %s", g_strerror(errno));
}

bool print_table(const call *self, tacit_table *table, tacit_error **error) {
    if (!table)
        return false;
    console_clear();
    bool ok = (call_flag(self, "output") || !isatty(STDOUT_FILENO) ||
               tacit_options_set(self->options, "output", "table", error)) &&
              tacit_table_write(table, self->options, write_output, NULL, error);
    tacit_table_free(table);
    return ok;
}
