-- The repository, in its current version; answers.sql goes on from here.
-- The views are for users, and keep their columns in every release. The
-- tables are tacit's own: to change one, raise REPOSITORY_VERSION and bring each upgrade_from_N.sql up to date.
-- Times are microseconds since 1970. A key is a TAC, unless the repository was learned with --key.

CREATE TABLE settings(name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

-- Evidence. `codes` are as model/sketch.h encodes them, and an agent's id is a hash of its text.
CREATE TABLE devices(
  key TEXT PRIMARY KEY, records INTEGER NOT NULL, handsets INTEGER NOT NULL, first_seen INTEGER, last_seen INTEGER,
  codes BLOB NOT NULL);
CREATE TABLE agents(id INTEGER PRIMARY KEY, text TEXT NOT NULL);
CREATE TABLE sightings(key TEXT, agent INTEGER, records INTEGER NOT NULL, codes BLOB NOT NULL,
  PRIMARY KEY (key, agent)) WITHOUT ROWID;

CREATE VIEW evidence AS
  SELECT key AS tac, text AS agent, records, length(codes) / 2 AS least_handsets
  FROM sightings JOIN agents ON agents.id = sightings.agent;

-- What each file or stream added, so that it can be taken out when a longer copy comes.
CREATE TABLE contents(id INTEGER PRIMARY KEY, name TEXT NOT NULL, loaded INTEGER NOT NULL,
  records INTEGER NOT NULL, digest BLOB NOT NULL, size INTEGER NOT NULL, marks BLOB NOT NULL,
  is_cut INTEGER NOT NULL);
CREATE INDEX contents_by_digest ON contents(digest);
CREATE INDEX contents_by_size ON contents(size);
CREATE INDEX contents_by_start ON contents(hex(substr(marks, 1, 2))) WHERE size > 0;
CREATE TABLE content_counts(content INTEGER NOT NULL, key TEXT NOT NULL, counts BLOB NOT NULL,
  PRIMARY KEY (content, key));

CREATE VIEW loads AS
  SELECT name, strftime('%Y-%m-%dT%H:%M:%SZ', loaded / 1000000, 'unixepoch') AS time, records FROM contents;

-- Where each job of `watch` stopped.
CREATE TABLE checkpoints(name TEXT PRIMARY KEY, position TEXT NOT NULL, state BLOB NOT NULL);
