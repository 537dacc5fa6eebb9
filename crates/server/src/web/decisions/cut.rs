//! What to take out of a sprint or a release, and what a choice of one's own would do.

use std::time::Duration;

use jiff::civil::Date;
use maud::{Markup, html};
use scrumline_api::backlog::ListSprints;
use scrumline_api::insight::{Forecasts, GetCut, GetDashboard, GetForecast};
use scrumline_core::insight::{Cut, CutOutcome, percent, wording};
use scrumline_core::{Key, Result, text};
use serde::Deserialize;

use super::frame::{self, CUT};
use super::subject::{self, Subject};
use crate::http::problem::Answer;
use crate::web::analysis::Patience;
use crate::web::visit::Visit;
use crate::web::{advice, finish, parts};

/// Only the names of the releases are wanted, and Today has usually worked those out.
const PATIENCE: Patience = Patience::Brief(Duration::from_secs(2));
const MOST_SPARED: usize = 30;

#[derive(Deserialize)]
struct Choices {
    sprint: Option<String>,
    release: Option<String>,
    #[serde(default)]
    backlog: bool,
    /// Keys, with commas or spaces between them.
    without: Option<String>,
    by: Option<Date>,
}

impl Choices {
    fn subject(&self) -> Option<Subject> {
        let sprint = self.sprint.clone().map(Subject::Sprint);
        let release = self.release.clone().map(Subject::Release);
        sprint
            .or(release)
            .or(self.backlog.then_some(Subject::Backlog))
    }

    /// A sprint has its own end.
    fn date_for(&self, subject: &Subject) -> Option<Date> {
        self.by.filter(|_| subject.sprint().is_none())
    }

    fn keys(&self) -> Result<Vec<Key>> {
        let given = self.without.as_deref().unwrap_or_default();
        let given = given.replace(',', " ");
        given.split_whitespace().map(str::parse).collect()
    }
}

pub(in crate::web) async fn page(mut visit: Visit) -> Answer {
    visit.settle_on_a_team().await?;
    CUT.show_for_team(&visit, content(&visit)).await
}

async fn content(visit: &Visit) -> Result<Markup> {
    let choices: Choices = visit.query()?;
    let sprints = subject::open_sprints(&visit.call(ListSprints {}).await?.sprints);
    let dashboard = visit
        .analyse(|caches| &caches.dashboards, "", GetDashboard {}, PATIENCE)
        .await?;
    let dashboard = &dashboard.answer.answer;
    let releases = dashboard.releases.iter();
    let mut offered = sprints.clone();
    offered.extend(releases.map(|release| Subject::Release(release.name.clone())));
    offered.push(Subject::Backlog);
    let chooser = |chosen: Option<&Subject>| {
        html! {
            (subject::links(visit, CUT, &offered, chosen))
            @if dashboard.total_releases > dashboard.releases.len() { (another_release(visit)) }
        }
    };

    // Which of the sprints most needs a cut is for the tool to say.
    let named = choices
        .subject()
        .or_else(|| sprints.is_empty().then(|| offered[0].clone()));
    let cut = match cut_of(visit, named.as_ref(), &choices).await {
        Ok(cut) => cut,
        Err(error) => return Ok(html! { (chooser(None)) (frame::explained(error)?) }),
    };
    let subject = match (&named, &cut) {
        (Some(Subject::Release(_)), Some(cut)) => Subject::Release(cut.name.clone()),
        (_, Some(cut)) => Subject::Sprint(cut.name.clone()),
        (_, None) => Subject::Backlog,
    };
    let outlook = outlook(visit, &subject, &choices).await;
    let supposition = supposition(
        visit,
        &subject,
        &choices,
        outlook.or_else(frame::explained)?,
    );
    Ok(html! {
        (chooser(Some(&subject)))
        @match &cut {
            Some(cut) => div.halves {
                div.stack { (verdict(visit, cut, &subject, &choices)) (spared(visit, cut)) }
                div.stack { (supposition) }
            },
            None => div.narrow { (supposition) },
        }
    })
}

/// `None` for the backlog, which has no goal to be cut to.
async fn cut_of(
    visit: &Visit,
    subject: Option<&Subject>,
    choices: &Choices,
) -> Result<Option<Cut>> {
    let wanted = match subject {
        None => GetCut::default(),
        Some(Subject::Backlog) => return Ok(None),
        Some(subject) => GetCut {
            sprint: subject.sprint(),
            release: subject.release(),
            date: choices.date_for(subject),
        },
    };
    Ok(Some(visit.call(wanted).await?.answer))
}

fn another_release(visit: &Visit) -> Markup {
    html! {
        form.actions.subjects action=(CUT.path) {
            (parts::place_fields(visit))
            input name="release" required placeholder="Another release" aria-label="Another release";
            button { "Show" }
        }
    }
}

fn verdict(visit: &Visit, cut: &Cut, subject: &Subject, choices: &Choices) -> Markup {
    let goal = wording::goal_of_cut(subject.release().as_deref());
    let keys = text::list(cut.cut.iter().map(|item| &item.key));
    let date = choices.date_for(subject).map(|date| date.to_string());
    let mut trial = vec![("without", keys.as_str())];
    trial.extend(date.as_deref().map(|date| ("by", date)));
    html! {
        section #advice .panel.tile {
            h2 { (text::shorten(&cut.name, 80)) ": " (cut.verdict()) }
            @if let Some((before, after)) = cut.probability_before.zip(cut.probability_after) {
                div.figures.change {
                    p.figure {
                        strong { (percent(before)) }
                        span { "as it stands" }
                    }
                    @if !cut.cut.is_empty() {
                        (parts::icon("next"))
                        p.figure {
                            strong { (percent(after)) }
                            span { "without " (text::count(cut.cut.len(), "item")) }
                        }
                    }
                }
            }
            @for line in cut.explanation(goal) {
                p.muted { (line) }
            }
            @if cut.outcome == CutOutcome::NotEnough && subject.release().is_some() {
                p.muted { "Try a later date." }
            }
        }
        @if !cut.cut.is_empty() {
            section #cut .panel.flush {
                div.bar {
                    h2.spring { (cut.heading()) }
                    a href=(subject.href(visit, CUT, &trial)) { "Start from this choice" }
                }
                // The whole list, since part of it would not have the effect that is said.
                ol.lines {
                    @for item in &cut.cut { (frame::row(visit, item, None)) }
                }
            }
        }
    }
}

fn spared(visit: &Visit, Cut { spared, .. }: &Cut) -> Markup {
    html! {
        @if !spared.is_empty() {
            section #spared .panel.flush {
                div.bar {
                    h2 { "Spared" }
                }
                ul.lines {
                    @for each in spared.iter().take(MOST_SPARED) {
                        (frame::row(visit, &each.item, Some(&each.ground.words())))
                    }
                    @if spared.len() > MOST_SPARED {
                        li.muted { "and " (spared.len() - MOST_SPARED) " more" }
                    }
                }
            }
        }
    }
}

fn supposition(visit: &Visit, subject: &Subject, choices: &Choices, outlook: Markup) -> Markup {
    let (name, value) = subject.parameter();
    html! {
        section #suppose .panel.tile {
            h2 { "Try a choice of your own" }
            form.stack action=(CUT.path) {
                (parts::place_fields(visit))
                input type="hidden" name=(name) value=(value);
                label {
                    "Without these items"
                    input
                        name="without"
                        value=[&choices.without]
                        placeholder="Keys, with commas between them"
                        autocomplete="off";
                }
                @if subject.sprint().is_none() {
                    label {
                        "By this date"
                        input type="date" name="by" value=[choices.by];
                    }
                }
                div.actions {
                    button.primary { "Forecast" }
                    span.muted { "Nothing is changed." }
                }
            }
            div #outlook { (outlook) }
        }
    }
}

async fn outlook(visit: &Visit, subject: &Subject, choices: &Choices) -> Result<Markup> {
    let wanted = GetForecast {
        sprint: subject.sprint(),
        release: subject.release(),
        backlog: *subject == Subject::Backlog,
        by: choices.date_for(subject),
        without: choices.keys()?,
        ..GetForecast::default()
    };
    let insight = visit.call(wanted).await?;
    let Forecasts {
        sprints,
        no_forecast,
        without,
        finish,
        ..
    } = &insight.answer;
    Ok(html! {
        (advice::unseen(visit, &insight.unseen))
        h3 {
            @if without.is_empty() { "With nothing taken out" } @else { "Without " (text::list(without)) }
        }
        @for forecast in sprints {
            p { (parts::call(forecast.call)) }
            p { (parts::capitalised(&forecast.reason)) "." }
        }
        @for none in no_forecast {
            p { (none.sentence()) }
        }
        @if let Some(finish) = finish { (finish::dates(finish)) }
    })
}
