/* A job's inputs, and what they share: the sessions of captures, a session table, and the running totals. */
#pragma once

#include "ingest/content.h"
#include "ingest/reader/paths.h"
#include "ingest/reader/records.h"

#include <sys/stat.h>

typedef struct inputs {
    const tacit_options *options;
    path_list files;
    const char *interface; /* a live capture that follows the files, or NULL */
    size_t count;
    capture *packets;
    session_table *sessions;

    typed_source *given;        /* the only input, in place of files, until it is opened */
    uint64_t rows_before_given; /* for messages, where it goes on from an earlier one */
    bool has_captures;
    uint64_t bytes;
    read_counts counts; /* of the inputs that have ended */
    uint64_t skipped_by_mappers;
    uint64_t rows;       /* so far */
    GPtrArray *readings; /* the distinct ways in which columns were taken */
} inputs;

/* The table that the option `sessions` names. Without the option, it leaves `sessions` alone. */
bool sessions_load(const tacit_options *options, session_table **sessions, tacit_error **error);

/* Obeys the options sessions and interface. Close it whether or not this succeeds. */
bool inputs_open(inputs *self, const char *const *arguments, size_t count, const tacit_options *options,
                 tacit_error **error);
/* The same for one typed source, which it takes over. */
bool inputs_open_typed(inputs *self, typed_source *given, const tacit_options *options, tacit_error **error);
const char *inputs_name(const inputs *self, size_t index);
/* The path of a file that can be read again, or NULL. */
const char *inputs_file(const inputs *self, size_t index, struct stat *status);
/* Forgets the sessions of the captures so far, to read them again. */
void inputs_rewind(inputs *self);
/* A capture must be read to its end and closed before the next input is opened. */
bool inputs_content(inputs *self, size_t index, input_content *opened, tacit_error **error);
/* Reports on the captures, if there were any. */
bool inputs_finish(inputs *self, tacit_error **error);
/* Adds what inputs_summary tells of `more`. */
void inputs_add_totals(inputs *self, const inputs *more);
/* "1,200 rows from 2 files (3 skipped; IMEI from column 1, ...)". The caller frees it. */
char *inputs_summary(const inputs *self);
void inputs_close(inputs *self);
