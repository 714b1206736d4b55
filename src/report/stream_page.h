/* The page about a stream run. */
#pragma once

#include "base/memory.h"
#include "base/skips.h"
#include "report/bulletin.h"
#include "report/clusters.h"
#include "report/history.h"

typedef enum { RUN_GOING, RUN_ENDED, RUN_FAILED } run_state;

/* While the run goes on, its page is saved, and reloads itself, this often. */
enum { REFRESH_SECONDS = 5 };

typedef struct run_view {
    const char *source;
    const char *thing; /* what a point is called */
    run_state state;
    int64_t started;
    history past;
    bulletin news[BULLETINS];
    cluster_story *clusters;
    skips skipped;       /* by this run, if the job tells */
    json_object *latest; /* stage; NULL before the first */
} run_view;

void stream_page_write(buffer *out, const run_view *run);
