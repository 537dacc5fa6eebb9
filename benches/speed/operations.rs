//! What users do with a record, each as a command and as a tool call. Reads come first, since writes add to the record.

use scrumline_app::registry;
use serde_json::{Value, json};

use crate::record::{RARE_WORD, RELEASE};
use crate::scene::Scene;

/// Tools that need Jira, chat, a model, a file or a sprint of agents. The other parts time whole commands that call
/// most of them.
#[rustfmt::skip]
const NOT_TIMED_HERE: &[&str] = &[
    "approve_proposal", "sync_project", "explain_statuses", "adopt_labelled", "post_standup", "post_digest", "check_model", "converse", "resume_answer",
    "import_file", "export_backup", "vouch_for_project",
    "find_run_team", "get_timetable", "mark_run_missed", "get_shaping_work", "commit_ahead", "commit_follow_up",
    "prepare_run", "start_run", "save_run", "get_run_news", "check_lease", "get_closed_requests",
    "get_story_background", "call_for_agent", "open_job_log", "append_job_log", "put_story_diff",
    "list_job_logs", "get_job_log", "get_story_diff", "get_run_chat", "post_run_report", "post_run_alarm",
    "get_run_report", "get_run_summary", "post_run_summary", "get_work_for_agents", "rule",
    "note_runner", "end_attempt", "pause_runner", "resume_runner", "stop_runner", "stop_story", "retry_story",
    "settle_impediment", "comment_on_line", "withdraw_line_comment", "send_back", "approve_change",
    "get_story_work", "list_attempts", "list_past_runs", "get_transcript",
];

pub struct Operation {
    pub name: &'static str,
    pub tool: Option<&'static str>,
    pub needs: Needs,
    /// Makes ready for one round, untimed. Gives the command, if there is one, and the tool's arguments.
    pub prepare: fn(&mut Scene) -> (String, Value),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Needs {
    Nothing,
    Sprints,
    Person,
    PersonAndSprints,
    /// The server limits how often each caller may.
    NewCaller,
}

impl Operation {
    /// Makes ready for one round, and gives the command to type beside the store. `None` if there is none for this record.
    pub fn command(&self, scene: &mut Scene) -> Option<String> {
        if !self.suits(scene) {
            return None;
        }
        let (command, _) = (self.prepare)(scene);
        let actor = if self.needs_person() {
            " --as lead"
        } else {
            ""
        };
        (!command.is_empty()).then(|| format!("{command}{actor}"))
    }

    pub fn suits(&self, scene: &Scene) -> bool {
        scene.shape.has_sprints || !matches!(self.needs, Needs::Sprints | Needs::PersonAndSprints)
    }

    pub fn needs_person(&self) -> bool {
        matches!(self.needs, Needs::Person | Needs::PersonAndSprints)
    }

    fn with(self, needs: Needs) -> Self {
        Self { needs, ..self }
    }
}

pub fn all() -> Vec<Operation> {
    reads().into_iter().chain(writes()).collect()
}

pub fn require_every_tool() {
    let timed = Vec::from_iter(all().iter().filter_map(|operation| operation.tool));
    let names = registry::all().map(|tool| tool.name);
    let lacking =
        Vec::from_iter(names.filter(|it| !timed.contains(it) && !NOT_TIMED_HERE.contains(it)));
    assert!(lacking.is_empty(), "these tools are not timed: {lacking:?}");
}

/// `op!("name", "tool", |scene| [steps;] "command {with} {values}", {arguments})`
macro_rules! op {
    ($name:literal, $tool:literal, |$scene:pat_param| $(let $value:pat = $step:expr;)* $command:literal, $arguments:tt) => {
        Operation {
            name: $name,
            tool: Some($tool).filter(|tool| !tool.is_empty()),
            needs: Needs::Nothing,
            prepare: |$scene| {
                $(let $value = $step;)*
                (std::fmt::format(format_args!($command)), json!($arguments))
            },
        }
    };
}

#[rustfmt::skip]
pub fn reads() -> Vec<Operation> {
    use Needs::*;
    vec![
        op!("ready", "find_work_to_pick_up", |_| "ready", {}),
        op!("ready, a type with none", "find_work_to_pick_up", |_| "ready --type Incident", {"type": "Incident"}),
        op!("ready, below an Epic", "find_work_to_pick_up", |_| "ready --parent PAY-101", {"parent": "PAY-101"}),
        op!("show", "get_issue", |it| let key = &it.subject; "show {key}", {"key": key}),
        op!("search, a rare word", "search_items", |_| "search {RARE_WORD}", {"query": RARE_WORD}),
        op!("search, a word in all", "search_items", |_| "search common", {"query": "common"}),
        op!("list", "list_items", |_| "list", {}),
        op!("list, by label", "list_items", |_| "list --label team-3", {"label": "team-3"}),
        op!("list, by parent", "list_items", |_| "list --parent PAY-101", {"parent": "PAY-101"}),
        op!("brief", "get_brief", |it| let key = &it.subject; "brief {key}", {"key": key}),
        op!("attachment", "get_attachment", |it| let key = &it.subject; "attachment {key} notes.txt", {"key": key, "name": "notes.txt"}),
        op!("plan guide", "planning_guide", |_| "plan guide", {}),
        op!("plan status", "plan_status", |it| let key = &it.plan; "plan status {key}", {"key": key}),
        op!("sprint list", "list_sprints", |_| "sprint list", {}),
        op!("standup", "run_standup", |_| "standup", {}),
        op!("inbox", "get_inbox", |_| "inbox", {}),
        op!("find_colleagues", "find_colleagues", |_| "", {"words": "a"}),
        op!("away, listed", "list_away", |_| "away", {}),
        op!("snooze, listed", "list_snoozes", |_| "snooze", {}),
        op!("standups", "list_posted_standups", |_| "standups", {}),
        op!("get_standup", "get_standup", |_| "", {}),
        op!("risks", "get_risks", |_| "risks --json", {}),
        op!("forecast", "get_forecast", |_| "forecast --json", {}),
        op!("changes", "get_changes", |_| "changes --json", {}),
        op!("metrics", "get_metrics", |_| "metrics --json", {}),
        op!("release", "get_release", |_| "release {RELEASE}", {"name": RELEASE}),
        op!("sprint report", "get_sprint_report", |_| "sprint report", {}).with(Sprints),
        op!("list as CSV", "list_dated_items", |_| "list --csv --limit 50", {"limit": 50}),
        op!("digest", "get_digest", |_| "digest --json", {}),
        op!("hygiene", "get_hygiene", |_| "hygiene --json", {}),
        op!("capacity", "get_capacity", |_| "capacity --json", {}).with(Sprints),
        op!("cut", "get_cut", |_| "cut --json", {}).with(Sprints),
        op!("backtest", "run_backtest", |_| "backtest", {}).with(Sprints),
        op!("ask, with no model", "ask", |_| "ask", {}).with(NewCaller),
        op!("audit", "get_audit", |_| "audit", {}),
        op!("usage", "get_usage", |_| "usage", {}),
        op!("approvals", "list_proposals", |_| "approvals", {}),
        op!("sprint plan", "plan_sprints", |_| "sprint plan", {}),
        op!("sprint lint", "lint_backlog", |it| let (_, toml) = it.backlog(); "sprint lint backlog.toml", {"toml": toml}),
        op!("sprint watch", "get_live_sprint", |_| "sprint watch --once", {}),
        op!("sprint impediments", "get_impediments", |_| "sprint impediments", {}),
        op!("get_delivery_metrics", "get_delivery_metrics", |_| "", {}),
        op!("teams", "list_teams", |_| "teams --json", {}),
        op!("teams --overview", "get_team_overview", |_| "teams --overview --json", {}),
        op!("get_dashboard", "get_dashboard", |_| "", {}),
        op!("get_figure", "get_figure", |_| "", {"portion": "not_started"}),
        op!("get_open_sprints", "get_open_sprints", |_| "", {}),
        op!("get_closed_sprints", "get_closed_sprints", |_| "", {}),
        op!("get_timeline", "get_timeline", |_| "", {}),
        op!("get_board", "get_board", |_| "", {}),
        op!("list_choices", "list_choices", |_| "", {}),
        op!("list_views", "list_views", |_| "", {}),
        op!("get_overview", "get_overview", |_| "", {}),
        op!("list_plans", "list_plans", |_| "", {}),
        op!("export", "", |_| "export", {}),
        op!("doctor", "check_setup", |_| "doctor", {}),
        op!("token list", "list_tokens", |_| "token list", {}).with(Person),
        op!("who_am_i", "who_am_i", |_| "", {}),
        op!("find_key", "find_key", |_| "", {"name": "pay-10"}),
        op!("get_record_status", "get_record_status", |_| "", {}),
        op!("get_source", "get_source", |_| "", {}),
        op!("list_unscreened", "list_unscreened", |_| "", {}),
    ]
}

#[rustfmt::skip]
pub fn writes() -> Vec<Operation> {
    use Needs::*;
    vec![
        op!("add", "create_item", |_| "add Fresh", {"title": "Fresh"}),
        op!("add, blocked", "create_item", |it| let key = &it.subject; "add Last --blocked-by {key}", {"title": "Last", "blocked_by": [key]}),
        op!("comment", "add_comment", |it| let n = it.number(); let key = &it.subject; "comment {key} Note{n}", {"key": key, "text": format!("Note{n}")}),
        op!("edit", "update_item", |it| let n = it.number(); let key = &it.subject; "edit {key} --title Title{n}", {"key": key, "title": format!("Title{n}")}),
        op!("change_items", "change_items", |it| let n = it.number(); let key = &it.subject; "", {"keys": [key], "title": format!("Title{n}")}).with(Person),
        op!("undo_change", "undo_change", |it| let n = it.number(); let key = it.subject.clone(); let done = it.person().call("change_items", json!({"keys": [key], "title": format!("Title{n}")})); "", {"undo": done["undo"]}).with(Person),
        op!("undo_creation", "undo_creation", |it| let made = it.person().call("create_item", json!({"title": "Mistake"})); "", {"key": made["key"]}).with(Person),
        op!("save_view", "save_view", |_| "", {"name": "Bugs", "type": "Bug"}),
        op!("remove_view", "remove_view", |_| "", {"name": "Bugs"}),
        op!("rank", "update_item", |it| let key = it.ready_item(); "rank {key} --top", {"key": key, "rank": "top"}),
        op!("link", "update_item", |it| let key = it.ready_item(); let to = &it.subject; "link {key} blocked-by {to}", {"key": key, "add_links": [format!("blocked-by {to}")]}),
        op!("attach", "attach_file", |it| let key = it.ready_item(); "attach {key} notes.txt", {"key": key, "name": "notes.txt", "base64": "ICAg".repeat(1333)}),
        op!("pick-up", "pick_up", |it| let key = it.ready_item(); "pick-up {key}", {"key": key}),
        op!("progress", "update_progress", |it| let key = it.held_item(); "progress {key} --note Going", {"key": key, "note": "Going"}),
        op!("impediment", "raise_impediment", |it| let key = it.held_item(); "impediment {key} Why?", {"key": key, "question": "Why?"}),
        op!("hand-back", "hand_back", |it| let key = it.held_item(); "hand-back {key}", {"key": key}),
        op!("transition", "transition_issue", |it| let key = it.held_item(); "transition {key} done", {"key": key, "state": "done"}),
        op!("report", "report_task", |it| let key = it.held_item(); "report {key} --status done --summary Built", {"key": key, "status": "done", "summary": "Built"}),
        op!("review", "log_review", |it| let key = it.item_to_review(); "review {key} --approve", {"key": key, "verdict": "approved"}),
        op!("plan capture", "capture_plan", |it| let plan = it.plan_to_capture(); "plan capture plan.json", plan),
        op!("plan set-status", "set_status", |it| let n = it.number(); let key = &it.plan; "plan set-status {key} Day{n}", {"key": key, "status": format!("Day{n}")}),
        op!("plan finish", "finish_feature", |it| let key = it.plan_to_finish(); "plan finish {key}", {"key": key}),
        op!("adopt", "adopt", |it| let n = it.number() % 40 * 5 + 5; "adopt JIRA-{n}", {"key": format!("JIRA-{n}")}),
        op!("reject", "reject_proposal", |it| let id = it.proposal(); "reject {id}", {"id": id}).with(Person),
        op!("get_proposal", "get_proposal", |it| let id = it.proposal(); "", {"id": id}),
        op!("away", "set_away", |_| "away lead --until 2027-01-20", {"name": "lead", "until": "2027-01-20"}),
        op!("away --cancel", "cancel_away", |_| "away lead --cancel", {"name": "lead"}),
        op!("snooze", "snooze_item", |it| let key = &it.subject; "snooze {key} --until 2027-01-20", {"key": key, "until": "2027-01-20"}),
        op!("snooze --cancel", "cancel_snooze", |it| let key = &it.subject; "snooze {key} --cancel", {"key": key}),
        op!("inbox --read", "mark_mentions", |_| "inbox --read", {"up_to": 1}),
        op!("edit_text", "edit_text", |it| let key = it.agent().call("create_item", json!({"title": "Draft"}))["key"].take(); "", {"key": key, "field": "title", "text": "Final", "based_on": "Draft"}),
        op!("restore_text", "restore_text", |it| let key = it.agent().call("create_item", json!({"title": "Draft"}))["key"].take(); let _ = it.agent().call("update_item", json!({"key": key, "title": "Final"})); "", {"key": key, "version": 1}),
        op!("edit_comment", "edit_comment", |it| let key = it.subject.clone(); let _ = it.person().call("add_comment", json!({"key": key, "text": "Draft"})); "", {"key": key, "text": "Final"}).with(Person),
        op!("heartbeat", "heartbeat", |_| "", {}),
        op!("token create", "create_token", |it| let n = it.number(); "token create reader{n} --scope read", {"name": format!("reader{n}"), "scope": "read"}).with(Person),
        op!("token revoke", "revoke_token", |it| let name = it.token_holder(); "token revoke {name}", {"which": name}).with(Person),
        op!("login", "create_login", |_| "login --scope read", {"scope": "read"}).with(Person),
        op!("sprint goals", "week_goals", |_| "sprint goals Ship Mend", {"goals": ["Ship", "Mend"]}),
        op!("sprint shape", "shape_story", |it| let key = it.ready_item(); "sprint shape {key} --points 3", {"key": key, "points": 3}),
        op!("sprint commit", "commit_backlog", |it| let (_, toml) = it.backlog(); "sprint commit backlog.toml", {"toml": toml}),
        op!("sprint withdraw", "withdraw_backlog", |it| let (name, toml) = it.backlog(); let _ = it.agent().call("commit_backlog", json!({"toml": toml})); "sprint withdraw {name}", {"name": name}),
        op!("sprint retro", "retrospect", |it| let n = it.number(); "sprint retro Finding{n} --reason Rare", {"finding": format!("Finding{n}"), "reason": "Rare"}),
        op!("sprint create", "create_sprint", |it| let n = it.number(); "sprint create Later{n}", {"name": format!("Later{n}")}),
        op!("sprint edit", "update_sprint", |it| let n = it.number(); "sprint edit --goal Goal{n}", {"goal": format!("Goal{n}")}).with(Sprints),
        op!("set_release_date", "set_release_date", |_| "", {"release": RELEASE, "due": "2027-06-01"}),
        op!("sprint add", "add_to_sprint", |it| let key = it.agent().call("create_item", json!({"title": "Late"}))["key"].take(); let bare = key.as_str().expect("a key"); "sprint add {bare}", {"keys": [key]}).with(Sprints),
        op!("sprint close", "close_sprint", |it| let next = it.next_sprint(); "sprint close --to {next}", {"to": next}).with(PersonAndSprints),
        op!("sprint start", "start_sprint", |it| let next = it.next_sprint(); let _ = it.person().call("close_sprint", json!({"to": next})); "sprint start {next}", {"sprint": next}).with(PersonAndSprints),
    ]
}
