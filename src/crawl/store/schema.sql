-- As JSON. 'crawl' and 'run NAME' make this crawl this crawl; the rest is what its files are written from.
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);

-- One row for each request sent, shared by all runs. It has a status or a failure.
CREATE TABLE responses (
    id INTEGER PRIMARY KEY,
    site TEXT NOT NULL,
    kind TEXT NOT NULL,         -- page, sitemap or robots
    url TEXT NOT NULL,
    attempt INTEGER NOT NULL,   -- from 0
    at INTEGER NOT NULL,        -- milliseconds since 1970
    status INTEGER,
    failure TEXT,               -- JSON
    headers TEXT,               -- JSON: [[name, value], ...]
    snapshots BLOB,             -- Zstandard of a JSON list of the browser's HTML
    body BLOB,                  -- Zstandard
    UNIQUE (site, kind, url, attempt)
);

-- Each run's requests, in order.
CREATE TABLE steps (
    id INTEGER PRIMARY KEY,
    run TEXT NOT NULL,
    site TEXT NOT NULL,
    response INTEGER NOT NULL REFERENCES responses ON DELETE CASCADE,
    depth INTEGER NOT NULL,
    anchor TEXT NOT NULL,
    title TEXT,
    probability REAL,           -- the page's own score when it was fetched
    problem TEXT
);
CREATE INDEX steps_by_site ON steps (run, site);
CREATE INDEX steps_by_response ON steps (response);

-- The pages that show an entity, as decided when the run last stopped on their site.
CREATE TABLE verdicts (
    step INTEGER PRIMARY KEY REFERENCES steps ON DELETE CASCADE,
    entity TEXT NOT NULL,
    probability REAL NOT NULL,
    is_main INTEGER NOT NULL    -- 0 for a copy
);

CREATE TABLE summaries (run TEXT NOT NULL, site TEXT NOT NULL, summary TEXT NOT NULL, PRIMARY KEY (run, site));

-- What a person said of a page in `toolkit review`. It outranks the verdicts.
CREATE TABLE labels (url TEXT PRIMARY KEY, is_entity INTEGER NOT NULL);
