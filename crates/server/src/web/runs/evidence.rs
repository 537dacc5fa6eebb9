//! What a person goes by in judging one commit of a story: why they are asked, its report, its reviews and its check.

use maud::{Markup, html};
use scrumline_api::runs::work::{AttemptView, RunStory, StoryWork};
use scrumline_core::runs::{AttemptResult, MergeClass, ObjectId, Role};
use scrumline_core::text;

use super::{attempts, said};
use crate::web::parts;
use crate::web::visit::Visit;

const MOST_PATHS: usize = 12;

pub(super) struct Evidence<'a> {
    pub visit: &'a Visit,
    pub work: &'a StoryWork,
    pub story: &'a RunStory,
    pub commit: &'a ObjectId,
}

impl Evidence<'_> {
    /// Whether the commit is still the story's.
    pub fn is_current(&self) -> bool {
        self.story.commit.as_ref() == Some(self.commit)
    }

    /// Empty if no path needs a yes.
    pub fn reasons(&self) -> Markup {
        let classes = [
            (
                MergeClass::Human,
                "It touches what only a person may change, such as money, sign-in, stored data or releases:",
            ),
            (
                MergeClass::ProductOwner,
                "It changes what governs the agents or how the check runs, so neither can vouch for it:",
            ),
        ];
        html! {
            @for (class, why) in classes {
                @let paths = Vec::from_iter(self.story.guarded.iter().filter(|(_, of)| *of == class).map(|(path, _)| path));
                @if !paths.is_empty() {
                    p { (why) " " (paths_of(&paths)) }
                }
            }
        }
    }

    pub fn warnings(&self) -> Markup {
        let lists = [
            ("Outside its scope:", &self.story.strays),
            (
                "Not committed, since they look like secrets:",
                &self.story.held_back,
            ),
        ];
        html! {
            @for (what, paths) in lists.into_iter().filter(|(_, paths)| !paths.is_empty()) {
                p.callout.warn { (what) " " (paths_of(&Vec::from_iter(paths))) }
            }
        }
    }

    /// Of the developer who made this commit.
    pub fn report(&self) -> Markup {
        let built = self.of_role(Some(Role::Developer));
        let reported = built
            .iter()
            .rfind(|view| view.report.is_some())
            .or(built.last());
        // Earlier versions kept reports, but not which commit each was about.
        let latest = self
            .work
            .reports
            .last()
            .filter(|_| built.is_empty() && self.is_current());
        html! {
            @if let Some(view) = reported {
                (self.attempt(view))
            } @else if let Some(filed) = latest {
                (said::report(&filed.report))
            } @else {
                p.muted { "No developer filed a report on this commit." }
            }
        }
    }

    pub fn reviews(&self) -> Markup {
        let reviews = self.of_role(Some(Role::Reviewer));
        let has_spoken = |name: &&String| {
            reviews
                .iter()
                .any(|view| view.attempt.agent.as_ref() == Some(*name))
        };
        let others = Vec::from_iter(
            self.story
                .approvers
                .iter()
                .filter(|name| self.is_current() && !has_spoken(name)),
        );
        html! {
            @for view in &reviews { (self.attempt(view)) }
            @for name in &others {
                p.attempt { span.flag.good { "Approved" } span.muted { (text::shorten(name, 60)) } }
            }
            @if reviews.is_empty() && others.is_empty() {
                p.muted { "Nobody has reviewed this commit." }
            }
        }
    }

    /// The latest run, and how the earlier ones went.
    pub fn check(&self) -> Markup {
        let checks = self.of_role(None);
        let failures = checks
            .iter()
            .filter(|view| view.attempt.result() == Some(AttemptResult::Failed))
            .count();
        let has_verdict = |view: &&&AttemptView| {
            !matches!(
                view.attempt.result(),
                Some(AttemptResult::Stopped | AttemptResult::Interrupted)
            )
        };
        html! {
            @match checks.iter().rfind(has_verdict) {
                Some(view) => {
                    (self.attempt(view))
                    @if view.attempt.stories.len() > 1 {
                        p.muted { "It was checked together with other stories." }
                    }
                    @if failures > 0 && view.attempt.result() == Some(AttemptResult::Passed) {
                        p.muted { "It failed " (text::count(failures, "time")) " before." }
                    }
                },
                None => p.muted { "The check has not run on this commit. Nothing merges until it has passed." },
            }
            @if let Some(request) = self.story.pull_request.as_ref().filter(|_| self.is_current()) {
                p {
                    "Its pull request is " a href=(request.url) { (request.name) } ". "
                    @if let Some(failed) = self.story.failed_on_forge.last() {
                        "Required checks failed there: " (text::shorten(failed, 300)) "."
                    }
                }
            }
        }
    }

    fn attempt(&self, view: &AttemptView) -> Markup {
        html! {
            p.attempt {
                (attempts::result(&view.attempt, self.story.runner.is_alive()))
                span.muted.spring { (Vec::from_iter(view.attempt.agent.iter().cloned().chain(attempts::facts(&view.attempt))).join(" · ")) }
                (attempts::log_link(self.visit, view))
            }
            (attempts::account(self.visit, view))
        }
    }

    /// A check has no role.
    fn of_role(&self, role: Option<Role>) -> Vec<&AttemptView> {
        let is_about_it = |view: &&AttemptView| {
            view.attempt.role == role && view.attempt.commit_of(&self.work.key) == Some(self.commit)
        };
        self.work.attempts.iter().filter(is_about_it).collect()
    }
}

fn paths_of(paths: &[&String]) -> Markup {
    html! {
        @for path in paths.iter().take(MOST_PATHS) {
            code { (parts::short_title(path)) } " "
        }
        @if paths.len() > MOST_PATHS { "and " (paths.len() - MOST_PATHS) " more" }
    }
}
