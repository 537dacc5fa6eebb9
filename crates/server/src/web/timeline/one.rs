//! One Epic or one release: its forecast, its work, and the forms that fill it.

use axum::extract::Path;
use maud::{Markup, html};
use scrumline_api::backlog::{ChangeItems, CreateItem};
use scrumline_api::insight::{FigureSubject, GetFigure, SetReleaseDate, WorkOutlook};
use scrumline_core::insight::{Portion, Undated, percent, wording};
use scrumline_core::item_query::asking_for;
use scrumline_core::{Key, Level, Result, text};
use serde::Deserialize;

use crate::http::problem::{Answer, broken};
use crate::web::figures::{self, Listed};
use crate::web::finish;
use crate::web::page::Page;
use crate::web::parts::{self, icon};
use crate::web::picker::{Among, Picker};
use crate::web::visit::Visit;

const PORTIONS: &[(Portion, &str)] = &[
    (Portion::All, "in all"),
    (Portion::Done, "done"),
    (Portion::Open, "left"),
    (Portion::InProgress, "started"),
    (Portion::NotStarted, "to do"),
    (Portion::Blocked, "blocked"),
    (Portion::Epics, "of Epic level"),
];

#[derive(Deserialize)]
struct Named {
    name: String,
}

pub(in crate::web) async fn epic(mut visit: Visit, Path(key): Path<String>) -> Answer {
    let key: Key = key.parse()?;
    visit.enter(&key).await?;
    let make = async {
        let wanted = GetFigure {
            epic: Some(key.clone()),
            ..GetFigure::default()
        };
        let listed = Listed::read(&visit, wanted).await?;
        let actions = html! {
            a.button href={ "/items/" (key) } { "Open " (key) }
            @if visit.can_edit() { (add_existing(&visit, "parent", key.as_str())) }
        };
        page(
            &visit,
            &listed,
            actions,
            add_new(&visit, "parent", key.as_str(), "Add a child"),
        )
    };
    visit.show_shared(make).await
}

pub(in crate::web) async fn release(visit: Visit) -> Answer {
    let Named { name } = visit.query()?;
    let make = async {
        let wanted = GetFigure {
            release: Some(name),
            ..GetFigure::default()
        };
        let listed = Listed::read(&visit, wanted).await?;
        let outlook = outlook_of(&listed)?;
        let name = &outlook.title;
        let in_a_patch = asking_for(name);
        let actions = html! {
            @if outlook.forecast.quote.is_some() {
                a.button href=(visit.href("/decisions/cut", &[("release", name)])) { "Try a cut" }
            }
            @if visit.can_edit() {
                (set_date(&visit, outlook))
                (add_existing(&visit, "release", &in_a_patch))
            }
        };
        page(
            &visit,
            &listed,
            actions,
            add_new(&visit, "release", &in_a_patch, "Add a new item"),
        )
    };
    visit.show_shared(make).await
}

/// The date to quote, against the one that it is due.
pub(super) fn summary(
    WorkOutlook {
        forecast, ready, ..
    }: &WorkOutlook,
) -> Markup {
    let chance = forecast.quote.and_then(|quote| quote.probability);
    html! {
        p.dates {
            @match (forecast.quote, forecast.undated) {
                (Some(quote), _) => @match quote.p85 {
                    Some(date) => strong { "By " (wording::date(date)) },
                    None => strong { "More than five years away" },
                },
                (None, Some(undated)) => span { (undated.words()) },
                (None, None) if *ready => span.flag.good { "All its work is done" },
                (None, None) => span { "No open stories, tasks or bugs to forecast." },
            }
            @if let Some(due) = forecast.due {
                span { "Due " (wording::date(due)) }
            }
            @if let Some(days) = forecast.days_late {
                span.flag.bad { (text::count(days, "day")) " late" }
            } @else if let Some(chance) = chance {
                span.flag.good[chance >= 0.85].warn[(0.5..0.85).contains(&chance)].bad[chance < 0.5] {
                    (percent(chance)) " likely in time"
                }
            }
        }
    }
}

pub(super) fn item_field(visit: &Visit, label: &str) -> Markup {
    let picker = Picker {
        among: Among::Items { except: None },
        name: "keys",
        label,
        placeholder: "Key or title",
        value: None,
    };
    html! {
        label {
            (label)
            (picker.field(visit))
        }
    }
}

fn outlook_of(listed: &Listed) -> Result<&WorkOutlook> {
    match &listed.insight.answer.about {
        FigureSubject::Epic(outlook) | FigureSubject::Release(outlook) => Ok(outlook),
        FigureSubject::Sprint(_) | FigureSubject::Flow => Err(broken("the figure has no forecast")),
    }
}

fn page(visit: &Visit, listed: &Listed, actions: Markup, add: Markup) -> Result<Page> {
    let outlook = outlook_of(listed)?;
    let title = match listed.insight.answer.about {
        FigureSubject::Release(_) => format!("Release {}", outlook.title),
        _ => outlook.title.clone(),
    };
    let beside = html! {
        @if outlook.ready {
            span.flag.good { "All its work is done" }
        }
        span.spring {}
        div.actions { (actions) }
    };
    let content = html! {
        nav.crumbs aria-label="Path" {
            a href=(visit.href("/timeline", &[])) { "Timeline" }
        }
        (parts::head(&title, beside))
        div #standing .standing {
            @if outlook.forecast.undated != Some(Undated::UnseenWork) { (figures::progress(&outlook.figures)) }
            (finish::dates(&outlook.forecast))
        }
        (add)
        (listed.show(visit, PORTIONS))
    };
    Ok(Page::new("/timeline", title, content))
}

/// The new item is given this `value` of the `field`.
fn add_new(visit: &Visit, field: &str, value: &str, label: &str) -> Markup {
    let workflows = visit.workflows();
    let is_work = |name: &&str| {
        workflows
            .item_type(name)
            .is_ok_and(|it| it.level == Level::Standard)
    };
    html! {
        @if visit.can_edit() {
            form #add-work .add.panel method="post" action=(visit.action::<CreateItem>()) data-says="Added" {
                (icon("plus"))
                input name="title" required maxlength="500" placeholder=(label) aria-label=(label) autocomplete="off" data-key="c";
                select name="type" aria-label="Type of the new item" {
                    @for name in workflows.type_names().into_iter().filter(is_work) {
                        option selected[name == "Story"] { (name) }
                    }
                }
                input type="hidden" name=(field) value=(value);
            }
        }
    }
}

fn add_existing(visit: &Visit, field: &str, value: &str) -> Markup {
    html! {
        details #add-existing .menu {
            summary.button { (icon("plus")) "Add existing" }
            form.panel.stack method="post" action=(visit.action::<ChangeItems>()) data-adds {
                input type="hidden" name=(field) value=(value);
                (item_field(visit, "Item"))
                p.muted { "It leaves any other " (field) " that it has." }
                button.primary { "Add" }
            }
        }
    }
}

fn set_date(
    visit: &Visit,
    WorkOutlook {
        title, forecast, ..
    }: &WorkOutlook,
) -> Markup {
    let own_date = forecast.due.filter(|_| forecast.due_from.is_none());
    html! {
        details #release-date .menu {
            summary.button { (icon("clock")) "Set the date" }
            form.panel.stack method="post" action=(visit.action::<SetReleaseDate>()) data-says="Saved" {
                input type="hidden" name="release" value=(title);
                label {
                    "Due"
                    input type="date" name="due" value=[own_date];
                }
                p.muted { "With no date, it has that of its item which is due last." }
                button.primary { "Save" }
            }
        }
    }
}
