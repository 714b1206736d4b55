/* The list of a repository's loads: adding, extending and removing them, so that no row counts twice.
 * Calls that change it are inside a transaction. */
#pragma once

#include "store/overlaps.h"

typedef enum {
    LOAD_NEW,
    LOAD_GROWN,    /* it took the place of a shorter copy */
    LOAD_REPLACED, /* it took the place of a load with its name, or of itself as read from other columns */
    LOAD_KNOWN,    /* it, or a longer copy, was there already */
} load_fate;

typedef struct load_outcome {
    load_fate fate;
    int64_t id;                  /* of the load that has the rows now */
    uint64_t records;            /* that the repository gained */
    bool has_removed;            /* some evidence went */
    bool overlaps;               /* it is new, but `other` seems to have some of its rows */
    bool lacks_name;             /* it is known, and only the name of `other` would replace that */
    bool other_is_legacy;        /* see legacy.h */
    char other[LOAD_LABEL_SIZE]; /* the label of the load that it met */
} load_outcome;

/* Stores the draft unless another load holds it, and removes those that it supersedes. */
bool loads_add(repository *self, const load_draft *draft, load_outcome *outcome, tacit_error **error);
/* Stores it without a look at the others. */
bool loads_insert(repository *self, const load_draft *draft, int64_t *id, tacit_error **error);
/* Adds the draft's evidence to a load, and gives that the draft's fingerprints if it has any. Sets `id` to 0
 * if the load is gone. */
bool loads_extend(repository *self, int64_t *id, const load_draft *more, tacit_error **error);
/* As loads_add, for one that was inserted. `text` is its fingerprinter, which knows more than was stored. */
bool loads_settle(repository *self, int64_t id, fingerprinter *text, load_outcome *outcome,
                  tacit_error **error);
/* `removed` is an array of `load`. */
bool loads_remove(repository *self, const GArray *removed, tacit_error **error);

/* Adds each load of `other`, and its keys that have only their last answer. */
typedef void load_listener(void *context, const char *name, const load_outcome *outcome);
bool loads_merge(repository *self, repository *other, load_listener *listen, void *context,
                 tacit_error **error);

/* These two append to an array of `load`. `name` is a load's name, the path of its file, or #ID. */
bool loads_find(repository *self, const char *name, GArray *found, tacit_error **error);
/* Rows without times are as old as their load. */
bool loads_find_older(repository *self, int64_t time, GArray *found, tacit_error **error);
/* The label of a run of version 1's `watch` over this file or its folder, or else nothing. */
bool loads_find_old_watch(repository *self, const char *path, char label[LOAD_LABEL_SIZE],
                          tacit_error **error);
bool loads_are_any(repository *self, bool *are_any, tacit_error **error);
bool loads_read_starts(repository *self, known_starts *into, tacit_error **error);
/* With the columns of tacit_loads. */
tacit_table *loads_table(repository *self, tacit_error **error);

/* The load that has the rows of a file that was read before; its id is 0 for none. See `read_files`. */
bool loads_find_file(repository *self, const digest *file, load *found, tacit_error **error);
bool loads_note_file(repository *self, const digest *file, int64_t id, tacit_error **error);

/* Dropping old loads: keep every answer, remove the loads and conclude, then forget those that are not
 * needed. */
bool loads_retire_answers(repository *self, tacit_error **error);
bool loads_release_answers(repository *self, tacit_error **error);
/* Gives the file's free pages back to the system. */
bool loads_free_space(repository *self, tacit_error **error);
