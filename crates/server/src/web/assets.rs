//! The stylesheet, the scripts and the icon, which are part of the binary.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::LazyLock;

use axum::extract::Path;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};

macro_rules! joined {
    ($($file:literal),* $(,)?) => { concat!($(include_str!(concat!("../../assets/", $file))),*) };
}

macro_rules! named {
    ($($file:literal),* $(,)?) => { &[$(($file, joined!($file))),*] };
}

const STYLE: &str = joined!(
    "base.css",
    "layout.css",
    "live.css",
    "board.css",
    "lists.css",
    "item.css",
    "today.css",
    "decisions.css",
    "planning.css",
    "sprint.css",
    "review.css",
);

/// JavaScript modules. Every page loads them all, and each imports what it needs of the others.
#[rustfmt::skip]
const SCRIPTS: &[(&str, &str)] = named!(
    "calls.js",
    "changes.js",
    "chooser.js",
    "conflicts.js",
    "copying.js",
    "creating.js",
    "dom.js",
    "drafts.js",
    "editing.js",
    "forms.js",
    "item.js",
    "keys.js",
    "live.js",
    "merge.js",
    "moving.js",
    "notices.js",
    "palette.js",
    "planning.js",
    "pointer.js",
    "recall.js",
    "selection.js",
    "review.js",
    "sprint.js",
    "suggestions.js",
    "uploads.js",
);

const JAVASCRIPT: &str = "text/javascript; charset=utf-8";
const ICON: &str = joined!("icon.svg");
pub(super) const SYMBOLS: &str = joined!("symbols.svg");

/// In each address, so that browsers may keep a file for good.
pub(super) static FINGERPRINT: LazyLock<String> = LazyLock::new(|| {
    let mut hasher = DefaultHasher::new();
    (STYLE, SCRIPTS, ICON).hash(&mut hasher);
    format!("{:x}", hasher.finish())
});

/// The fingerprint is the modules' folder, so that their imports of each other carry it too.
static IMPORTS: LazyLock<String> = LazyLock::new(|| {
    let import = |(name, _): &(&str, &str)| format!("import \"./{}/{name}\";\n", *FINGERPRINT);
    SCRIPTS.iter().map(import).collect()
});

pub(super) async fn serve(Path(path): Path<String>) -> Response {
    let (kind, content) = match path.as_str() {
        "app.css" => ("text/css; charset=utf-8", STYLE),
        "app.js" => (JAVASCRIPT, IMPORTS.as_str()),
        "icon.svg" => ("image/svg+xml", ICON),
        other => match script_at(other) {
            Some(script) => (JAVASCRIPT, script),
            None => return StatusCode::NOT_FOUND.into_response(),
        },
    };
    (
        [
            (header::CONTENT_TYPE, kind),
            (header::CACHE_CONTROL, "max-age=31536000, immutable"),
        ],
        content,
    )
        .into_response()
}

fn script_at(path: &str) -> Option<&'static str> {
    let wanted = path.strip_prefix(FINGERPRINT.as_str())?.strip_prefix('/')?;
    let (_, script) = SCRIPTS.iter().find(|(name, _)| *name == wanted)?;
    Some(script)
}
