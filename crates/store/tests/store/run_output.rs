use jiff::Timestamp;
use scrumline_core::runs::{JobId, JobLog, ObjectId, StoryDiff};
use scrumline_core::{Key, ProjectKey};
use scrumline_store::run_documents::{job_logs, story_diffs};

use crate::Place;

scrumline_standins::on_both_databases!(
    pruning_keeps_a_teams_latest_sprints_and_all_of_another_teams
);

fn pruning_keeps_a_teams_latest_sprints_and_all_of_another_teams(postgres: Option<&str>) {
    let place = Place::new(postgres);
    let project: ProjectKey = "APP".parse().unwrap();
    let sprints = [
        ("red", "oldest"),
        ("blue", "nine"),
        ("blue", "ten"),
        ("blue", "eleven"),
    ];
    let kept = place.open().write(|tx| {
        for (number, (team, sprint)) in (1..).zip(sprints) {
            let key = Key::new(&project, number);
            job_logs::open(tx, &project, team, &log(sprint, &key))?;
            story_diffs::put(tx, &project, team, sprint, &diff(&key))?;
        }
        job_logs::prune(tx, &project, "blue", 2)?;
        story_diffs::prune(tx, &project, "blue", 2)?;
        let mut kept = Vec::new();
        for (number, (_, sprint)) in (1..).zip(sprints) {
            let logs = job_logs::of_sprint(tx, &project, sprint)?;
            let diffs = story_diffs::of_story(tx, &Key::new(&project, number))?;
            kept.push((logs.len(), diffs.len()));
        }
        Ok(kept)
    });
    assert_eq!(kept.unwrap(), [(1, 1), (0, 0), (1, 1), (1, 1)]);
}

fn log(sprint: &str, key: &Key) -> JobLog {
    JobLog {
        sprint: sprint.to_owned(),
        job: JobId(1),
        what: "developer".to_owned(),
        key: Some(key.clone()),
        started: Timestamp::UNIX_EPOCH,
        heard: Timestamp::UNIX_EPOCH,
        bytes: 0,
        is_erased: false,
    }
}

fn diff(key: &Key) -> StoryDiff {
    StoryDiff {
        key: key.clone(),
        commit: ObjectId("b".repeat(40)),
        base: ObjectId("a".repeat(40)),
        patch: "+A line".to_owned(),
        is_cut: false,
        files: Vec::new(),
        files_left_out: 0,
    }
}
