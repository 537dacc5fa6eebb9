//! What the pages of decisions share.

use maud::{Markup, html};
use scrumline_core::insight::ItemSummary;

use scrumline_core::{Error, ErrorKind, Result};

use crate::http::problem::Answer;
use crate::web::page::Page;
use crate::web::visit::Visit;
use crate::web::{advice, parts, switcher};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Tab {
    pub path: &'static str,
    name: &'static str,
}

pub(super) const CAPACITY: Tab = Tab {
    path: "/decisions",
    name: "Capacity",
};
pub(super) const CUT: Tab = Tab {
    path: "/decisions/cut",
    name: "Cut",
};
pub(super) const REVIEW: Tab = Tab {
    path: "/decisions/review",
    name: "Review",
};
pub(super) const DIGEST: Tab = Tab {
    path: "/decisions/digest",
    name: "Digest",
};
pub(super) const HYGIENE: Tab = Tab {
    path: "/decisions/hygiene",
    name: "Hygiene",
};

impl Tab {
    /// `content` is made once for all who look, and only when the record has changed.
    pub async fn show(
        self,
        visit: &Visit,
        content: impl Future<Output = Result<Markup>>,
    ) -> Answer {
        let page = async { Ok(self.page(visit, content.await?)) };
        visit.show_shared(page).await
    }

    /// As [`show`](Self::show), for what can only be one team's. With no team, it offers them.
    pub async fn show_for_team(
        self,
        visit: &Visit,
        content: impl Future<Output = Result<Markup>>,
    ) -> Answer {
        if visit.team.is_some() {
            return self.show(visit, content).await;
        }
        visit.show(&self.page(visit, switcher::offer(visit, self.path)?))
    }

    fn page(self, visit: &Visit, content: Markup) -> Page {
        let tabs = html! {
            nav.tabs aria-label="Decisions" {
                @for tab in [CAPACITY, CUT, REVIEW, DIGEST, HYGIENE] {
                    a href=(visit.href(tab.path, &[])) aria-current=[(tab == self).then_some("page")] {
                        (tab.name)
                    }
                }
            }
        };
        let content = html! {
            (parts::head("Decisions", tabs))
            (content)
        };
        Page::new(CAPACITY.path, self.name, content)
    }
}

/// A tool's reason for having no answer, said within the page so that its forms stay. A failure is passed on.
pub(super) fn explained(error: Error) -> Result<Markup> {
    if error.kind != ErrorKind::Invalid {
        return Err(error);
    }
    Ok(html! {
        p.callout.warn role="note" { (advice::failure(&error)) }
    })
}

/// One entry of a list of `lines`.
pub(super) fn row(visit: &Visit, item: &ItemSummary, remark: Option<&str>) -> Markup {
    html! {
        li {
            (parts::category_icon(item.category))
            span.spring {
                (parts::item_link(&item.key, &item.title))
                @if let Some(remark) = remark {
                    small { (parts::with_keys(visit, &parts::capitalised(remark))) }
                }
            }
            @if let Some(points) = item.points {
                span.points title="Points" { (points) }
            }
        }
    }
}
