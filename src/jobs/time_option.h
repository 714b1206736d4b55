/* An option that holds a date or a time. */
#pragma once

#include "base/error.h"
#include "base/options.h"
#include "base/timestamp.h"

/* Leaves `time` alone when the option is not given. */
static inline bool option_time(const tacit_options *options, const char *name, int64_t *time,
                               tacit_error **error) {
    const char *text = option_text(options, name);
    return !text || (*time = time_read_any(&(time_reader){0}, slice_of(text))) != NO_TIME ||
           fail_misuse(
               error, "--%s takes a date such as 2026-01-31, or a time such as 2026-01-31T14:00+01:00", name);
}
