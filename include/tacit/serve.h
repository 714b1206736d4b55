/* Lookups over HTTP. */
#ifndef TACIT_SERVE_H
#define TACIT_SERVE_H

#include <tacit/core.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Answers from the repository in the option `db`, on the address in `listen`, until a stop is requested. It
 * only reads the file, and follows its changes. A summary message says where it listens. */
TACIT_API bool tacit_serve(const tacit_options *options, tacit_error **error);

#ifdef __cplusplus
}
#endif

#endif
