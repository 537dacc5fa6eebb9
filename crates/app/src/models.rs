//! Calling a model: only one that was named, within the budget, and on the record.

mod budget;

use std::time::Instant;

use scrumline_api::setup::Finding;
use scrumline_core::audit::Step;
use scrumline_core::budget::{Cost, Spend};
use scrumline_core::{Code, Error, Result, text};
use scrumline_llm::{Client, Failure, Model, Options, Prompt, Provider, Reply, Usage};
use scrumline_store::Store;

use crate::{Session, Workspace};

pub use scrumline_llm::Choice;

pub use self::budget::usage;
pub(crate) use self::budget::{claim_alert_for_chat, release_alert_for_chat};

/// `--model` and `--model-url`, which come before the settings and the environment.
#[derive(Debug, Clone, Default)]
pub(crate) struct Overrides {
    pub model: Option<Choice>,
    pub url: Option<String>,
}

/// A call that was made, and has been charged to the budget.
pub(crate) struct Metered {
    pub reply: Result<Reply, Failure>,
    pub step: Step,
    /// Set on the one call that took the month past its warning.
    pub alert: Option<String>,
}

impl Overrides {
    /// A server's keys and data go only where its own settings and environment say. So a caller with a token gives no
    /// address, and picks among the models that the settings name and those that run on the server's machine.
    pub(crate) fn require_allowed(&self, session: &Session) -> Result<()> {
        if session.caller.token_hash().is_none() {
            return Ok(());
        }
        if self.url.is_some() {
            return Err(Error::refused(
                Code::NeedsStore,
                "--model-url works only beside the store",
            )
            .hint("Leave it out: a server takes a model's address from its own environment"));
        }
        let Some(choice @ Choice::Model(model)) = &self.model else {
            return Ok(());
        };
        let settings = &session.workspace.settings;
        let is_named = [&settings.ask.model, &settings.standup.model].contains(&choice)
            || settings.models.contains_key(model);
        let runs_there =
            || connect(&session.workspace, model, None).is_ok_and(|client| !client.is_hosted());
        if is_named || runs_there() {
            return Ok(());
        }
        Err(Error::refused(
            Code::BadModel,
            format!("The server's settings do not name {model}"),
        )
        .hint(format!(
            "Leave out --model, or add [models.\"{model}\"] to the server's scrumline.toml"
        )))
    }
}

/// The address is never a setting: a file in a cloned repository must not be able to send a key elsewhere.
pub(crate) fn connect(workspace: &Workspace, model: &Model, url: Option<&str>) -> Result<Client> {
    let Workspace {
        environment,
        settings,
        ..
    } = workspace;
    let options = settings.models.get(model).cloned().unwrap_or_default();
    let key = model
        .provider
        .key_variable()
        .and_then(|variable| environment.secret(variable));
    Client::new(
        model.clone(),
        options,
        url.or(environment.get(model.provider.url_variable())),
        key,
    )
}

/// Refuses, without calling, once the month's budget is spent.
pub(crate) fn call(
    workspace: &Workspace,
    ledger: &mut Store,
    client: &Client,
    prompt: Prompt,
    deadline: Instant,
) -> Result<Metered> {
    let limits = workspace.settings.budget;
    let now = workspace.environment.now();
    let price = |usage| cost(client.model.provider, &client.options, usage);
    budget::require_prices(limits, &client.model, price(Usage::default()))?;
    ledger.read(|tx| budget::require_room(tx, limits, now))?;

    let exchange = client.reply(prompt, deadline);
    let Usage {
        input: input_tokens,
        output: output_tokens,
    } = exchange.usage;
    let model = client.model.to_string();
    let cost = price(exchange.usage);
    let spend = Spend {
        model: model.clone(),
        calls: 1,
        input_tokens,
        output_tokens,
        cost,
    };
    let alert = ledger.write(|tx| budget::charge(tx, limits, now, &spend))?;
    let outcome = exchange
        .reply
        .as_ref()
        .map_or_else(Failure::to_string, |_| "ok".to_owned());
    let step = Step::Model {
        model,
        input_tokens,
        output_tokens,
        cost,
        outcome,
    };
    Ok(Metered {
        reply: exchange.reply,
        step,
        alert,
    })
}

/// For `doctor`: that each model in the settings can be reached. It costs no tokens.
pub(crate) fn check(workspace: &Workspace) -> Result<Finding> {
    let mut named = Vec::new();
    for choice in [
        &workspace.settings.standup.model,
        &workspace.settings.ask.model,
    ] {
        if let Choice::Model(model) = choice
            && !named.contains(&model)
        {
            connect(workspace, model, None)?
                .check()
                .map_err(|failure| failure.error(model))?;
            named.push(model);
        }
    }
    Ok(match named.is_empty() {
        true => {
            Finding::Unused("Everything works without one; docs/models.md says what a model adds")
        }
        false => Finding::Works(text::list(named)),
    })
}

/// Prices are settings, since they change more often than this program. Your own Ollama is free.
fn cost(provider: Provider, options: &Options, usage: Usage) -> Option<Cost> {
    let (input, output) = options
        .input_price
        .zip(options.output_price)
        .or((provider == Provider::Ollama).then_some((0.0, 0.0)))?;
    Some(Cost(
        (usage.input as f64 * input.max(0.0) + usage.output as f64 * output.max(0.0)).round()
            as i64,
    ))
}
