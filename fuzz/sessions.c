/* Session tables, and the addresses and durations that are looked up in them. */
#include "ingest/log/clients.h"

#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    int file = memfd_create("sessions", 0);
    if (write(file, data, size) != (ssize_t)size)
        abort();
    g_autofree char *path = g_strdup_printf("/dev/fd/%d", file);
    session_table *table = session_table_load((const char *[]){path}, 1, NULL, NULL);
    imei found;
    for (slice rest = {(const char *)data, size}; table && rest.size;) {
        slice line = slice_take_line(&rest);
        logged_request request = {.kind = (start_kind)(line.size % (BEGAN_UNSURE + 1)),
                                  .time = 1767225605000000};
        request.peer = slice_take(&line, ',');
        request.start = slice_take(&line, ',');
        request.forwarded = line;
        if (!find_handset(table, &request, &(time_reader){0}, &found) && found.size < TAC_DIGITS)
            abort();
    }
    session_table_free(table);
    close(file);
    return 0;
}
