//! A sprint's facts in words, to paste into its review.

use super::ledger::{Amount, Unit};
use super::retrospective::{EpicPart, Retrospective};
use super::statistics::percent;
use super::summary::ItemSummary;
use super::wording;
use crate::message::{Line, Message, Section};
use crate::{Addresses, Calendar, Category, Snapshot};

const NOT_KNOWN: &str = "not known";
const LONGEST_TITLE: usize = 200;
const LONGEST_NAME: usize = 80;
const LONGEST_TEXT: usize = 1000;

impl Retrospective {
    /// The result, each Epic's work, and then how the sprint went. Nothing is left out.
    pub fn chapters(
        &self,
        snapshot: &Snapshot,
        calendar: &Calendar,
        addresses: &Addresses,
    ) -> Vec<Message> {
        let chapter = |title, mut sections: Vec<Section>| {
            sections.retain(|section| !section.bullets.is_empty());
            (!sections.is_empty()).then_some(Message {
                title,
                sections,
                addresses: addresses.clone(),
            })
        };
        let goal = self.goal.iter().filter(|goal| !goal.trim().is_empty());
        let goal = section(
            "Goal",
            goal.map(|goal| Line::new().text(goal, LONGEST_TEXT)),
        );
        let unseen = section(
            "Not seen",
            snapshot
                .unseen
                .notes()
                .map(|note| Line::new().text(note, LONGEST_TEXT)),
        );
        let result = section("Result", self.figures());
        let mut chapters = vec![chapter(
            self.title(snapshot.team.as_deref(), calendar),
            vec![goal, result, unseen],
        )];
        chapters.extend(
            self.epics
                .iter()
                .map(|part| chapter(self.epic_title(part), self.work_of(part))),
        );
        let items = &self.items;
        let moves = vec![
            section("Added after the start", items.added.iter().map(sized)),
            section("Removed", items.removed.iter().map(sized)),
            section(
                "Added and removed again",
                items.came_and_went.iter().map(sized),
            ),
            section("Reopened", items.reopened.iter().map(sized)),
        ];
        chapters.push(chapter(Line::new().words("What came and went"), moves));
        chapters.push(chapter(
            Line::new().words("Where the time went"),
            self.time(),
        ));
        chapters.into_iter().flatten().collect()
    }

    fn title(&self, team: Option<&str>, calendar: &Calendar) -> Line {
        let start = wording::date(calendar.date(self.result.start));
        let day = |end| wording::date(calendar.last_day(end));
        let span = match (self.running, self.end) {
            (false, _) => format!(": {start} to {}", day(self.result.closed)),
            (true, Some(end)) => format!(": {start} to {}, still running", day(end)),
            (true, None) => format!(": running since {start}"),
        };
        let names = team.into_iter().chain([self.result.name.as_str()]);
        Line::joined(names.map(|name| Line::new().text(name, LONGEST_NAME)), ", ").words(span)
    }

    fn figures(&self) -> Vec<Line> {
        let result = &self.result;
        let unit = self.unit;
        let amount = |amount: Amount| match unit {
            Unit::Points if amount.items > 0 => format!(
                "{} in {}",
                amount.words(Unit::Points),
                amount.words(Unit::Items)
            ),
            _ => amount.words(Unit::Items),
        };
        let known = |it: Option<Amount>| it.map_or_else(|| NOT_KNOWN.to_owned(), amount);
        let kept = match result.committed_done.zip(result.committed) {
            Some((done, committed)) => {
                format!("{} of {}", done.number(unit), committed.words(unit))
            }
            None => format!(
                "{NOT_KNOWN}, since the source keeps no history and no sync saw this sprint run"
            ),
        };
        let usual = self
            .usual_done
            .map(|usual| format!(" (usually {})", unit.words(usual)));
        let mut figures = vec![
            ("Commitment kept:", kept),
            (
                "Done in all:",
                amount(result.done) + &usual.unwrap_or_default(),
            ),
            (
                if self.running {
                    "Still open:"
                } else {
                    "Carried over:"
                },
                known(result.carried_over),
            ),
            ("Added:", known(result.added)),
            ("Removed:", known(result.removed)),
        ];
        figures.extend(self.mid_sprint.iter().map(|said| {
            let expected = percent(said.expected_share);
            (
                "Half way:",
                format!(
                    "{}, expecting to finish {expected} as much as it then held",
                    said.call.label()
                ),
            )
        }));
        let line = |(name, figure)| Line::new().strong(name).words(format!(" {figure}"));
        figures.into_iter().map(line).collect()
    }

    fn epic_title(&self, part: &EpicPart) -> Line {
        let name = match (&part.key, &part.title) {
            (Some(key), Some(title)) => Line::new().key(key).words(" ").text(title, LONGEST_TITLE),
            (Some(key), None) => Line::new().key(key),
            (None, _) if self.epics.len() == 1 => Line::new().words("The work"),
            (None, _) => Line::new().words("In no Epic"),
        };
        name.words(format!(": {}", part.holds.progress()))
    }

    fn work_of(&self, part: &EpicPart) -> Vec<Section> {
        let (done, open): (Vec<_>, Vec<_>) = part
            .items
            .iter()
            .partition(|item| item.category == Category::Done);
        let with_state =
            |item: &ItemSummary| sized(item).words(": ").text(&item.state, LONGEST_NAME);
        let heading = if self.running {
            "Still open"
        } else {
            "Carried over"
        };
        vec![
            section("Done", done.into_iter().map(sized)),
            section(heading, open.into_iter().map(with_state)),
        ]
    }

    fn time(&self) -> Vec<Section> {
        let states = self.time_in_states.iter().map(|time| {
            let spent = format!(
                ": {} ({} in all)",
                percent(time.share),
                wording::days(time.days)
            );
            Line::new().text(&time.state, LONGEST_NAME).words(spent)
        });
        let blocked = self.time_blocked.items.iter();
        let blocked =
            blocked.map(|it| named(&it.item).words(format!(": {}", wording::days(it.days))));
        let cycle_time = self
            .cycle_time
            .iter()
            .map(|times| Line::new().words(wording::cycle_time(times)));
        vec![
            section("By state", states),
            section("Blocked", blocked),
            section("From started to done", cycle_time),
        ]
    }
}

fn section(heading: &'static str, bullets: impl IntoIterator<Item = Line>) -> Section {
    Section {
        bullets: bullets.into_iter().collect(),
        ..Section::new(heading)
    }
}

fn named(item: &ItemSummary) -> Line {
    item.line(LONGEST_TITLE)
}

fn sized(item: &ItemSummary) -> Line {
    match item.points {
        Some(points) => named(item).words(format!(" ({})", points.with_unit())),
        None => named(item),
    }
}
