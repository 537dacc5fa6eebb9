//! The runner's summary as people read it, in a terminal or in chat.

use scrumline_core::message::{Line, Message, Section};
use scrumline_core::runs::Timer;
use scrumline_core::work::ImpedimentClass;
use scrumline_core::{AGENT_TAG, Addresses, Points, text};

use super::report::StoryLine;
use super::summary::{AskedOfPeople, Awaited, RunSummary, WaitingStory};

impl RunSummary {
    pub fn message(&self) -> Message {
        let moves = self.transitions.iter().map(|it| {
            Line::new().key(&it.key).words(format!(
                " needs your yes to move at its source: scrumline approve {}",
                it.id
            ))
        });
        let abandoned = self.abandoned.iter().map(|name| {
            Line::new()
                .words("The runner has stopped, and nothing goes on in ")
                .text(name, 100)
                .words(". Start it again with scrumline sprint go, or sprint run")
        });
        let alarms = self.alarms.iter().map(|it| Line::new().text(it, 500));
        let sections: [(_, Vec<Line>); 6] = [
            ("Alarms", abandoned.chain(alarms).collect()),
            (
                "Waiting",
                self.waiting
                    .iter()
                    .map(|it| self.waits(it))
                    .chain(moves)
                    .collect(),
            ),
            ("Asked", self.asked.iter().map(asked).collect()),
            ("Merged", self.merged.iter().map(merged).collect()),
            ("Taken out", self.dropped.iter().map(dropped).collect()),
            (
                "Spent",
                self.spending()
                    .into_iter()
                    .map(|line| Line::new().words(line))
                    .collect(),
            ),
        ];
        let filled = sections
            .into_iter()
            .filter(|(_, bullets)| !bullets.is_empty());
        Message {
            title: self.title(),
            sections: filled
                .map(|(heading, bullets)| Section {
                    bullets,
                    ..Section::new(heading)
                })
                .collect(),
            addresses: Addresses::default(),
        }
    }

    fn title(&self) -> Line {
        let points: Points = self.merged.iter().map(|story| story.points).sum();
        let done = match self.merged.len() {
            0 if self.sprints.is_empty() => "no sprint has run".to_owned(),
            0 => "nothing merged".to_owned(),
            count => format!("{count} merged ({})", points.with_unit()),
        };
        let on_people = self
            .waiting
            .iter()
            .filter(|it| it.waits_for != Awaited::Runner)
            .count();
        let waiting = match on_people + self.transitions.len() {
            0 => String::new(),
            count => format!(", {count} waiting for you"),
        };
        let so_far = if self.running.is_empty() {
            ""
        } else if self.abandoned.is_empty() {
            ", and a sprint has not wrapped"
        } else {
            ", and the runner has stopped in a sprint"
        };
        let since = Line::new()
            .words(format!("{AGENT_TAG} Since "))
            .text(&self.since_in_words, 60);
        since.words(format!(": {done}{waiting}{so_far}"))
    }

    fn waits(
        &self,
        WaitingStory {
            story,
            waits_for,
            proposal,
        }: &WaitingStory,
    ) -> Line {
        let key = &story.key;
        let line = named(story).words(": ");
        let standing = || line.clone().text(&story.standing, 100);
        match (waits_for, proposal) {
            (Awaited::Approval, Some(id)) => line.words(format!(
                "needs your yes. Read scrumline sprint diff {key}, then scrumline approve {id}"
            )),
            (Awaited::Ruling, _) => standing().words(". See Asked"),
            (Awaited::PullRequest, _) => match &story.pull_request {
                Some(request) => standing()
                    .words(". Answer it there, and the next sprint goes on: ")
                    .text(&request.url, 300),
                None => {
                    standing().words(format!(". Merge it, or scrumline sprint rule {key} --drop"))
                }
            },
            _ if self.running.is_empty() => {
                standing().words(". scrumline sprint go goes on with it")
            }
            _ if self.abandoned == self.running => standing().words(", when the runner stopped"),
            _ => standing(),
        }
    }

    fn spending(&self) -> Vec<String> {
        if self.sprints.is_empty() {
            return Vec::new();
        }
        let partial = if self.is_partial {
            "; earlier ones are left out"
        } else {
            ""
        };
        let sprints = text::count(self.sprints.len(), "sprint");
        let gap = self
            .spent
            .gap()
            .map(|gap| format!(" ({gap})"))
            .unwrap_or_default();
        vec![
            format!(
                "{} in {sprints}{partial}",
                Timer::seconds(self.seconds.max(1))
            ),
            format!("{}{gap}", self.spent),
        ]
    }
}

fn named(story: &StoryLine) -> Line {
    Line::new()
        .key(&story.key)
        .words(" ")
        .text(&story.title, 70)
}

fn dropped(story: &StoryLine) -> Line {
    let line = named(story).words(": ").text(&story.standing, 100);
    if !story.can_be_retried {
        return line;
    }
    let key = &story.key;
    line.words(format!(". For another try, scrumline sprint retry {key}"))
}

fn merged(story: &StoryLine) -> Line {
    let line = match &story.commit {
        Some(commit) => named(story).words(", as ").text(commit.short(), 12),
        None => named(story).words(", closed without code"),
    };
    if story.held_back.is_empty() {
        return line;
    }
    line.words(", without these files that look like secrets: ")
        .text(&text::list(&story.held_back), 200)
}

fn asked(AskedOfPeople { impediment, ruling }: &AskedOfPeople) -> Line {
    let impediment = &impediment.value;
    let Some(key) = &impediment.key else {
        return Line::new().text(&impediment.question.question, 200);
    };
    let line = Line::new()
        .key(key)
        .words(" ")
        .text(&impediment.question.question, 200);
    match ruling {
        Some(ruling) => {
            let said = format!("{} {}", ruling.verdict, ruling.note);
            line.words(" Ruled by ")
                .text(&ruling.by.name, 40)
                .words(": ")
                .text(said.trim(), 160)
        }
        None if !impediment.is_open => line.words(" It needs no answer any more"),
        None if impediment.question.class == ImpedimentClass::Scope => line.words(format!(
            " Answer with scrumline sprint rule {key} --allow, or --note TEXT"
        )),
        None => {
            let evidence = &impediment.question.evidence;
            let answer = format!(" Answer with scrumline sprint rule {key} --note TEXT, or --drop");
            if evidence.is_empty() {
                return line.words(answer);
            }
            line.words(" (").text(evidence, 400).words(format!(
                "){answer}. Or mend the cause, and scrumline sprint retry {key}"
            ))
        }
    }
}
