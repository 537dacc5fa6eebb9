//! A sprint's report as people read it, in a terminal or in chat.

use std::time::Duration;

use scrumline_core::message::{Line, Message, Section};
use scrumline_core::runs::{Flake, Phase, Timer};
use scrumline_core::{AGENT_TAG, Addresses, Points, text};

use super::report::{SprintReport, StoryLine, Tally};

const MOST_FLAKES: usize = 5;

impl SprintReport {
    pub fn message(&self) -> Message {
        let state = match self.phase {
            Phase::Committed => "has not begun".to_owned(),
            Phase::Missed => "was not run".to_owned(),
            Phase::Wrapped if self.committed.keys.is_empty() => {
                format!("merged {}", self.merged.points.with_unit())
            }
            Phase::Wrapped => format!(
                "merged {} of {} committed",
                self.merged.points.with_unit(),
                self.committed.points
            ),
            _ => format!("has merged {} so far", self.merged.points.with_unit()),
        };
        let title = Line::new()
            .words(format!("{AGENT_TAG} Sprint "))
            .text(&self.name, 60)
            .words(format!(" {state}"));
        let stories = |tally: &Tally| {
            self.stories
                .iter()
                .filter(|story| tally.keys.contains(&story.key))
                .collect::<Vec<_>>()
        };
        let named = |story: &StoryLine| {
            let line = Line::new()
                .key(&story.key)
                .words(" ")
                .text(&story.title, 70);
            story.pull_request.iter().fold(line, |line, request| {
                line.words(" (").text(&request.name, 80).words(")")
            })
        };
        let why = |story: &StoryLine| {
            let line = named(story).words(": ").text(&story.standing, 100);
            story.branch.iter().fold(line, |line, branch| {
                line.words("; saved on ").text(branch, 60)
            })
        };
        let left = self.stories.iter().filter(|story| {
            ![&self.merged, &self.spillover]
                .iter()
                .any(|tally| tally.keys.contains(&story.key))
        });
        let flaked = |flake: &Flake| {
            let line = Line::new().text(&flake.error, 200);
            flake.job.iter().fold(line, |line, job| {
                line.words("; see scrumline sprint log --sprint ")
                    .text(&self.name, 60)
                    .words(format!(" --job {}", job.0))
            })
        };
        let findings = self
            .findings
            .iter()
            .map(|finding| Line::new().text(&finding.to_string(), 300));
        let sections = [
            ("Goal", vec![Line::new().text(&self.goal, 300)]),
            ("Needs you", self.needs_you()),
            (
                "Alarms",
                self.alarms
                    .iter()
                    .map(|alarm| Line::new().text(alarm, 500))
                    .collect(),
            ),
            (
                "Merged",
                stories(&self.merged).into_iter().map(named).collect(),
            ),
            (
                "Spillover",
                stories(&self.spillover).into_iter().map(why).collect(),
            ),
            (
                "Flaky checks",
                self.flakes.iter().take(MOST_FLAKES).map(flaked).collect(),
            ),
            ("Left the sprint", left.map(why).collect()),
            (
                "Reverted later",
                self.reverts
                    .iter()
                    .map(|it| {
                        Line::new()
                            .key(&it.key)
                            .words(" by ")
                            .text(it.commit.short(), 10)
                    })
                    .collect(),
            ),
            (
                "Figures",
                self.figures()
                    .into_iter()
                    .map(|line| Line::new().words(line))
                    .collect(),
            ),
            ("Retrospective", findings.collect()),
        ];
        let sections = sections
            .into_iter()
            .filter(|(_, bullets)| !bullets.is_empty());
        Message {
            title,
            sections: sections
                .map(|(heading, bullets)| Section {
                    bullets,
                    ..Section::new(heading)
                })
                .collect(),
            addresses: Addresses::default(),
        }
    }

    fn needs_you(&self) -> Vec<Line> {
        let waiting = [
            ("merge", &self.approvals),
            ("move at its source", &self.transitions),
        ];
        let approvals = waiting.into_iter().flat_map(|(what, approvals)| {
            approvals.iter().map(move |it| {
                Line::new().key(&it.key).words(format!(
                    " needs your yes to {what}: scrumline approve {}",
                    it.id
                ))
            })
        });
        let proposed = self.stories.iter();
        let proposed = proposed.filter(|story| self.pull_requests.contains(&story.key));
        let requests = proposed.map(|story| {
            let key = &story.key;
            let line = Line::new().key(key);
            match &story.pull_request {
                Some(request) => line
                    .words(": ")
                    .text(&story.standing, 100)
                    .words(": ")
                    .text(&request.url, 300),
                None => line.words(format!(
                    " has a pull request: merge it, or scrumline sprint rule {key} --drop"
                )),
            }
        });
        let mut requests: Vec<Line> = requests.collect();
        if self.phase == Phase::Wrapped && !requests.is_empty() {
            requests.push(
                Line::new().words("The next scrumline sprint run goes on with each pull request"),
            );
        }
        let open = self
            .impediments
            .iter()
            .map(|it| &it.value)
            .filter(|it| it.is_open);
        let mut rulings: Vec<Line> = open
            .filter_map(|it| {
                Some(
                    Line::new()
                        .key(it.key.as_ref()?)
                        .words(" needs a ruling: ")
                        .text(&it.question.question, 200),
                )
            })
            .collect();
        if !rulings.is_empty() {
            rulings.push(
                Line::new()
                    .words("See why with scrumline sprint impediments, and answer with scrumline sprint rule KEY"),
            );
        }
        let held_back = self
            .stories
            .iter()
            .filter(|story| !story.held_back.is_empty());
        let secrets = held_back.map(|it| {
            Line::new()
                .key(&it.key)
                .words(" left files that look like secrets, which were not committed: ")
                .text(&text::list(&it.held_back), 200)
        });
        approvals
            .chain(requests)
            .chain(rulings)
            .chain(secrets)
            .collect()
    }

    fn figures(&self) -> Vec<String> {
        let tallies = [
            ("committed", &self.committed),
            ("approved", &self.approved),
            ("merged", &self.merged),
            ("spilled over", &self.spillover),
        ];
        let stages = [
            ("build", self.minutes.build),
            ("review", self.minutes.review),
            ("fix", self.minutes.fix),
            ("approved to merged", self.minutes.approved_to_merged),
        ];
        let stages = text::list(stages.iter().filter_map(|(stage, minutes)| {
            Some(format!(
                "{stage} {}",
                Timer(Duration::from_secs_f64((*minutes)? * 60.0))
            ))
        }));
        let or_unknown = |tokens: Option<u64>| match tokens {
            Some(tokens) if self.bill.uncounted_runs > 0 => format!("at least {tokens}"),
            Some(tokens) => tokens.to_string(),
            None => "unknown".to_owned(),
        };
        let paused = if self.paused {
            "; this sprint was paused, and does not count"
        } else {
            ""
        };
        let mut figures = vec![
            format!(
                "Points: {}",
                text::list(tallies.map(|(name, tally)| format!("{} {name}", tally.points)))
            ),
            format!(
                "Of those merged: {} for the goal, {} for interrupts",
                self.goal_points, self.interrupt_points
            ),
            format!(
                "{}, {}",
                text::count(self.impediments.len(), "impediment"),
                text::count(self.rulings.len(), "ruling")
            ),
            format!(
                "Velocity: {}{paused}",
                self.velocity
                    .map_or_else(|| "none yet".to_owned(), Points::with_unit)
            ),
            format!(
                "Tokens per merged point: {}",
                or_unknown(self.tokens_per_merged_point)
            ),
        ];
        figures.extend(
            self.planning_tokens
                .map(|tokens| format!("Tokens for planning and rulings: {tokens}")),
        );
        figures.extend(
            self.bill
                .cost_in_words()
                .map(|cost| format!("Cost: {cost}")),
        );
        if !self.flakes.is_empty() {
            let flakes = text::count(self.flakes.len(), "flake");
            figures.push(format!(
                "{flakes}: the check failed, and then passed on the same files"
            ));
        }
        figures.extend((!stages.is_empty()).then(|| format!("Median times: {stages}")));
        figures.extend(self.sandbox.map(|sandbox| match sandbox.remedy() {
            Some(remedy) => format!("Sandbox: {sandbox}. {remedy}"),
            None => format!("Sandbox: {sandbox}"),
        }));
        figures
    }
}
