//! Generated sites, and the server that replays sites on loopback.
