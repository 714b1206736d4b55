/* A stream job with what its options add: the page of `report`, and the file of `checkpoint`. */
#pragma once

#include "stream/window/engine.h"

/* Takes over `job.given`, whose name is then `job.source`. */
bool stream_run(stream_job job, tacit_error **error);
