/* Readers who may not write. SQLite's write-ahead log needs two files beside the database, which only a
 * writer can make. While they are absent, such a bystander reads the database alone, and holds two locks that
 * keep it still: a writer who comes meanwhile commits to the log as ever, and leaves the log uncopied until
 * later. */
#pragma once

#include <sqlite3.h>
#include <stdbool.h>

/* Whether this process cannot, or should not, make the log's files. `path` has no symbolic links. */
bool is_bystander(const char *path);
/* Takes both locks, for a connection that opened `path` as immutable, and returns SQLite's code. One lasts as
 * long as the connection, and the other until `*descriptor`, if it is not negative, is closed. */
int bystander_lock(sqlite3 *database, const char *path, int *descriptor);
/* Whether part of the database is in a log or journal. It cannot go while the locks are held. */
bool has_log(const char *path);
/* Makes a writer copy its log into the database only while no bystander reads. */
void spare_bystanders(sqlite3 *database);
