/* Mining a stream in a sliding window: any iterative task, and K-means. */
#ifndef TACIT_STREAM_H
#define TACIT_STREAM_H

#include <tacit/arrow.h>
#include <tacit/core.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Whole lines of one stretch of input: a file, or a topic's messages. Valid during the call. */
typedef struct tacit_block {
    const char *text;
    size_t size;
    const char *name;      /* of the stretch, for messages */
    uint64_t lines_before; /* in the stretch; 0 when `text` is its start */
    /* In the first block that a task sees of a stretch, the stretch's first lines, which show its header even
     * when the job resumes further on. NULL in the blocks that follow. */
    const char *head;
    size_t head_size;
} tacit_block;

/* How the window moves at the start of a stage. */
typedef struct tacit_slide {
    size_t added;   /* the oldest waiting points join the window */
    size_t evicted; /* then its oldest points leave; after drift, some of those just added too */
    bool drift;     /* the stream has changed, so what was learned is a poor start */
    bool unhurried; /* no latency target binds this stage, so a thorough search is welcome */
} tacit_slide;

enum { TACIT_TASK_VERSION = 1 };

/* An iterative task. It keeps its points in one queue, oldest first: those in the window, then those that
 * wait. The engine decides when the window slides and how many passes a stage gets. Every call comes from the
 * thread that called tacit_stream_run, and gets its `state`. */
typedef struct tacit_task {
    unsigned version;    /* TACIT_TASK_VERSION */
    size_t least_points; /* the fewest that give a result, such as K; a slide may change it */

    /* Queues the block's points as waiting, and stores how many there were. */
    bool (*read)(void *state, const tacit_block *block, size_t *points, tacit_error **error);
    /* The memory that the queued points take, with all that grows with them. */
    size_t (*bytes)(void *state);
    bool (*slide)(void *state, const tacit_slide *slide, tacit_error **error);
    /* One iteration over the window. */
    bool (*pass)(void *state, bool *converged, tacit_error **error);
    /* Writes one JSON object, in any number of pieces and on one line. Its members join the stage's own. */
    bool (*publish)(void *state, tacit_writer *write, void *context, tacit_error **error);

    /* The rest may be NULL. */

    /* False after a slide when the window cannot give a result yet; its points then count in the next stage.
     */
    bool (*ready)(void *state);
    /* How badly the last result fits the point at this place in the queue. A lasting rise is drift. */
    double (*misfit)(void *state, size_t point);
    /* For checkpoints: everything that was read, the waiting points included. `restore` comes before any
     * other call, and only when there is a checkpoint. */
    bool (*save)(void *state, tacit_writer *write, void *context, tacit_error **error);
    bool (*restore)(void *state, const char *data, size_t size, tacit_error **error);
    /* After the last stage of a run that did not fail. */
    bool (*finish)(void *state, tacit_error **error);
} tacit_task;

/* Runs the task until the source ends or a stop is requested. Each call of `write` gets one stage: a JSON
 * object and a line ending. */
TACIT_API bool tacit_stream_run(const char *source, const tacit_task *task, void *state,
                                const tacit_options *options, tacit_writer *write, void *context,
                                tacit_error **error);

/* The same with K-means as the task. It needs the option `clusters`, which may be "auto", or else `init` or
 * `model`. */
TACIT_API bool tacit_cluster(const char *source, const tacit_options *options, tacit_writer *write,
                             void *context, tacit_error **error);

typedef enum {
    TACIT_TABLE_WHOLE, /* it is all there, like a file, so no result depends on a clock */
    TACIT_TABLE_LIVE,  /* its batches arrive over time, and the window keeps to the option `latency` */
} tacit_table_kind;

/* The same for the rows of an Arrow stream, which it takes over. A point is columns of numbers, a list of
 * numbers, or the text that the option `text` names. Batches are asked for on another thread, and the call
 * does not return while that thread waits for one. */
TACIT_API bool tacit_cluster_arrow(struct ArrowArrayStream *table, tacit_table_kind kind,
                                   const tacit_options *options, tacit_writer *write, void *context,
                                   tacit_error **error);

#ifdef __cplusplus
}
#endif

#endif
