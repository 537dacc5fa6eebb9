use scrumline_api::runs::logs::GetStoryDiff;
use scrumline_core::runs::StoryDiff;
use scrumline_core::{Key, Result, text};

use crate::invocation::Invocation;
use crate::terminal::{BAD, BOLD, styled};

/// Show what one of the runner's stories changes
#[derive(clap::Args)]
pub struct Args {
    key: Key,
    /// As a merge proposal names it [default: the story's latest]
    commit: Option<String>,
}

pub fn run(Args { key, commit }: Args, invocation: &Invocation) -> Result<()> {
    invocation.call(GetStoryDiff { key, commit }, describe)
}

fn describe(diff: &StoryDiff) -> String {
    let title = format!(
        "{} at {}, against {}",
        diff.key,
        diff.commit.short(),
        diff.base.short()
    );
    let mut shown = format!(
        "{}\n{}",
        styled(BOLD, text::one_line(&title)),
        with_controls_spelled_out(&diff.patch)
    );
    if diff.patch.trim().is_empty() {
        shown.push_str("Nothing was changed.");
    }
    if diff.is_cut {
        let cut = diff
            .files
            .iter()
            .filter(|file| file.is_cut)
            .map(|file| text::one_line(&file.path));
        let cut = Vec::from_iter(cut.chain(
            (diff.files.is_empty() || diff.files_left_out > 0).then(|| "the last files".to_owned()),
        ));
        let warning = format!(
            "Too long to keep whole: {}. All of it is on the runner's branch scrumline/{}",
            text::list_first(cut.iter(), 10),
            diff.key
        );
        shown.push_str(&format!("\n{}", styled(BAD, warning)));
    }
    shown
}

/// Whoever approves a change must see every character of it, so none is dropped or obeyed.
fn with_controls_spelled_out(patch: &str) -> String {
    let mut shown = String::with_capacity(patch.len());
    for c in patch.chars() {
        if text::is_unseen(c) {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    shown
}
