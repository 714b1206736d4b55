/* Keeps the page that the option `report` names up to date while a stream job runs.
 *
 *     stream_report *report = stream_report_open(source, options, write, context, error);
 *     return report && stream_report_close(report, job(..., stream_report_write, report, error), error);
 */
#pragma once

#include "base/skips.h"

#include <tacit/core.h>

typedef struct stream_report stream_report;

/* Without the option, stages are only passed on. `source` may be NULL. */
stream_report *stream_report_open(const char *source, const tacit_options *options, tacit_writer *write,
                                  void *context, tacit_error **error);
/* The job's count of the rows that it left out, which is read at each stage and at the end. May be NULL. */
void stream_report_show_skips(stream_report *self, const skips *skipped);
/* For points that are not rows, such as "handset". */
void stream_report_call_points(stream_report *self, const char *thing);
/* A tacit_writer: notes one stage and passes it on to `write`. */
bool stream_report_write(void *report, const char *data, size_t size, tacit_error **error);
/* Saves the last page and frees the report. True if both that and the job succeeded. */
bool stream_report_close(stream_report *self, bool job_succeeded, tacit_error **error);
