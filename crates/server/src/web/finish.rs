//! When some work will be finished, led by the one date to quote.

use maud::{Markup, html};
use scrumline_core::insight::Finish;

pub(super) fn dates(finish: &Finish) -> Markup {
    let words = finish.lines(str::to_owned).join("\n");
    let mut lines = words.lines();
    let quote = finish.quote.and_then(|_| lines.next());
    html! {
        div.finish {
            @if let Some(quote) = quote {
                p { strong { (quote) } }
            }
            @for line in lines {
                p.muted { (line) }
            }
        }
    }
}
