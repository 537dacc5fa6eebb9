use jiff::civil::date;
use jiff::tz::TimeZone;
use scrumline_core::absence::{Absence, Absences};
use scrumline_core::insight::{Backtest, Capacity, Forecaster, Load, Unit, next_sprint};
use scrumline_core::*;

use crate::record::*;

const NEXT: i64 = 99;

/// A team whose last sprint closed on Monday 4 January, and whose next has no dates.
struct Team {
    sprints: Vec<Sprint>,
    items: Vec<Work>,
    absences: Absences,
    calendar: Calendar,
}

impl Team {
    fn that_finished(points: &[u32]) -> Self {
        let first_day = |id| 4 - 14 * (points.len() as i64 + 1 - id);
        let sprints = (1..).zip(points).map(|(id, _)| sprint(id, first_day(id)));
        let items = (1..).zip(points).map(|(id, points)| {
            work(1000 + id as u32)
                .points(*points)
                .planned(id)
                .done(jan(first_day(id) + 2, 9))
        });
        Self {
            sprints: sprints
                .chain([Sprint::future(SprintId(NEXT), "Next")])
                .collect(),
            items: items.collect(),
            absences: Absences::default(),
            calendar: CALENDAR.clone(),
        }
    }

    fn planning(mut self, points: &[u32]) -> Self {
        let planned = (1..)
            .zip(points)
            .map(|(number, points)| work(number).points(*points).planned(NEXT));
        self.items.extend(planned);
        self
    }

    fn capacity(&self) -> Capacity {
        let snapshot = snapshot(jan(4, 8), &self.sprints, self.items.clone());
        Capacity::of(
            next_sprint(&snapshot.sprints),
            &snapshot,
            &self.absences,
            &self.calendar,
        )
    }
}

#[test]
fn it_matches_a_capacity_worked_out_by_hand_and_draws_the_line_in_rank_order() {
    // Roots 10, 9 and 8, weighing 1, 0.75 and 0.5625: 9.189² = 84.4. Spread 18.01 / 81.67; 1 - 1.54 × 0.2205 = 0.66.
    let capacity = Team::that_finished(&[64, 81, 100])
        .planning(&[40, 16, 20, 8, 90, 8])
        .capacity();
    assert_eq!((capacity.p50, capacity.p85), (Some(84.0), Some(56.0)));
    assert_eq!((capacity.planned, capacity.load), (182.0, Load::Over));
    assert_eq!(
        [numbers(&capacity.stretch), numbers(&capacity.beyond)],
        [[3, 4], [5, 6]]
    );
}

#[test]
fn a_thin_record_can_warn_but_not_reassure() {
    let judged = |finished: &[u32], planned| {
        let capacity = Team::that_finished(finished)
            .planning(&[planned])
            .capacity();
        (capacity.p50, capacity.p85, capacity.load)
    };
    assert_eq!(judged(&[], 120), (None, None, Load::Unknown));
    assert_eq!(judged(&[12, 12], 120), (Some(12.0), None, Load::Over));
    assert_eq!(judged(&[12, 12], 3), (Some(12.0), None, Load::Unknown));
    assert_eq!(
        judged(&[12, 12, 12], 3),
        (Some(12.0), Some(12.0), Load::Fits)
    );
}

#[test]
fn holidays_and_absences_take_their_share_once() {
    let mut team = Team::that_finished(&[80; 3]);
    team.calendar = Calendar::new(TimeZone::UTC, &[], &[date(2027, 1, 6)]);
    assert_eq!(team.capacity().p50, Some(72.0));

    let away = |name: &str, from, until| Absence {
        person: Actor::person(name),
        from: date(2027, 1, from),
        until: date(2027, 1, until),
    };
    // Ana misses four working days, around the holiday and a weekend. Ben leaves after the sprint. Cy is of another team.
    team.absences.0 = vec![away("ana", 5, 11), away("Ben", 18, 29), away("Cy", 4, 15)];
    team.items[0].0.item.assignee = Some(Actor::person("Ben"));
    let capacity = team.capacity();
    assert_eq!(capacity.p50, Some(56.0));
    let time = capacity.time.unwrap();
    assert_eq!(
        (time.period.start, time.is_assumed, time.working_days),
        (jan(4, 0), true, 9.0)
    );
    assert_eq!(
        Vec::from_iter(time.away.iter().map(|it| (&*it.name, it.working_days))),
        [("Ana", 4.0)]
    );
}

#[test]
fn a_holiday_in_an_earlier_sprint_is_not_held_against_the_team() {
    let mut team = Team::that_finished(&[80, 80, 40]);
    let holidays = [21, 22, 24, 25, 31].map(|day| date(2026, 12, day));
    team.calendar = Calendar::new(TimeZone::UTC, &[], &holidays);
    assert_eq!(team.capacity().p85, Some(80.0));
}

#[test]
fn a_longer_sprint_holds_more_and_dates_that_have_passed_give_only_its_length() {
    for first_day in [4, -60] {
        let mut team = Team::that_finished(&[80; 3]);
        let next = team.sprints.last_mut().unwrap();
        (next.start, next.end) = (Some(jan(first_day, 0)), Some(jan(first_day + 21, 0)));
        let capacity = team.capacity();
        assert_eq!(
            (capacity.p50, capacity.time.unwrap().period.start),
            (Some(120.0), jan(4, 0))
        );
    }
}

#[test]
fn a_plan_that_is_mostly_unestimated_is_counted_in_items() {
    let mut team = Team::that_finished(&[80; 3]).planning(&[5]);
    team.items.push(work(2).planned(NEXT));
    assert_eq!(
        (team.capacity().unit, team.capacity().unestimated),
        (Unit::Points, 1)
    );
    team.items.push(work(3).planned(NEXT));
    let capacity = team.capacity();
    assert_eq!(
        (capacity.unit, capacity.planned, capacity.p50),
        (Unit::Items, 3.0, Some(1.0))
    );
}

#[test]
fn with_no_dates_work_counts_in_the_last_sprint_that_held_it() {
    let mut team = Team::that_finished(&[10, 20, 30]);
    for sprint in &mut team.sprints {
        (sprint.start, sprint.end, sprint.closed) = (None, None, None);
    }
    team.items
        .push(work(1).points(5).planned(1).planned(2).done(jan(1, 0)));
    team.items.push(work(2).points(7).planned(3).planned(NEXT));
    let capacity = team.capacity();
    assert_eq!(
        (capacity.earlier, capacity.time),
        (vec![10.0, 25.0, 30.0], None)
    );
}

#[test]
fn the_figures_come_true_as_often_as_they_say_for_steady_and_unsteady_teams() {
    for swing in [10, 40, 80] {
        let mut random = fastrand::Rng::with_seed(swing.into());
        let mut sprint = || 100 - swing + random.u32(..=swing) + random.u32(..=swing);
        let mut team = Team::that_finished(&Vec::from_iter((0..400).map(|_| sprint())));
        for work in &mut team.items {
            work.0.item.created = jan(-6000, 0);
        }
        let snapshot = snapshot(jan(4, 8), &team.sprints, team.items);
        let backtest = Backtest::run(
            &Forecaster::new(&snapshot, &CALENDAR),
            &snapshot.sprints,
            50,
        );
        let [p50, p85] = backtest.capacity.shares().unwrap();
        assert!(
            (0.45..0.6).contains(&p50) && (0.8..0.9).contains(&p85),
            "{swing}: {p50} {p85}"
        );
    }
}
