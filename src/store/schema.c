#include "store/schema.h"

#include "base/identities.h"
#include "model/job_name.h"
#include "store/sql.h"

extern const char asset_schema_sql[], asset_answers_sql[], asset_upgrade_from_1_sql[];

/* What a released version has in a file. Anything else there is a user's own, and stays. */
typedef struct old_version {
    const char *tables, *indexes, *views;
    const char *kept_tables; /* which are used as they are */
    const char *upgrade;
} old_version;

static const old_version old_versions[REPOSITORY_VERSION] = {
    {"", "", "", "", ""},
    {"settings devices contents checkpoints learned manual updates history catalogs catalog_rows",
     "contents_by_digest contents_by_size contents_by_start catalog_order",
     "answers evidence changes loads catalog", "agents sightings content_counts", asset_upgrade_from_1_sql},
};

/* Runs the statement for each of the names, which takes the place of every $. */
static bool for_each(repository *self, const char *names, const char *statement, tacit_error **error) {
    g_auto(GStrv) each = g_strsplit(names, " ", 0);
    for (char **name = each; *name; name++) {
        g_autoptr(GString) sql = g_string_new(statement);
        g_string_replace(sql, "$", *name, 0);
        if (!sql_script(self, sql->str, error))
            return false;
    }
    return true;
}

typedef struct masking {
    const char *name; /* in SQL */
    bool (*mask)(slice text, buffer *out);
} masking;

static const masking maskings[] = {{"masked", mask_ids_in_model}, {"masked_file", mask_ids_in_file_name}};

static void sql_masked(sqlite3_context *call, int count G_GNUC_UNUSED, sqlite3_value **arguments) {
    const char *text = (const char *)sqlite3_value_text(arguments[0]);
    if (!text)
        return;
    buffer masked = {0};
    ((const masking *)sqlite3_user_data(call))->mask(slice_of(text), &masked);
    if (masked.failed)
        sqlite3_result_error_nomem(call);
    else
        sqlite3_result_text(call, buffer_text(&masked).data, (int)masked.size, SQLITE_TRANSIENT);
    buffer_free(&masked);
}

static void sql_masked_job(sqlite3_context *call, int count G_GNUC_UNUSED, sqlite3_value **arguments) {
    const char *name = (const char *)sqlite3_value_text(arguments[0]);
    if (name)
        sqlite3_result_text(call, job_name_mask(name), -1, g_free);
}

static bool create_and_fill(repository *self, const old_version *old, tacit_error **error) {
    for (const masking *each = maskings; each < maskings + G_N_ELEMENTS(maskings); each++)
        if (sqlite3_create_function(self->database, each->name, 1, SQLITE_UTF8, (void *)each, sql_masked,
                                    NULL, NULL))
            return sql_fail(self, error);
    if (sqlite3_create_function(self->database, "masked_job", 1, SQLITE_UTF8, NULL, sql_masked_job, NULL,
                                NULL))
        return sql_fail(self, error);
    /* The last answers of the keys whose evidence was dropped for its age. */
    static const char retired[] =
        "CREATE TABLE retired AS SELECT * FROM learned; CREATE UNIQUE INDEX retired_by_key ON retired(key)";
    return sql_script(self, asset_schema_sql, error) && sql_script(self, asset_answers_sql, error) &&
           sql_script(self, retired, error) && sql_script(self, old->upgrade, error);
}

bool schema_upgrade_file(repository *self, int64_t version, tacit_error **error) {
    const old_version *old = &old_versions[version];
    g_autofree char *stamp = g_strdup_printf("PRAGMA application_id = %d; PRAGMA user_version = %d",
                                             REPOSITORY_APPLICATION_ID, REPOSITORY_VERSION);
    /* The legacy way of renaming leaves a user's own views alone. */
    return sql_script(self, "PRAGMA legacy_alter_table = ON", error) &&
           for_each(self, old->views, "DROP VIEW IF EXISTS $", error) &&
           for_each(self, old->indexes, "DROP INDEX IF EXISTS $", error) &&
           for_each(self, old->tables, "ALTER TABLE $ RENAME TO old_$", error) &&
           create_and_fill(self, old, error) && for_each(self, old->tables, "DROP TABLE old_$", error) &&
           sql_script(self, stamp, error);
}

bool schema_upgrade_copy(repository *self, int64_t version, tacit_error **error) {
    const old_version *old = &old_versions[version];
    /* A name that the copy lacks is found in the file. */
    return for_each(self, old->tables, "CREATE TEMP VIEW old_$ AS SELECT * FROM old.$", error) &&
           create_and_fill(self, old, error) && for_each(self, old->kept_tables, "DROP TABLE main.$", error);
}
