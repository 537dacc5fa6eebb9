//! A change's files: a list of them all, and as many of their lines as a page can bear.

mod emphasis;
mod lines;

use maud::{Markup, html};
use scrumline_api::runs::rulings::Numbered;
use scrumline_core::runs::{ChangedFile, FileFate, FilePatch, LineComment, MergeClass, StoryDiff};
use scrumline_core::{Calendar, text};
use serde::Deserialize;

use self::lines::{Editor, Lines, spelled_out};
use super::address;
use crate::web::parts;
use crate::web::visit::Visit;

/// On one page. Every file that does not fit has a page of its own.
const MOST_LINES: usize = 3000;
const MOST_FILES: usize = 300;
/// A file with more lines than this starts folded.
const LONG_FILE: usize = 800;
/// A long line counts as one for each so many bytes.
const LINE_BYTES: usize = 200;

/// What the address asks of a diff.
#[derive(Deserialize)]
pub(super) struct Choice {
    /// Only the file at this place in the list.
    pub file: Option<usize>,
    /// With that: without this many of its first lines.
    #[serde(default)]
    from: usize,
    /// The id of the line under which a comment is being written.
    at: Option<String>,
}

pub(super) struct DiffView<'a> {
    pub visit: &'a Visit,
    pub calendar: &'a Calendar,
    pub diff: &'a StoryDiff,
    /// Those on this commit.
    pub comments: &'a [&'a Numbered<LineComment>],
    pub guarded: &'a [(String, MergeClass)],
    pub takes_comments: bool,
    pub choice: &'a Choice,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Showing {
    Open,
    Folded,
    /// Its heading, with a link to its own page.
    Linked,
    /// Only in the list.
    Listed,
}

impl DiffView<'_> {
    pub fn render(&self) -> Markup {
        let files = self.diff.read();
        let showing = self.share_out(&files);
        let added = files.iter().map(|it| it.file.added).sum();
        let removed = files.iter().map(|it| it.file.removed).sum();
        html! {
            div.diff {
                nav #files aria-label="Changed files" {
                    h2 {
                        (text::count(files.len() + self.diff.files_left_out, "file"))
                        (counts(added, removed))
                    }
                    @if self.choice.file.is_some() {
                        a href=(self.address(&[])) { "Back to the whole change" }
                    }
                    ol {
                        @for (place, patch) in files.iter().enumerate() { (self.entry(place, &patch.file, showing[place])) }
                    }
                }
                div.stack {
                    @if self.diff.files_left_out > 0 {
                        p.callout.bad {
                            "This change has " (text::count(self.diff.files_left_out, "more file")) " than can be kept, which nobody can read here."
                        }
                    }
                    @if files.is_empty() {
                        p.muted { "It changes no file." }
                    }
                    @for (place, patch) in files.iter().enumerate() {
                        @if showing[place] != Showing::Listed { (self.file(place, patch, showing[place])) }
                    }
                }
                @if self.takes_comments {
                    template #line-editor { (self.editor().row("", "", None)) }
                }
            }
        }
    }

    /// `None` while the whole change is shown.
    pub fn address_of_one_file(&self) -> Option<String> {
        Some(self.address_of_file(self.choice.file?, self.choice.from))
    }

    /// Files that need a yes or have comments come first, then those that people wrote, and then the rest.
    fn share_out(&self, files: &[FilePatch]) -> Vec<Showing> {
        let mut showing = vec![Showing::Listed; files.len()];
        if let Some(only) = self.choice.file {
            showing
                .get_mut(only)
                .into_iter()
                .for_each(|it| *it = Showing::Open);
            return showing;
        }
        let is_urgent = |file: &ChangedFile| self.is_guarded(file) || self.comments_on(file) > 0;
        let starts_folded =
            |patch: &FilePatch| !is_urgent(&patch.file) && why_folded(patch).is_some();
        let mut order = Vec::from_iter(0..files.len());
        order.sort_by_cached_key(|place| {
            (
                !is_urgent(&files[*place].file),
                starts_folded(&files[*place]),
            )
        });
        let mut room = MOST_LINES;
        for place in order.into_iter().take(MOST_FILES) {
            let left = room.checked_sub(weight(&files[place]));
            room = left.unwrap_or(room);
            showing[place] = match left {
                None => Showing::Linked,
                Some(_) if starts_folded(&files[place]) => Showing::Folded,
                Some(_) => Showing::Open,
            };
        }
        showing
    }

    fn entry(&self, place: usize, file: &ChangedFile, showing: Showing) -> Markup {
        let href = match showing {
            Showing::Listed => self.address_of_file(place, 0),
            _ => format!("#f{place}"),
        };
        let (folder, name) = file.path.rsplit_once('/').unwrap_or(("", &file.path));
        let comments = self.comments_on(file);
        html! {
            li {
                a href=(href) {
                    span.spring {
                        (spelled_out(name))
                        @if !folder.is_empty() { small { (spelled_out(folder)) } }
                    }
                    @if comments > 0 {
                        span.badge { (comments) span.sr { " comments" } }
                    }
                    @if self.is_guarded(file) {
                        span.flag.warn title="Needs a yes" { (parts::icon("flag")) span.sr { "Needs a yes" } }
                    }
                    (counts(file.added, file.removed))
                }
            }
        }
    }

    fn file(&self, place: usize, patch: &FilePatch, showing: Showing) -> Markup {
        let file = &patch.file;
        let from = if self.choice.file.is_some() {
            self.choice.from
        } else {
            0
        };
        let total = patch.lines().count();
        let next = from.saturating_add(MOST_LINES);
        let lines = Lines {
            visit: self.visit,
            calendar: self.calendar,
            place,
            patch,
            comments: self.comments,
            editor: self.takes_comments.then(|| self.editor()),
            editing: self.choice.at.as_deref(),
        };
        html! {
            details.file id={ "f" (place) } open[showing != Showing::Folded] {
                summary {
                    span.spring { (name(file)) }
                    @if self.is_guarded(file) { span.flag.warn { "Needs a yes" } }
                    @for tag in tags(patch) { span.tag { (tag) } }
                    (counts(file.added, file.removed))
                }
                @if showing == Showing::Linked {
                    p.none {
                        a href=(self.address_of_file(place, 0)) { "Show its " (text::count(total, "line")) }
                        " on a page of their own."
                    }
                } @else if total > 0 {
                    @if from > 0 {
                        p.none {
                            a href=(self.address_of_file(place, from.saturating_sub(MOST_LINES))) { "Show the lines before" }
                        }
                    }
                    (lines.table(from..next))
                    @if next < total {
                        p.none {
                            a href=(self.address_of_file(place, next)) { "Show the next of " (text::count(total - next, "more line")) }
                        }
                    }
                } @else if file.is_binary {
                    p.none { "It is not text, so its content cannot be shown." }
                } @else if !file.is_cut {
                    p.none { "No line changed." }
                }
                @if file.is_cut {
                    p.none.bad { "The rest of this file's change is too long to keep, so nobody can read it here." }
                }
            }
        }
    }

    fn editor(&self) -> Editor<'_> {
        Editor {
            visit: self.visit,
            diff: self.diff,
            page: self
                .address_of_one_file()
                .unwrap_or_else(|| self.address(&[])),
        }
    }

    fn is_guarded(&self, file: &ChangedFile) -> bool {
        self.guarded
            .iter()
            .any(|(path, _)| *path == file.path || Some(path) == file.old_path.as_ref())
    }

    fn comments_on(&self, file: &ChangedFile) -> usize {
        self.comments
            .iter()
            .filter(|it| it.value.path == file.path)
            .count()
    }

    fn address_of_file(&self, place: usize, from: usize) -> String {
        self.address(&[("file", &place.to_string()), ("from", &from.to_string())])
    }

    fn address(&self, more: &[(&str, &str)]) -> String {
        address::change(self.visit, &self.diff.key, Some(&self.diff.commit), more)
    }
}

pub(super) fn name(file: &ChangedFile) -> Markup {
    html! {
        span.path {
            @if let Some(old) = &file.old_path {
                span.muted { (spelled_out(old)) " → " }
            }
            (spelled_out(&file.path))
        }
    }
}

pub(super) fn counts(added: usize, removed: usize) -> Markup {
    html! {
        span.counts {
            @if added > 0 { span.plus { "+" (added) } }
            @if removed > 0 { span.minus { "−" (removed) } }
        }
    }
}

fn tags(patch: &FilePatch) -> impl Iterator<Item = &'static str> {
    let file = &patch.file;
    let fate = match file.fate {
        FileFate::Added => Some("new"),
        FileFate::Renamed => Some("renamed"),
        FileFate::Modified | FileFate::Deleted => None,
    };
    [
        fate,
        why_folded(patch),
        file.kind(),
        file.is_binary.then_some("binary"),
    ]
    .into_iter()
    .flatten()
}

fn why_folded(patch: &FilePatch) -> Option<&'static str> {
    if patch.file.fate == FileFate::Deleted {
        Some("deleted")
    } else if patch.file.is_generated {
        Some("generated")
    } else {
        (weight(patch) > LONG_FILE).then_some("large")
    }
}

fn weight(patch: &FilePatch) -> usize {
    patch
        .lines()
        .map(|line| 1 + line.text.len() / LINE_BYTES)
        .sum()
}
