//! Scrumline's record of the work, on SQLite or PostgreSQL.
