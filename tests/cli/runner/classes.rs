//! Scope, merge classes, rulings and approvals.

use super::shop::{APPROVES, Shop, WRITES_ITS_FILE, numbers};
use crate::sandbox::keys;
use crate::served::eventually;

crate::both_ways::both_ways!(
    the_real_diff_decides_who_may_merge,
    a_yes_is_for_one_commit,
    straying_takes_a_ruling_while_other_work_goes_on,
    additions_come_by_ruling_within_the_interrupt_budget,
    a_product_owner_agent_shapes_plans_and_rules,
);

fn the_real_diff_decides_who_may_merge() {
    let developer = "case $KEY in
        APP-1) git mv AGENTS.md notes.txt ;;
        APP-2) ln -s billing/rates.txt link.txt ;;
        APP-3) mkdir billing; echo 3 > billing/3.txt ;;
        APP-4) mkdir billing; echo 4 > billing/4.txt ;;
        APP-5) echo more >> guide.txt ;;
        APP-6) ln -s /etc/hosts out.txt ;;
    esac; done_";
    let shop = Shop::new(developer, APPROVES);
    shop.shell(
        "cd person; echo guide > guide.txt; ln -s guide.txt CLAUDE.md; git add .; git commit -qm Guide; git push -q",
    );
    shop.add(7);
    let decided = "scope = ['**']\ndecision = { quote = 'Go ahead', by = 'ana', at = 'today', paths = ['billing/3.txt'] }";
    shop.commit(
        "one",
        600,
        &[
            (1, "scope = ['**']"),
            (2, ""),
            (3, decided),
            (4, decided),
            (5, ""),
            (6, ""),
        ],
    );
    assert_eq!(numbers(&shop.run()["merged"]), [3]);

    let proposals = shop.sandbox.json(&["approvals"])["proposals"]
        .as_array()
        .unwrap()
        .clone();
    let of = |key: &str| proposals.iter().find(|it| it["key"] == key).unwrap();
    let classes =
        ["APP-1", "APP-2", "APP-4", "APP-5", "APP-6"].map(|key| of(key)["class"].as_str().unwrap());
    assert_eq!(
        classes,
        ["product_owner", "human", "human", "product_owner", "human"]
    );
    assert_eq!(
        shop.sandbox.failure(&["review", "APP-4", "--approve"]),
        (3, "runner_holds".into())
    );

    shop.as_approver(&["approve", &of("APP-4")["id"].to_string()]);
    shop.as_approver(&["reject", &of("APP-1")["id"].to_string()]);
    assert_eq!(numbers(&shop.run()["merged"]), [4]);
    assert!(shop.run().is_null() && shop.sandbox.json(&["show", "APP-1"])["flagged"] == true);
    assert_eq!(shop.note("runs").matches("APP-4").count(), 2);
    assert_eq!(
        keys(&shop.sandbox.json(&["approvals"])["proposals"]).len(),
        3
    );
    assert!(shop.on_main().contains(&"AGENTS.md".to_owned()));
}

#[test]
fn switching_the_check_off_takes_a_yes_and_a_dependency_bump_does_not() {
    let developer = r#"swap() { sed "s|$2|$3|" $1 > new; mv new $1; }
        case $KEY in
        APP-1) swap Makefile 'npm test' true ;;
        APP-2) swap package.json 'sh all.sh' true ;;
        APP-3) echo 'exit 0' > all.sh ;;
        APP-4) echo 'def pytest_configure(): pass' > a.txt; ln -s a.txt conftest.py ;;
        APP-5) swap package.json 1.0.0 2.0.0; echo new > app.js ;;
        esac; done_"#;
    let shop = Shop::new(developer, APPROVES);
    shop.sandbox.write("person/Makefile", "test:\n\tnpm test\n");
    let package = r#"{"scripts": {"test": "sh all.sh"}, "dependencies": {"left-pad": "1.0.0"}}"#;
    shop.sandbox.write("person/package.json", package);
    shop.push("Build", "echo 'node app.js' > all.sh; touch app.js");
    shop.stock_unscoped(5);
    let report = shop.run();
    assert_eq!(numbers(&report["merged"]), [5]);
    assert_eq!(keys(&report["approvals"]).len(), 4);
}

fn a_yes_is_for_one_commit() {
    let shop = Shop::new(
        "echo $RUN >> AGENTS.md; [ $RUN = 1 ] && echo BROKEN > a.txt || echo mended > a.txt; done_",
        APPROVES,
    );
    shop.add(1);
    shop.commit("one", 600, &[(1, "scope = ['**']")]);
    shop.run();
    shop.as_approver(&["approve", "1"]);
    shop.commit("two", 600, &[(1, "scope = ['**']")]);
    let report = shop.run();
    assert_eq!(
        (numbers(&report["merged"]), &report["approvals"][0]["id"]),
        (vec![], &2.into())
    );
}

fn straying_takes_a_ruling_while_other_work_goes_on() {
    let developer = "echo $KEY > $KEY.txt; case $KEY-$RUN in APP-[12]-1) echo x > $KEY.rs ;; APP-2-3) rm $KEY.rs ;; esac; done_";
    let shop = Shop::new(developer, APPROVES);
    shop.stock(3);
    let first = shop.run();
    assert_eq!(
        (numbers(&first["merged"]), &first["impediments"][0]["class"]),
        (vec![3], &"scope".into())
    );

    shop.sandbox.json(&["sprint", "rule", "APP-1", "--allow"]);
    shop.sandbox
        .json(&["sprint", "rule", "APP-2", "--note", "Leave the Rust alone"]);
    assert_eq!(
        shop.sandbox.failure(&["sprint", "rule", "APP-3", "--drop"]),
        (3, "not_in_sprint".into())
    );
    shop.commit("two", 600, &[(1, "")]);
    assert_eq!(numbers(&shop.run()["merged"]), [1, 2]);
    assert!(
        shop.note("developer-APP-2-3")
            .contains("Leave the Rust alone")
    );
    assert_eq!(
        shop.on_main()
            .iter()
            .filter(|file| file.ends_with(".rs"))
            .collect::<Vec<_>>(),
        ["APP-1.rs"]
    );
    let log = shop.sandbox.json(&["sprint", "impediments"]);
    assert_eq!(
        (keys(&log["impediments"]).len(), keys(&log["rulings"])),
        (0, vec!["APP-1", "APP-2"])
    );
}

fn additions_come_by_ruling_within_the_interrupt_budget() {
    let shop = Shop::new(&format!("until_noted go; {WRITES_ITS_FILE}"), APPROVES);
    shop.configure("runner.developers = 1");
    shop.stock(5);
    shop.add(3);
    let mut runner = shop.start(&["sprint", "run", "--once"]);
    eventually("an agent started", || !shop.note("runs").is_empty());
    let live = &shop.sandbox.json(&["sprint", "watch"])["sprints"][0];
    assert_eq!(
        (
            keys(&live["columns"][1]["cards"]),
            &live["running"][0]["what"]
        ),
        (vec!["APP-1"], &"developer".into())
    );
    assert_eq!(
        shop.sandbox.failure(&["sprint", "run"]),
        (3, "already_running".into())
    );

    let add = |more: &[&'static str]| [&["sprint", "rule", "--add"], more].concat();
    shop.sandbox.json(&add(&["APP-6"]));
    assert_eq!(
        shop.sandbox.failure(&add(&["APP-7"])),
        (3, "over_budget".into())
    );
    assert_eq!(
        shop.sandbox
            .failure(&add(&["APP-7", "--displace", "APP-1"])),
        (3, "cannot_displace".into())
    );
    shop.sandbox.json(&add(&["APP-7", "--displace", "APP-5"]));
    shop.sandbox.write("notes/go", "");
    assert!(runner.0.wait().unwrap().success());
    let report = shop.sandbox.json(&["sprint", "report", "one"]);
    assert_eq!(
        (numbers(&report["merged"]), &report["interrupt_points"]),
        (vec![1, 2, 3, 4, 6, 7], &2.into())
    );
}

fn a_product_owner_agent_shapes_plans_and_rules() {
    let shop = Shop::new("echo $KEY > $KEY.txt; echo x > $KEY.rs; done_", APPROVES);
    let owner = r#"echo '{"type":"turn.completed","usage":{"input_tokens":40}}'
        if grep -q Impediments "$NOTES/product_owner--$RUN"; then scrumline sprint rule APP-1 --allow
        else scrumline sprint shape APP-1 --points 2 --scope '*.txt' --brief 'Shaped'; scrumline sprint shape APP-2 --points 1 --scope 'billing/**'; fi"#;
    shop.script("owner", owner);
    shop.configure("runner.agents.product_owner = { command = ['./owner'], env = ['NOTES'], output = 'codex' }");
    shop.add(2);
    let report = shop.run();
    assert_eq!(
        (
            numbers(&report["committed"]),
            &report["merged"]["points"],
            &report["planning_tokens"]
        ),
        (vec![1], &2.into(), &80.into())
    );
    assert!(shop.note("developer-APP-1-1").contains("Shaped"));
}
