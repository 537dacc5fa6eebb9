//! The disk that holds the store and the runner's files fills up during a sprint, and is cleared again.

use super::shop::{Shop, numbers};
use crate::faults::{assert_whole, with_own_mounts};

/// The first script to reach the chosen place waits there until the disk is full.
const PAUSE: &str = r#"pause() {
    [ "$(cat "$NOTES/place")" = $1 ] || return 0
    touch "$NOTES/paused"; while [ ! -e "$NOTES/full" ]; do sleep 0.05; done
}"#;

const SPRINT: &str = r#"mv .scrumline kept; mkdir .scrumline; mount -t tmpfs -o size=16m tmpfs .scrumline; cp -a kept/. .scrumline
    "$0" sprint run --once > notes/printed 2>&1 & runner=$!
    while [ ! -e notes/paused ] && kill -0 $runner; do sleep 0.05; done
    cat /dev/zero > .scrumline/filler 2>/dev/null; touch notes/full
    sleep 4; rm .scrumline/filler
    wait $runner; echo "the runner gave $?"; cat notes/printed
    cp -a .scrumline after; umount .scrumline; rmdir .scrumline; mv after .scrumline"#;

fn outlasts_a_full_disk(place: &str) {
    let shop = Shop::new(
        &format!("{PAUSE}; pause start; echo $KEY > $KEY.txt || exit 1; pause developer; done_"),
        &format!("{PAUSE}; pause reviewer; approve"),
    );
    shop.sandbox.write("notes/place", place);
    shop.sandbox
        .write("notes/during-check", format!("{PAUSE}; pause check"));
    shop.stock(2);
    let printed = with_own_mounts(&shop.sandbox, SPRINT);
    assert!(shop.path("notes/paused").exists(), "{place}: {printed}");
    assert!(printed.contains("the runner gave 0"), "{place}: {printed}");
    let report = shop.sandbox.json(&["sprint", "report", "one"]);
    assert_eq!(numbers(&report["merged"]), [1, 2], "{place}: {printed}");
    assert_eq!(
        shop.shell("git -C origin.git grep -h APP main"),
        "APP-1\nAPP-2"
    );
    shop.assert_sound();
    assert_whole(&shop.sandbox);
}

#[test]
#[ignore = "needs Linux namespaces"]
fn a_full_disk_before_the_work_costs_no_story() {
    outlasts_a_full_disk("start");
}

#[test]
#[ignore = "needs Linux namespaces"]
fn nor_one_before_the_work_is_saved() {
    outlasts_a_full_disk("developer");
}

#[test]
#[ignore = "needs Linux namespaces"]
fn nor_one_during_the_review() {
    outlasts_a_full_disk("reviewer");
}

#[test]
#[ignore = "needs Linux namespaces"]
fn nor_one_during_the_check() {
    outlasts_a_full_disk("check");
}
