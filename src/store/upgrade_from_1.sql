-- Fills the tables of schema.sql from those of version 1, which are here named old_NAME. That version let some
-- spellings of identities through, so masked() goes over every text that came from traffic, a person or a file's name.

INSERT INTO settings SELECT name, value FROM old_settings WHERE name <> 'concluded-by';
INSERT INTO devices SELECT key, records, handsets, first_seen, last_seen FROM old_devices;
INSERT INTO legacy_devices SELECT key, first_seen, last_seen, codes FROM old_devices;
INSERT INTO load_list
  SELECT id, masked_file(name), loaded, records, NULL, NULL, 0, 0, 0, size = 0, 0, 1, 0 FROM old_contents;
INSERT INTO fingerprints
  SELECT id, digest, size, marks, is_cut,
    CASE WHEN size = 0 THEN NULL WHEN length(marks) THEN substr(marks, 1, 2) WHEN is_cut THEN x'' ELSE digest END
  FROM old_contents;
INSERT INTO checkpoints SELECT masked_job(name), position, state FROM old_checkpoints;

INSERT INTO learned(key, model, brand, family, status, confidence, jaccard)
  SELECT key, masked(model), masked(brand), family, status, confidence, jaccard FROM old_learned;
INSERT INTO manual(key, model, brand, time) SELECT key, masked(model), masked(brand), time FROM old_manual;
INSERT INTO updates SELECT id, time, cause FROM old_updates;
INSERT INTO history SELECT key, update_id, masked(model), status FROM old_history;

INSERT INTO catalogs SELECT id, name, imported, headings FROM old_catalogs;
INSERT INTO catalog_rows SELECT catalog, tac, model, brand, cells FROM old_catalog_rows; -- in the order of their rowids
