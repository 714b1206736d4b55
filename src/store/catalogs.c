#include "store/catalogs.h"

#include "store/sql.h"

static bool drop_orphans(repository *self, bool *dropped, tacit_error **error) {
    *dropped = sqlite3_changes(self->database);
    return !*dropped ||
           sql_run(self, "DELETE FROM catalog_rows WHERE catalog NOT IN (SELECT id FROM catalogs)", NULL,
                   error);
}

bool catalogs_add(repository *self, catalog *added, bool *replaced, tacit_error **error) {
    return sql_run(self, "DELETE FROM catalogs WHERE name = ? AND headings = ? AND name <> '-'",
                   VALUES(as_text(added->name), as_text(added->headings)), error) &&
           drop_orphans(self, replaced, error) &&
           sql_integer(self, "INSERT INTO catalogs VALUES (NULL, ?, ?, ?) RETURNING id",
                       VALUES(as_text(added->name), as_integer(added->imported), as_text(added->headings)),
                       &added->id, error);
}

bool catalogs_add_row(repository *self, const catalog *to, const catalog_row *row, tacit_error **error) {
    return sql_run(self, "INSERT INTO catalog_rows VALUES (?, ?, ?, ?, ?)",
                   VALUES(as_integer(to->id), as_text(row->tac), as_text(row->model), as_text(row->brand),
                          as_text(row->cells)),
                   error);
}

bool catalogs_remove(repository *self, slice name, bool *removed, tacit_error **error) {
    return sql_run(self, "DELETE FROM catalogs WHERE name = ?", VALUES(as_text(name)), error) &&
           drop_orphans(self, removed, error);
}

typedef struct reader {
    catalog_visitor *visit;
    catalog_row_visitor *visit_row;
    void *context;
} reader;

static bool read_catalog(void *context, sqlite3_stmt *row, tacit_error **error) {
    const reader *self = context;
    catalog found = {sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1), sql_bytes(row, 2),
                     sql_bytes(row, 3)};
    return self->visit(self->context, &found, error);
}

static bool read_row(void *context, sqlite3_stmt *row, tacit_error **error) {
    const reader *self = context;
    catalog_row found = {sql_bytes(row, 0), catalog_value(sql_bytes(row, 1)),
                         catalog_value(sql_bytes(row, 2)), sql_bytes(row, 3)};
    return self->visit_row(self->context, &found, error);
}

bool catalogs_each(repository *self, catalog_visitor *visit, void *context, tacit_error **error) {
    return sql_each(self,
                    "SELECT id, imported, name, headings FROM catalogs ORDER BY imported, name, headings",
                    NULL, read_catalog, &(reader){visit, NULL, context}, error);
}

bool catalogs_each_row(repository *self, const catalog *of, bool with_tacs, catalog_row_visitor *visit,
                       void *context, tacit_error **error) {
    return sql_each(self,
                    "SELECT tac, model, brand, cells FROM catalog_rows WHERE catalog = ?"
                    " AND (? OR tac = '') ORDER BY rowid",
                    VALUES(as_integer(of->id), as_integer(with_tacs)), read_row,
                    &(reader){NULL, visit, context}, error);
}

bool catalogs_each_tac(repository *self, catalog_row_visitor *visit, void *context, tacit_error **error) {
    return sql_each(self, "SELECT tac, '', '', '' FROM catalog_rows WHERE tac <> ''", NULL, read_row,
                    &(reader){NULL, visit, context}, error);
}

typedef struct copying {
    repository *into, *from;
    catalog copy;
} copying;

static bool copy_row(void *context, const catalog_row *row, tacit_error **error) {
    const copying *self = context;
    return catalogs_add_row(self->into, &self->copy, row, error);
}

static bool copy_catalog(void *context, const catalog *each, tacit_error **error) {
    copying *self = context;
    int64_t is_known;
    bool replaced;
    self->copy = *each;
    return sql_integer(self->into,
                       "SELECT count(*) FROM catalogs WHERE name = ?1 AND headings = ?2"
                       " AND (imported = ?3 OR imported > ?3 AND name <> '-')",
                       VALUES(as_text(each->name), as_text(each->headings), as_integer(each->imported)),
                       &is_known, error) &&
           (is_known || (catalogs_add(self->into, &self->copy, &replaced, error) &&
                         catalogs_each_row(self->from, each, true, copy_row, self, error)));
}

bool catalogs_merge(repository *self, repository *other, tacit_error **error) {
    return catalogs_each(other, copy_catalog, &(copying){.into = self, .from = other}, error);
}

tacit_table *catalogs_table(repository *self, tacit_error **error) {
    return sql_table(
        self, "name imported #rows columns",
        "SELECT name, strftime('%Y-%m-%dT%H:%M:%SZ', imported / 1000000, 'unixepoch'),"
        " (SELECT count(*) FROM catalog_rows WHERE catalog = id), replace(headings, char(9), ', ')"
        " FROM catalogs ORDER BY imported, name, headings",
        NULL, error);
}
