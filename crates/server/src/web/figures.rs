//! A figure, and the list that it opens. Both come from one [`Census`](scrumline_core::insight::Census) of the work.

use maud::{Markup, html};
use scrumline_api::insight::{FigureList, GetFigure, ITEMS_A_PAGE, Insight};
use scrumline_core::insight::{Amount, CountedWork, Figures, ItemSummary, Portion, Unit};
use scrumline_core::{Result, text};
use serde::Deserialize;

use super::pager::Pager;
use super::visit::Visit;
use super::{advice, parts};

/// One portion of some work. Its number and its address cannot be given apart.
#[derive(Clone, Copy)]
pub(super) struct Figure<'a> {
    figures: &'a Figures,
    portion: Portion,
}

/// One page of a figure's items.
pub(super) struct Listed {
    pub insight: Insight<FigureList>,
    pub portion: Portion,
    pager: Pager,
}

#[derive(Deserialize)]
struct InAddress {
    portion: Option<Portion>,
}

/// The page of some work, which lists a portion of it.
pub(super) fn href(visit: &Visit, work: &CountedWork, portion: Portion) -> String {
    let mut parameters = Vec::new();
    let path = match work {
        CountedWork::Sprint(id) => format!("/sprints/{id}"),
        CountedWork::Flow => "/flow".to_owned(),
        CountedWork::Epic(key) => format!("/epics/{key}"),
        CountedWork::Release(name) => {
            parameters.push(("name", name.as_str()));
            "/release".to_owned()
        }
    };
    if portion != Portion::All {
        parameters.push(("portion", portion.as_str()));
    }
    visit.href(&path, &parameters)
}

/// How much of some work is done, and how much started.
pub(super) fn progress(figures: &Figures) -> Markup {
    parts::progress(
        figures.number(Portion::Done),
        figures.number(Portion::InProgress),
        figures.number(Portion::All),
    )
}

impl<'a> Figure<'a> {
    pub fn of(figures: &'a Figures, portion: Portion) -> Self {
        Self { figures, portion }
    }

    pub fn amount(self) -> Amount {
        self.figures.amount(self.portion)
    }

    pub fn href(self, visit: &Visit) -> String {
        href(visit, &self.figures.of, self.portion)
    }

    /// Such as "3 points done".
    pub fn words(self, label: &str) -> String {
        let words = format!("{} {label}", self.amount().words(self.unit()));
        words.trim_end().to_owned()
    }

    /// Within a sentence.
    pub fn link(self, visit: &Visit, label: &str) -> Markup {
        html! {
            a.counted href=(self.href(visit)) { (self.words(label)) }
        }
    }

    /// In a row of `figures`.
    pub fn large(self, visit: &Visit, label: &str) -> Markup {
        self.tab(visit, label, false)
    }

    fn tab(self, visit: &Visit, label: &str, is_current: bool) -> Markup {
        let number = self.amount().number(self.unit());
        html! {
            a.figure href=(self.href(visit)) aria-current=[is_current.then_some("true")] {
                strong { (number) }
                " "
                span { (self.unit().noun(number)) " " (label) }
            }
        }
    }

    fn unit(self) -> Unit {
        match self.portion {
            Portion::Blocked | Portion::Epics => Unit::Items,
            _ => self.figures.unit,
        }
    }
}

impl Listed {
    /// The portion and the page that the address names, of the `work`.
    pub async fn read(visit: &Visit, work: GetFigure) -> Result<Self> {
        let InAddress { portion } = visit.query()?;
        let portion = portion.unwrap_or(work.portion);
        let pager = Pager::of(visit, ITEMS_A_PAGE)?;
        let wanted = GetFigure {
            portion,
            skip: pager.skip,
            ..work
        };
        Ok(Self {
            insight: visit.call(wanted).await?,
            portion,
            pager,
        })
    }

    pub fn figures(&self) -> &Figures {
        &self.insight.answer.figures
    }

    /// The figures of the `labelled` portions, and then the items of the one that was asked for.
    pub fn show(&self, visit: &Visit, labelled: &[(Portion, &str)]) -> Markup {
        let figures = self.figures();
        let amount = figures.amount(self.portion);
        let is_offered = |portion: Portion| {
            let is_usual = matches!(portion, Portion::All | Portion::Done);
            portion == self.portion
                || figures
                    .portions
                    .get(&portion)
                    .is_some_and(|it| is_usual || it.items > 0)
        };
        let label = labelled
            .iter()
            .find(|(portion, _)| *portion == self.portion);
        let label = label.map_or("", |(_, label)| label);
        html! {
            (advice::unseen(visit, &self.insight.unseen))
            nav #portions .portions aria-label="Portions" {
                @for (portion, label) in labelled.iter().filter(|(portion, _)| is_offered(*portion)) {
                    (Figure::of(figures, *portion).tab(visit, label, *portion == self.portion))
                }
            }
            section #counted .panel.flush {
                div.bar {
                    h2 {
                        (text::count(amount.items, "item")) " " (label)
                        @if amount.unestimated < amount.items {
                            span.count {
                                (amount.words(Unit::Points))
                                @if amount.unestimated > 0 { ", and " (amount.unestimated) " with no estimate" }
                            }
                        }
                    }
                }
                ol.lines {
                    @for item in &self.insight.answer.items { (row(item)) }
                }
                @if amount.items == 0 {
                    p.none { "None." }
                }
            }
            (self.pager.links(visit, amount.items))
        }
    }
}

fn row(item: &ItemSummary) -> Markup {
    html! {
        li id={ "counted-" (item.key) } {
            (parts::category_icon(item.category))
            span.spring { (parts::item_link(&item.key, &item.title)) }
            @if let Some(name) = &item.assignee {
                span.muted { (text::shorten(name, 30)) }
            }
            span.tag { (text::shorten(&item.state, 30)) }
            @if let Some(points) = item.points {
                span.points title="Points" { (points) }
            }
        }
    }
}
