//! Sockets, ports and the end of a run.

use std::fs::File;
use std::net::TcpListener;
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixListener};

use super::setting::{Confined, Way, settings};
use crate::runner::shop::{APPROVES, WRITES_ITS_FILE};
use crate::served::eventually;

#[test]
#[ignore = "needs bubblewrap and Landlock"]
fn local_sockets_refuse_or_the_level_says_partial() {
    for setting in settings() {
        let name = format!("scrumline-test-{:x}", fastrand::u64(..));
        let developer = format!(
            r#"for address in "'$ROOT/socket'" "'\0{name}'"; do
                python3 -c "import socket; socket.socket(socket.AF_UNIX).connect($address)" && echo >> "$NOTES/reached"
            done; {WRITES_ITS_FILE}"#
        );
        let it = setting.shop(&developer, APPROVES);
        let _by_path = UnixListener::bind(it.shop.path("../socket")).unwrap();
        let _by_name =
            UnixListener::bind_addr(&SocketAddr::from_abstract_name(name).unwrap()).unwrap();
        it.shop.stock(1);
        let level = it.merges(&[1])["sandbox"].take();

        assert_eq!(
            level["mechanism"],
            format!("{:?}", setting.way).to_lowercase()
        );
        let reached = it.shop.note("reached").len();
        if setting.is_confined() {
            assert!(reached == 0 || level["partial"] == true);
        } else {
            assert_eq!(reached, 2);
        }
    }
}

#[test]
#[ignore = "needs bubblewrap and Landlock"]
fn with_no_network_two_checks_bind_one_port_and_reach_no_server() {
    for setting in settings() {
        let server = TcpListener::bind("127.0.0.1:0").unwrap();
        let port = server.local_addr().unwrap().port();
        // The second story is built once the first is being checked, and neither check ends before both hold the port.
        let it = setting.shop(
            &format!("[ $KEY = APP-1 ] || until_noted tried; {WRITES_ITS_FILE}"),
            APPROVES,
        );
        let shop = &it.shop;
        shop.sandbox.write(
            "notes/during-check",
            format!(
                r#"python3 -c "
import os, socket, time
os.chdir('$NOTES')
if socket.socket().connect_ex(('127.0.0.1', {port})) == 0:
    open('reached', 'w'); open('tried', 'w'); exit()
held = socket.create_server(('127.0.0.1', {port}))
open('bound', 'a').write('x'); open('tried', 'w')
while os.path.getsize('bound') < 2: time.sleep(0.05)" || exit"#
            ),
        );
        shop.stock(2);
        it.configure("repositories.app.network = 'none'\nrunner.check_limit = '30s'");
        shop.shell("sed -i /runner.checks/d scrumline.toml");
        if setting.way != Way::Bubblewrap {
            let refused = it.attempt();
            assert!(
                refused.status == 3 && refused.stderr.contains("no_sandbox"),
                "{refused}"
            );
            assert_eq!(shop.note("runs"), "");
            it.configure("");
        }
        it.merges(&[1, 2]);
        assert_eq!(
            shop.path("notes/reached").exists(),
            setting.way != Way::Bubblewrap
        );
        assert_eq!(
            shop.note("bound").len() >= 2,
            setting.way == Way::Bubblewrap
        );
    }
}

/// Every process of the run inherits a lock.
const HOLDS_A_LOCK: &str = r#"exec 9> "$NOTES/lock"; flock -s 9"#;

fn has_ended(it: &Confined) -> bool {
    File::open(it.shop.path("notes/lock"))
        .unwrap()
        .try_lock()
        .is_ok()
}

#[test]
#[ignore = "needs bubblewrap and Landlock"]
fn a_stop_is_graceful() {
    let developer = format!(
        "{HOLDS_A_LOCK}; trap 'sleep 0.2; echo tidied > a.txt; exit 0' INT; setsid sleep 300 & while :; do sleep 0.05; done"
    );
    for setting in settings() {
        let it = setting.shop(&developer, APPROVES);
        it.configure("runner.grace = '10s'\nrunner.agents.developer.time_limit = '2s'");
        it.shop.stock(1);
        it.merges(&[]);
        assert_eq!(it.shop.in_clone("show scrumline/APP-1:a.txt"), "tidied");
        assert!(has_ended(&it));
    }
}

#[test]
#[ignore = "needs bubblewrap and Landlock"]
fn killing_the_runner_or_the_guard_leaves_no_process_and_loses_no_commit() {
    for setting in settings() {
        // Only bubblewrap can end a process that has left its group once the guard is gone.
        let apart = if setting.way == Way::Bubblewrap {
            "setsid"
        } else {
            "[ $RUN = 2 ] || setsid"
        };
        let developer = format!(
            r#"[ $RUN = 3 ] && {{ done_; exit; }}
            {HOLDS_A_LOCK}; echo $RUN > $RUN.txt; git add .; git commit -qm Mine; git rev-parse HEAD >> "$NOTES/commits"
            trap '' TERM; {apart} sleep 300 & touch "$NOTES/waits-$RUN"; hang"#
        );
        let it = setting.shop(&developer, APPROVES);
        let shop = &it.shop;
        shop.stock(1);
        for run in [1, 2] {
            let runner = it.start();
            eventually("the agent waited", || {
                shop.path(&format!("notes/waits-{run}")).exists()
            });
            assert!(!has_ended(&it));
            if run == 2 {
                // Stopped first, so that it cannot react. Its only child is the guard.
                shop.shell(&format!(
                    "kill -STOP {0}; kill -KILL $(ps -o pid= --ppid {0})",
                    runner.0.id()
                ));
            }
            drop(runner);
            eventually("every process ended", || has_ended(&it));
        }
        it.merges(&[1]);
        assert_eq!(
            shop.shell("git -C origin.git show main:1.txt main:2.txt"),
            "1\n2"
        );
        for commit in shop.note("commits").lines() {
            shop.in_clone(&format!("cat-file -e {commit}"));
        }
    }
}
