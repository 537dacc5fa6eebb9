//! What a checkout needs from beyond its repository: Git LFS files and submodules.

use super::shop::{APPROVES, Shop, WRITES_ITS_FILE, numbers};

const SUBMODULE: &str = "git -c protocol.file.allow=always submodule -q";
const CONFINED: &str = "runner.sandbox = 'bubblewrap'\nrepositories.app.write = ['notes']";

fn large_files_arrive_and_leave(settings: &str) {
    let developer = "grep -q old old.bin || exit; [ -z \"$(git status --short)\" ] || exit
        echo draft > $KEY.bin; git add -A; git commit -qm Draft; echo $KEY > $KEY.bin
        rm old.bin; git checkout -q old.bin; done_";
    let shop = Shop::new(developer, "grep -q $KEY $KEY.bin && approve");
    shop.push(
        "Large",
        "git lfs install --local; git lfs track '*.bin'; echo old > old.bin",
    );
    shop.sandbox
        .write("notes/during-check", "! grep -l git-lfs *.bin || exit");
    shop.configure(settings);
    shop.stock_unscoped(2);
    let report = &shop.sandbox.json(&["sprint", "run", "--once"])["sprints"][0];
    assert_eq!(numbers(&report["merged"]), [1, 2], "{report}");
    assert!(
        shop.shell("git -C origin.git show main:APP-1.bin")
            .contains("oid sha256:")
    );
    assert_eq!(
        shop.shell("cd person; git pull -q origin main; git lfs fetch --all >&2; cat *.bin"),
        "APP-1\nAPP-2\nold"
    );
}

#[test]
#[ignore = "needs git-lfs and bubblewrap"]
fn agents_see_large_files_and_colleagues_get_theirs() {
    large_files_arrive_and_leave("");
    large_files_arrive_and_leave(&format!("{CONFINED}\nrepositories.app.merge = 'squash'"));
}

/// The repository has `lib`, which has `inner`.
fn shop_with_submodules(developer: &str, reviewer: &str) -> Shop {
    let shop = Shop::new(developer, reviewer);
    shop.shell("git clone -q --bare origin.git inner.git; git clone -q --bare origin.git lib.git; git clone -q lib.git lib");
    shop.shell(
        "git clone -q inner.git inner; cd inner; git commit -q --allow-empty -m Own; git push -q",
    );
    shop.shell(&format!(
        "cd lib; {SUBMODULE} add ../inner.git inner; git commit -qm Inner; git push -q"
    ));
    shop.push("Lib", &format!("{SUBMODULE} add ../lib.git lib"));
    shop
}

fn submodules_are_read(settings: &str) {
    let reads = "grep -q one lib/inner/shared.txt || exit";
    let developer = format!(
        "{reads}; git submodule -q update --init || exit; touch lib/built.o
        [ $KEY = APP-1 ] || echo mine > lib/shared.txt; echo $RUN > $KEY.txt; done_"
    );
    let reviewer =
        format!("{reads}; [ $RUN = 2 ] && approve || scrumline review --request-changes");
    let shop = shop_with_submodules(&developer, &reviewer);
    shop.sandbox.write("notes/during-check", reads);
    shop.configure(&format!("runner.retries = 0\n{settings}"));
    shop.stock_unscoped(2);
    let report = &shop.sandbox.json(&["sprint", "run", "--once"])["sprints"][0];
    assert_eq!(numbers(&report["merged"]), [1], "{report}");
    assert!(
        report["impediments"]
            .to_string()
            .contains("changes the submodule lib")
    );
    assert_eq!(
        shop.on_main(),
        [".gitmodules", "AGENTS.md", "APP-1.txt", "lib", "shared.txt"]
    );
}

#[test]
fn a_story_may_read_submodules_and_not_change_them() {
    submodules_are_read("");
}

#[test]
#[ignore = "needs bubblewrap"]
fn submodules_can_be_read_in_the_sandbox() {
    submodules_are_read(CONFINED);
}

#[test]
fn a_submodule_that_cannot_be_fetched_stops_the_runner_before_any_agent() {
    let shop = shop_with_submodules(WRITES_ITS_FILE, APPROVES);
    shop.shell("mv inner.git gone.git");
    shop.stock(1);
    assert_eq!(
        shop.sandbox.failure(&["sprint", "run", "--once"]),
        (1, "submodules".into())
    );
    assert_eq!(shop.note("runs"), "");
}
