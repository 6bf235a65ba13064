-- As JSON. 'crawl' and 'run NAME' make this crawl this crawl; the rest is what its files are written from.
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);

-- One row for each request sent, shared by all runs. It has a status or a failure.
-- Of earlier visits, only the latest response is kept for each URL, if it can be revalidated or is an entity's.
CREATE TABLE responses (
    id INTEGER PRIMARY KEY,
    site TEXT NOT NULL,
    kind TEXT NOT NULL,         -- page, sitemap or robots
    url TEXT NOT NULL,
    attempt INTEGER NOT NULL,   -- from 0
    visit INTEGER NOT NULL,     -- from 1
    at INTEGER NOT NULL,        -- milliseconds since 1970
    status INTEGER,
    revalidated INTEGER NOT NULL, -- 1 if the server answered 304; the rest is then the earlier response
    bytes INTEGER NOT NULL,     -- of the body that was downloaded, decompressed
    failure TEXT,               -- JSON
    headers TEXT,               -- JSON: [[name, value], ...]
    snapshots BLOB,             -- Zstandard of a JSON list of the browser's HTML
    body BLOB,                  -- Zstandard
    UNIQUE (site, kind, url, attempt, visit)
);

-- Each run's requests in the latest visit, in order.
CREATE TABLE steps (
    id INTEGER PRIMARY KEY,
    run TEXT NOT NULL,
    site TEXT NOT NULL,
    response INTEGER NOT NULL REFERENCES responses ON DELETE CASCADE,
    depth INTEGER NOT NULL,
    anchor TEXT NOT NULL,
    source TEXT,                -- the URL of the page that first linked to it
    redirect TEXT,              -- the URL that it redirects to
    title TEXT,
    probability REAL,           -- the page's own score when it was fetched
    problem TEXT,
    gist TEXT                   -- JSON: fields and a sample of words, if it may be an entity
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

-- What each site showed before the latest visit: its entities, and the pages that led to them.
CREATE TABLE history (
    site TEXT PRIMARY KEY,
    visit INTEGER NOT NULL,     -- the one after the last that the site was in
    past BLOB NOT NULL          -- Zstandard of JSON
);
