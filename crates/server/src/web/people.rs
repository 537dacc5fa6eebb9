//! Who has access, inviting somebody, and ending it. Only a person who may approve can do any of that.

use std::collections::BTreeMap;

use axum::Json;
use axum::body::Body;
use axum::response::IntoResponse;
use maud::{Markup, html};
use scrumline_api::access::{
    Access, CreateLogin, CreateToken, ListTokens, LoginLink, RevokeToken, Token,
};
use scrumline_core::{ActorKind, Code, Error, Result, Scope, Sight, text};
use serde_json::json;

use super::page::Page;
use super::visit::{OfAllTeams, Visit};
use super::{forms, parts, provenance};
use crate::http::body;
use crate::http::problem::Answer;

const WHO_MAY: &str = "Ask one of them to invite somebody, or to end their access. \
    The right to approve is given only at a terminal on the server's machine, with `scrumline login --scope approve`.";

/// One name's ways in.
#[derive(Default)]
struct Holder<'a> {
    name: &'a str,
    tokens: Vec<&'a Token>,
    links: Vec<&'a LoginLink>,
}

struct Invitation {
    name: String,
    scope: Scope,
    only: Sight,
    is_for_an_agent: bool,
}

pub(super) async fn page(OfAllTeams(visit): OfAllTeams) -> Answer {
    show(&visit, html! {}).await
}

/// The link or the token is shown this once, and is never part of an address.
pub(super) async fn invite(OfAllTeams(visit): OfAllTeams, form: Body) -> Answer {
    visit.who.caller.require_keyholder("an invitation")?;
    let Invitation {
        name,
        scope,
        only,
        is_for_an_agent,
    } = Invitation::read(&body::read(form, body::LARGEST).await?)?;
    let shown_name = text::one_line(&name);
    let made = if is_for_an_agent {
        let token = visit
            .call(CreateToken {
                name,
                scope,
                only,
                agent: true,
            })
            .await?
            .token;
        secret(
            &format!("Give {shown_name} this token. It is shown only now."),
            &token,
        )
    } else {
        let login = visit
            .call(CreateLogin {
                name: Some(name),
                scope,
                only,
            })
            .await?;
        let link = format!("{}{}", visit.app.site.url(), login.path);
        secret(
            &format!(
                "Send {shown_name} this link. It works once, within a day, and is shown only now."
            ),
            &link,
        )
    };
    if forms::is_from_script(&visit) {
        return Ok(Json(json!({ "html": made.into_string() })).into_response());
    }
    show(&visit, made).await
}

impl Invitation {
    fn read(form: &[u8]) -> Result<Self> {
        let fields = Vec::from_iter(url::form_urlencoded::parse(form));
        let all = |wanted: &'static str| {
            fields
                .iter()
                .filter(move |(name, _)| name == wanted)
                .map(|(_, value)| &**value)
        };
        let scope = all("scope").next().unwrap_or_default().parse()?;
        if scope == Scope::Approve {
            return Err(Error::refused(
                Code::BadArguments,
                "The right to approve is given only after a yes at a terminal",
            )
            .hint("Run `scrumline login NAME --scope approve` there"));
        }
        let projects = all("only").map(str::parse).collect::<Result<Vec<_>>>()?;
        Ok(Self {
            name: all("name").next().unwrap_or_default().to_owned(),
            scope,
            only: if projects.is_empty() {
                Sight::ALL
            } else {
                Sight::only(projects)
            },
            is_for_an_agent: all("kind").any(|kind| kind == "agent"),
        })
    }
}

async fn show(visit: &Visit, made: Markup) -> Answer {
    let is_keyholder = visit.who.caller.require_keyholder("this").is_ok();
    let access = if is_keyholder {
        Some(visit.call(ListTokens {}).await?)
    } else {
        None
    };
    let content = html! {
        div data-live-address=(visit.href("/people", &[])) {
            (parts::head("People", html! {}))
            @match &access {
                Some(access) => div.halves.uneven {
                    (holders(visit, access))
                    div.stack { (invitation_form(visit, made)) }
                },
                None => (parts::empty("Only people who may approve decide who gets in.", WHO_MAY)),
            }
        }
    };
    visit.show(&Page::new("/people", "People", content))
}

fn holders(visit: &Visit, Access { tokens, links }: &Access) -> Markup {
    let mut holders: BTreeMap<String, Holder> = BTreeMap::new();
    for token in tokens {
        let holder = holders.entry(text::folded(&token.name)).or_default();
        holder.name = &token.name;
        holder.tokens.push(token);
    }
    for link in links {
        let holder = holders.entry(text::folded(&link.name)).or_default();
        holder.name = &link.name;
        holder.links.push(link);
    }
    // The tool would take such a name for that id.
    let is_an_id = |name: &str| {
        tokens.iter().any(|it| it.id.to_string() == name) || links.iter().any(|it| it.id == name)
    };
    html! {
        div #holders .stack {
            @for (folded, holder) in &holders {
                @let id = String::from_iter(url::form_urlencoded::byte_serialize(folded.as_bytes()));
                (holder_panel(visit, holder, &id, !is_an_id(holder.name)))
            }
        }
    }
}

fn holder_panel(
    visit: &Visit,
    Holder {
        name,
        tokens,
        links,
    }: &Holder,
    id: &str,
    goes_by_name: bool,
) -> Markup {
    let kind = tokens.first().map_or(ActorKind::Person, |token| token.kind);
    let is_you = text::same_name(name, &visit.who.caller.actor().name);
    let question = |what: &str| match is_you {
        true => format!("End {what} of your own? You may be logged out."),
        false => format!("End {what} of {name}?"),
    };
    html! {
        section.panel.flush id={ "holder-" (id) } {
            div.bar {
                (parts::avatar(name, kind))
                h2 { (parts::named(name, kind)) }
                @if is_you { span.tag { "You" } }
                span.spring {}
                @if goes_by_name && tokens.len() + links.len() > 1 {
                    (revoke(visit, name, "Revoke all", &question("every login, link and token")))
                }
            }
            ul.lines {
                @for token in tokens {
                    li id={ "token-" (token.id) } {
                        span.spring {
                            (rights(token.scope, &token.only))
                            small { "A login or a token, made " (provenance::ago(visit, token.created_at)) }
                        }
                        (revoke(visit, &token.id.to_string(), "Revoke", &question("this login or token")))
                    }
                }
                @for link in links {
                    li id={ "link-" (link.id) } {
                        span.spring {
                            (rights(link.scope, &link.only))
                            small { "The link has not been used" }
                        }
                        span.flag.warn { "Invited" }
                        (revoke(visit, &link.id, "Withdraw", &question("this invitation")))
                    }
                }
            }
        }
    }
}

fn rights(scope: Scope, only: &Sight) -> String {
    format!("May {} in {only}", scope.as_str())
}

fn revoke(visit: &Visit, which: &str, label: &str, question: &str) -> Markup {
    html! {
        form.decision method="post" action=(visit.action::<RevokeToken>()) data-confirm=(question) data-says="Revoked" {
            input type="hidden" name="which" value=(which);
            button { (label) }
        }
    }
}

fn invitation_form(visit: &Visit, made: Markup) -> Markup {
    let projects = &visit.overview.projects;
    html! {
        section.panel.tile {
            h2 { "Invite" }
            form #invite .stack method="post" action=(visit.href("/people/invitations", &[])) data-into="invitation" {
                label {
                    "Name"
                    input name="name" required maxlength="100" autocomplete="off";
                }
                div.pair {
                    label {
                        "Who is"
                        select name="kind" {
                            option value="person" { "A person" }
                            option value="agent" { "An agent" }
                        }
                    }
                    label {
                        "And may"
                        select name="scope" {
                            option value="write" { "Write" }
                            option value="read" { "Only read" }
                        }
                    }
                }
                @if projects.len() > 1 {
                    fieldset.ticks {
                        legend { "Only in these projects" }
                        @for project in projects {
                            label {
                                input type="checkbox" name="only" value=(project.key);
                                (project.key)
                            }
                        }
                        small { "With none ticked, they see all that you do." }
                    }
                }
                button.primary { "Invite" }
            }
            div #invitation data-kept aria-live="polite" { (made) }
        }
    }
}

fn secret(advice: &str, secret: &str) -> Markup {
    html! {
        p { (advice) }
        div.copy {
            pre { (secret) }
            button type="button" data-copy { (parts::icon("clip")) "Copy" }
        }
    }
}
