//! Erasing restricted text from what is kept about sprints.

use scrumline_core::prose::{Passages, WITHHELD};
use scrumline_core::runs::{
    Alarm, Backlog, Finding, Impediment, LineComment, Question, Ruling, RulingKind, Run, Stage,
    Story, StoryCard, Waiting, Week,
};
use scrumline_core::{Key, Result, Sprint};
use scrumline_store::documents::{self, Document, Stored};
use scrumline_store::{Reader, Writer, facts, sprints};

use super::draft::Shape;

/// `in_own_text` is looked for in copies of the item's title and description, and `in_remarks` in the rest.
pub(crate) fn erase(
    tx: &Writer,
    key: &Key,
    in_own_text: &Passages,
    in_remarks: &Passages,
) -> Result<()> {
    let eraser = Eraser {
        key,
        in_own_text,
        in_remarks,
    };
    let project = key.project();
    rewrite(tx, key, |run: &mut Run| eraser.run(run))?;
    rewrite(tx, key, |Shape(story): &mut Shape| eraser.story(story))?;
    rewrite(tx, key, |it: &mut Impediment| {
        eraser.question(&mut it.question)
    })?;
    rewrite(tx, key, |it: &mut Finding| eraser.remark(&mut it.text))?;
    rewrite(tx, key, |it: &mut LineComment| {
        eraser.remark(&mut it.text);
        eraser.remark(&mut it.quote);
    })?;
    rewrite(tx, key, |ruling: &mut Ruling| {
        eraser.remark(&mut ruling.note);
        if let RulingKind::Add { story, title, .. } = &mut ruling.verdict
            && story.key == *key
        {
            eraser.story(story);
            in_own_text.erase(title);
        }
    })?;
    if let Some(mut week) = facts::get::<Week>(tx, &project)? {
        week.goals.iter_mut().for_each(|goal| eraser.remark(goal));
        facts::put(tx, &project, &week)?;
    }
    Ok(())
}

/// The board's sprints took their goals from the runner's, which may since have had a title erased.
pub(crate) fn restate_goals(tx: &Writer, key: &Key) -> Result<()> {
    for Stored { value: run, .. } in runs_with(tx, key)? {
        let on_board = sprints::all(tx, &key.project())?
            .into_iter()
            .find(|it| it.name == run.name());
        if let Some(sprint) = on_board.filter(|_| run.backlog.goal.contains(WITHHELD)) {
            sprints::put(
                tx,
                &key.project(),
                &Sprint {
                    goal: Some(run.backlog.goal),
                    ..sprint
                },
            )?;
        }
    }
    Ok(())
}

/// A runner holds its sprint in memory, and must not write back what has been erased from the `stored` one.
pub(super) fn catch_up(run: &mut Run, stored: &Run) {
    run.backlog.clone_from(&stored.backlog);
    for kept in &stored.cards {
        // A ruling may have brought a story back, with another brief.
        let Some(card) = run
            .card(kept.key())
            .filter(|card| kept.is_open() || !card.is_open())
        else {
            continue;
        };
        let was_erased = |held: &String, kept: &String| held != kept && kept.contains(WITHHELD);
        if !was_erased(&card.title, &kept.title)
            && !was_erased(&card.story.brief, &kept.story.brief)
        {
            continue;
        }
        let old = Passages::quoted(
            std::slice::from_ref(&card.title),
            std::slice::from_ref(&card.story.brief),
        );
        let eraser = Eraser {
            key: kept.key(),
            in_own_text: &old,
            in_remarks: &old,
        };
        let quoted = run.alarms.iter_mut().filter_map(Alarm::quoted_mut);
        let errors = run.flakes.iter_mut().map(|flake| &mut flake.error);
        quoted.chain(errors).for_each(|text| eraser.remark(text));
        for card in run.cards.iter_mut().filter(|card| card.key() == kept.key()) {
            eraser.card(card);
            card.title.clone_from(&kept.title);
            card.story.clone_from(&kept.story);
        }
    }
}

/// The titles and briefs that sprints took from an item. A brief that was shaped here is left out.
pub(crate) fn copied_texts(tx: &Reader, key: &Key) -> Result<Vec<(String, String)>> {
    let is_shaped = documents::get::<Shape>(tx, &key.project(), key.as_str())?.is_some();
    let brief = |story: &Story| {
        if is_shaped {
            String::new()
        } else {
            story.brief.clone()
        }
    };
    let mut texts = Vec::new();
    for Stored { value: run, .. } in runs_with(tx, key)? {
        let title = run
            .card(key)
            .map(|card| card.title.clone())
            .unwrap_or_default();
        texts.extend(
            stories(&run)
                .filter(|story| story.key == *key)
                .map(|story| (title.clone(), brief(story))),
        );
    }
    Ok(texts)
}

pub(crate) fn backlogs_with(tx: &Reader, keys: &[Key]) -> Result<Vec<Backlog>> {
    let mut backlogs = Vec::new();
    for key in keys {
        backlogs.extend(runs_with(tx, key)?.into_iter().map(|run| run.value.backlog));
    }
    Ok(backlogs)
}

fn runs_with(tx: &Reader, key: &Key) -> Result<Vec<Stored<Run>>> {
    let mut runs = documents::naming::<Run>(tx, key)?;
    runs.retain(|run| stories(&run.value).any(|story| story.key == *key));
    Ok(runs)
}

fn stories(run: &Run) -> impl Iterator<Item = &Story> {
    let planned = run.backlog.stories.iter().chain(&run.backlog.overflow);
    planned.chain(run.cards.iter().map(|card| &card.story))
}

fn rewrite<D: Document>(tx: &Writer, key: &Key, erase: impl Fn(&mut D)) -> Result<()> {
    for Stored { id, mut value } in documents::naming(tx, key)? {
        erase(&mut value);
        documents::replace(tx, id, &value)?;
    }
    Ok(())
}

struct Eraser<'a> {
    key: &'a Key,
    in_own_text: &'a Passages,
    in_remarks: &'a Passages,
}

impl Eraser<'_> {
    fn run(&self, run: &mut Run) {
        if stories(run).all(|story| story.key != *self.key) {
            return;
        }
        let Backlog {
            goal,
            stories,
            overflow,
            ..
        } = &mut run.backlog;
        stories
            .iter_mut()
            .chain(overflow)
            .for_each(|story| self.story(story));
        // Both are made of titles.
        for text in run.handoff.iter_mut().chain([goal]) {
            self.in_own_text.erase(text);
        }
        let checks = run
            .queues
            .values_mut()
            .flat_map(|queue| queue.checked.values_mut());
        let failures = checks.filter_map(|check| check.failure.as_mut());
        failures
            .chain(run.flakes.iter_mut().map(|flake| &mut flake.error))
            .chain(run.alarms.iter_mut().filter_map(Alarm::quoted_mut))
            .for_each(|text| self.remark(text));
        run.cards
            .iter_mut()
            .filter(|card| card.key() == self.key)
            .for_each(|card| self.card(card));
    }

    fn card(&self, card: &mut StoryCard) {
        self.story(&mut card.story);
        self.in_own_text.erase(&mut card.title);
        let said = card
            .rulings
            .iter_mut()
            .chain(&mut card.feedback)
            .chain(card.waiting.as_mut().and_then(Waiting::quoted_mut));
        said.for_each(|text| self.remark(text));
        match &mut card.stage {
            Stage::Held(hold) => {
                if let Some(asked) = hold.question_mut() {
                    self.question(asked);
                }
            }
            Stage::Dropped(why) => {
                if let Some(text) = why.quoted_mut() {
                    self.remark(text);
                }
            }
            _ => {}
        }
    }

    fn story(&self, story: &mut Story) {
        if story.key == *self.key {
            self.in_own_text.erase(&mut story.brief);
            self.remark(&mut story.stop_rule);
        }
    }

    fn question(&self, question: &mut Question) {
        self.remark(&mut question.question);
        self.remark(&mut question.evidence);
    }

    fn remark(&self, text: &mut String) {
        self.in_remarks.erase(text);
    }
}
