//! Scrumline's use cases.
