//! A sync, with a bar that shows how far it has got.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use scrumline_api::sync::{SyncProject, Synced};
use scrumline_api::{Client, Extras, Progress};
use scrumline_core::Result;

/// For a command that goes on to answer from whatever could be synced.
pub fn sync_first(client: &dyn Client) -> Result<Synced> {
    let synced = sync_project(client)?;
    for failure in &synced.failures {
        super::warn(
            &format!("{} was not synced:", failure.project),
            &failure.error,
        );
    }
    Ok(synced)
}

/// The bar is drawn on standard error, and only if that is a terminal.
pub fn sync_project(client: &dyn Client) -> Result<Synced> {
    let bar = ProgressBar::new_spinner().with_message("Asking what is new");
    bar.enable_steady_tick(Duration::from_millis(120));
    let style = ProgressStyle::with_template("{wide_bar} {human_pos}/{human_len} issues")
        .expect("the template is valid");
    let show = |progress| {
        if let Progress::Issues { read, total } = progress {
            bar.set_length(total as u64);
            bar.set_position(read as u64);
            bar.set_style(style.clone());
        }
    };
    let synced = client.call_with(
        SyncProject {},
        Extras {
            progress: Some(&show),
            ..Extras::default()
        },
    );
    bar.finish_and_clear();
    synced
}
