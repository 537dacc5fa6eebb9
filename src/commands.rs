//! One file for each command: its arguments, whose doc comments are the help, and a `run` function.

use scrumline_core::Result;

use crate::invocation::Invocation;

/// Declares each command's variant and the call to its `run`. The order is the help's.
macro_rules! commands {
    ($($variant:ident => $module:ident,)*) => {
        #[derive(clap::Subcommand)]
        pub enum Command {
            $($variant($module::Args),)*
        }

        impl Command {
            pub fn run(self, invocation: &Invocation) -> Result<()> {
                match self {
                    $(Self::$variant(args) => $module::run(args, invocation),)*
                }
            }
        }
    };
}

mod approvals;
mod approve;
mod audit;
mod completions;
mod demo;
mod doctor;
mod export;
mod import;
mod init;
mod list;
mod reject;
mod show;
mod standup;
mod sync;
mod token;

commands! {
    Demo => demo,
    Init => init,
    Sync => sync,
    Import => import,
    Export => export,
    Doctor => doctor,

    Standup => standup,
    Audit => audit,

    List => list,
    Show => show,

    Approvals => approvals,
    Approve => approve,
    Reject => reject,
    Token => token,

    Completions => completions,
}
