/* K-means whose window lives on a cluster engine. The window's policy, the start, the update and the output
 * stay here; each pass is one job there. docs/partial-format.md describes the exchange with the driver. */
#pragma once

#include "ingest/reader/paths.h"
#include "jobs/partial/line.h"
#include "jobs/stream.h"

/* The job's mapper. */
bool assign_files(const path_list *files, const tacit_options *options, line_writer *out,
                  tacit_error **error);

/* tacit_cluster, for the option `engine`. */
bool cluster_on_engine(stream_job job, tacit_error **error);
