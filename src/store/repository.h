/* The repository's file: opening it, and transactions. One thread at a time uses a handle.
 * Errors, here and in the rest of the store, name the file. */
#pragma once

#include <tacit/core.h>

typedef struct repository repository;

typedef enum { REPOSITORY_READ, REPOSITORY_WRITE, REPOSITORY_CREATE } repository_mode;

/* Opens the file at `path`; NULL is a wrong call that asks for --db. A foreign or newer file is refused
 * untouched, and so is a damaged one when it is opened for writing. A writer upgrades an older file, and a
 * reader sees it as if upgraded. A file that is to be created appears at the first repository_begin. A writer
 * waits for another as long as the `wait` option says. */
repository *repository_open(const char *path, repository_mode mode, const tacit_options *options,
                            tacit_error **error);
const char *repository_path(const repository *self);
/* False while a file that is to be created has no tables to read. */
bool repository_exists(const repository *self);

/* A reader gets one consistent view, and a writer the write lock. */
bool repository_begin(repository *self, tacit_error **error);
bool repository_in_transaction(const repository *self);
bool repository_commit(repository *self, tacit_error **error);
void repository_rollback(repository *self);
/* A number that changes when another process commits. */
bool repository_data_version(repository *self, int64_t *version, tacit_error **error);
/* Rolls back what was not committed. A new file that got no commit goes again. */
void repository_close(repository *self);

/* A value of the settings table, for the caller to free; NULL when it has none. */
bool repository_get(repository *self, const char *name, char **value, tacit_error **error);
/* NULL removes it. */
bool repository_put(repository *self, const char *name, const char *value, tacit_error **error);
/* False when it was learned with --key. */
bool repository_keys_are_tacs(repository *self, bool *are_tacs, tacit_error **error);
