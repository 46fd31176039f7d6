"""Where sessions are kept: SQLite or PostgreSQL, geometry, locks and migrations."""
