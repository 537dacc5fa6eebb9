//! Fields that suggest items or people while one types, and what they suggest. Without the script they take a key or a name.

use axum::Json;
use axum::response::IntoResponse;
use maud::{Markup, html};
use scrumline_api::backlog::{ItemView, ListItems, SearchItems};
use scrumline_api::inbox::{Colleague, FindColleagues};
use scrumline_core::item_query::name_asked_for;
use scrumline_core::{ActorKind, Code, Error, ItemQuery, Key, Result, text};
use serde::{Deserialize, Serialize};

use super::parts;
use super::visit::{Breadth, Visit};
use crate::http::problem::Answer;

const MOST_SUGGESTED: usize = 8;

/// What a picker suggests.
#[derive(Clone, Copy)]
pub(super) enum Among<'a> {
    /// Any item but this one.
    Items {
        except: Option<&'a Key>,
    },
    /// Open items that can hold one of this type.
    Parents {
        of_type: &'a str,
        except: Option<&'a Key>,
    },
    People,
}

pub(super) struct Picker<'a> {
    pub among: Among<'a>,
    /// The tool's argument.
    pub name: &'a str,
    pub label: &'a str,
    pub placeholder: &'a str,
    pub value: Option<&'a str>,
}

impl Picker<'_> {
    pub fn field(&self, visit: &Visit) -> Markup {
        html! {
            input
                name=(self.name)
                value=[self.value]
                role="combobox"
                aria-label=(self.label)
                aria-autocomplete="list"
                aria-expanded="false"
                placeholder=(self.placeholder)
                autocomplete="off"
                spellcheck="false"
                data-suggest=(self.among.address(visit));
        }
    }
}

impl Among<'_> {
    /// For `data-suggest` on an input, or with `People` for `data-mentions` on a text area.
    pub fn address(self, visit: &Visit) -> String {
        let (holds, except) = match self {
            Self::People => return visit.href("/suggest/people", &[]),
            Self::Items { except } => (None, except),
            Self::Parents { of_type, except } => (Some(of_type), except),
        };
        let holds = holds.map(|name| ("holds", name));
        let except = except.map(|key| ("except", key.as_str()));
        visit.href(
            "/suggest/items",
            &Vec::from_iter(holds.into_iter().chain(except)),
        )
    }
}

#[derive(Deserialize)]
struct Sought {
    q: Option<String>,
    holds: Option<String>,
    except: Option<Key>,
}

#[derive(Serialize)]
struct Suggestions {
    suggestions: Vec<Suggestion>,
}

#[derive(Serialize)]
struct Suggestion {
    /// What the field is given.
    value: String,
    label: String,
    note: String,
}

pub(super) async fn items(mut visit: Visit) -> Answer {
    let sought: Sought = visit.query()?;
    // A parent or a blocker is often another team's.
    visit.breadth = Breadth::Project;
    let mut found = match &sought.holds {
        Some(name) => parents(&visit, sought.q.as_deref(), name).await?,
        None => any_items(&visit, sought.q.as_deref()).await?,
    };
    let mut seen = Vec::from_iter(sought.except);
    found.retain(|item| {
        let is_new = !seen.contains(&item.key);
        seen.push(item.key.clone());
        is_new
    });
    Ok(answer(found.into_iter().map(|item| Suggestion {
        value: item.key.to_string(),
        label: parts::short_title(&item.title),
        note: format!("{} · {}", item.item_type, item.state),
    })))
}

pub(super) async fn people(visit: Visit) -> Answer {
    let Sought { q, .. } = visit.query()?;
    let found = visit.call(FindColleagues { words: q }).await?.colleagues;
    Ok(answer(found.into_iter().map(|Colleague { name, kind }| {
        Suggestion {
            value: name,
            label: String::new(),
            note: if kind == ActorKind::Agent {
                "agent"
            } else {
                ""
            }
            .to_owned(),
        }
    })))
}

/// A command may name an agent that is yet to start. In a page, a name that nobody has is a slip.
pub(super) async fn require_colleague(visit: &Visit, name: &str) -> Result<()> {
    let name = name_asked_for(name).unwrap_or_default();
    let is_named = |other: &str| text::same_name(other, name);
    if ["", "me"].into_iter().any(is_named) {
        return Ok(());
    }
    let words = Some(name.to_owned());
    let likely = visit.call(FindColleagues { words }).await?.colleagues;
    if likely.iter().any(|colleague| is_named(&colleague.name)) {
        return Ok(());
    }
    let hint = match likely.first() {
        Some(colleague) => format!("Perhaps you meant {}", text::quoted(&colleague.name)),
        None => "Choose one of the names that are suggested, or invite them first".to_owned(),
    };
    Err(Error::invalid(
        Code::UnknownPerson,
        format!("Nobody here is called {}", text::quoted(name)),
    )
    .hint(hint))
}

fn answer(suggestions: impl Iterator<Item = Suggestion>) -> axum::response::Response {
    let suggestions = suggestions.take(MOST_SUGGESTED).collect();
    Json(Suggestions { suggestions }).into_response()
}

/// Open items by their titles, and then whatever a search of all text finds.
async fn any_items(visit: &Visit, typed: Option<&str>) -> Result<Vec<ItemView>> {
    let Some(query) = typed.map(|typed| in_full(visit, typed)) else {
        return open_items(visit, None, None).await;
    };
    let mut there = visit.clone();
    let is_key = match query.parse::<Key>() {
        Ok(key) if visit.overview.projects.iter().any(|it| key.is_in(&it.key)) => {
            there.who.project = Some(key.project());
            true
        }
        _ => false,
    };
    let mut found = if is_key {
        Vec::new()
    } else {
        open_items(visit, typed, None).await?
    };
    if found.len() <= MOST_SUGGESTED {
        let limit = Some(MOST_SUGGESTED + 1);
        found.extend(there.call(SearchItems { query, limit }).await?.items);
    }
    Ok(found)
}

/// The largest types first.
async fn parents(visit: &Visit, typed: Option<&str>, child_type: &str) -> Result<Vec<ItemView>> {
    let workflows = visit.workflows();
    let child = workflows.item_type(child_type).ok();
    let mut types = Vec::from_iter(
        workflows
            .type_names()
            .into_iter()
            .filter_map(|name| workflows.item_type(name).ok()),
    );
    types.retain(|parent| child.as_ref().is_none_or(|child| parent.can_hold(child)));
    let all = types.clone();
    types.sort_by_key(|parent| all.iter().filter(|other| other.can_hold(parent)).count());
    let mut found = Vec::new();
    for parent in types {
        if found.len() <= MOST_SUGGESTED {
            found.extend(open_items(visit, typed, Some(parent.name)).await?);
        }
    }
    Ok(found)
}

async fn open_items(
    visit: &Visit,
    typed: Option<&str>,
    item_type: Option<String>,
) -> Result<Vec<ItemView>> {
    let query = ItemQuery {
        words: typed.map(|typed| in_full(visit, typed)),
        item_type,
        ..ItemQuery::default()
    };
    let limit = Some(MOST_SUGGESTED + 1);
    Ok(visit.call(ListItems { query, limit }).await?.items)
}

/// A bare number is a key of the page's project.
fn in_full(visit: &Visit, typed: &str) -> String {
    match (visit.project(), typed.trim().parse()) {
        (Ok(project), Ok(number)) => Key::new(&project.key, number).to_string(),
        _ => typed.trim().to_owned(),
    }
}
