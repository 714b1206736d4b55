/* Times, a line each: what a reader remembers of earlier ones must change no result. */
#include "base/timestamp.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    time_reader reader = {0};
    for (slice rest = {(const char *)data, size}; rest.size;) {
        slice clock = slice_take_line(&rest);
        if (time_read(&reader, clock) != time_read(&(time_reader){0}, clock))
            abort();
        slice date = slice_take(&clock, '\t');
        if (clock.size &&
            time_read_parts(&reader, date, clock) != time_read_parts(&(time_reader){0}, date, clock))
            abort();
    }
    return 0;
}
