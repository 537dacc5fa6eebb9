use scrumline_api::backlog::{CloseSprint, Closed};
use scrumline_core::{Result, text};

use crate::invocation::Invocation;

/// Close the running sprint, and carry its unfinished work over
#[derive(clap::Args)]
pub struct Args {
    /// [default: the running sprint]
    name: Option<String>,
    /// A sprint's name, or backlog [default: the next sprint, if there is one]
    #[arg(long, value_name = "NAME")]
    to: Option<String>,
    /// Create the sprint that --to names, if there is none
    #[arg(long, requires = "to")]
    create: bool,
}

pub fn run(args: Args, invocation: &Invocation) -> Result<()> {
    invocation.call(
        CloseSprint {
            sprint: args.name,
            to: args.to,
            create: args.create,
        },
        |Closed {
             sprint,
             carried_over,
             to,
         }| {
            let rest = match carried_over.as_slice() {
                [] => "Nothing was left unfinished".to_owned(),
                keys => format!(
                    "Carried over to {}: {}",
                    to.as_deref().unwrap_or("the backlog"),
                    text::list(keys)
                ),
            };
            format!(
                "Closed {}\n{}",
                text::one_line(&sprint.name),
                text::one_line(&rest)
            )
        },
    )
}
