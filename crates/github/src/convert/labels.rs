//! What labels say, in a repository that has no fields to say it with.

use std::sync::LazyLock;

use scrumline_core::blocker::BlockerRules;
use scrumline_core::text::Words;
use scrumline_core::{Priority, Urgency};

use crate::statuses::status_key;

/// Labels that are a priority with no further word. "High" alone could be a risk or an effort.
const PLAIN_PRIORITIES: [&str; 7] = ["p0", "p1", "p2", "p3", "p4", "urgent", "critical"];

static STOCK: LazyLock<BlockerRules> = LazyLock::new(BlockerRules::default);

/// The most urgent of labels like `P1`, `priority: high` and `low priority`.
pub(super) fn priority(labels: &[String]) -> Option<Priority> {
    let of_label = |label: &String| {
        let words = Words::of(label);
        let is_priority = words.contain("priority")
            || words.contain("prio")
            || PLAIN_PRIORITIES.iter().any(|it| status_key(label) == *it);
        let is_numbered = PLAIN_PRIORITIES[..5].iter().any(|it| words.contain(it));
        Urgency::of_name(label).filter(|_| is_priority || is_numbered)
    };
    labels.iter().filter_map(of_label).min().map(Priority::from)
}

/// A label like `status: blocked`. The plain `blocked` is left to the `[blockers]` settings.
pub(super) fn is_flagged(labels: &[String]) -> bool {
    labels
        .iter()
        .any(|label| !STOCK.is_blocking_label(label) && STOCK.is_blocked_state(label))
}

/// For an issue with no type, from a label like `bug` or `type: epic`.
pub(super) fn type_name(labels: &[String]) -> Option<&'static str> {
    let names = |label: &String, name: &str| {
        let key = status_key(label);
        let bare = key.strip_prefix("type").or(key.strip_prefix("kind"));
        bare.unwrap_or(&key).eq_ignore_ascii_case(name)
    };
    ["Epic", "Incident", "Bug", "Story"]
        .into_iter()
        .find(|name| labels.iter().any(|label| names(label, name)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_are_read_by_whole_words() {
        for (label, urgency, flags, kind) in [
            ("P0", Some(Urgency::Highest), false, None),
            ("priority/low", Some(Urgency::Low), false, None),
            ("🔥 High Priority", Some(Urgency::High), false, None),
            ("risk: high", None, false, None),
            ("status: blocked", None, true, None),
            ("not blocked", None, false, None),
            ("Blocked", None, false, None),
            ("kind/bug", None, false, Some("Bug")),
            ("debug", None, false, None),
        ] {
            let labels = [label.to_owned()];
            let read = (
                priority(&labels).map(|it| it.urgency),
                is_flagged(&labels),
                type_name(&labels),
            );
            assert_eq!(read, (urgency, flags, kind), "{label}");
        }
    }
}
