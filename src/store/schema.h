/* Creates the tables of schema.sql, and fills them from those of an older version.
 *
 * The rest of the store knows only the current tables. A writer upgrades the file itself. A reader, who may
 * have no right to, upgrades a private copy, with the file attached to it as `old`. */
#pragma once

#include "store/repository.h"

enum { REPOSITORY_APPLICATION_ID = 0x54616369, REPOSITORY_VERSION = 2 };

/* Each is called inside a transaction. An empty file has version 0. */
bool schema_upgrade_file(repository *self, int64_t version, tacit_error **error);
bool schema_upgrade_copy(repository *self, int64_t version, tacit_error **error);
