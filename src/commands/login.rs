use std::net::SocketAddr;

use scrumline_api::access::{CreateLogin, CreatedLogin};
use scrumline_app::Workspace;
use scrumline_core::{Result, Scope, text};
use scrumline_server::http::Site;
use serde::Serialize;

use super::serve;
use crate::invocation::{Invocation, Needs};
use crate::sight_args::SightArgs;
use crate::{authority, terminal};

/// Print a one-time link that logs a person's browser in to the server
#[derive(clap::Args)]
pub struct Args {
    /// Whom it is for [default: you]
    name: Option<String>,
    /// read, write or approve. An approve link is made only at a terminal
    #[arg(long, default_value = "write")]
    scope: Scope,
    #[command(flatten)]
    sight: SightArgs,
    /// Where the server listens, unless [server] url says where it is [default: where the running one does]
    #[arg(long, value_name = "ADDRESS:PORT", value_parser = serve::address)]
    listen: Option<SocketAddr>,
}

#[derive(Serialize)]
struct Link {
    login: String,
    /// For `token revoke`.
    id: String,
}

pub fn run(args: Args, invocation: &Invocation) -> Result<()> {
    let client = if args.scope == Scope::Approve {
        let whom = args.name.as_deref().map_or("you".to_owned(), text::quoted);
        let warning =
            format!("Whoever opens this link can approve as {whom}. Keep it from agents.");
        authority::by_prompt(invocation, &warning, "Create it?")?
    } else {
        invocation.client_for(Needs::Settings)?
    };
    let CreatedLogin { path, id, .. } = client.call(CreateLogin {
        name: args.name,
        scope: args.scope,
        only: args.sight.into(),
    })?;
    let server = match invocation.connection()? {
        Some(connection) => connection.server.to_string(),
        None => {
            let workspace = invocation.workspace(Workspace::find)?;
            let usual = || serve::address(serve::DEFAULT_ADDRESS).expect("an address");
            let listening = args.listen.or_else(|| workspace.listening_at());
            Site::new(&workspace, listening.unwrap_or_else(usual))
                .url()
                .to_owned()
        }
    };
    let link = Link {
        login: format!("{server}{path}"),
        id,
    };
    invocation.print(&link, |link| link.login.clone())?;
    if !invocation.global.json {
        terminal::note(&terminal::hint(format!(
            "It works once, within a day. `scrumline token revoke {}` withdraws it.",
            link.id
        )));
    }
    Ok(())
}
