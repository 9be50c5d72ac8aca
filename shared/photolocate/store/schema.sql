-- One row. `version` moves with every change that a search can see; `edits` only when a photo's
-- row is changed or removed, which tells readers that the references they hold are out of date.
CREATE TABLE library (version INTEGER NOT NULL, edits INTEGER NOT NULL);

-- Numbers only ever grow, so one number says how far an index has got.
CREATE TABLE photos (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    source TEXT NOT NULL,
    lat REAL NOT NULL,
    lon REAL NOT NULL,
    place TEXT,
    orientation INTEGER NOT NULL
);

-- The count of edits at each changed or removed photo's latest, so that only those are read again.
CREATE TABLE edits (number INTEGER PRIMARY KEY, edit INTEGER NOT NULL);
CREATE INDEX edits_in_order ON edits (edit);

CREATE TABLE pictures (
    number INTEGER PRIMARY KEY REFERENCES photos ON DELETE CASCADE,
    jpeg BLOB NOT NULL
);

-- When a photo was taken, and a hash of its camera. `geotag` places that camera's other photos.
CREATE TABLE shots (
    number INTEGER PRIMARY KEY REFERENCES photos ON DELETE CASCADE,
    camera TEXT NOT NULL,
    taken_s REAL NOT NULL
);

-- Files already read, by a hash of their path, with a hash of their own and their sidecars' sizes
-- and times, and the position they hold. An unchanged file is not opened again. One that was
-- skipped has no number.
CREATE TABLE files (
    key BLOB PRIMARY KEY,
    stamp BLOB NOT NULL,
    number INTEGER REFERENCES photos ON DELETE CASCADE,
    lat REAL,
    lon REAL,
    is_estimate INTEGER NOT NULL
) WITHOUT ROWID;
CREATE INDEX files_by_photo ON files (number);

-- The latest queued addition of each photo, so that a replayed one changes nothing.
CREATE TABLE receipts (photo TEXT PRIMARY KEY, job TEXT NOT NULL) WITHOUT ROWID;

-- An index with its own codebooks. Searches use the live one; retraining fills a staged one.
CREATE TABLE generations (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    role TEXT NOT NULL UNIQUE CHECK (role IN ('live', 'staged')),
    folder TEXT NOT NULL,
    method TEXT NOT NULL,
    trained_photos INTEGER NOT NULL,
    trained_through INTEGER NOT NULL,
    indexed_through INTEGER NOT NULL DEFAULT 0,
    compacted_at_edit INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE segments (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    generation INTEGER NOT NULL REFERENCES generations ON DELETE CASCADE,
    name TEXT NOT NULL,
    cluster INTEGER NOT NULL,
    photos INTEGER NOT NULL,
    bytes INTEGER NOT NULL
);

INSERT INTO library VALUES (0, 0);
