//! The stylesheet, the script and the icon, which are part of the binary.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::LazyLock;

use axum::extract::Path;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};

macro_rules! joined {
    ($($file:literal),*) => { concat!($(include_str!(concat!("../../assets/", $file))),*) };
}

const STYLE: &str = joined!(
    "base.css",
    "layout.css",
    "board.css",
    "item.css",
    "today.css",
    "decisions.css",
    "sprint.css"
);
const SCRIPT: &str = joined!("live.js", "forms.js", "moving.js", "keys.js", "sprint.js");
const ICON: &str = joined!("icon.svg");
pub(super) const SYMBOLS: &str = joined!("symbols.svg");

/// In each address, so that browsers may keep a file for good.
pub(super) static FINGERPRINT: LazyLock<String> = LazyLock::new(|| {
    let mut hasher = DefaultHasher::new();
    (STYLE, SCRIPT, ICON).hash(&mut hasher);
    format!("{:x}", hasher.finish())
});

pub(super) async fn serve(Path(name): Path<String>) -> Response {
    let (kind, content) = match name.as_str() {
        "app.css" => ("text/css; charset=utf-8", STYLE),
        "app.js" => ("text/javascript; charset=utf-8", SCRIPT),
        "icon.svg" => ("image/svg+xml", ICON),
        _ => return StatusCode::NOT_FOUND.into_response(),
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
