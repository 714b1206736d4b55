/* A source of whole lines, or of typed rows, that may never end, and that a job can resume. A kind of feed
 * embeds this struct as its first member.
 *
 * Input comes in stretches, each with its own header and layout: a file, each file of a spool folder, each
 * life of a rotated file, or all the messages of a topic. Errors name the input themselves. */
#pragma once

#include "ingest/content.h"

#include <stdatomic.h>
#include <stdint.h>
#include <tacit/core.h>

typedef struct feed feed;

typedef enum { FEED_LINES, FEED_QUIET, FEED_ENDED, FEED_FAILED } feed_status;

enum { FEED_HEAD_BYTES = 64 << 10 };

/* How the name of a topic's stretch starts. */
#define FEED_TOPIC_NAME "topic "

/* Which file or pipe a block is from. */
typedef struct feed_file {
    uint64_t id; /* lasts through renames, for this run; 0 for a topic, an interface or a resumed capture */
    bool can_reread;    /* the block's name is its path, and its rows depend on nothing else */
    bool was_version_1; /* it is resumed from a position of that version */
    bool ends_cut_line; /* the block starts with the rest of a line that had seemed to be the file's last */
    /* Of a Parquet file that can be read again: its feed_table_version and, in its last block, its rows. */
    uint64_t table_version, table_rows;
} feed_file;

/* Borrowed until the feed's next `next`. */
typedef struct feed_block {
    slice text;            /* whole lines; only the last of a stretch may lack its ending */
    const char *name;      /* of the stretch, for messages */
    uint64_t lines_before; /* in the stretch; 0 when `text` is its start, and so may hold a header */
    /* In the first block that this feed gives of a stretch: `text` itself or, when it resumes further on, the
     * stretch's first whole lines, up to about FEED_HEAD_BYTES. Otherwise {NULL}. */
    slice head;
    /* Where to resume after this block. It is stored, so it starts with the feed's kind and a version, and
     * holds none of the input's text. `text` may be empty when only the position has moved. */
    const char *position;
    uint64_t backlog; /* what the source holds beyond this block: bytes, or a topic's messages */
    typed_rows typed; /* in place of `text`; `head` is then empty where it would be given */
    feed_file file;
} feed_block;

/* Whether the job can read the block. Called from the capture thread, with each block before the job gets it.
 */
typedef bool feed_screen(void *context, const feed_block *block, tacit_error **error);

typedef struct feed_kind {
    /* Gives the lines that are there, about `most_bytes` at most, without waiting for more. When there are
     * none it waits, and is FEED_QUIET after `timeout` seconds. It may wait longer only if it watches
     * `cancelled`. Called from the capture thread, which pauses between calls when mining lags. */
    feed_status (*next)(feed *self, size_t most_bytes, double timeout, feed_block *block,
                        tacit_error **error);
    /* Everything up to a block's position is now saved or, without a checkpoint, published. Called from the
     * mining thread, but never during `next`. May be NULL. */
    bool (*commit)(feed *self, const char *position, tacit_error **error);
    /* Frees the feed. */
    void (*close)(feed *self);
    /* For a feed whose blocks carry only a short stand-in: see feed_position_to_save. May be NULL. */
    char *(*expand)(feed *self, const char *position);
} feed_kind;

struct feed {
    const feed_kind *kind;
    bool recorded;   /* all of it is there already, so results must not depend on a clock */
    uint64_t size;   /* a recorded feed's backlog at its start, for the progress bar */
    bool is_foreign; /* another program's code gives its rows, and may wait without watching `cancelled` */
    atomic_bool cancelled;  /* the job wants no more lines */
    atomic_bool is_cut_off; /* its server cannot be reached just now */
};

typedef struct feed_request {
    const char *source;   /* NULL with the option `interface` */
    const char *position; /* NULL to start at the beginning */
    const tacit_options *options;
    bool resumable; /* positions will be saved */
    bool takes_typed;
    capture *packets;    /* NULL when captures are no input for the job */
    bool knows_repeats;  /* the job counts a file that comes again only once */
    feed_screen *screen; /* a spool leaves a file at the block that fails it; may be NULL */
    void *context;
} feed_request;

/* Picks the kind that the source and the options name. */
feed *feed_open(const feed_request *request, tacit_error **error);
/* The option `job`, or else a name that is the same for every spelling of one source, and free of secrets.
 * The caller frees it with g_free. */
char *feed_identity(const char *name, const tacit_options *options);

/* A file, a pipe, or standard input for "-", read once to its end and decompressed. A file resumes at
 * the position if it still starts as it did, and otherwise is a new one; a pipe always is. */
feed *feed_open_file(const feed_request *request, tacit_error **error);
/* The position of such a feed with the end of its last block still unread, in bytes or typed rows. It
 * replaces the block's own. */
const char *feed_file_position(feed *self, size_t unread);
/* False for a pipe's position, which is always the same. */
bool feed_position_counts(const char *position);
feed *feed_open_interface(const feed_request *request, tacit_error **error);
/* Takes over `rows`. */
feed *feed_open_typed(typed_source *rows, const feed_request *request);
/* A spool folder or, with the option `follow`, a file that grows and rotates. */
feed *feed_open_files(const feed_request *request, tacit_error **error);
/* kafka://BROKERS/TOPIC */
feed *feed_open_kafka(const feed_request *request, tacit_error **error);

/* What to store for a block's position; the caller frees it with g_free. Positions must come in the order of
 * their blocks. It may run during `next`. */
static inline char *feed_position_to_save(feed *self, const char *position) {
    return self->kind->expand ? self->kind->expand(self, position) : g_strdup(position);
}

static inline void feed_close(feed *self) {
    if (self)
        self->kind->close(self);
}

/* For a file, as batch jobs do: turns a JSON document into lines, if the format may be JSON. */
bool feed_unfold_json(source **text, const tacit_options *options, tacit_error **error);
/* After a Parquet file's first block, the job says which columns to decode. True, after a nap, until it has.
 */
bool feed_awaits_columns(const typed_source *table);
/* Changes when the file is written to or replaced; 0 if it is gone. The descriptor serves if the path is
 * NULL. */
uint64_t feed_table_version(const char *path, int descriptor);
/* Sets `table_rows` if the rows given so far are all that the table has. */
bool feed_note_table_end(feed_file *file, typed_source *table, uint64_t given, tacit_error **error);
/* Line endings in the text. */
uint64_t count_line_ends(slice text);
