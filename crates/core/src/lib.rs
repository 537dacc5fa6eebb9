//! Scrumline's vocabulary and pure rules.
