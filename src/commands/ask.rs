use scrumline_api::approvals::{ApproveProposal, GetProposal, RejectProposal};
use scrumline_api::ask::{
    Answer, CheckModel, ConversationId, Converse, Mode, ModelChoice, Reply, ResumeAnswer, Step,
    StepOutcome,
};
use scrumline_api::insight::{GetSource, SyncNeed};
use scrumline_api::{Client, Extras, Progress};
use scrumline_core::proposal::Proposal;
use scrumline_core::{Code, Result, text};

use crate::authority;
use crate::invocation::Invocation;
use crate::model_args::ModelArgs;
use crate::screening::ScreeningArgs;
use crate::terminal::{self, DIM, WARNING, hint, insight, progress, prompt, proposal, styled};

/// Ask the delivery agent; with no question, get a delivery assessment
#[derive(clap::Args)]
pub struct Args {
    question: Vec<String>,
    /// Whether the agent may ask to comment on or move items
    #[arg(long, value_enum, default_value = "read")]
    mode: ModeArg,
    #[command(flatten)]
    model: ModelArgs,
    #[command(flatten)]
    screening: ScreeningArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum ModeArg {
    /// Every write is denied
    Read,
    /// Every write waits for a person's yes
    Approve,
}

pub fn run(args: Args, invocation: &Invocation) -> Result<()> {
    let client = insight::client(invocation)?;
    let can_ask = prompt::is_possible() && authority::yes_would_count(invocation, &*client)?;
    let (mode, meaning) = match args.mode {
        ModeArg::Read => (Mode::Read, "read: nothing can be changed"),
        ModeArg::Approve if can_ask => (Mode::Approve, "approve: you are asked before each change"),
        ModeArg::Approve => (
            Mode::Approve,
            "approve: each change waits in `scrumline approvals`",
        ),
    };
    show(invocation, "Mode", meaning);
    let model = ModelChoice {
        name: args.model.name(),
        url: args.model.url(),
    };
    let ready = args.screening.around(invocation, || {
        client.call(CheckModel {
            model: model.clone(),
        })
    })?;
    let readiness = match &ready.model {
        Some(name) => format!("{name}: ready"),
        None => {
            "rules, which read the common questions; --model names one that reads any".to_owned()
        }
    };
    show(invocation, "Model", &readiness);
    show(invocation, "Data", &source(&*client)?);

    let takes_follow_ups = prompt::is_watched() && !invocation.global.json && ready.model.is_some();
    let mut question = Some(args.question.join(" "));
    let mut conversation = None;
    while question.is_some() {
        let asked = Converse {
            question,
            conversation,
            model: model.clone(),
            mode,
            pause_at_proposals: can_ask,
        };
        let (answer, id) = answer(invocation, &*client, asked)?;
        invocation.print(&answer, describe)?;
        conversation = Some(id);
        question = takes_follow_ups.then(follow_up).flatten();
    }
    Ok(())
}

/// Shows each step as it is taken, and puts each proposal that the agent stops at to the person.
fn answer(
    invocation: &Invocation,
    client: &dyn Client,
    asked: Converse,
) -> Result<(Answer, ConversationId)> {
    let show_step = |progress| {
        if let Progress::Step(step) = progress {
            show(invocation, "Step", &describe_step(&step));
        }
    };
    let extras = Extras {
        progress: Some(&show_step),
        ..Extras::default()
    };
    let mut response = client.call_with(asked, extras)?;
    loop {
        let conversation = response.conversation;
        let id = match response.reply {
            Reply::Answered(answer) => return Ok((*answer, conversation)),
            Reply::PausedAt(id) => id,
        };
        let problem = decide(invocation, client, id)
            .err()
            .map(|error| error.to_string());
        response = client.call_with(
            ResumeAnswer {
                conversation,
                problem,
            },
            extras,
        )?;
    }
}

fn decide(invocation: &Invocation, client: &dyn Client, id: u32) -> Result<Proposal> {
    let shown = client.call(GetProposal { id })?;
    let mut is_yes = false;
    let as_person = authority::after_answer(invocation, || {
        terminal::note(&format!("\n{}", proposal::describe(&shown.proposal)));
        is_yes = prompt::confirm("Approve it?");
        Ok(())
    })?;
    if is_yes {
        as_person.call(ApproveProposal::of(&shown))
    } else {
        as_person.call(RejectProposal::of(&shown, None))
    }
}

fn follow_up() -> Option<String> {
    let line = prompt::line(&format!("\n{} ", hint("Follow-up (Enter to end):")))?;
    let ends = ["", "exit", "quit"].contains(&line.trim());
    (!ends).then_some(line)
}

/// Brings a mirror up to date if it can, and says what the answers will rest on.
fn source(client: &dyn Client) -> Result<String> {
    let source = client.call(GetSource::default())?;
    let project = source.project;
    let Some(name) = source.source else {
        return Ok(format!("{project}, kept here"));
    };
    if let Some(need) = source.sync {
        match progress::sync_first(client) {
            Ok(synced) => {
                let issues = text::count(synced.total.issues, "issue");
                return Ok(format!("{project} from {name}, just synced: {issues}"));
            }
            Err(error) if need == SyncNeed::First => return Err(error),
            Err(error) => terminal::warn("Not synced:", error),
        }
    }
    let when = source.mirror.map(|mirror| {
        mirror
            .synced
            .strftime(" on %a %-d %b %Y, %H:%M UTC")
            .to_string()
    });
    Ok(format!(
        "{project} from {name}, as last synced{}",
        when.unwrap_or_default()
    ))
}

/// On standard error, beside the answer.
fn show(invocation: &Invocation, label: &str, what: &str) {
    if !invocation.global.json {
        let label = styled(DIM, format!("{label:6}"));
        terminal::note(&format!("{label} {}", text::one_line(what)));
    }
}

fn describe_step(step: &Step) -> String {
    let arguments = match step.arguments.as_object() {
        Some(fields) if fields.is_empty() => String::new(),
        _ => text::shorten(&step.arguments.to_string(), 70),
    };
    let outcome = match (step.outcome, &step.error) {
        (StepOutcome::Failed(Code::ReadOnly), _) => "denied".to_owned(),
        (_, Some(error)) => error.clone(),
        (outcome, None) => outcome.to_string(),
    };
    format!("{} {arguments} → {outcome}", step.tool)
}

fn describe(answer: &Answer) -> String {
    let mut lines = vec![format!("\n{}", text::printable(&answer.answer))];
    let remedy = answer
        .fallback
        .as_ref()
        .and_then(|error| error.hint.as_ref())
        .map(|remedy| format!("{remedy}."));
    let notes = answer
        .notes
        .iter()
        .chain(&remedy)
        .map(|note| styled(WARNING, text::one_line(note)));
    let cost = answer
        .cost
        .filter(|cost| cost.0 > 0)
        .map(|cost| format!(", {cost}"))
        .unwrap_or_default();
    let footer: Vec<_> = notes
        .chain((answer.tokens > 0).then(|| hint(format!("{} tokens{cost}", answer.tokens))))
        .collect();
    lines.push(footer.join("\n"));
    lines.join("\n\n")
}
