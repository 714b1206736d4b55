/* Pages for people to read: one HTML file that works offline.
 * A stream job keeps a page about its run in the file that the option `report` names. */
#ifndef TACIT_REPORT_H
#define TACIT_REPORT_H

#include <tacit/core.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Makes the page about the repository `db`. It replaces the file that the option `report` names in one step,
 * and `write` may then be NULL. Its changes are those of the last load and what followed it, or as the option
 * `since` or `updates` says. */
TACIT_API bool tacit_report(const tacit_options *options, tacit_writer *write, void *context,
                            tacit_error **error);

#ifdef __cplusplus
}
#endif

#endif
