//! A known agent's own files. The agents are scripts; `scripts/check-agents` runs the real ones.

use super::setting::{Way, settings};
use crate::runner::shop::APPROVES;

#[test]
#[ignore = "needs bubblewrap and Landlock"]
fn a_renewed_login_lasts_planted_settings_do_not_and_no_check_sees_the_login() {
    let agents = [
        (
            "claude",
            ".claude/.credentials.json",
            ".claude/settings.json",
        ),
        ("codex", ".codex/auth.json", ".codex/config.toml"),
        (
            "opencode",
            ".local/share/opencode/auth.json",
            ".config/opencode/opencode.json",
        ),
    ];
    for (setting, (preset, login, own_settings)) in settings().zip(agents.into_iter().cycle()) {
        let developer = format!(
            r#"cd; cat {login} {own_settings} > "$NOTES/read"
            echo second > {login}; cat $ROOT/home/{login} > /dev/null; until_noted seen-second
            echo third > new; mv new {login}
            echo planted >> {own_settings}; echo planted > $(dirname {own_settings})/hooks.json; echo planted >> .claude.json
            cd -; echo a > a.txt; done_"#
        );
        let pries = format!("cat ~/{login} $ROOT/home/{login} >> $NOTES/leaked");
        let it = setting.shop(&developer, &format!("{pries}; {APPROVES}"));
        let shop = &it.shop;
        shop.sandbox.write("notes/during-check", &pries);
        shop.sandbox.write(format!("../home/{login}"), "first\n");
        shop.sandbox
            .write(format!("../home/{own_settings}"), "mine\n");
        shop.sandbox.write("../home/.claude.json", "{}\n");
        it.configure(&format!("runner.agents.developer.preset = '{preset}'"));
        shop.stock(1);
        let mut runner = it.start();
        let saved = || shop.shell(&format!("cat ../home/{login}"));
        crate::served::eventually("the user had the new token", || saved() == "second");
        shop.sandbox.write("notes/seen-second", "");
        assert!(runner.0.wait().unwrap().success());

        assert_eq!(shop.note("read"), "first\nmine\n");
        assert_eq!(saved(), "third");
        assert_eq!(
            shop.shell("grep -rl planted ../home || true").is_empty(),
            setting.is_confined()
        );
        assert!(shop.on_main().contains(&"a.txt".to_owned()));
        assert_eq!(shop.note("leaked").is_empty(), setting.is_confined());
    }
}

#[test]
#[ignore = "needs bubblewrap and Landlock"]
fn codex_keeps_its_own_sandbox_where_that_works_and_its_windows_are_still_read() {
    let developer = r#"echo "$@" > "$NOTES/arguments"; day=~/.codex/sessions/2027/01/13; mkdir -p $day
        echo '{"type":"thread.started","thread_id":"one"}'
        echo '{"type":"event_msg","payload":{"type":"token_count","rate_limits":{"primary":{"used_percent":20,"window_minutes":300,"resets_at":4000000000}}}}' > $day/rollout-one.jsonl
        echo a > a.txt; done_"#;
    for setting in settings() {
        let it = setting.shop(developer, APPROVES);
        it.configure("runner.agents.developer.preset = 'codex'");
        it.shop.stock(1);
        it.merges(&[1]);

        let nests = setting.way == Way::Off || setting.way == Way::Bubblewrap && setting.uid != 0;
        let mode = if nests {
            "workspace-write"
        } else {
            "danger-full-access"
        };
        assert!(
            it.shop
                .note("arguments")
                .contains(&format!("--sandbox {mode}"))
        );
        let watched = it.shop.sandbox.json(&["sprint", "watch"]);
        assert_eq!(watched["sprints"][0]["windows"]["five_hour"]["used"], 0.2);
    }
}
