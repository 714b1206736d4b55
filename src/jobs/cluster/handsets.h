/* `cluster --hosts`: each handset of a log is a point, whose terms are the hosts that it visited. */
#pragma once

#include <tacit/core.h>

/* A handset's point is complete only at the log's end, so the log is read once and gives one stage. */
bool cluster_handsets(const char *path, const tacit_options *options, tacit_writer *write, void *context,
                      tacit_error **error);
