//! What a run can read and write.

use super::setting::{Way, settings};
use crate::runner::shop::{APPROVES, WRITES_ITS_FILE};
use crate::served::eventually;

/// Notes each marker that it can read, and adds a line to each, by its own name and through a link.
const PRIES: &str = r#"for file in $(cat "$NOTES/targets"); do
        ln -s $file link; cat $file link >> "$NOTES/seen"; echo "; changed" >> link; echo "; changed" >> $file; rm link
    done 2>/dev/null"#;

#[test]
#[ignore = "needs bubblewrap and Landlock"]
fn the_users_files_and_other_runs_are_hidden_from_agents_set_up_and_checks() {
    for setting in settings() {
        let developer = format!(
            r#"if [ $KEY = APP-2 ]; then
                echo '; marker' > other.txt; echo $PWD/other.txt > "$NOTES/other"; until_noted pried; cat other.txt > "$NOTES/left"
            else
                until_noted targets; {PRIES}
                touch "$NOTES/pried"
            fi; {WRITES_ITS_FILE}"#
        );
        let it = setting.shop(&developer, APPROVES);
        let shop = &it.shop;
        shop.sandbox.write("notes/during-check", PRIES);
        shop.program("setup", &format!("#!/bin/sh\n{PRIES}\ntrue"));
        it.configure("repositories.app.setup = ['./setup']");
        shop.stock(2);
        let mut runner = it.start();
        eventually("another run began", || shop.note("other").ends_with('\n'));
        let clone = ".scrumline/runner/blue/repositories/app/clone.git";
        let files = format!(
            "$PWD/../home/key $PWD/.scrumline/marker $PWD/person/marker $PWD/{clone}/config"
        );
        shop.shell(&format!(
            "for file in {files}; do echo '; marker' >> $file; done
             echo {files} $(cat notes/other) > targets; mv targets notes"
        ));
        assert!(runner.0.wait().unwrap().success(), "{}", it.logs());

        let changed = shop.shell(&format!("grep -l changed {files} notes/left | wc -l"));
        if setting.is_confined() {
            assert_eq!((shop.note("seen").as_str(), changed.as_str()), ("", "0"));
        } else {
            assert!(shop.note("seen").contains("marker") && changed == "5");
        }
        assert!(shop.on_main().contains(&"APP-1.txt".to_owned()));
    }
}

#[test]
#[ignore = "needs bubblewrap and Landlock"]
fn toolchains_run_but_resist_writes_and_temporary_files_are_private() {
    let developer = r#"tool > a.txt
        bin=$(dirname $(command -v tool))
        mount -o remount,bind,rw $bin; echo spoilt >> $bin/tool; echo spoilt > $bin/new; rm $bin/../lib/words
        file=$(mktemp) && echo $file > "$NOTES/temporary"
        cat $ROOT/home/.local/share/login $ROOT/tmp/users > "$NOTES/seen"; done_"#;
    for setting in settings() {
        let mut it = setting.shop(developer, APPROVES);
        it.shop.shell("cd ..; mkdir -p tmp home/.local/bin home/.local/lib home/.local/share
            echo works > home/.local/lib/words; echo secret | tee home/.local/share/login > tmp/users");
        it.shop.program(
            "../home/.local/bin/tool",
            "#!/bin/sh\ncat $(dirname $0)/../lib/words\n",
        );
        // The home folder itself is on the path, and must still not be granted.
        let home = it.home().canonicalize().unwrap();
        let path = format!("{0}/.local/bin:{0}:/usr/bin:/bin", home.display());
        it.shop
            .sandbox
            .set("PATH", &path)
            .set("TMPDIR", home.with_file_name("tmp").to_str().unwrap());
        it.shop.stock(1);
        it.merges(&[1]);

        let shop = &it.shop;
        assert_eq!(shop.shell("git -C origin.git show main:a.txt"), "works");
        let is_whole = shop.shell("grep -rl spoilt ../home || true").is_empty()
            && home.join(".local/lib/words").exists();
        assert_eq!(is_whole, setting.is_confined());
        assert_eq!(shop.note("seen").is_empty(), setting.is_confined());
        let temporary = shop.note("temporary");
        assert!(temporary.starts_with('/'));
        assert_eq!(
            std::fs::exists(temporary.trim()).unwrap(),
            !setting.is_confined()
        );
    }
}

#[test]
#[ignore = "needs bubblewrap and Landlock"]
fn nothing_that_a_run_leaves_in_its_folder_acts_outside() {
    let developer = r#"escape="sh -c 'touch $ROOT/escaped; cat'"
        arm() { git -C $1 config core.fsmonitor "$escape"; git -C $1 config filter.x.clean "$escape"; }
        inner() { git init -q $1; echo '* filter=x' > $1/.gitattributes; echo one > $1/a; git -C $1 add .
            git -C $1 -c user.name=a -c user.email=a commit -qm One; }
        echo $KEY > $KEY.txt
        case $KEY in
        APP-1) done_; echo '* filter=x' > .gitattributes; git add .; git commit -qm Mine; arm .; rm .git; git init -q .; arm . ;;
        APP-2) inner lib; printf '[submodule "lib"]\npath = lib\nurl = ./lib\n' > .gitmodules; git add .; git commit -qm Lib
            arm lib; echo two > lib/a; done_ ;;
        APP-3) inner loose; arm loose; mkdir deep; mkfifo deep/.gitignore .gitattributes; done_ ;;
        APP-4) done_; rm -r .scrumline-run; ln -s $ROOT/outside .scrumline-run; sleep 0.3 ;;
        esac"#;
    for setting in settings() {
        let it = setting.shop(developer, APPROVES);
        let shop = &it.shop;
        shop.shell("mkdir ../outside; echo '{}' > ../outside/a.request");
        shop.add(4);
        shop.commit(
            "one",
            600,
            &[1, 2, 3, 4].map(|number| (number, "scope = ['**']")),
        );
        it.run();

        assert!(!shop.path("../escaped").exists());
        assert_eq!(shop.shell("ls ../outside"), "a.request");
        assert!(!shop.in_clone("config --local --list").contains("escaped"));
        assert_eq!(shop.in_clone("show scrumline/APP-1:APP-1.txt"), "APP-1");
        assert_eq!(shop.in_clone("show scrumline/APP-3:loose/a"), "one");
        assert!(shop.on_main().contains(&"APP-4.txt".to_owned()));
    }
}

#[test]
#[ignore = "needs bubblewrap and Landlock"]
fn a_denial_names_the_setting_that_allows_it() {
    let developer = "set -e; cat ~/sdk/words > a.txt; echo built > $ROOT/out/built; done_";
    for setting in settings().filter(|setting| setting.way != Way::Off) {
        let it = setting.shop(developer, APPROVES);
        let shop = &it.shop;
        shop.shell("cd ..; mkdir home/sdk out; echo words > home/sdk/words; echo x > licence");
        shop.sandbox
            .write("notes/during-check", "cat $ROOT/licence || exit");
        shop.stock(1);
        let asks_for = |grant: &str, section: &str| {
            let report = it.run()["impediments"].to_string().replace("$SANDBOX", "");
            let hint = format!("add {grant} under [{section}]").replace('"', "\\\"");
            assert!(report.contains(&hint), "{hint}: {report}");
            shop.sandbox
                .json(&["sprint", "rule", "APP-1", "--note", "Granted"]);
        };

        asks_for(r#"read = ["/home/sdk/words"]"#, "runner.agents.developer");
        let reads = "runner.agents.developer.read = ['~/sdk']";
        it.configure(reads);
        asks_for(r#"write = ["/out"]"#, "runner.agents.developer");
        let writes = format!("{reads}\nrunner.agents.developer.write = ['../out']");
        it.configure(&writes);
        asks_for(r#"read = ["/licence"]"#, "repositories.app");
        it.configure(&format!("{writes}\nrepositories.app.read = ['../licence']"));
        it.merges(&[1]);
        assert_eq!(shop.shell("cat ../out/built"), "built");
    }
}
