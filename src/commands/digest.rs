use scrumline_api::insight::{GetDigest, PostDigest};
use scrumline_core::Result;

use crate::invocation::Invocation;
use crate::terminal::{self, insight};

/// Show the week across teams on one screen
#[derive(clap::Args)]
pub struct Args {
    /// A span like 2w, a date or an RFC 3339 time [default: 7d]
    #[arg(long, value_name = "WHEN")]
    since: Option<String>,
    /// Also post it to chat
    #[arg(long)]
    post: bool,
}

pub fn run(Args { since, post }: Args, invocation: &Invocation) -> Result<()> {
    let client = insight::synced_client(invocation, None)?;
    let digest = if post {
        client.call(PostDigest { since })?
    } else {
        client.call(GetDigest { since })?
    };
    invocation.print(&digest, |digest| {
        terminal::message::shown([&digest.message], &digest.text)
    })?;
    if let Some(channel) = &digest.posted_to {
        terminal::note(&format!("Posted to {channel}"));
    }
    Ok(())
}
