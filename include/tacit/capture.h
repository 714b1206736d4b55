/* Turning packets into a log. */
#ifndef TACIT_CAPTURE_H
#define TACIT_CAPTURE_H

#include <tacit/core.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    TACIT_EXTRACT_SESSIONS = 1, /* the session table in place of the requests */
    TACIT_EXTRACT_ALL = 2,      /* also requests without a handset, and handsets without a session */
} tacit_extract_flags;

/* Reads captures, folders of them or "-" in order or, with the `interface` option and no inputs, live packets
 * until tacit_options_request_stop. Writes time, imei, cell, host and user_agent for each request that was
 * joined to its handset, as TSV with a header or in the form that the option `output` names. The option
 * `hosts`, set to "host", adds a row for each TLS ClientHello and DNS question; `radio`, set to "radio", adds
 * that column. `flags` is 0 or a sum of tacit_extract_flags. */
TACIT_API bool tacit_extract(const char *const *inputs, size_t input_count, unsigned flags,
                             const tacit_options *options, tacit_writer *write, void *context,
                             tacit_error **error);

#ifdef __cplusplus
}
#endif

#endif
