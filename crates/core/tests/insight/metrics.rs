use jiff::civil::date;
use scrumline_core::insight::{Metrics, Retrospective};
use scrumline_core::*;

use crate::record::*;

/// One sprint from Monday the 4th to the 18th, in which one of everything happens.
pub fn eventful_sprint() -> Vec<Work> {
    let flag = |flagged| move |item: &mut Item| item.flagged = flagged;
    vec![
        work(1)
            .points(3)
            .planned(1)
            .started(jan(4, 9))
            .done(jan(5, 9)),
        work(2)
            .points(5)
            .planned(1)
            .started(jan(7, 9))
            .edit(jan(8, 9), flag(true))
            .edit(jan(11, 21), flag(false))
            .done(jan(12, 9)),
        work(3)
            .points(8)
            .planned(1)
            .started(jan(6, 9))
            .blocked_by(jan(11, 9), 2)
            .edit(jan(13, 9), |it| it.points = Some(Points::whole(13))),
        work(4)
            .points(2)
            .planned(1)
            .edit(jan(12, 9), |item| item.sprints.clear()),
        work(5)
            .points(1)
            .joins(jan(12, 9), 1)
            .started(jan(12, 9))
            .done(jan(12, 15))
            .started(jan(13, 9))
            .done(jan(14, 9)),
        work(6)
            .points(2)
            .planned(1)
            .moved(jan(13, 9), "Won't Do", Category::Removed),
        work(7).done(jan(-200, 9)),
    ]
}

fn metrics(day: i64, hour: i64) -> Metrics {
    Metrics::of(
        &snapshot(jan(day, hour), &[sprint(1, 4)], eventful_sprint()),
        norms(),
    )
}

#[test]
fn a_closed_sprint_is_counted_as_it_started_and_as_it_closed() {
    let velocity = metrics(20, 9).velocity;
    let it = &velocity.sprints[0];
    let amounts = [
        it.committed,
        it.added,
        it.removed,
        Some(it.done),
        it.carried_over,
    ]
    .map(Option::unwrap);
    assert_eq!(
        amounts.map(|it| (it.items, it.points.as_f64())),
        [(5, 20.0), (1, 1.0), (2, 4.0), (3, 9.0), (1, 13.0)]
    );
    assert_eq!(
        (velocity.average, velocity.carry_over),
        (Some(9.0), Some(0.5909))
    );
}

#[test]
fn flow_figures_count_working_days() {
    let metrics = metrics(20, 9);
    assert_eq!(
        metrics
            .cycle_time
            .items
            .iter()
            .map(|it| it.days)
            .collect::<Vec<_>>(),
        [1.0, 3.0, 2.0]
    );
    assert_eq!(
        metrics.cycle_time.days.map(|it| (it.p50, it.p85)),
        Some((2.0, 3.0))
    );
    assert_eq!(
        metrics.throughput[10..]
            .iter()
            .map(|week| week.items)
            .collect::<Vec<_>>(),
        [1, 2, 0]
    );
    assert_eq!(metrics.weekly_throughput(), Some(1.5));
    assert_eq!(
        metrics
            .ageing
            .iter()
            .map(|it| (it.item.key.number(), it.days))
            .collect::<Vec<_>>(),
        [(3, 10.0)]
    );
    let blocked: Vec<_> = metrics
        .time_blocked
        .items
        .iter()
        .map(|it| (it.item.key.number(), it.days))
        .collect();
    assert_eq!(
        (metrics.time_blocked.days, blocked),
        (2.5, vec![(2, 1.5), (3, 1.0)])
    );
}

#[test]
fn cumulative_flow_shows_each_days_end() {
    let flow = metrics(20, 9).cumulative_flow;
    let on = |day| {
        flow.iter()
            .find(|it| it.date == date(2027, 1, day))
            .map(|it| (it.proposed, it.in_progress, it.done))
    };
    assert_eq!(
        [3, 4, 7, 12, 13, 20].map(on),
        [
            (6, 0, 0),
            (5, 1, 0),
            (3, 2, 1),
            (2, 1, 3),
            (1, 2, 2),
            (1, 1, 3)
        ]
        .map(Some)
    );
}

#[test]
fn a_past_view_has_the_burn_up_of_the_sprint_then_running() {
    let metrics = metrics(13, 12);
    let series: Vec<_> = metrics.burn_ups[0]
        .series
        .iter()
        .map(|point| (point.scope, point.done))
        .collect();
    assert_eq!(series[..3], [(20.0, 0.0), (20.0, 0.0), (20.0, 3.0)]);
    assert_eq!(series[8..], [(20.0, 3.0), (19.0, 9.0), (22.0, 8.0)]);
    assert!(metrics.velocity.sprints.is_empty());
}

#[test]
fn a_retrospective_names_the_items_and_no_scores_of_people() {
    let snapshot = snapshot(jan(18, 0), &[sprint(1, 4)], eventful_sprint());
    let facts = Retrospective::of(&snapshot.sprints[0], &snapshot, norms()).unwrap();
    let it = &facts.items;
    let lists = [
        &it.done,
        &it.carried_over,
        &it.added,
        &it.removed,
        &it.reopened,
    ]
    .map(numbers);
    assert_eq!(
        lists,
        [vec![1, 2, 5], vec![3], vec![5], vec![4, 6], vec![5]]
    );
    assert_eq!((facts.usual_done, facts.time_blocked.days), (None, 2.5));
    assert_eq!(facts.mid_sprint.unwrap().actual_share, 0.45);
}
