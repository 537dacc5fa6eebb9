//! What the runner writes on a forge, and how it tells a developer of a check that failed there.

use scrumline_api::runs::agents::StoryIssue;
use scrumline_core::runs::StoryCard;
use scrumline_core::text;
use scrumline_forge::landing::Check;

use crate::excerpt::excerpt;
use crate::git::closing_nothing;

/// In characters. GitHub takes 65,536.
const LONGEST_BRIEF: usize = 20_000;

/// A pull request's description, in Markdown. `issue` is the one that the story was adopted from.
pub(super) fn body(card: &StoryCard, issue: Option<&StoryIssue>, is_on_github: bool) -> String {
    let paragraphs = [
        format!(
            "A coding agent wrote this for {}, whose brief is:",
            card.key()
        ),
        fenced(&card.story.brief),
        format!(
            "Approved by {}. People with write access can comment or push here, and the team takes that up.",
            text::list(&card.approvers)
        ),
    ];
    let body = closing_nothing(&paragraphs.join("\n\n"));
    let about = issue.map(|StoryIssue { key, url, github }| match (github, url) {
        (Some(name), _) if is_on_github => format!("Closes {name}"),
        (_, Some(url)) => format!("For {key}: {url}"),
        (_, None) => format!("For {key}"),
    });
    Vec::from_iter([body].into_iter().chain(about)).join("\n\n")
}

pub(super) fn farewell(card: &StoryCard) -> String {
    format!(
        "Scrumline closed this, since a person or the product owner turned {} down. Its branch stays.",
        card.key()
    )
}

pub(super) fn failure(check: &Check, log: Option<&str>) -> String {
    let said = log.or(check.summary.as_deref()).map(excerpt);
    let lines = [
        Some(format!("{} failed.", text::shorten(&check.name, 100))),
        said.filter(|said| !said.is_empty()),
        (check.url.as_ref()).map(|url| format!("The whole log: {}", text::shorten(url, 300))),
    ];
    Vec::from_iter(lines.into_iter().flatten()).join("\n")
}

/// In a block of code, a name notifies nobody.
fn fenced(brief: &str) -> String {
    let brief = String::from_iter(text::printable(brief.trim()).chars().take(LONGEST_BRIEF));
    let longest_run = brief.split(|c| c != '`').map(str::len).max();
    let fence = "`".repeat(longest_run.unwrap_or(0).max(2) + 1);
    format!("{fence}text\n{brief}\n{fence}")
}

#[cfg(test)]
mod tests {
    use scrumline_core::runs::{Story, StoryOrigin};

    use super::*;

    #[test]
    fn only_github_is_told_to_close_the_issue_that_a_story_came_from() {
        let story = Story::blank("APP-1".parse().unwrap());
        let card = StoryCard::new(
            story,
            String::new(),
            StoryOrigin::Committed,
            jiff::Timestamp::UNIX_EPOCH,
        );
        let issue = StoryIssue {
            key: "WEB-12".parse().unwrap(),
            url: Some("https://github.example/12".to_owned()),
            github: Some("acme/web#12".to_owned()),
        };
        assert!(body(&card, Some(&issue), true).ends_with("\n\nCloses acme/web#12"));
        assert!(
            body(&card, Some(&issue), false).ends_with("\n\nFor WEB-12: https://github.example/12")
        );
    }

    #[test]
    fn a_brief_cannot_leave_its_block() {
        assert_eq!(fenced("Ask @ana"), "```text\nAsk @ana\n```");
        assert_eq!(fenced("a\n```\n@ana"), "````text\na\n```\n@ana\n````");
    }
}
