//! The server under load, with 100,000 items on SQLite.

use std::sync::Barrier;
use std::time::{Duration, Instant};

use fastrand::Rng;
use serde_json::{Value, json};

use crate::figures::{Targets, heading, median, row, shown};
use crate::http::Connection;
use crate::install::run;
use crate::record::LARGE;
use crate::scene::Scene;

const CLIENTS: u64 = 8;
const LOAD_LASTS: Duration = Duration::from_secs(3);
const BOARDS: usize = 200;

pub fn measure(_: &mut Targets) {
    let scene = Scene::new(LARGE, None);
    let key = |random: &mut Rng| format!("PAY-{}", random.u32(1..=LARGE.items));
    let line = |what: &str, figure| row([what.to_owned(), shown(figure)]);
    heading(&["At 100,000 items", "Measured"]);
    for path in ["/", "/standups", "/board", "/backlog"] {
        scene.person().get(path);
    }
    let reads = rate(&scene, "get_issue", |random| json!({"key": key(random)}));
    line("`get_issue`, a second", reads);
    let comment = |random: &mut Rng| json!({"key": key(random), "text": "Checked"});
    line(
        "`add_comment`, a second",
        rate(&scene, "add_comment", comment),
    );
    let item = |random: &mut Rng| json!({"title": format!("Look into report {}", random.u32(..))});
    line("`create_item`, a second", rate(&scene, "create_item", item));
    let spread = median((0..5).map(|_| spread(&scene)));
    line(
        "From a command until 200 boards show its change, ms",
        spread,
    );
    let peak = scene.server.process.peak_megabytes();
    line("Most memory, with the Today page too, MB", peak);
}

/// Calls a second, each answered before its client sends the next.
fn rate(scene: &Scene, tool: &str, arguments: impl Fn(&mut Rng) -> Value + Sync) -> f64 {
    let began = Instant::now();
    let client = |mut connection: Connection, mut random: Rng| {
        let call = || connection.post(tool, &arguments(&mut random));
        std::iter::repeat_with(call)
            .take_while(|_| began.elapsed() < LOAD_LASTS)
            .count()
    };
    let calls: usize = std::thread::scope(|scope| {
        let start = |seed| {
            let connection = scene.agent();
            scope.spawn(move || client(connection, Rng::with_seed(seed)))
        };
        Vec::from_iter((0..CLIENTS).map(start))
            .into_iter()
            .map(|it| it.join().expect("no call failed"))
            .sum()
    });
    calls as f64 / began.elapsed().as_secs_f64()
}

/// From starting a command until every board has heard of it and fetched a page that shows it, as the script does.
fn spread(scene: &Scene) -> f64 {
    let title = format!("News{}", fastrand::u64(..));
    let listening = Barrier::new(BOARDS + 1);
    let board = |events: Connection, mut pages: Connection| {
        let mut events = events.into_events();
        events.next();
        listening.wait();
        events
            .find(|()| pages.get("/board").contains(&title))
            .expect("the stream lasts");
        Instant::now()
    };
    let lanes = scene.person().call("get_board", json!({}));
    let key = lanes["lanes"][0]["cards"][0]["key"]
        .as_str()
        .expect("a card");
    std::thread::scope(|scope| {
        let open = |_| {
            let events = scene.person();
            let pages = scene.person();
            scope.spawn(move || board(events, pages))
        };
        let boards: Vec<_> = (0..BOARDS).map(open).collect();
        listening.wait();
        std::thread::sleep(Duration::from_millis(200));
        let began = Instant::now();
        run(scene
            .install
            .command(&format!("edit {key} --title {title} --as lead")));
        let last = boards
            .into_iter()
            .map(|board| board.join().expect("no board failed"))
            .max()
            .expect("boards");
        (last - began).as_secs_f64() * 1000.0
    })
}
