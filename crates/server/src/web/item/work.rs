//! What has come of an item: its report and review, pull requests and files.

use maud::{Markup, html};
use scrumline_api::backlog::{AttachmentView, LogReview};
use scrumline_api::runs::work::StoryWork;
use scrumline_core::pull_request::{Stage, Status};
use scrumline_core::work::Report;
use scrumline_core::{ActorKind, text};

use super::view::{LONGEST_COMMENT, MOST_ENTRIES, View};
use crate::web::runs::said;
use crate::web::{markdown, parts, runs};

impl View<'_> {
    pub(super) fn work(&self, work: &StoryWork) -> Markup {
        let issue = self.issue;
        // The gate would refuse a review of the runner's story, or of one's own work.
        let may_review =
            issue.item.assignee_kind != Some(ActorKind::System) && !work.is_callers_work;
        let is_in_review = issue.item.state == self.workflow().review().name;
        html! {
            @if let Some(report) = issue.report.as_ref().filter(|it| !runs::item::is_an_attempts(work, it)) {
                section #report {
                    h2.part { "Latest report" }
                    (self.report(report))
                }
            }
            @if self.visit.can_edit() && is_in_review && may_review { (self.review()) }
            (runs::item::history(self.visit, work, &self.calendar))
            @if !issue.pull_requests.is_empty() || !issue.references.is_empty() {
                (self.pull_requests())
            }
            @if self.visit.can_edit() || !issue.attachments.is_empty() { (self.attachments()) }
        }
    }

    fn report(&self, report: &Report) -> Markup {
        html! {
            div.panel.report {
                (said::report_flag(report))
                (self.prose(&report.summary, LONGEST_COMMENT))
                (said::report_lists(report))
            }
        }
    }

    fn review(&self) -> Markup {
        let revision = self.issue.item.revision;
        html! {
            section #review .decision data-shown=[revision] {
                h2.part { "Review" }
                form
                    #write-review
                    .compose
                    method="post"
                    action=(self.visit.action::<LogReview>())
                    data-says="Reviewed"
                {
                    (self.key_field())
                    input type="hidden" name="revision" value=[revision] data-kept;
                    textarea
                        name="note"
                        rows="2"
                        placeholder="What did you find?"
                        aria-label="Findings" {}
                    div.actions {
                        span.spring {}
                        button name="verdict" value="changes_requested" { "Request changes" }
                        button.primary name="verdict" value="approved" { "Approve" }
                    }
                }
            }
        }
    }

    fn pull_requests(&self) -> Markup {
        let references = self
            .issue
            .references
            .iter()
            .filter(|url| markdown::is_web_address(url));
        html! {
            section #pull-requests {
                h2.part { "Pull requests and links" }
                @if let Some(standing) = &self.issue.standing {
                    p.callout
                        .bad[matches!(standing.stage, Stage::ChangesRequested | Stage::ChecksFailing)]
                        .warn[matches!(standing.stage, Stage::NeedsReviewer | Stage::Merged)]
                    {
                        (standing.words) " ("
                        (parts::ago(standing.since, self.visit.now(), &self.calendar))
                        ")."
                    }
                }
                ul.panel.flush.lines {
                    @for request in &self.issue.pull_requests {
                        li {
                            (parts::icon("merge"))
                            a.spring href=(request.url) { (parts::short_title(&request.title)) }
                            span.muted { (text::shorten(&request.name, 60)) }
                            span
                                .flag
                                .good[request.status == Status::Merged]
                                .warn[request.status == Status::Open]
                            { (request.label()) }
                        }
                    }
                    @for url in references.take(MOST_ENTRIES) {
                        li {
                            (parts::icon("out"))
                            a.spring href=(url) { (text::shorten(url, 100)) }
                        }
                    }
                }
            }
        }
    }

    fn attachments(&self) -> Markup {
        let files = &self.issue.attachments;
        html! {
            section #attachments {
                div.part {
                    h2 { "Attachments" }
                    @if self.visit.can_edit() {
                        form
                            method="post"
                            id="attach"
                            action=(self.upload_address())
                            enctype="multipart/form-data"
                            data-auto
                            data-says="Attached"
                        {
                            label.button.quiet {
                                (parts::icon("clip"))
                                "Attach a file"
                                input.sr type="file" name="file" required;
                            }
                            noscript {
                                button { "Upload" }
                            }
                        }
                    }
                }
                @if !files.is_empty() {
                    ul.panel.flush.lines {
                        @for file in files { (self.attachment(file)) }
                    }
                }
            }
        }
    }

    fn attachment(&self, file: &AttachmentView) -> Markup {
        let path = format!("/items/{}/file", self.issue.item.key);
        let version = file.version.to_string();
        let href = self
            .visit
            .href(&path, &[("name", &file.name), ("version", &version)]);
        html! {
            li {
                (parts::icon("clip"))
                a.spring href=(href) { (file.name) }
                @if file.has_namesake() {
                    span.flag.good[!file.superseded] { "Version " (version) }
                }
                span.muted {
                    (file.size.div_ceil(1024))
                    " KiB · "
                    (file.author)
                    " · "
                    (parts::ago(file.at, self.visit.now(), &self.calendar))
                }
            }
        }
    }
}
