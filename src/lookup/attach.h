/* Joins a repository's catalogues to its answers. */
#pragma once

#include "lookup/devices.h"

enum { MOST_CATALOG_COLUMNS = 500 };

/* Before any row: gives the devices a column for each heading. */
bool catalog_add_columns(tacit_devices *devices, repository *store, tacit_error **error);
/* Fills those columns. With `adds_tacs`, a TAC that only a catalogue has gets a row. */
bool catalog_attach(tacit_devices *devices, repository *store, bool adds_tacs, tacit_error **error);
