//! Keeping models within the monthly budget. Months are UTC's, as providers bill them.

use jiff::Timestamp;
use scrumline_core::budget::{Budget, Cost, Month, Spend};
use scrumline_core::{Code, Error, Result};
use scrumline_llm::Model;
use scrumline_store::{Reader, Writer, spend};

use crate::Session;

const ALERT_SHARE: f64 = 0.8;

/// What this month has used.
pub fn usage(session: &mut Session) -> Result<Month> {
    let budget = session.workspace.settings.budget;
    let now = session.now();
    session.store.read(|tx| month(tx, budget, now))
}

pub(super) fn require_room(tx: &Reader, budget: Budget, now: Timestamp) -> Result<()> {
    if month(tx, budget, now)?.share >= 1.0 {
        let message = format!("This month's model budget of {} is spent", budget.limits());
        return Err(Error::refused(Code::OverBudget, message).hint(
            "See `scrumline usage`, and raise [budget] in scrumline.toml or wait for next month",
        ));
    }
    Ok(())
}

/// Calls of unknown cost would never reach a limit in dollars.
pub(super) fn require_prices(budget: Budget, model: &Model, cost: Option<Cost>) -> Result<()> {
    if budget.monthly_dollars.is_some() && cost.is_none() {
        return Err(Error::refused(
            Code::NoPrices,
            format!("The budget is in dollars, and {model} has no prices"),
        )
        .hint(format!(
            "Set input_price and output_price in [models.\"{model}\"]"
        )));
    }
    Ok(())
}

/// Adds a call to the month, and returns the alert if it is due.
pub(super) fn charge(
    tx: &Writer,
    budget: Budget,
    now: Timestamp,
    call: &Spend,
) -> Result<Option<String>> {
    spend::add(tx, &name_of_month(now), call)?;
    let month = month(tx, budget, now)?;
    let limits = budget.limits();
    let is_due = month.share >= ALERT_SHARE && spend::claim_alert(tx, &month.month, &limits)?;
    Ok(is_due.then(|| alert(&month, &limits)))
}

/// The alert, if it is due and no channel has had it this month. Most calls are made with nobody watching.
pub(crate) fn claim_alert_for_chat(
    tx: &Writer,
    budget: Budget,
    now: Timestamp,
) -> Result<Option<String>> {
    let month = month(tx, budget, now)?;
    let limits = budget.limits();
    let is_due =
        month.share >= ALERT_SHARE && spend::claim_alert(tx, &month.month, &in_chat(budget))?;
    Ok(is_due.then(|| alert(&month, &limits)))
}

/// For an alert that the channel refused, so that the next post brings it.
pub(crate) fn release_alert_for_chat(tx: &Writer, budget: Budget, now: Timestamp) -> Result<()> {
    spend::release_alert(tx, &name_of_month(now), &in_chat(budget))
}

/// What the alert in chat is claimed under.
fn in_chat(budget: Budget) -> String {
    format!("{}, in chat", budget.limits())
}

fn alert(month: &Month, limits: &str) -> String {
    let used = month.share * 100.0;
    format!("Models have used {used:.0}% of this month's budget of {limits}; calls stop at 100%")
}

fn month(tx: &Reader, budget: Budget, now: Timestamp) -> Result<Month> {
    let name = name_of_month(now);
    let models = spend::in_month(tx, &name)?;
    Ok(Month::new(name, models, budget))
}

fn name_of_month(now: Timestamp) -> String {
    now.strftime("%Y-%m").to_string()
}
