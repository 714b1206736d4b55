#include "store/schema.h"

/* Turns a column of texts joined by tabs, and free of other control characters, into a JSON array. */
#define TABS_AS_JSON(column)                                                                                 \
    "'[\"' || replace(replace(replace(" column ", '\\', '\\\\'), '\"', '\\\"'), char(9), '\",\"') || '\"]'"

/* Tables are ours and may change with the version; the views are for users, and keep their columns.
 * Times are microseconds since 1970. */
const char *const schema_steps[REPOSITORY_VERSION] = {
    "CREATE TABLE settings(name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;\n"

    /* Evidence. `codes` are as model/sketch.h encodes them, and an agent's id is a hash of its text. */
    "CREATE TABLE devices(key TEXT PRIMARY KEY, records INTEGER NOT NULL, handsets INTEGER NOT NULL,\n"
    "  first_seen INTEGER, last_seen INTEGER, codes BLOB NOT NULL);\n"
    "CREATE TABLE agents(id INTEGER PRIMARY KEY, text TEXT NOT NULL);\n"
    "CREATE TABLE sightings(key TEXT, agent INTEGER, records INTEGER NOT NULL, codes BLOB NOT NULL,\n"
    "  PRIMARY KEY (key, agent)) WITHOUT ROWID;\n"

    /* What each file or stream added, so that it can be taken out when a longer copy comes. */
    "CREATE TABLE contents(id INTEGER PRIMARY KEY, name TEXT NOT NULL, loaded INTEGER NOT NULL,\n"
    "  records INTEGER NOT NULL, digest BLOB NOT NULL, size INTEGER NOT NULL, marks BLOB NOT NULL,\n"
    "  is_cut INTEGER NOT NULL);\n"
    "CREATE INDEX contents_by_digest ON contents(digest);\n"
    "CREATE INDEX contents_by_size ON contents(size);\n"
    "CREATE INDEX contents_by_start ON contents(hex(substr(marks, 1, 2))) WHERE size > 0;\n"
    "CREATE TABLE content_counts(content INTEGER NOT NULL, key TEXT NOT NULL, counts BLOB NOT NULL,\n"
    "  PRIMARY KEY (content, key));\n"
    "CREATE TABLE checkpoints(name TEXT PRIMARY KEY, position TEXT NOT NULL, state BLOB NOT NULL);\n"

    /* Conclusions. History has a row whenever an update leaves a key with another model or status. */
    "CREATE TABLE learned(key TEXT PRIMARY KEY, model TEXT, brand TEXT, family TEXT, status TEXT NOT NULL,\n"
    "  confidence REAL, jaccard REAL) WITHOUT ROWID;\n"
    "CREATE TABLE manual(key TEXT PRIMARY KEY, model TEXT NOT NULL, brand TEXT, time INTEGER NOT NULL)\n"
    "  WITHOUT ROWID;\n"
    "CREATE TABLE updates(id INTEGER PRIMARY KEY, time INTEGER NOT NULL, cause TEXT NOT NULL);\n"
    "CREATE TABLE history(key TEXT, update_id INTEGER, model TEXT, status TEXT,\n"
    "  PRIMARY KEY (key, update_id)) WITHOUT ROWID;\n"

    /* Imported lists. `headings` and `cells` are joined by tabs. A row without a TAC applies by its model. */
    "CREATE TABLE catalogs(id INTEGER PRIMARY KEY, name TEXT NOT NULL, imported INTEGER NOT NULL,\n"
    "  headings TEXT NOT NULL);\n"
    "CREATE TABLE catalog_rows(catalog INTEGER NOT NULL, tac TEXT NOT NULL, model TEXT NOT NULL,\n"
    "  brand TEXT NOT NULL, cells TEXT NOT NULL);\n"
    "CREATE INDEX catalog_order ON catalog_rows(catalog);\n"

    "CREATE VIEW catalog AS\n"
    "  SELECT name AS list, nullif(tac, '') AS tac, nullif(model, '') AS model,\n"
    "    json_extract(" TABS_AS_JSON(
        "headings") ", '$[' || cell.key || ']') AS property, cell.value\n"
                    "  FROM catalogs JOIN catalog_rows ON catalog = catalogs.id, json_each(" TABS_AS_JSON(
                        "cells") ") AS cell\n"
                                 "  WHERE cell.value <> '';\n"
                                 "CREATE VIEW answers AS\n"
                                 "  SELECT key AS tac, coalesce(manual.model, learned.model) AS model,\n"
                                 "    coalesce(manual.brand, iif(manual.model IS NULL OR manual.model = "
                                 "learned.model, learned.brand,\n"
                                 "      NULL)) AS brand,\n"
                                 "    family, iif(manual.model IS NULL, coalesce(status, 'unknown'), "
                                 "'manual') AS status,\n"
                                 "    iif(manual.model IS NULL, confidence, 1.0) AS confidence,\n"
                                 "    iif(manual.model IS NULL, jaccard, NULL) AS jaccard, handsets, "
                                 "records,\n"
                                 "    strftime('%Y-%m-%dT%H:%M:%SZ', first_seen / 1000000, 'unixepoch') AS "
                                 "first_seen,\n"
                                 "    strftime('%Y-%m-%dT%H:%M:%SZ', last_seen / 1000000, 'unixepoch') AS "
                                 "last_seen\n"
                                 "  FROM devices LEFT JOIN learned USING (key) LEFT JOIN manual USING (key)\n"
                                 "  UNION ALL SELECT key, model, brand, NULL, 'manual', 1.0, NULL, 0, 0, "
                                 "NULL, NULL\n"
                                 "  FROM manual WHERE key NOT IN (SELECT key FROM devices);\n"
                                 "CREATE VIEW evidence AS\n"
                                 "  SELECT key AS tac, text AS agent, records, length(codes) / 2 AS "
                                 "least_handsets\n"
                                 "  FROM sightings JOIN agents ON agents.id = sightings.agent;\n"
                                 "CREATE VIEW changes AS\n"
                                 "  SELECT update_id, strftime('%Y-%m-%dT%H:%M:%SZ', time / 1000000, "
                                 "'unixepoch') AS time, cause,\n"
                                 "    key AS tac, CASE WHEN status IS NULL THEN 'removed' WHEN lag(status) "
                                 "OVER earlier IS NULL\n"
                                 "      THEN 'new' ELSE 'changed' END AS change,\n"
                                 "    lag(model) OVER earlier AS old_model, model, lag(status) OVER earlier "
                                 "AS old_status, status\n"
                                 "  FROM history JOIN updates ON updates.id = update_id\n"
                                 "  WINDOW earlier AS (PARTITION BY key ORDER BY update_id);\n"
                                 "CREATE VIEW loads AS\n"
                                 "  SELECT name, strftime('%Y-%m-%dT%H:%M:%SZ', loaded / 1000000, "
                                 "'unixepoch') AS time, records\n"
                                 "  FROM contents;\n",
};
