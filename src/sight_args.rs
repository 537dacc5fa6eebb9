//! The flag that limits a token or a login to some projects.

use scrumline_core::{ProjectKey, Sight};

#[derive(clap::Args)]
pub struct SightArgs {
    /// The projects that it may see [default: all that you may]
    #[arg(long, value_name = "KEY[,KEY]", value_delimiter = ',')]
    only: Vec<ProjectKey>,
}

impl From<SightArgs> for Sight {
    fn from(SightArgs { only }: SightArgs) -> Self {
        if only.is_empty() {
            Self::ALL
        } else {
            Self::only(only)
        }
    }
}
