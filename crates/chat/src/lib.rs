//! Scrumline's reports, rendered for and posted to chat services.
