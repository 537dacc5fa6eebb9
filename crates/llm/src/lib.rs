//! One [`Prompt`] in, one [`Reply`] out, in three wire formats. What to ask and what to believe is the caller's business.

mod anthropic;
mod client;
mod conversation;
mod failure;
mod model;
mod ollama;
mod openai;
mod tokens;

pub use client::Client;
pub use conversation::{Call, Exchange, Prompt, Reply, ToolResult, ToolSpec, Turn};
pub use failure::Failure;
pub use model::{CapField, Choice, Model, Options, Provider};
pub use tokens::{Usage, estimate, estimate_at_worst};
