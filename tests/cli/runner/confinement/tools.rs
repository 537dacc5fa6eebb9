//! Real package managers, which fetch from a mirror on loopback.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use super::setting::settings;
use crate::runner::shop::APPROVES;

const PASSWORD: &str = "the-users-password";

/// Makes a package for npm and one for Cargo, a project that needs both, and the user's settings for the mirror.
const PROJECT: &str = r#"mkdir -p ../mirror/crates/le/ft ../home/.cargo package left-1.0.0/src person/src
    echo '{"name":"left","version":"1.0.0"}' > package/package.json; echo 'module.exports = 7' > package/index.js
    tar czf ../mirror/left.tgz package
    echo '{"name":"left","dist-tags":{"latest":"1.0.0"},"versions":{"1.0.0":{"name":"left","version":"1.0.0","dist":
        {"tarball":"http://MIRROR/left.tgz","shasum":"'$(sha1sum < ../mirror/left.tgz | cut -c-40)'"}}}}' > ../mirror/left
    printf '[package]\nname = "left"\nversion = "1.0.0"\nedition = "2021"\n' > left-1.0.0/Cargo.toml
    echo 'pub const N: u8 = 7;' > left-1.0.0/src/lib.rs; tar czf ../mirror/left.crate left-1.0.0
    echo '{"dl":"http://MIRROR/{crate}.crate"}' > ../mirror/crates/config.json
    echo '{"name":"left","vers":"1.0.0","deps":[],"features":{},"cksum":"'$(sha256sum < ../mirror/left.crate | cut -c-64)'"}' \
        > ../mirror/crates/le/ft/left

    printf 'registry=http://MIRROR/\n//MIRROR/:_authToken=PASSWORD\naudit=false\nupdate-notifier=false\n' > ../home/.npmrc
    printf 'source.crates-io.replace-with = "ours"\nsource.ours.registry = "sparse+http://MIRROR/crates/"
        registry.token = "PASSWORD"\n' > ../home/.cargo/config.toml
    echo 'registry.token = "PASSWORD"' > ../home/.cargo/credentials.toml

    cd person
    echo '{"scripts":{"test":"node test.js"},"dependencies":{"left":"1"}}' > package.json
    echo 'process.exit(require("left") - 7)' > test.js
    printf '[package]\nname = "app"\nversion = "1.0.0"\nedition = "2021"\n[dependencies]\nleft = "1"\n' > Cargo.toml
    echo 'fn main() { assert_eq!(left::N, 7) }' > src/main.rs; printf 'node_modules\ntarget\n.venv\n' > .gitignore
    git add .; git commit -qm Project; git push -q
    # The settings lie in the user's own checkout, above the worktrees.
    cp -r Cargo.toml src package.json .."#;

const DEVELOPER: &str = r#"set -e; echo "$HTTPS_PROXY" > "$NOTES/proxy"
    cat ~/.npmrc ~/.cargo/*.toml > "$NOTES/settings"
    npm test; python3 -m venv .venv; .venv/bin/pip --version
    echo a > a.txt; git add a.txt; git stash -q; git stash pop -q; git commit -qm Mine; git diff origin/main --stat
    done_"#;

/// Serves a folder, and notes the path of each request.
fn mirror(folder: PathBuf) -> (String, Arc<Mutex<Vec<String>>>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    let asked = Arc::new(Mutex::new(Vec::new()));
    let noted = asked.clone();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
            let Some(path) = head.first().and_then(|line| line.split(' ').nth(1)) else {
                continue;
            };
            let file = std::fs::read(folder.join(&path[1..]));
            let status = if file.is_ok() {
                "200 OK"
            } else {
                "404 Not Found"
            };
            let body = file.unwrap_or_default();
            let head = format!(
                "HTTP/1.1 {status}\r\nconnection: close\r\ncontent-length: {}\r\n\r\n",
                body.len()
            );
            noted.lock().unwrap().push(path.to_owned());
            let _ = stream.write_all(&[head.as_bytes(), &body].concat());
        }
    });
    (address, asked)
}

#[test]
#[ignore = "needs bubblewrap, Landlock, npm and Python"]
fn git_npm_cargo_and_pip_work_with_the_users_mirror_and_without_their_credentials() {
    for setting in settings() {
        let mut it = setting.shop(DEVELOPER, APPROVES);
        let (address, asked) = mirror(it.shop.path("../mirror"));
        let cargos = PathBuf::from(env!("CARGO")).with_file_name("");
        it.shop
            .sandbox
            .set(
                "PATH",
                &format!("{}:/usr/local/bin:/usr/bin:/bin", cargos.display()),
            )
            .set("HTTPS_PROXY", &format!("http://ana:{PASSWORD}@{address}"))
            .set("NO_PROXY", "127.0.0.1");
        let shop = &it.shop;
        shop.shell(
            &PROJECT
                .replace("MIRROR", &address)
                .replace("PASSWORD", PASSWORD),
        );
        shop.sandbox.write(
            "notes/during-check",
            "npm test && cargo run --offline || exit",
        );
        // Both write a lock file, which is no part of any story.
        it.configure("repositories.app.setup = ['sh', '-c', 'npm install && cargo fetch']");
        shop.stock(1);
        it.merges(&[1]);
        let fetched = || {
            asked
                .lock()
                .unwrap()
                .iter()
                .filter(|path| path.contains("/left."))
                .count()
        };
        let at_first = fetched();

        assert!(at_first >= 2 && !shop.on_main().iter().any(|file| file.contains("lock")));
        assert_eq!(
            shop.note("settings").contains(PASSWORD),
            !setting.is_confined()
        );
        if setting.is_confined() {
            assert_eq!(shop.note("proxy").trim(), format!("http://{address}"));
            assert_eq!(shop.shell("ls -A ../home | xargs"), ".cargo .npmrc");
        }
        shop.script("developer", "echo b > b.txt; done_");
        shop.add(1);
        shop.commit("two", 600, &[(2, "")]);
        it.merges(&[2]);
        assert_eq!(fetched(), at_first, "the cache was not used");
    }
}
