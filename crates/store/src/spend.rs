//! What models have cost, month by month.

use scrumline_core::Result;
use scrumline_core::budget::Spend;

use crate::db::{Reader, Writer, params};

/// `month` is like `2027-01`.
pub fn add(tx: &Writer, month: &str, spend: &Spend) -> Result<()> {
    let Spend {
        model,
        calls,
        input_tokens,
        output_tokens,
        cost,
    } = spend;
    tx.execute(
        "INSERT INTO spend (month, model, calls, input_tokens, output_tokens, cost) VALUES ($1, $2, $3, $4, $5, $6)
         ON CONFLICT (month, model) DO UPDATE SET calls = spend.calls + $3, input_tokens = spend.input_tokens + $4,
             output_tokens = spend.output_tokens + $5, cost = COALESCE(spend.cost + $6, spend.cost, $6)",
        &params![month, model, calls, input_tokens, output_tokens, cost],
    )
}

pub fn in_month(tx: &Reader, month: &str) -> Result<Vec<Spend>> {
    let sql = "SELECT model, calls, input_tokens, output_tokens, cost FROM spend WHERE month = $1 ORDER BY model";
    tx.query(sql, &params![month], |row| {
        Ok(Spend {
            model: row.take()?,
            calls: row.take()?,
            input_tokens: row.take()?,
            output_tokens: row.take()?,
            cost: row.take()?,
        })
    })
}

/// True only the first time for this month and budget.
pub fn claim_alert(tx: &Writer, month: &str, budget: &str) -> Result<bool> {
    let claimed = "SELECT COUNT(*) FROM budget_alerts WHERE month = $1 AND budget = $2";
    if tx.number(claimed, &params![month, budget])? > 0 {
        return Ok(false);
    }
    tx.insert("budget_alerts (month, budget)", [params![month, budget]])?;
    Ok(true)
}

/// For an alert that reached nobody.
pub fn release_alert(tx: &Writer, month: &str, budget: &str) -> Result<()> {
    let sql = "DELETE FROM budget_alerts WHERE month = $1 AND budget = $2";
    tx.execute(sql, &params![month, budget])
}
