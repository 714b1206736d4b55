-- The second half of the schema: conclusions, their history, and imported lists.

-- It has each column that model/columns.c marks as learned.
CREATE TABLE learned(
  key TEXT PRIMARY KEY, model TEXT, brand TEXT, family TEXT, status TEXT NOT NULL, confidence REAL, jaccard REAL,
  type TEXT, os TEXT, radio TEXT, volte TEXT, reason TEXT, runner_up TEXT, brand_is_inferred INTEGER
) WITHOUT ROWID;
-- A value is empty when the device has none, and NULL when the answer leaves it to the traffic.
CREATE TABLE manual(
  key TEXT PRIMARY KEY, model TEXT, brand TEXT, name TEXT, type TEXT, time INTEGER NOT NULL
) WITHOUT ROWID;

-- History has a row whenever an update leaves a key with another model or status.
CREATE TABLE updates(id INTEGER PRIMARY KEY, time INTEGER NOT NULL, cause TEXT NOT NULL);
CREATE TABLE history(key TEXT, update_id INTEGER, model TEXT, status TEXT, PRIMARY KEY (key, update_id)) WITHOUT ROWID;

CREATE VIEW changes AS
  SELECT update_id, strftime('%Y-%m-%dT%H:%M:%SZ', time / 1000000, 'unixepoch') AS time, cause, key AS tac,
    CASE WHEN status IS NULL THEN 'removed' WHEN lag(status) OVER earlier IS NULL THEN 'new' ELSE 'changed' END AS change,
    lag(model) OVER earlier AS old_model, model, lag(status) OVER earlier AS old_status, status
  FROM history JOIN updates ON updates.id = update_id
  WINDOW earlier AS (PARTITION BY key ORDER BY update_id);

-- Imported lists. `headings` and `cells` are texts without control characters, joined by tabs. A row without a TAC
-- applies by its model.
CREATE TABLE catalogs(id INTEGER PRIMARY KEY, name TEXT NOT NULL, imported INTEGER NOT NULL, headings TEXT NOT NULL);
CREATE TABLE catalog_rows(
  catalog INTEGER NOT NULL, tac TEXT NOT NULL, model TEXT NOT NULL, brand TEXT NOT NULL, cells TEXT NOT NULL);
CREATE INDEX catalog_order ON catalog_rows(catalog);

-- Each chain of replace() turns such a text into a JSON array. Without the quotes around char, DuckDB could
-- not list this file's tables.
CREATE VIEW catalog AS
  SELECT name AS list, nullif(tac, '') AS tac, nullif(model, '') AS model,
    json_extract('["' || replace(replace(replace(headings, '\', '\\'), '"', '\"'), "char"(9), '","') || '"]',
      '$[' || cell.key || ']') AS property,
    cell.value
  FROM catalogs JOIN catalog_rows ON catalog = catalogs.id,
    json_each('["' || replace(replace(replace(cells, '\', '\\'), '"', '\"'), "char"(9), '","') || '"]') AS cell
  WHERE cell.value <> '';

CREATE VIEW answers AS
  SELECT key AS tac, nullif(coalesce(manual.model, learned.model), '') AS model,
    nullif(coalesce(manual.brand, iif(manual.model IS NULL OR manual.model = learned.model, learned.brand, NULL)), '')
      AS brand,
    iif(manual.model = '', NULL, family) AS family, iif(manual.model IS NULL, coalesce(status, 'unknown'), 'manual') AS status,
    iif(manual.model IS NULL, confidence, 1.0) AS confidence,
    iif(manual.model IS NULL, jaccard, NULL) AS jaccard, handsets, records,
    strftime('%Y-%m-%dT%H:%M:%SZ', first_seen / 1000000, 'unixepoch') AS first_seen,
    strftime('%Y-%m-%dT%H:%M:%SZ', last_seen / 1000000, 'unixepoch') AS last_seen
  FROM devices LEFT JOIN learned USING (key) LEFT JOIN manual USING (key)
  UNION ALL SELECT key, nullif(model, ''), nullif(brand, ''), NULL, 'manual', 1.0, NULL, 0, 0, NULL, NULL
  FROM manual WHERE key NOT IN (SELECT key FROM devices);

-- Every update fills this anew, with the columns that `lookup --add all` then has.
CREATE TABLE resolved(tac TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE VIEW tacs AS SELECT * FROM resolved;
