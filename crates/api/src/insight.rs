//! Delivery insight: risks, changes, forecasts and metrics.

mod answer;
mod decisions;
mod digest;
mod figures;
mod forecasts;
mod hygiene;
mod metrics;
mod overview;
mod risks;
mod source;
mod status;
mod summary;

pub use self::answer::*;
pub use self::decisions::*;
pub use self::digest::*;
pub use self::figures::*;
pub use self::forecasts::*;
pub use self::hygiene::*;
pub use self::metrics::*;
pub use self::overview::*;
pub use self::risks::*;
pub use self::source::*;
pub use self::status::*;
pub use self::summary::*;
