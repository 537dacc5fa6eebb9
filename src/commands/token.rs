use scrumline_api::access::{Access, CreateToken, ListTokens, LoginLink, RevokeToken, Token};
use scrumline_core::{Result, Scope, text};

use crate::authority;
use crate::invocation::{Invocation, Needs};
use crate::sight_args::SightArgs;
use crate::terminal::{self, Table};

/// Create, list and revoke access tokens
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    verb: Verb,
}

#[derive(clap::Subcommand)]
enum Verb {
    /// Create a token and print it, this once
    Create {
        /// Who its bearer is, in the history
        name: String,
        /// read, write or approve. An approve token is created only at a terminal
        #[arg(long)]
        scope: Scope,
        /// It is for an agent, and so can never approve
        #[arg(long)]
        agent: bool,
        #[command(flatten)]
        sight: SightArgs,
    },
    /// List the tokens that work, and the login links that are unused
    List,
    /// Stop a token or a login link from working
    Revoke {
        /// An id, or a name to end all of its tokens, logins and links
        #[arg(value_name = "ID|NAME")]
        token: String,
    },
}

pub fn run(args: Args, invocation: &Invocation) -> Result<()> {
    match args.verb {
        Verb::Create {
            name,
            scope,
            agent,
            sight,
        } => create(
            CreateToken {
                name,
                scope,
                only: sight.into(),
                agent,
            },
            invocation,
        ),
        Verb::List => invocation.call(ListTokens {}, tables),
        Verb::Revoke { token } => invocation.call(RevokeToken { which: token }, revoked),
    }
}

fn create(wanted: CreateToken, invocation: &Invocation) -> Result<()> {
    wanted.holder()?;
    let client = if wanted.scope == Scope::Approve {
        let warning = format!(
            "Whoever holds this token can approve as {}. Keep it from agents.",
            text::quoted(&wanted.name)
        );
        authority::by_prompt(invocation, &warning, "Create it?")?
    } else {
        invocation.client_for(Needs::Settings)?
    };
    invocation.print(&client.call(wanted)?, |created| created.token.clone())?;
    if !invocation.global.json {
        terminal::note(&terminal::hint("Copy it now: only its hash is kept."));
    }
    Ok(())
}

fn revoked(access: &Access) -> String {
    let counts = [
        (access.tokens.len(), "token"),
        (access.links.len(), "login link"),
    ]
    .into_iter()
    .filter(|(count, _)| *count > 0)
    .map(|(count, what)| text::count(count, what));
    format!("Revoked {}\n{}", text::list(counts), tables(access))
}

fn tables(access: &Access) -> String {
    if access.is_empty() {
        return "There are no tokens. Make one with `scrumline token create NAME --scope read`."
            .to_owned();
    }
    let Access { tokens, links } = access;
    let tables = [
        (!tokens.is_empty()).then(|| token_table(tokens)),
        (!links.is_empty()).then(|| link_table(links)),
    ];
    tables
        .into_iter()
        .flatten()
        .collect::<Vec<_>>()
        .join("\n\n")
}

fn link_table(links: &[LoginLink]) -> String {
    let mut table = Table::new(&["UNUSED LINK", "SCOPE", "SEES", "EXPIRES", "NAME"]);
    for link in links {
        table.row([
            link.id.clone(),
            link.scope.as_str().to_owned(),
            link.only.to_string(),
            terminal::time(link.expires_at),
            link.name.clone(),
        ]);
    }
    table.to_string()
}

fn token_table(tokens: &[Token]) -> String {
    let mut table = Table::new(&["ID", "KIND", "SCOPE", "SEES", "CREATED", "NAME"]);
    for Token {
        id,
        name,
        kind,
        scope,
        only,
        created_at,
    } in tokens
    {
        table.row([
            id.to_string(),
            kind.as_str().to_owned(),
            scope.as_str().to_owned(),
            only.to_string(),
            terminal::time(*created_at),
            name.clone(),
        ]);
    }
    table.to_string()
}
