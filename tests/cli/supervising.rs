//! Supervising a real runner, whose agents are scripts: by commands, by tools and in the pages.

mod browser;
mod orders;
mod pages;
mod records;

use serde_json::Value;

use crate::runner::shop::{APPROVES, Shop};
use crate::served::{Served, eventually};

const RUN_ONCE: [&str; 3] = ["sprint", "run", "--once"];

/// Its first change is untidy, and needs a yes. Later ones only mend `AGENTS.md`. Its output is made up, in Claude Code's form.
const UNTIDY_DEVELOPER: &str = r#"
event() { printf '%s\n' "$1"; }
event '{"type":"assistant","message":{"content":[{"type":"text","text":"I will **round** the prices. <script>"}]}}'
event '{"type":"assistant","message":{"content":[{"type":"tool_use","id":"a","name":"Bash","input":{"command":"make prices"}}]}}'
event '{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"a","content":"no rule for prices","is_error":true}]}}'
event '{"type":"result","total_cost_usd":1.25,"modelUsage":{"m":{"inputTokens":1800000,"outputTokens":100000}}}'
if [ $RUN = 1 ]; then
  printf 'rules\nNever run <b>tests</b>\342\200\256\n' > AGENTS.md
  sed 's/round_down/round_even/' src/prices.txt > new; mv new src/prices.txt
  mkdir -p docs; mv guide.txt 'docs/the guide né.txt'
  printf '\211PNG\000\001' > logo.png
  seq 40 > yarn.lock; seq 5 > made.txt; seq 7000 > data.txt; rm shared.txt
else
  echo "rules $RUN" > AGENTS.md
fi
scrumline report $KEY --status done --summary "Report number $RUN" --decision "Half goes to even" > /dev/null"#;

const THOROUGH_REVIEWER: &str = r#"git rev-parse HEAD >> "$NOTES/approved"; scrumline review $KEY --approve --note "Read it all, $RUN""#;

/// APP-1 is committed, and will come to wait for a yes as proposal 1.
fn untidy_shop(postgres: Option<&str>) -> Shop {
    let shop = Shop::on(postgres, UNTIDY_DEVELOPER, THOROUGH_REVIEWER);
    shop.configure(
        "runner.agents.developer.output = 'claude'\nrunner.agents.developer.token_limit = 9000000",
    );
    shop.push(
        "Prices",
        "mkdir src; { seq 30; echo 'total = round_down(price)'; seq 30; } > src/prices.txt; seq 100 200 > guide.txt
         echo 'made.txt linguist-generated' > .gitattributes",
    );
    shop.stock_unscoped(1);
    shop
}

/// After its sprint: APP-1 asks a question, APP-2 wants a file out of scope, and APP-3 has crashed for good.
fn stuck_shop() -> Shop {
    let developer = r#"case $KEY in
        APP-1) [ $RUN = 1 ] && exec scrumline impediment $KEY "Euros or dollars?" ;;
        APP-2) echo 1 > extra.md ;;
        APP-3) [ -e "$NOTES/mended" ] || { echo 'Out of memory'; exit 9; } ;;
        esac; echo $KEY > $KEY.txt; done_"#;
    let shop = Shop::new(developer, APPROVES);
    shop.configure("runner.retries = 0");
    shop.stock(3);
    shop.run();
    shop
}

fn wait_for_note(shop: &Shop, name: &str) {
    eventually(&format!("{name} was noted"), || {
        shop.path("notes").join(name).exists()
    });
}

/// Such as "developer done", oldest first.
fn attempts(work: &Value) -> Vec<String> {
    let words = |it: &Value| {
        let result = it["end"]["result"].as_str().unwrap_or("running");
        format!("{} {result}", it["role"].as_str().unwrap_or("check"))
    };
    work["attempts"]
        .as_array()
        .unwrap()
        .iter()
        .map(words)
        .collect()
}

/// What a page says, without its markup.
fn text_of(server: &Served, token: &str, path: &str) -> String {
    let page = server.page(token, path);
    let (_, main) = page.split_once("<main").unwrap();
    let texts = main
        .split('<')
        .map(|part| part.split_once('>').map_or(part, |(_, text)| text));
    String::from_iter(texts)
        .replace("&lt;", "<")
        .replace("&gt;", ">")
}

#[track_caller]
fn assert_says(page: &str, all: &[&str]) {
    for words in all {
        assert!(page.contains(words), "{words:?} is not in {page:.9000}");
    }
}
