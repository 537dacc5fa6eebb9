//! Any one of the three sources, behind what they all can do, so that one test or benchmark serves each.
//!
//! The project is always `PAY`, and its issues are known by their numbers.

use std::sync::Arc;
use std::time::Duration;

use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};

use crate::github::{self, GitHub, Reason};
use crate::http::{Answer, Request, Rewrite};
use crate::jira::{self, Jira};
use crate::linear::{self, Linear};
use crate::tampering::Tampering;

pub const KINDS: [Kind; 3] = [Kind::Jira, Kind::GitHub, Kind::Linear];
/// They may write to the project.
const PEOPLE: [&str; 3] = ["ana", "bo", "cy"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Jira,
    GitHub,
    Linear,
}

pub struct Tracker {
    service: Service,
    /// Each one's name and the source's id of it.
    sprints: Vec<(String, String)>,
    /// The closed sprints of each issue, which Jira goes on listing.
    issues: Vec<Planning>,
}

enum Service {
    Jira(Jira),
    GitHub(GitHub),
    Linear(Linear),
}

#[derive(Default)]
struct Planning {
    closed: Vec<usize>,
    current: Option<usize>,
    is_finished: bool,
}

#[derive(Debug, Clone, Copy)]
pub enum Act<'a> {
    Start,
    Finish,
    /// Finished without being delivered.
    Drop,
    Assign(&'a str),
    Points(f64),
    /// To the sprint with this name, or with none to the backlog.
    Plan(Option<&'a str>),
    Retitle(&'a str),
    Describe(&'a str),
    Label(&'a str),
    Unlabel(&'a str),
    Comment(&'a str),
    BlockBy(u32),
    /// By the first issue of [`Tracker::add_elsewhere`].
    BlockFromElsewhere,
    Delete,
}

#[derive(Debug, Clone, Copy)]
pub enum Fault {
    /// The answer that an expired token gets.
    SignedOut,
    Down,
    LoginPage,
    /// For this many seconds.
    RateLimited(u64),
}

impl Tracker {
    pub fn start(kind: Kind) -> Self {
        let service = match kind {
            Kind::Jira => Service::Jira(jira::Site::cloud("PAY").start()),
            Kind::GitHub => {
                let site = github::Site::new("acme/pay").with_project(7, "PAY");
                let mut site = site.with_writers(&PEOPLE);
                site.project().statuses[0] = "To Do".to_owned();
                Service::GitHub(GitHub::start(site))
            }
            Kind::Linear => Service::Linear(linear::Workspace::new("PAY").start()),
        };
        Self {
            service,
            sprints: Vec::new(),
            issues: Vec::new(),
        }
    }

    /// The variables that a user would set.
    pub fn env(&self) -> Vec<(&'static str, String)> {
        match &self.service {
            Service::Jira(jira) => jira.env(),
            Service::GitHub(github) => github.env(),
            Service::Linear(linear) => linear.env(),
        }
    }

    /// The variable that holds the token.
    pub fn token_variable(&self) -> &'static str {
        match self.service {
            Service::Jira(_) => "JIRA_API_TOKEN",
            Service::GitHub(_) => "GITHUB_TOKEN",
            Service::Linear(_) => "LINEAR_API_KEY",
        }
    }

    /// The section of the settings that mirrors it as the project `key`, which for Jira must be `PAY`.
    pub fn settings(&self, key: &str) -> String {
        let source = match self.service {
            Service::Jira(_) => "",
            Service::GitHub(_) => "github = 'acme/pay'\ngithub_project = 'acme/7'\n",
            Service::Linear(_) => "linear = 'PAY'\n",
        };
        format!("[projects.{key}]\n{source}")
    }

    /// Begins at a midnight of UTC, since GitHub knows only days.
    pub fn add_sprint(&mut self, name: &str, start: Timestamp, days: i32) {
        let end = start + SignedDuration::from_hours(24 * i64::from(days));
        let mut id = String::new();
        match &self.service {
            Service::Jira(jira) => jira.edit(|site| id = site.sprint(name, start, end).to_string()),
            Service::GitHub(github) => {
                let day = TimeZone::UTC.to_datetime(start).date();
                github.edit(|site| site.add_iteration(name, day, days));
            }
            Service::Linear(linear) => id = linear.edit(|team| team.cycle(name, start, end)),
        }
        self.sprints.push((name.to_owned(), id));
    }

    /// Ends a sprint, and carries its unfinished issues over to the next, which must have been added.
    pub fn close_sprint(&mut self, name: &str, at: Timestamp) {
        let place = self.sprint(name);
        let id = &self.sprints[place].1;
        match &self.service {
            Service::Jira(jira) => jira.edit(|site| site.close_sprint(id.parse().unwrap(), at)),
            Service::GitHub(_) => {}
            Service::Linear(linear) => linear.edit(|team| team.close_cycle(id, at)),
        }
        let next = self.sprints[place + 1].0.clone();
        for number in 1..=self.issues.len() {
            let issue = &mut self.issues[number - 1];
            if issue.current != Some(place) || issue.is_finished {
                continue;
            }
            issue.closed.push(place);
            issue.current = Some(place + 1);
            // Linear has rolled it over already.
            if !matches!(self.service, Service::Linear(_)) {
                self.act(number as u32, at, PEOPLE[0], &[Act::Plan(Some(&next))]);
            }
        }
    }

    /// Returns its number.
    pub fn add(&mut self, title: &str, at: Timestamp) -> u32 {
        match &self.service {
            Service::Jira(jira) => jira.edit(|site| _ = site.add(title, at)),
            Service::GitHub(github) => github.edit(|site| _ = site.create(title, PEOPLE[0], at)),
            Service::Linear(linear) => linear.edit(|team| _ = team.add(title, at)),
        }
        self.issues.push(Planning::default());
        self.issues.len() as u32
    }

    /// In a project that the token may read and that no setting names.
    pub fn add_elsewhere(&mut self, title: &str, at: Timestamp) {
        match &self.service {
            Service::Jira(jira) => {
                jira.edit(|site| _ = site.add_to("OPS", title, at).description(title))
            }
            Service::GitHub(github) => github.edit(|site| {
                let issue = site.create_in("acme/ops", title, PEOPLE[0], at);
                issue.describe(title).take_off_project();
            }),
            Service::Linear(linear) => linear.edit(|workspace| {
                workspace.add_team("OPS");
                workspace.add_to("OPS", title, at).description(title);
            }),
        }
    }

    pub fn act(&mut self, number: u32, at: Timestamp, by: &str, acts: &[Act]) {
        for &act in acts {
            let sprint = match act {
                Act::Plan(Some(name)) => Some(self.sprint(name)),
                _ => None,
            };
            let planning = &mut self.issues[number as usize - 1];
            match act {
                Act::Plan(_) => planning.current = sprint,
                Act::Finish | Act::Drop | Act::Delete => planning.is_finished = true,
                _ => {}
            }
            let listed = planning.closed.iter().chain(&planning.current);
            let ids = Vec::from_iter(listed.map(|place| &*self.sprints[*place].1));
            let deed = Deed {
                number,
                at,
                by,
                act,
            };
            match &self.service {
                Service::Jira(jira) => jira.edit(|site| deed.in_jira(site, &ids)),
                Service::GitHub(github) => github.edit(|site| deed.in_github(site)),
                Service::Linear(linear) => linear.edit(|team| deed.in_linear(team, &ids)),
            }
        }
    }

    /// Fails `times` requests of any kind, after sparing some.
    pub fn fail(&self, spared: usize, times: usize, fault: Fault) {
        match &self.service {
            Service::Jira(jira) => {
                let fault = match fault {
                    Fault::SignedOut => jira::Fault::SignedOut,
                    Fault::Down => jira::Fault::Status(503),
                    Fault::LoginPage => jira::Fault::LoginPage,
                    Fault::RateLimited(seconds) => jira::Fault::Throttled(seconds),
                };
                jira.fail_after(spared, "", times, fault);
            }
            Service::GitHub(github) => {
                let fault = match fault {
                    Fault::SignedOut => github::Fault::Status(401),
                    Fault::Down => github::Fault::Status(503),
                    Fault::LoginPage => github::Fault::Page,
                    Fault::RateLimited(seconds) => github::Fault::RateLimited(seconds),
                };
                github.fail_after(spared, "", times, fault);
            }
            Service::Linear(linear) => {
                let fault = match fault {
                    Fault::SignedOut => linear::Fault::SignedOut,
                    Fault::Down => linear::Fault::Status(503),
                    Fault::LoginPage => linear::Fault::LoginPage,
                    Fault::RateLimited(seconds) => linear::Fault::RateLimited(seconds),
                };
                linear.fail_after(spared, "", times, fault);
            }
        }
    }

    /// The next write like this one is made, and answered with an error.
    pub fn lose_answer_to(&self, write: &Request) {
        let subject = write.subject();
        match &self.service {
            Service::Jira(jira) => jira.fail(subject, 1, jira::Fault::AnswerLost),
            Service::GitHub(github) => github.fail(subject, 1, github::Fault::AnswerLost),
            Service::Linear(linear) => linear.fail(subject, 1, linear::Fault::AnswerLost),
        }
    }

    /// Drops the faults that are still planned.
    pub fn recover(&self) {
        match &self.service {
            Service::Jira(jira) => jira.recover(),
            Service::GitHub(github) => github.recover(),
            Service::Linear(linear) => linear.recover(),
        }
    }

    /// Spoils answers from now on, or with `None` no longer.
    pub fn tamper(&self, tampering: Option<Tampering>) {
        let rewrite = tampering.map(|it| -> Rewrite {
            Arc::new(move |request: &Request, answer: &mut Answer| it.apply(request, answer))
        });
        match &self.service {
            Service::Jira(jira) => jira.server.rewrite_answers(rewrite),
            Service::GitHub(github) => github.server.rewrite_answers(rewrite),
            Service::Linear(linear) => linear.server.rewrite_answers(rewrite),
        }
    }

    /// Adds this much to every request.
    pub fn delay(&self, delay: Duration) {
        match &self.service {
            Service::Jira(jira) => jira.edit(|site| site.latency = delay),
            Service::GitHub(github) => github.delay(delay),
            Service::Linear(linear) => linear.edit(|workspace| workspace.latency = delay),
        }
    }

    /// The requests made since the last call.
    pub fn take_requests(&self) -> Vec<Request> {
        match &self.service {
            Service::Jira(jira) => jira.take_requests(),
            Service::GitHub(github) => github.take_requests(),
            Service::Linear(linear) => linear.take_requests(),
        }
    }

    /// The share of an hour's allowance that was used since the last call, which begins a new hour. Jira publishes none.
    pub fn take_allowance_used(&self) -> Option<f64> {
        match &self.service {
            Service::Jira(_) => None,
            Service::GitHub(github) => Some(github.take_points() as f64 / 5_000.0),
            Service::Linear(linear) => {
                let allowance = linear.edit(|workspace| workspace.allowance);
                let used = linear.take_usage();
                let requests = used.requests as f64 / allowance.requests as f64;
                Some(requests.max(used.complexity as f64 / allowance.complexity as f64))
            }
        }
    }

    fn sprint(&self, name: &str) -> usize {
        let place = self.sprints.iter().position(|(known, _)| known == name);
        place.expect("a sprint of that name")
    }
}

struct Deed<'a> {
    number: u32,
    at: Timestamp,
    by: &'a str,
    act: Act<'a>,
}

impl Deed<'_> {
    fn in_jira(&self, site: &mut jira::Site, sprints: &[&str]) {
        let key = format!("PAY-{}", self.number);
        let mut issue = site.issue(&key);
        issue.at(self.at).by(self.by);
        _ = match self.act {
            Act::Start => issue.status("In Progress"),
            Act::Finish => issue.status("Done").resolution("Done"),
            Act::Drop => issue.status("Done").resolution("Won't Do"),
            Act::Assign(person) => issue.assignee(person),
            Act::Points(points) => issue.points(points),
            Act::Plan(_) => issue.sprints(&Vec::from_iter(
                sprints.iter().map(|id| id.parse().unwrap()),
            )),
            Act::Retitle(title) => issue.title(title),
            Act::Describe(text) => issue.description(text),
            Act::Label(label) => issue.labels(&[label]),
            Act::Unlabel(_) => issue.labels(&[]),
            Act::Comment(text) => issue.comment(text),
            Act::BlockBy(other) => issue.blocked_by(&format!("PAY-{other}")),
            Act::BlockFromElsewhere => issue.blocked_by("OPS-1"),
            Act::Delete => return site.delete(&key),
        };
    }

    fn in_github(&self, site: &mut github::Site) {
        let issue = site.issue(self.number).at(self.at).by(self.by);
        _ = match self.act {
            Act::Start => issue.status("In Progress"),
            Act::Finish => issue.status("Done").close(),
            Act::Drop => issue.status("Done").close_as(Reason::NotPlanned),
            Act::Assign(person) => issue.assign(person),
            Act::Points(points) => issue.points(points),
            Act::Plan(Some(sprint)) => issue.iteration(sprint),
            Act::Plan(None) => issue.no_iteration(),
            Act::Retitle(title) => issue.retitle(title),
            Act::Describe(text) => issue.describe(text),
            Act::Label(label) => issue.label(label),
            Act::Unlabel(label) => issue.unlabel(label),
            Act::Comment(text) => issue.comment(text),
            Act::BlockBy(other) => issue.block_by(&format!("#{other}")),
            Act::BlockFromElsewhere => issue.block_by("acme/ops#1"),
            Act::Delete => return issue.delete(),
        };
    }

    fn in_linear(&self, workspace: &mut linear::Workspace, sprints: &[&str]) {
        let key = format!("PAY-{}", self.number);
        let mut issue = workspace.issue(&key);
        issue.at(self.at).by(self.by);
        match self.act {
            Act::Start => issue.state("In Progress"),
            Act::Finish => issue.state("Done"),
            Act::Drop => issue.state("Canceled"),
            Act::Assign(person) => issue.assignee(person),
            Act::Points(points) => issue.estimate(points),
            Act::Plan(Some(_)) => issue.cycle(sprints.last().expect("its cycle")),
            Act::Plan(None) => issue.no_cycle(),
            Act::Retitle(title) => issue.title(title),
            Act::Describe(text) => issue.description(text),
            Act::Label(label) => issue.labels(&[label]),
            Act::Unlabel(_) => issue.labels(&[]),
            Act::Comment(text) => issue.comment(text),
            Act::BlockBy(other) => issue.blocked_by(&format!("PAY-{other}")),
            Act::BlockFromElsewhere => issue.blocked_by("OPS-1"),
            Act::Delete => issue.trash(),
        };
    }
}
