-- The repository, in its current version; answers.sql goes on from here.
--
-- The views are for users, and keep their columns in every release. The tables are tacit's own: to change one, raise
-- REPOSITORY_VERSION and bring each upgrade_from_N.sql up to date.
-- Times are microseconds since 1970. A key is a TAC, unless the repository was learned with --key.

CREATE TABLE settings(name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO settings VALUES ('origin', abs(random() / 2));

-- A load is a file, a named batch, or a day of a stream. The columns are those of `load` in load.h.
CREATE TABLE load_list(
  id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL, loaded INTEGER NOT NULL, records INTEGER NOT NULL,
  first_seen INTEGER, last_seen INTEGER, origin INTEGER NOT NULL, reading INTEGER NOT NULL, summary INTEGER NOT NULL,
  is_named INTEGER NOT NULL, is_table INTEGER NOT NULL, is_legacy INTEGER NOT NULL, lacked_bytes INTEGER NOT NULL);
CREATE INDEX loads_by_summary ON load_list(summary) WHERE summary;
CREATE INDEX loads_by_extent ON load_list(records, first_seen, last_seen);
CREATE INDEX legacy_loads ON load_list(name) WHERE is_legacy;

CREATE VIEW loads AS
  SELECT name, strftime('%Y-%m-%dT%H:%M:%SZ', loaded / 1000000, 'unixepoch') AS time, records FROM load_list;

-- What a load is known by: its name, and each of its files. See base/fingerprint.h. A longer copy finds a file by
-- `start`, which is its first mark or, if it is too short to have one, the digest of its whole lines.
CREATE TABLE fingerprints(
  load INTEGER NOT NULL, digest BLOB NOT NULL, size INTEGER NOT NULL, marks BLOB NOT NULL, is_cut INTEGER NOT NULL,
  start BLOB);
CREATE INDEX fingerprints_by_load ON fingerprints(load);
CREATE INDEX fingerprints_by_digest ON fingerprints(digest);
CREATE INDEX fingerprints_by_start ON fingerprints(start) WHERE start NOT NULL;

-- Files that need not be read again: a digest of each one's size, times and inode, and of the options it was read with.
CREATE TABLE read_files(digest BLOB PRIMARY KEY, load INTEGER NOT NULL) WITHOUT ROWID;
CREATE INDEX read_files_by_load ON read_files(load);

-- The evidence: see parts.h.
CREATE TABLE parts(id INTEGER PRIMARY KEY, load INTEGER NOT NULL, bytes INTEGER NOT NULL, is_summed INTEGER NOT NULL);
CREATE INDEX parts_by_load ON parts(load);
CREATE INDEX parts_unsummed ON parts(id) WHERE NOT is_summed;
CREATE TABLE chunks(part INTEGER NOT NULL, bytes BLOB NOT NULL);
CREATE INDEX chunks_by_part ON chunks(part);

-- The evidence of version 1's loads, in that version's own tables: see legacy.h.
CREATE TABLE IF NOT EXISTS agents(id INTEGER PRIMARY KEY, text TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS sightings(key TEXT, agent INTEGER, records INTEGER NOT NULL, codes BLOB NOT NULL,
  PRIMARY KEY (key, agent)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS content_counts(content INTEGER NOT NULL, key TEXT NOT NULL, counts BLOB NOT NULL,
  PRIMARY KEY (content, key));
CREATE TABLE legacy_devices(key TEXT NOT NULL, first_seen INTEGER, last_seen INTEGER, codes BLOB NOT NULL);
CREATE INDEX legacy_devices_by_key ON legacy_devices(key);

-- The evidence once more, for SQL and for reading one key: see sightings.h.
CREATE TABLE devices(
  key TEXT PRIMARY KEY, records INTEGER NOT NULL, handsets INTEGER NOT NULL, first_seen INTEGER, last_seen INTEGER
) WITHOUT ROWID;
-- An agent is three pieces, which many others share. `counts` is a JSON array with an array for each agent: its
-- pieces, its records, and the number of codes in its sketch, without the last two as far as they are 1. `codes` has
-- the sketches one after another. A key may have several rows, and an agent in more than one.
CREATE TABLE agent_pieces(id INTEGER PRIMARY KEY, text TEXT NOT NULL);
CREATE TABLE agent_counts(key TEXT NOT NULL, are_hints INTEGER NOT NULL, counts TEXT NOT NULL, codes BLOB NOT NULL);
CREATE INDEX agent_counts_by_key ON agent_counts(key);

CREATE VIEW evidence AS
  SELECT agent_counts.key AS tac,
    (SELECT text FROM agent_pieces WHERE id = json_extract(value, '$[0]')) ||
    (SELECT text FROM agent_pieces WHERE id = json_extract(value, '$[1]')) ||
    (SELECT text FROM agent_pieces WHERE id = json_extract(value, '$[2]')) AS agent,
    sum(coalesce(json_extract(value, '$[3]'), 1)) AS records,
    max(coalesce(json_extract(value, '$[4]'), 1)) AS least_handsets
  FROM agent_counts, json_each(counts) WHERE NOT are_hints GROUP BY 1, 2;

-- Where each job of `watch` stopped.
CREATE TABLE checkpoints(name TEXT PRIMARY KEY, position TEXT NOT NULL, state BLOB NOT NULL);
