/* Imported lists in a repository. Each call is inside a transaction. */
#pragma once

#include "base/slice.h"
#include "store/repository.h"

/* `headings` and `cells` are valid UTF-8 texts without control characters, joined by tabs. */
typedef struct catalog {
    int64_t id, imported;
    slice name, headings;
} catalog;

typedef struct catalog_row {
    slice tac, model, brand, cells; /* without a TAC, it applies by its model */
} catalog_row;

/* The GSMA's lists fill their empty cells with "Not Known". */
static inline slice catalog_value(slice cell) {
    return cell.size == strlen("Not Known") && slice_starts_nocase(cell, SLICE("Not Known")) ? SLICE("")
                                                                                             : cell;
}

/* Adds an empty catalogue and sets its id. It replaces one with the same name and headings, unless the name
 * is "-". */
bool catalogs_add(repository *self, catalog *added, bool *replaced, tacit_error **error);
bool catalogs_add_row(repository *self, const catalog *to, const catalog_row *row, tacit_error **error);
bool catalogs_remove(repository *self, slice name, bool *removed, tacit_error **error);
/* Copies the catalogues of `other`, unless this one has the same or a later import of them. */
bool catalogs_merge(repository *self, repository *other, tacit_error **error);

/* What a visitor gets lasts for its call. Catalogues come oldest first, and rows in their list's order. */
typedef bool catalog_visitor(void *context, const catalog *each, tacit_error **error);
typedef bool catalog_row_visitor(void *context, const catalog_row *row, tacit_error **error);
bool catalogs_each(repository *self, catalog_visitor *visit, void *context, tacit_error **error);
/* Without `with_tacs`, only the rows that apply by their model. */
bool catalogs_each_row(repository *self, const catalog *of, bool with_tacs, catalog_row_visitor *visit,
                       void *context, tacit_error **error);
/* Gives only the TAC of each row that has one. */
bool catalogs_each_tac(repository *self, catalog_row_visitor *visit, void *context, tacit_error **error);
tacit_table *catalogs_table(repository *self, tacit_error **error);
