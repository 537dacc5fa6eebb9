//! The pages of a server that has fifty teams.

use scrumline_core::{ActorKind, Scope};
use scrumline_standins::jira::{Deployment, Layout};
use serde_json::json;

use crate::company::{Company, TEAMS};
use crate::figures::{Targets, heading, median, row, shown, timed};
use crate::http::Server;

const TODAY: &str = "/?team=t1";
const OVERVIEW: &str = "/teams";
const MOST_FOR_OVERVIEW: f64 = 3.0;
/// The page shares the processors with the analysis that is running, and must wait for none.
const MOST_WHILE_BUSY: f64 = 3.0;
const ANALYSES: usize = 16;
const ROUNDS: usize = 5;

struct Served {
    company: Company,
    server: Server,
    token: String,
}

pub fn measure(targets: &mut Targets) {
    heading(&[
        "50 teams, 100,000 issues",
        "Today, ms",
        "Overview, ms",
        "Ratio",
        "Every team's figures anew, ms",
        "Today during another team's 16 analyses, ms",
        "Ratio",
    ]);
    for (case, layout) in [
        ("In one project", Layout::OneProject),
        ("In a project each", Layout::ProjectEach),
    ] {
        let served = Served::new(layout);
        // The first view has no earlier figures to show, so it waits for every team's.
        let anew = served.after_a_change(OVERVIEW);
        let typical = |time: &dyn Fn() -> f64| median((0..ROUNDS).map(|_| time()));
        let today = typical(&|| served.after_a_change(TODAY));
        let while_busy = typical(&|| served.today_while_busy());
        let overview = typical(&|| served.after_a_change(OVERVIEW));
        row([
            case.to_owned(),
            shown(today),
            shown(overview),
            targets.ratio_at_most(overview / today, MOST_FOR_OVERVIEW),
            shown(anew),
            shown(while_busy),
            targets.ratio_at_most(while_busy / today, MOST_WHILE_BUSY),
        ]);
    }
}

impl Served {
    fn new(layout: Layout) -> Self {
        let mut company = Company::new(Deployment::Cloud, layout, TEAMS);
        // So that no round of syncs is timed along with a page.
        company.install = company.install.without("JIRA_URL");
        Self {
            token: company.install.token("ana", ActorKind::Person, Scope::Read),
            server: Server::start(&company.install),
            company,
        }
    }

    /// Any write makes every cached answer old.
    fn change(&self) {
        let install = &self.company.install;
        install.token("ben", ActorKind::Person, Scope::Read);
    }

    /// In milliseconds.
    fn time(&self, path: &str) -> f64 {
        let mut connection = self.server.connect(&self.token);
        timed(|| connection.get(path)).1
    }

    fn after_a_change(&self, path: &str) -> f64 {
        self.change();
        self.time(path)
    }

    fn today_while_busy(&self) -> f64 {
        self.change();
        let (answered, answers) = std::sync::mpsc::channel();
        std::thread::scope(|scope| {
            for _ in 0..ANALYSES {
                let mut connection = self.server.connect(&self.token);
                let answered = answered.clone();
                scope.spawn(move || {
                    connection.post("run_backtest?team=t2", &json!({}));
                    answered.send(()).expect("someone listens");
                });
            }
            drop(answered);
            // By the first answer, all the others are waiting.
            answers.recv().expect("an analysis ends");
            self.time(TODAY)
        })
    }
}
