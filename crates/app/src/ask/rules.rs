//! The replies that need no model: they call the tools that a question asks for, and then answer.

mod answers;

use scrumline_api::Tool;
use scrumline_api::ask::Mode;
use scrumline_api::backlog::{GetIssue, Issue, ListItems};
use scrumline_api::insight::{
    GetCapacity, GetChanges, GetCut, GetDeliveryMetrics, GetForecast, GetRelease, GetRisks, Insight,
};
use scrumline_core::insight::wording;
use scrumline_core::question::{Intent, Plan, SprintAsked};
use scrumline_core::{Code, Error, ErrorKind, Key, Result, text};
use scrumline_llm::{Call, Reply};
use serde::Deserialize;
use serde_json::{Value, json};

use super::toolbox::Toolbox;

const MOST_RISKS: usize = 3;
const MOST_BLOCKERS: usize = 3;
/// Of a list that is sifted or grouped before it is told.
const MOST_READ: usize = 1000;
const NO_WRITES: &str =
    "Without a model, `ask` proposes no change. Comment on the item or move it yourself.";
const NOT_UNDERSTOOD: &str =
    "That question was not understood. Without a model, these can be asked, in English:
- How is the sprint going? What are the risks? What is blocked?
- What is our velocity?
- When will release 2.0 be ready? Will it be ready by 1 March?
- When will an Epic be finished? (Give its key.)
- What changed this week?
- Who is working on what?
- Why is an item blocked? (Give its key.)
- How much should we commit to? What should we cut? What if we drop an item? (Give its key.)";

/// Why there is no answer yet.
enum Pause {
    Needs(Call),
    Failed(Error),
}

type Step<T> = std::result::Result<T, Pause>;

pub(super) fn reply(intent: &Intent, toolbox: &Toolbox) -> Result<Reply> {
    let mut answer = match answer(intent, toolbox) {
        Ok(answer) => answer,
        Err(Pause::Needs(call)) => return Ok(Reply::calling(call)),
        // That there is no such release, say, is the answer.
        Err(Pause::Failed(error)) if error.kind == ErrorKind::Invalid => {
            let hint = error.hint.filter(|_| error.code != Code::WhichTeam);
            let hint = hint.unwrap_or_else(|| "Name one in the question".to_owned());
            format!("{}. {hint}.", error.message)
        }
        Err(Pause::Failed(error)) => return Err(error),
    };
    if toolbox.mode == Mode::Approve && *intent != Intent::Order {
        answer = format!("{answer}\n\n{NO_WRITES}");
    }
    Ok(Reply::saying(answer))
}

fn answer(intent: &Intent, toolbox: &Toolbox) -> Step<String> {
    Ok(match intent {
        Intent::Unknown => NOT_UNDERSTOOD.to_owned(),
        Intent::Order => format!("{NO_WRITES}\n\n{NOT_UNDERSTOOD}"),
        Intent::Assessment => assessment(toolbox)?,
        Intent::Item(key) => standing(key, toolbox)?,
        Intent::Blockers => {
            let risks = result::<GetRisks>(toolbox, json!({"limit": MOST_READ}))?;
            with_notes(answers::blockers(&risks), &risks)
        }
        Intent::Velocity => told(
            &result::<GetDeliveryMetrics>(toolbox, json!({}))?,
            answers::velocity,
        ),
        Intent::Release(name, date) => told(
            &result::<GetRelease>(toolbox, json!({"name": name, "date": date}))?,
            answers::release,
        ),
        Intent::Finish(epic, by) => {
            let arguments = epic.as_ref().map_or(
                json!({"backlog": true, "by": by}),
                |key| json!({"epic": key, "by": by}),
            );
            match (result::<GetForecast>(toolbox, arguments), epic) {
                (Err(Pause::Failed(error)), Some(key)) if error.code == Code::NothingToForecast => {
                    format!(
                        "A single item gets no finish date. {}",
                        standing(key, toolbox)?
                    )
                }
                (forecasts, _) => told(&forecasts?, answers::forecasts),
            }
        }
        Intent::Changes(since) => {
            let changes =
                result::<GetChanges>(toolbox, json!({"since": since, "limit": MOST_READ}))?;
            with_notes(answers::changes(&changes), &changes)
        }
        Intent::WhoIsOn(person) => {
            let arguments =
                json!({"progress": "in_progress", "without_epics": true, "limit": MOST_READ});
            answers::who_is_on(&result::<ListItems>(toolbox, arguments)?, person.as_deref())
        }
        Intent::Capacity(sprint) => {
            let name = match sprint {
                SprintAsked::Running => running_sprint(toolbox)?,
                SprintAsked::Next => None,
                SprintAsked::Named(name) => Some(name.clone()),
            };
            let capacity = result::<GetCapacity>(toolbox, json!({"sprint": name}))?;
            told(&capacity, |it| answers::capacity(it, &capacity.time_zone))
        }
        Intent::Cut(plan) => {
            let (arguments, release) = match plan {
                Plan::Sprint(sprint) => (json!({"sprint": name_of(sprint, toolbox)?}), None),
                Plan::Release(name, date) => {
                    (json!({"release": name, "date": date}), Some(name.as_str()))
                }
            };
            let goal = wording::goal_of_cut(release);
            told(&result::<GetCut>(toolbox, arguments)?, |cut| {
                answers::cut(cut, goal)
            })
        }
        Intent::Forecast(plan, without) => {
            let mut arguments = match plan {
                Plan::Sprint(sprint) => json!({"sprint": name_of(sprint, toolbox)?}),
                Plan::Release(name, date) => json!({"release": name, "by": date}),
            };
            if !without.is_empty() {
                arguments["without"] = json!(without);
            }
            told(
                &result::<GetForecast>(toolbox, arguments)?,
                answers::forecasts,
            )
        }
    })
}

/// As `get_cut` and `get_forecast` take it: with no name, they answer for the running one.
fn name_of(sprint: &SprintAsked, toolbox: &Toolbox) -> Step<Option<String>> {
    match sprint {
        SprintAsked::Running => Ok(None),
        SprintAsked::Named(name) => Ok(Some(name.clone())),
        SprintAsked::Next => match result::<GetCapacity>(toolbox, json!({}))?.answer.sprint {
            Some(name) => Ok(Some(name)),
            None => Err(Pause::Failed(
                Error::invalid(Code::UnknownSprint, "No next sprint is planned")
                    .hint("`scrumline sprint list` shows the sprints"),
            )),
        },
    }
}

/// `None` with several teams too, so that the asker is told to name one.
fn running_sprint(toolbox: &Toolbox) -> Step<Option<String>> {
    let metrics = result::<GetDeliveryMetrics>(toolbox, json!({}))?;
    let sprint = metrics
        .answer
        .sprints
        .first()
        .filter(|_| metrics.teams.is_empty());
    Ok(sprint.map(|sprint| sprint.name.clone()))
}

/// From the metrics to the risks, and then to the most important item.
fn assessment(toolbox: &Toolbox) -> Step<String> {
    let metrics = result::<GetDeliveryMetrics>(toolbox, json!({}))?;
    let risks = result::<GetRisks>(toolbox, json!({"limit": MOST_RISKS}))?;
    let mut parts = vec![
        answers::health(&metrics.answer),
        with_notes(answers::ranking(&risks), &risks),
    ];
    if let Some(top) = risks.answer.risks.first() {
        parts.extend(
            issue_if_readable(&top.item.key, toolbox)?.map(|issue| answers::standing(&issue, &[])),
        );
    }
    Ok(parts.join("\n\n"))
}

fn standing(key: &Key, toolbox: &Toolbox) -> Step<String> {
    let issue = result::<GetIssue>(toolbox, json!({"key": key}))?;
    let mut blockers = Vec::new();
    for key in issue.waiting_on.iter().take(MOST_BLOCKERS) {
        blockers.extend(issue_if_readable(key, toolbox)?);
    }
    Ok(answers::standing(&issue, &blockers))
}

fn issue_if_readable(key: &Key, toolbox: &Toolbox) -> Step<Option<Issue>> {
    match result::<GetIssue>(toolbox, json!({"key": key})) {
        Err(Pause::Failed(_)) => Ok(None),
        other => other.map(Some),
    }
}

fn told<T>(insight: &Insight<T>, describe: impl FnOnce(&T) -> String) -> String {
    let team = insight
        .team
        .as_ref()
        .map(|team| format!("For {}:\n", text::one_line(team)));
    with_notes(
        team.unwrap_or_default() + &describe(&insight.answer),
        insight,
    )
}

fn with_notes<T>(answer: String, insight: &Insight<T>) -> String {
    let notes = insight.unseen.notes().map(text::one_line);
    Vec::from_iter([answer].into_iter().chain(notes)).join("\n\n")
}

/// The result of a call, if it has been made.
fn result<T: Tool>(toolbox: &Toolbox, mut arguments: Value) -> Step<T::Output> {
    if let Value::Object(fields) = &mut arguments {
        fields.retain(|_, value| !value.is_null());
    }
    let mut outputs = toolbox.outputs.iter();
    let Some(output) =
        outputs.rfind(|output| output.tool == T::NAME && output.arguments == arguments)
    else {
        return Err(Pause::Needs(Call {
            id: String::new(),
            name: T::NAME.to_owned(),
            arguments,
        }));
    };
    let unreadable = |error| {
        Error::failed(
            Code::Internal,
            format!("The output of {} cannot be read: {error}", T::NAME),
        )
    };
    let read = output
        .result
        .clone()
        .and_then(|result| T::Output::deserialize(result).map_err(unreadable));
    read.map_err(Pause::Failed)
}
