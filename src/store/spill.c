#include "store/spill.h"

#include "base/error.h"

#include <sqlite3.h>

typedef struct spill_file {
    spill calls;
    sqlite3 *database;
    sqlite3_stmt *insert, *select;
} spill_file;

static bool fail_spill(const spill_file *self, tacit_error **error) {
    return fail(error,
                "cannot spill to a temporary file: %s; point TMPDIR at a disk with room, or raise --memory",
                sqlite3_errmsg(self->database));
}

static void bind_bytes(sqlite3_stmt *statement, int place, slice bytes) {
    sqlite3_bind_blob64(statement, place, bytes.size ? bytes.data : "", bytes.size, SQLITE_STATIC);
}

static slice column_bytes(sqlite3_stmt *statement, int column) {
    const char *data = sqlite3_column_blob(statement, column);
    return data ? (slice){data, (size_t)sqlite3_column_bytes(statement, column)} : SLICE("");
}

static bool add_row(spill *calls, const spill_row *row, tacit_error **error) {
    spill_file *self = (spill_file *)calls;
    bind_bytes(self->insert, 1, row->major);
    bind_bytes(self->insert, 2, row->minor);
    sqlite3_bind_int64(self->insert, 3, (sqlite3_int64)row->count);
    bind_bytes(self->insert, 4, row->value);
    sqlite3_step(self->insert);
    return !sqlite3_reset(self->insert) || fail_spill(self, error);
}

static bool read_rows(spill *calls, spill_visitor *visit, void *context, tacit_error **error) {
    spill_file *self = (spill_file *)calls;
    sqlite3_stmt *select = self->select;
    bool ok = true;
    while (ok && sqlite3_step(select) == SQLITE_ROW) {
        spill_row row = {column_bytes(select, 0), column_bytes(select, 1),
                         (uint64_t)sqlite3_column_int64(select, 2), column_bytes(select, 3)};
        ok = visit(context, &row, error);
    }
    return sqlite3_reset(select) ? fail_spill(self, error) : ok;
}

static void close_file(spill *calls) {
    spill_file *self = (spill_file *)calls;
    sqlite3_finalize(self->insert);
    sqlite3_finalize(self->select);
    sqlite3_close(self->database);
    g_free(self);
}

spill *spill_to_file(tacit_error **error) {
    static const char setup[] =
        "PRAGMA temp_store = FILE; PRAGMA journal_mode = OFF; PRAGMA page_size = 16384;"
        "PRAGMA cache_size = -4096; CREATE TABLE spill(major, minor, count, value); BEGIN";
    spill_file *self = g_new0(spill_file, 1);
    self->calls = (spill){add_row, read_rows, close_file};
    if (sqlite3_open_v2("", &self->database, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL) ||
        sqlite3_exec(self->database, setup, NULL, NULL, NULL) ||
        sqlite3_prepare_v2(self->database, "INSERT INTO spill VALUES (?, ?, ?, ?)", -1, &self->insert,
                           NULL) ||
        sqlite3_prepare_v2(self->database, "SELECT * FROM spill ORDER BY major, minor", -1, &self->select,
                           NULL)) {
        fail_spill(self, error);
        close_file(&self->calls);
        return NULL;
    }
    return &self->calls;
}
