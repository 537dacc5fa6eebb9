use scrumline_api::runs::rulings::{GetImpediments, Impediments};
use scrumline_core::{Result, text};

use crate::invocation::Invocation;
use crate::terminal::{self, KEY, Page, styled};

/// List the open impediments, and the latest rulings
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args, invocation: &Invocation) -> Result<()> {
    invocation.call(GetImpediments {}, describe)
}

fn describe(
    Impediments {
        impediments,
        rulings,
        ..
    }: &Impediments,
) -> String {
    let mut page = Page::new(format!(
        "{} open",
        text::count(impediments.len(), "impediment")
    ));
    for open in impediments.iter().map(|open| &open.value) {
        let about = open
            .key
            .as_ref()
            .map_or_else(|| open.team.clone(), ToString::to_string);
        let evidence = Some(text::shorten(&open.question.evidence, 400))
            .filter(|evidence| !evidence.is_empty());
        let lines = [text::one_line(&open.question.question)]
            .into_iter()
            .chain(evidence.map(terminal::hint));
        page.headed(&format!("{about} · {}", open.question.class.label()), lines);
    }
    let rulings = rulings.iter().map(|ruling| &ruling.value).map(|it| {
        format!(
            "{}  {} {}",
            terminal::time(it.at),
            styled(KEY, &it.key),
            text::shorten(&format!("{} ({}) {}", it.verdict, it.by.name, it.note), 200)
        )
    });
    page.section("Rulings", rulings);
    let next = "Answer with `scrumline sprint rule KEY --answer TEXT`. A story of the runner's also takes --allow, --drop or --add";
    if impediments.is_empty() {
        page.to_string()
    } else {
        format!("{page}\n\n{}", terminal::hint(next))
    }
}
