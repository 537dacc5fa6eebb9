//! Dates, and when work will be finished.

use jiff::civil::Date;

use crate::insight::finish::{Finish, Undated};
use crate::insight::statistics::percent;
use crate::text;

pub fn date(date: Date) -> String {
    date.strftime("%a %-d %b %Y").to_string()
}

/// Working days, or hours and minutes for work that takes less than one.
pub fn days(days: f64) -> String {
    match days * 24.0 {
        hours @ ..1.0 => format!("{:.0}m", hours * 60.0),
        hours @ ..24.0 => format!("{hours:.0}h"),
        _ => format!("{days:.1}d"),
    }
}

impl Finish {
    /// When the work will be finished, beginning with the one date to quote. `strong` lets a front end stress that.
    pub fn lines(&self, strong: impl Fn(&str) -> String) -> Vec<String> {
        let mut lines = Vec::new();
        if let Some(quote) = self.quote {
            let date = strong(&far_date(quote.p85));
            lines.push(format!("The date to quote is {date}, with 85% confidence."));
        }
        let done = self.done.map(|done| format!(", {done} done"));
        let left = text::count(self.remaining, "item");
        lines.push(format!("{left} left{}.", done.unwrap_or_default()));
        lines.extend(self.teams.iter().map(|part| {
            let date = part
                .quote
                .map(|quote| format!(", by {}", far_date(quote.p85)));
            let team = text::one_line(&part.team);
            format!(
                "  {team}: {} left{}",
                part.remaining,
                date.unwrap_or_default()
            )
        }));
        if self.remaining == 0 {
            lines.extend(self.undated.map(|why| why.words().to_owned()));
            return lines;
        }
        lines.extend(is_later_than_every_part(self).then(|| {
            "The date to quote is later than any one team's, since a delay in any of them delays the whole.".to_owned()
        }));
        lines.extend(whose_date(self));
        lines.extend(self.due.map(|due| against_its_date(self, due)));
        lines.push(match (self.quote, self.dates) {
        (Some(_), _) if self.teams.len() > 1 => {
            "This waits for every team, each at its own pace, and assumes that nothing is added.".to_owned()
        }
        (Some(quote), Some(all)) if quote != all => format!(
            "This goes by the pace that it has had so far, {} items a working day, and assumes that nothing is added.\n\
             With the whole team on it, the date would be {}.",
            quote.items_per_day,
            far_date(all.p85)
        ),
        (Some(quote), _) => format!(
            "This assumes that the whole team works on it, at {} items a working day, and that nothing is added.",
            quote.items_per_day
        ),
        (None, _) => self.undated.unwrap_or(Undated::NoPace).words().to_owned(),
    });
        lines
    }
}

fn is_later_than_every_part(finish: &Finish) -> bool {
    let Some(whole) = finish.quote.filter(|_| finish.teams.len() > 1) else {
        return false;
    };
    let mut dates = finish.teams.iter().filter_map(|part| part.quote);
    dates.all(|part| {
        part.p85
            .is_some_and(|own| whole.p85.is_none_or(|all| own < all))
    })
}

/// Where its projects give it different dates.
fn whose_date(finish: &Finish) -> Option<String> {
    let dates = &finish.project_dates;
    let used = dates.iter().find(|it| Some(it.date) == finish.due)?;
    let each = dates
        .iter()
        .map(|it| format!("{} in {}", date(it.date), it.project));
    Some(format!(
        "It is due on {}. This counts the work of all, against the date in {}.",
        text::list(each),
        used.project
    ))
}

fn against_its_date(finish: &Finish, due: Date) -> String {
    let from = finish
        .due_from
        .as_ref()
        .map(|key| format!(" (that of {key}, which is due last)"));
    let due = format!("{}{}", date(due), from.unwrap_or_default());
    let chance = finish.quote.and_then(|quote| quote.probability);
    let room = finish.quote.and_then(|quote| quote.fit).map(|fit| {
        format!(
            "\nBy then there is room for {} with 85% confidence, and {} with 50%.",
            text::count(fit.p85, "item"),
            fit.p50
        )
    });
    match (finish.days_late, chance) {
        (Some(days), _) => format!(
            "Its date is {due}, so it is {} late.",
            text::count(days, "day")
        ),
        (None, Some(chance)) => format!(
            "The chance of finishing by {due} is {}.{}",
            percent(chance),
            room.unwrap_or_default()
        ),
        (None, None) => format!("Its date is {due}."),
    }
}

fn far_date(day: Option<Date>) -> String {
    day.map_or("more than five years from now".to_owned(), date)
}
