/* Clusters the handsets of a log by the hosts that they visit. */
#pragma once

#include "jobs/stream.h"

/* The job has no task yet. Takes over `job.given`. */
bool cluster_handsets(stream_job job, tacit_error **error);
