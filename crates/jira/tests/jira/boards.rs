//! Which boards are a project's own, and which sprints are theirs.

use scrumline_core::team::{Board, Members};
use scrumline_standins::jira::BoardKind::{Kanban, Scrum, Simple, SimpleWithSprints};
use scrumline_standins::jira::{self, Fault, Site};

use crate::site::{boards, connect, hour, on_both};

fn read(site: Site) -> Vec<Board> {
    boards(&connect(&site.start()))
}

/// Each own board, with the ids of its sprints.
fn teams(site: Site) -> Vec<String> {
    let own = read(site).into_iter().filter(|board| board.is_own);
    own.map(|board| match board.sprints {
        Some(sprints) => format!(
            "{} {:?}",
            board.name,
            Vec::from_iter(sprints.iter().map(|id| id.0))
        ),
        None => board.name,
    })
    .collect()
}

fn running(site: &mut Site, board: u64) -> u64 {
    site.sprint_on(board, "Sprint", hour(0), hour(300))
}

/// Adds started work.
fn work(site: &mut Site, project: &str, count: usize, label: &str, sprints: &[u64]) {
    for _ in 0..count {
        site.add_to(project, "Work", hour(0))
            .labels(&[label])
            .sprints(sprints)
            .status("In Progress");
    }
}

fn labelled(site: &mut Site, label: &str, kind: jira::BoardKind) -> u64 {
    site.board_in(
        "PAY",
        label,
        kind,
        &format!("project = PAY AND labels = {label}"),
    )
}

#[test]
fn each_kind_of_board_is_understood() {
    for (kind, expected) in [
        (Scrum, "PAY board [1]"),
        (SimpleWithSprints, "PAY board [1]"),
        (Simple, "PAY board"),
        (Kanban, "PAY board"),
    ] {
        on_both(|mut site| {
            site.boards[0].kind = kind;
            running(&mut site, 1);
            assert_eq!(teams(site), [expected], "{kind:?}");
        });
    }
}

#[test]
fn teams_in_one_project_keep_their_own_sprints_from_every_page() {
    on_both(|mut site| {
        site.page_limit = 2;
        let [fast, slow] = ["fast", "slow"].map(|label| labelled(&mut site, label, Scrum));
        labelled(&mut site, "support", Kanban);
        labelled(&mut site, "nobody", Scrum);
        let sprints = [fast, fast, fast, slow].map(|board| running(&mut site, board));
        work(&mut site, "PAY", 9, "fast", &sprints[..1]);
        work(&mut site, "PAY", 1, "fast", &sprints[3..]);
        work(&mut site, "PAY", 4, "slow", &sprints[3..]);
        work(&mut site, "PAY", 2, "support", &[]);
        assert_eq!(teams(site), ["fast [1, 2, 3]", "slow [4]", "support"]);
    });
}

#[test]
fn boards_with_one_filter_are_told_apart_by_their_sprints() {
    on_both(|mut site| {
        let mobile = site.board("Mobile", Scrum);
        site.board("A copy", Scrum);
        for board in [1, mobile] {
            let sprint = running(&mut site, board);
            work(&mut site, "PAY", 2, "any", &[sprint]);
        }
        assert_eq!(teams(site), ["PAY board [1]", "Mobile [2]"]);
    });
}

#[test]
fn two_teams_may_share_a_sprint_wherever_it_was_made() {
    for maker in [1, 2] {
        on_both(|mut site| {
            let sprint = running(&mut site, maker);
            for label in ["red", "blue"] {
                labelled(&mut site, label, Scrum);
                work(&mut site, "PAY", 3, label, &[sprint]);
            }
            assert_eq!(teams(site), ["red [1]", "blue [1]"]);
        });
    }
}

#[test]
fn views_of_a_teams_work_are_no_further_teams() {
    on_both(|mut site| {
        let view = site.board("Flow", Kanban);
        site.board_mut(view).sub_filter = Some(jira::Board::USUAL_SUB_FILTER.to_owned());
        let sprint = running(&mut site, 1);
        for label in ["front", "back"] {
            labelled(&mut site, label, Kanban);
            work(&mut site, "PAY", 2, label, &[sprint]);
        }
        work(&mut site, "PAY", 5, "forgotten", &[]);
        assert_eq!(teams(site), ["PAY board [1]"]);
    });
}

#[test]
fn a_kanban_board_over_work_that_no_sprint_holds_is_a_team() {
    on_both(|mut site| {
        labelled(&mut site, "support", Kanban);
        let sprint = running(&mut site, 1);
        work(&mut site, "PAY", 5, "product", &[sprint]);
        work(&mut site, "PAY", 3, "support", &[]);
        assert_eq!(teams(site), ["PAY board [1]", "support"]);
    });
}

#[test]
fn a_scrum_board_that_is_unused_or_abandoned_gives_way_to_the_kanban_board() {
    for was_used in [false, true] {
        on_both(|mut site| {
            site.omits_empty_values = true;
            site.board("Flow", Kanban);
            work(&mut site, "PAY", 2, "any", &[]);
            if was_used {
                let old = site.sprint("Long ago", hour(-9000), hour(-8700));
                site.close_sprint(old, hour(-8700));
                work(&mut site, "PAY", 2, "any", &[old]);
            }
            assert_eq!(teams(site), ["Flow"]);
        });
    }
}

#[test]
fn a_programmes_board_is_no_team_wherever_it_lives() {
    for (home, of_ours) in [
        ("OPS", 0),
        ("OPS", 1),
        ("PAY", 0),
        ("PAY", 1),
        ("", 0),
        ("", 1),
    ] {
        on_both(|mut site| {
            site.boards[0].kind = Kanban;
            let programme = site.board_in(home, "Programme", Scrum, "project in (OPS, PAY)");
            site.board_in(home, "Portfolio", Kanban, "project in (OPS, PAY)");
            let sprint = running(&mut site, programme);
            work(&mut site, "OPS", 2, "any", &[sprint]);
            work(&mut site, "PAY", 3, "any", &[]);
            work(&mut site, "PAY", of_ours, "any", &[sprint]);
            assert_eq!(
                teams(site),
                ["PAY board"],
                "in {home:?}, with {of_ours} of ours"
            );
        });
    }
}

#[test]
fn a_kanban_team_with_nothing_started_is_known_by_what_it_has_finished() {
    on_both(|mut site| {
        site.boards[0].kind = Kanban;
        let programme = site.board_in("", "Programme", Scrum, "project in (OPS, PAY)");
        let sprint = running(&mut site, programme);
        work(&mut site, "OPS", 1, "any", &[sprint]);
        for sprints in [&[sprint][..], &[], &[], &[]] {
            site.add("Work", hour(0)).sprints(sprints).status("Done");
        }
        assert_eq!(teams(site), ["PAY board"]);
    });
}

#[test]
fn a_board_over_two_projects_is_the_team_of_one_whose_work_it_runs() {
    for home in ["PAY", "API"] {
        on_both(|mut site| {
            site.boards.clear();
            let both = site.board_in(home, "Both", Scrum, "project in (PAY, API)");
            let sprint = running(&mut site, both);
            work(&mut site, "PAY", 1, "any", &[sprint]);
            work(&mut site, "API", 3, "any", &[sprint]);
            let board = &read(site)[0];
            assert_eq!(
                (board.is_own, board.members, board.projects.len()),
                (true, Members::Listed, 2)
            );
        });
    }
}

#[test]
fn a_board_that_fails_is_named_and_stops_no_other() {
    for status in [400, 404, 500] {
        on_both(|mut site| {
            for kind in [Scrum, Kanban] {
                let broken = site.board_in("OPS", "Broken", kind, "project in (OPS, PAY)");
                site.board_mut(broken).fails_with = Some(status);
            }
            running(&mut site, 1);
            let boards = read(site);
            assert!(boards[0].is_own && boards[0].trouble.is_none());
            for broken in &boards[1..] {
                assert!(
                    !broken.is_own
                        && broken
                            .trouble
                            .as_ref()
                            .unwrap()
                            .contains(&status.to_string())
                );
            }
        });
    }
}

#[test]
fn columns_come_with_their_limits_and_a_filter_may_be_out_of_reach() {
    on_both(|mut site| {
        site.boards[0]
            .column("Doing", &["In Progress", "Blocked"])
            .most = Some(3);
        site.boards[0].column("Shipped", &["In Review", "Done"]);
        site.boards[0].column("Unused", &[]);
        let jira = site.start();
        let board = &boards(&connect(&jira))[0];
        assert_eq!(
            (board.members, board.columns[0].most),
            (Members::WholeProject, Some(3))
        );
        assert_eq!(board.done_column().unwrap().states, ["In Review", "Done"]);

        jira.fail("/configuration", usize::MAX, Fault::Status(403));
        let board = &boards(&connect(&jira))[0];
        assert_eq!(
            (board.is_own, board.members, &board.trouble),
            (true, Members::WholeProject, &None),
            "alone, its sprints say what is its work"
        );
        jira.edit(|site| {
            site.board("Perhaps another team", Scrum);
            let sprint = running(site, 1);
            work(site, "PAY", 1, "any", &[sprint]);
        });
        assert_eq!(boards(&connect(&jira))[0].members, Members::Unknown);
    });
}
