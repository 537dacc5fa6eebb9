//! Scrumline's reports, rendered for and posted to chat services.

mod answer;
mod destination;
mod escape;
mod fit;
mod people;
mod post;
mod render;
mod service;

pub use destination::Destination;
pub use people::People;
pub use post::{Delivery, Patience};
pub use render::{markdown, payload};
pub use service::Service;
