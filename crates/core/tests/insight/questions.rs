//! How well questions are read with no model.

use scrumline_core::question::{Intent, Names};

/// Each question that is not read as it is labelled, with what it was taken for.
fn misread(questions: &str) -> Vec<(String, &str)> {
    let names = Names {
        projects: vec!["PAY".parse().unwrap()],
        releases: vec!["2.0".to_owned(), "Winter".to_owned()],
        next_release: Some("2.0".to_owned()),
    };
    let labelled = questions.lines().filter(|line| !line.starts_with('#'));
    let read = labelled.filter_map(|line| {
        let (wanted, question) = line.split_once(" | ").unwrap();
        let got = label(Intent::of(question, &names));
        (got != wanted).then_some((got, line))
    });
    read.collect()
}

fn label(intent: Intent) -> String {
    let (kind, subject) = match intent {
        Intent::Assessment => ("assessment", None),
        Intent::Blockers => ("blockers", None),
        Intent::Velocity => ("velocity", None),
        Intent::Release(name) => ("release", Some(name)),
        Intent::Finish(epic) => ("finish", epic.map(|key| key.to_string())),
        Intent::Changes(since) => ("changes", since),
        Intent::WhoIsOn(person) => ("who", person),
        Intent::Item(key) => ("item", Some(key.to_string())),
        Intent::Capacity => ("capacity", None),
        Intent::Cut(release) => ("cut", release),
        Intent::Order => ("order", None),
        Intent::Unknown => ("unknown", None),
    };
    subject.map_or(kind.to_owned(), |subject| format!("{kind} {subject}"))
}

#[test]
fn the_questions_that_the_rules_were_written_for_are_all_read() {
    assert_eq!(misread(include_str!("../data/questions.txt")), []);
}
