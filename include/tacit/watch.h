/* Recognising device models in a stream. */
#ifndef TACIT_WATCH_H
#define TACIT_WATCH_H

#include <tacit/core.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Adds the source's rows to the repository in the option `db`, from where the last run stopped, until the
 * source ends or a stop is requested. `source` is a file, a folder, "-", kafka://BROKERS/TOPIC, or NULL with
 * the option `interface`. Each call of `write` gets one stage, once it is stored: a line of JSON whose
 * members `new`, `named` and `disagreeing` list TACs. */
TACIT_API bool tacit_watch(const char *source, const tacit_options *options, tacit_writer *write,
                           void *context, tacit_error **error);

#ifdef __cplusplus
}
#endif

#endif
