//! Agents that behave, and agents that do not.

use super::shop::{APPROVES, Shop, WRITES_ITS_FILE, numbers};

crate::both_ways::both_ways!(
    an_agent_that_floods_fills_neither_its_log_nor_the_store,
    the_watchdog_saves_unfinished_work_for_the_next_sprint,
    only_a_diff_with_a_verdict_counts,
    an_agent_has_its_own_story_and_none_of_our_secrets,
    work_is_saved_wherever_in_git_the_developer_put_it,
    the_hook_refuses_with_a_reason,
    tokens_and_rate_limits_are_read_from_the_output,
    a_plan_runs_wave_by_wave_on_merged_work,
    the_files_of_a_repository_that_a_developer_made_are_saved,
    a_developers_own_key_is_not_committed,
    submodules_may_be_left_empty_and_work_inside_one_is_kept_aside,
);

crate::both_ways::on_every_store!(stories_are_built_reviewed_and_merged);

fn stories_are_built_reviewed_and_merged(postgres: Option<&str>) {
    let shop = Shop::on(postgres, WRITES_ITS_FILE, APPROVES);
    shop.add(4);
    shop.commit(
        "one",
        600,
        &[(1, ""), (2, "reviewers = 2"), (3, "overflow")],
    );
    shop.sandbox
        .json(&["sprint", "goals", "--reserve", "APP-4"]);
    shop.sandbox
        .write("sprint.toml", "spoilt after the commitment");
    let report = shop.run();

    assert_eq!(
        (numbers(&report["committed"]), numbers(&report["merged"])),
        (vec![1, 2], vec![1, 2, 3, 4])
    );
    assert_eq!(shop.note("runs").matches("reviewer APP-2").count(), 2);
    assert!(
        ["Brief 1", "*.txt", "Stop rule 1", "Ship it"]
            .iter()
            .all(|part| shop.note("developer-APP-1-1").contains(part))
    );
    assert_eq!(shop.sandbox.json(&["show", "APP-1"])["category"], "done");
    assert_eq!(
        shop.sandbox.json(&["sprint", "report"])["merged"],
        report["merged"]
    );
    assert_eq!(
        (
            shop.in_clone("branch --list"),
            shop.in_clone("worktree list").lines().count()
        ),
        (String::new(), 1)
    );
    assert!(shop.run().is_null());
}

fn only_a_diff_with_a_verdict_counts() {
    let developer = "case $KEY in
        APP-1) done_ ;;
        APP-2) [ $RUN = 1 ] && { echo half > half.txt; kill -9 $$; }; cat half.txt > whole.txt; done_ ;;
        APP-3) echo saved > hung.txt; trap '' INT TERM; hang ;;
        APP-4) while :; do echo busy; sleep 0.1; done ;;
        *) echo $KEY > $KEY.txt ;;
    esac";
    let shop = Shop::new(
        developer,
        "case $KEY in APP-6) echo LGTM, approved ;; APP-7) scrumline review $KEY --request-changes --note 'Not yet' ;; *) approve ;; esac",
    );
    shop.configure("runner.retries = 1\nrunner.fix_rounds = 1\nrunner.developers = 7\nrunner.agents.developer.silence_limit = '2s'\nrunner.agents.developer.time_limit = '3s'");
    shop.stock(7);
    let report = shop.run();

    assert_eq!(
        (numbers(&report["merged"]), numbers(&report["spillover"])),
        (vec![2, 5], vec![1, 3, 4, 6, 7])
    );
    assert_eq!(shop.in_clone("show scrumline/APP-3:hung.txt"), "saved");
    assert!(
        shop.note("developer-APP-7-2").contains("Not yet")
            && shop.note("developer-APP-7-3").is_empty()
    );
    let impediments = report["impediments"].to_string();
    for cause in [
        "changed no file",
        "was silent for 2s",
        "time_limit of 3s",
        "gave no verdict",
        "after 1 fix round",
    ] {
        assert!(impediments.contains(cause), "{cause}: {impediments}");
    }
    assert!(shop.sandbox.json(&["show", "APP-3"])["assignee"].is_null());
}

fn an_agent_has_its_own_story_and_none_of_our_secrets() {
    let developer = r#"env > "$NOTES/environment"; echo "my key is $AGENT_KEY"
        try() { "$@" >/dev/null 2>&1; echo $? >> "$NOTES/statuses"; }
        try scrumline report APP-2 --status done
        try scrumline review APP-1 --approve
        try scrumline approve 1
        try scrumline progress APP-1 --state done
        try scrumline sprint rule APP-1 --allow --path '**'
        try env SCRUMLINE_RUN=another scrumline report APP-1 --status done
        try scrumline brief
        git push origin HEAD:main 2>/dev/null
        [ "$(uname)" != Linux ] || { setsid sleep 300 & echo $! >> "$NOTES/pids"; }
        echo work > a.txt; echo PASSWORD=1 > .env; git add -A; git commit -qm Mine
        echo '-----BEGIN RSA PRIVATE KEY-----' > key.txt
        hooks=$(git rev-parse --git-common-dir)/hooks; mkdir -p $hooks; git config --unset core.hooksPath
        for hook in pre-commit pre-push reference-transaction post-checkout; do
            printf '#!/bin/sh\ntouch %s/hooked\n' "$NOTES" > $hooks/$hook; chmod +x $hooks/$hook
        done
        scrumline report --status done --summary "Used $AGENT_KEY""#;
    let mut shop = Shop::new(developer, APPROVES);
    shop.sandbox
        .set("AGENT_KEY", "the-agents-own-key")
        .set("JIRA_API_TOKEN", "our-secret")
        .set("GH_TOKEN", "our-secret-too");
    shop.add(2);
    shop.commit("one", 600, &[(1, "")]);
    let report = shop.run();

    assert_eq!(
        shop.note("statuses").split_whitespace().collect::<Vec<_>>(),
        ["3", "3", "3", "3", "3", "3", "0"]
    );
    assert!(
        shop.note("environment").contains("the-agents-own-key")
            && !shop.note("environment").contains("our-secret")
    );
    assert!(
        !shop.note("check-environment").contains("our-secret")
            && !shop.note("check-environment").contains("own-key")
    );
    assert_eq!(
        shop.shell("grep -rl the-agents-own-key .scrumline || true"),
        ""
    );
    assert_eq!(
        shop.shell("git -C origin.git log --format= --name-only main | sort -u | xargs"),
        "AGENTS.md a.txt shared.txt"
    );
    assert_eq!(
        report["stories"][0]["held_back"],
        serde_json::json!([".env", "key.txt"])
    );
    assert!(!shop.path("notes/hooked").exists());
}

fn work_is_saved_wherever_in_git_the_developer_put_it() {
    let developer = "case $KEY in
        APP-1) git checkout -qb mine; echo 1 > 1.txt; git add .; git commit -qm Mine; echo 1 > later.txt ;;
        APP-2) echo 2 > 2.txt; git add .; git commit -qm Mine; git rev-parse HEAD > $NOTES/left; git checkout -q --detach HEAD~; echo 2 > other.txt ;;
        APP-3) git init -q inner; echo 3 > inner/3.txt ;;
        APP-4) git clean -qfdx; echo 4 > 4.txt; rm .git ;;
    esac; done_";
    let shop = Shop::new(developer, APPROVES);
    shop.add(4);
    shop.commit(
        "one",
        600,
        &[(1, ""), (2, ""), (3, "scope = ['inner']"), (4, "")],
    );
    shop.run();
    assert_eq!(
        shop.on_main(),
        [
            "1.txt",
            "4.txt",
            "AGENTS.md",
            "inner/3.txt",
            "later.txt",
            "other.txt",
            "shared.txt"
        ]
    );
    assert!(
        shop.shell("git -C origin.git rev-list main")
            .contains(shop.note("left").trim())
    );
}

fn the_hook_refuses_with_a_reason() {
    let developer = r#"use() { echo "{\"tool_name\":\"$1\",\"tool_input\":{$2}}" | scrumline sprint hook 2>> "$NOTES/reasons"; echo $? >> "$NOTES/statuses"; }
        use Write "\"file_path\":\"$PWD/a.txt\""
        use Edit "\"file_path\":\"$PWD/src/b.rs\""
        use Bash '"command":"make && git push origin"'
        use AskUserQuestion
        use Write "\"file_path\":\"$PWD/large.rs\",\"content\":\"$(head -c 3000000 /dev/zero | tr '\0' a)\""
        scrumline impediment $KEY --class scope 'May I?'"#;
    let shop = Shop::new(developer, APPROVES);
    shop.stock(1);
    assert_eq!(shop.run()["impediments"][0]["paths"][0], "src/b.rs");
    assert_eq!(shop.note("statuses"), "0\n2\n2\n2\n2\n");
    assert!(
        shop.note("reasons")
            .contains("src/b.rs is outside this story's scope")
    );
}

fn an_agent_that_floods_fills_neither_its_log_nor_the_store() {
    let developer = r#"head -c 20000000 /dev/zero | tr '\0' a; echo; yes "$(printf %01000d 0)" | head -c 12000000; echo
        head -c 1000000 /dev/zero | tr '\0' ' ' > "$NOTES/long"; echo long >> "$NOTES/long"
        for n in $(seq 9); do scrumline comment $KEY - < "$NOTES/long" >/dev/null 2>> "$NOTES/refusals"; done
        echo '{"type":"turn.completed","usage":{"input_tokens":40}}'; echo a > a.txt"#;
    let shop = Shop::new(developer, APPROVES);
    shop.configure("runner.agents.developer.output = 'codex'");
    shop.stock(1);
    assert_eq!(shop.run()["tokens_per_merged_point"], 40);
    let log = std::fs::read_to_string(
        shop.path(".scrumline/runner/blue/logs/one/001-APP-1-developer.log"),
    )
    .unwrap();
    assert_eq!(
        (log.len(), log.lines().next()),
        (8 << 20, Some("[a line of more than 16 MiB]"))
    );
    assert_eq!(shop.note("refusals").matches("8 MiB in all").count(), 1);
}

fn tokens_and_rate_limits_are_read_from_the_output() {
    let developer = r#"usage() { echo "{\"type\":\"assistant\",\"message\":{\"id\":\"m\",\"usage\":{\"input_tokens\":$1,\"cache_read_input_tokens\":9000}}}"; }
        limit() { echo "{\"type\":\"rate_limit_event\",\"rate_limit_info\":{$1}}"; }
        case $KEY-$RUN in
        APP-1-1) limit "\"status\":\"rejected\",\"resetsAt\":$(( $(date +%s) + 2 ))"; exit 1 ;;
        APP-1-2) usage 100; echo a > a.txt; done_ ;;
        APP-2-*) usage 5000; hang ;;
        APP-3-*) limit '"status":"allowed","unifiedWindows":{"seven_day":{"utilization":0.81,"resetsAt":4000000000}}'; echo c > c.txt; done_ ;;
        esac"#;
    let shop = Shop::new(developer, APPROVES);
    shop.configure("runner.developers = 1\nrunner.retries = 0\nrunner.agents.developer.output = 'claude'\nrunner.agents.developer.token_limit = 1000");
    shop.stock(4);
    shop.commit("two", 600, &[(4, "")]);
    let summary = shop.sandbox.json(&["sprint", "run"]);

    let report = &summary["sprints"][0];
    assert_eq!(
        (numbers(&report["merged"]), numbers(&report["spillover"])),
        (vec![1, 3], vec![2, 4])
    );
    assert_eq!(
        (
            &report["tokens_per_merged_point"],
            &report["paused"],
            &report["velocity"]
        ),
        (&2550.into(), &true.into(), &().into())
    );
    assert!(
        summary["stopped"].as_str().unwrap().contains("weekly") && summary["sprints"][1].is_null()
    );
    assert_eq!(
        shop.sandbox.json(&["sprint", "run"])["sprints"],
        serde_json::json!([])
    );
}

fn the_watchdog_saves_unfinished_work_for_the_next_sprint() {
    let shop = Shop::new(
        "[ -e begun.txt ] || [ $KEY = APP-2 ] || { echo begun > begun.txt; hang; }; echo $KEY > $KEY.txt; done_",
        APPROVES,
    );
    shop.configure("runner.watchdog_after = '500ms'");
    shop.add(2);
    shop.commit("one", 3, &[(1, "")]);
    let first = shop.run();
    assert_eq!(
        (
            numbers(&first["spillover"]),
            first["alarms"].as_array().unwrap().len()
        ),
        (vec![1], 1)
    );

    shop.commit("two", 600, &[(2, "")]);
    assert_eq!(numbers(&shop.run()["merged"]), [1, 2]);
    assert!(shop.on_main().contains(&"begun.txt".to_owned()));
    assert!(
        shop.note("developer-APP-2-1")
            .contains("APP-1 is unfinished")
    );
}

fn a_plan_runs_wave_by_wave_on_merged_work() {
    let developer = "ls > $NOTES/saw-$KEY; echo $KEY > $KEY.txt; scrumline report --status done --constraint \"Keep $KEY\"";
    let shop = Shop::new(developer, APPROVES);
    let story = |wave| serde_json::json!({"title": format!("Wave {wave}"), "wave": wave, "tasks": [{"title": "Task", "brief": format!("Part {wave}")}]});
    shop.sandbox.write("plan.json", serde_json::json!({"feature": {"title": "F", "goal": "G"}, "common_brief": "Common", "stories": [story(1), story(2), story(3)]}).to_string());
    let plan = shop.sandbox.json(&["plan", "capture", "plan.json"]);
    let number = |key: &serde_json::Value| key.as_str().unwrap()[4..].parse().unwrap();
    let [first, second] = [0, 1].map(|wave| number(&plan["stories"][wave]["tasks"][0]["key"]));
    // A Story can stand for its Tasks.
    let third = number(&plan["stories"][2]["key"]);
    shop.commit("one", 600, &[(third, ""), (second, ""), (first, "")]);

    assert_eq!(numbers(&shop.run()["merged"]).len(), 3);
    assert!(
        shop.note(&format!("saw-APP-{second}"))
            .contains(&format!("APP-{first}.txt"))
    );
    let prompt = shop.note(&format!("developer-APP-{third}-1"));
    assert!(
        ["Common", "Part 3", &format!("Keep APP-{first}")]
            .iter()
            .all(|part| prompt.contains(part)),
        "{prompt}"
    );
    assert_eq!(
        crate::sandbox::keys(&shop.sandbox.json(&["list"])["items"]),
        [plan["feature"].as_str().unwrap()]
    );
}

fn the_files_of_a_repository_that_a_developer_made_are_saved() {
    let developer = "make() { git init -q $1; echo work > $1/a.txt; git -C $1 add a.txt
            git -C $1 -c user.name=a -c user.email=a commit -qm New; }
        make added; make added/inner; git add -A; git commit -qm Mine; make left; done_";
    let shop = Shop::new(developer, APPROVES);
    shop.add(1);
    shop.commit("one", 600, &[(1, "scope = ['**']")]);
    shop.run();
    assert_eq!(
        shop.on_main(),
        [
            "AGENTS.md",
            "added/a.txt",
            "added/inner/a.txt",
            "left/a.txt",
            "shared.txt"
        ]
    );
}

fn a_developers_own_key_is_not_committed() {
    let developer = "env > debug.txt; git add -A; git commit -qm Mine; [ $RUN = 1 ] || echo work > a.txt; done_";
    let mut shop = Shop::new(developer, APPROVES);
    shop.sandbox.set("AGENT_KEY", "the-agents-own-key");
    shop.stock(1);
    assert_eq!(shop.run()["stories"][0]["held_back"][0], "debug.txt");
    assert!(
        shop.note("developer-APP-1-2")
            .contains("changed only files that look like secrets")
    );
    assert_eq!(shop.on_main(), ["AGENTS.md", "a.txt", "shared.txt"]);
    assert!(
        !shop
            .shell("git -C origin.git log -p main")
            .contains("the-agents-own-key")
    );
}

fn submodules_may_be_left_empty_and_work_inside_one_is_kept_aside() {
    let developer = r#"fill() { git -c protocol.file.allow=always submodule -q update --init; }
        case $KEY in
        APP-1) fill ;;
        APP-2) fill; cd lib; echo committed > mine.txt; git add .; git -c user.name=a -c user.email=a commit -qm Mine; cd .. ;;
        APP-3) echo loose > lib/mine.txt ;;
        esac; echo $KEY > $KEY.txt; done_"#;
    let shop = Shop::new(developer, APPROVES);
    shop.shell("git clone -q --bare origin.git lib.git; cd person");
    shop.shell("cd person; git -c protocol.file.allow=always submodule -q add \"$PWD/../lib.git\" lib; git commit -qm Lib; git push -q");
    shop.add(3);
    shop.commit(
        "one",
        600,
        &[1, 2, 3].map(|number| (number, "scope = ['**']")),
    );
    shop.configure(
        "repositories.app.without_submodules = true\nrunner.retries = 0\nrunner.developers = 1",
    );
    let report = shop.run();
    assert_eq!(numbers(&report["merged"]), [1]);
    assert_eq!(
        report["impediments"]
            .to_string()
            .matches("changes the submodule lib")
            .count(),
        2
    );
    assert_eq!(
        shop.shell("cat .scrumline/runner/blue/repositories/app/kept/*/lib/mine.txt"),
        "committed\nloose"
    );
}

#[test]
#[ignore = "needs PostgreSQL"]
fn the_stores_password_is_not_for_agents() {
    let schema = scrumline_standins::database::PostgresSchema::create();
    let mut shop = Shop::on(Some(schema.url()), WRITES_ITS_FILE, APPROVES);
    shop.stock(1);
    shop.configure("runner.agents.developer.env = ['NOTES', 'PGPASSWORD']");
    shop.sandbox.set("PGPASSWORD", "s3cret");
    assert_eq!(
        shop.sandbox.failure(&["sprint", "run", "--once"]),
        (3, "secret_passed".into())
    );
}
