use scrumline_api::backlog::{Adopt, AdoptLabelled, Adoptions};
use scrumline_core::{Key, Result, text};

use crate::invocation::Invocation;
use crate::terminal::items;

/// Make a local item for a mirrored issue, or for each ready one with a label, so that agents can work on it
#[derive(clap::Args)]
#[group(required = true, multiple = false)]
pub struct Args {
    key: Option<Key>,
    /// Sync, then adopt every ready issue that has this label
    #[arg(long)]
    label: Option<String>,
}

pub fn run(Args { key, label }: Args, invocation: &Invocation) -> Result<()> {
    let Some(key) = key else {
        return invocation.call(AdoptLabelled { label }, describe);
    };
    let verb = format!("Adopted {key} as");
    invocation.call(Adopt { key }, |item| items::changed(&verb, item))
}

fn describe(adoptions: &Adoptions) -> String {
    let lines = Vec::from_iter(adoptions.lines().map(|line| text::one_line(&line)));
    if lines.is_empty() {
        "No open issue with that label is left to adopt".to_owned()
    } else {
        lines.join("\n")
    }
}
