//! Attachments, in and out.

use axum::extract::multipart::MultipartError;
use axum::extract::{Multipart, Path};
use axum::http::header;
use axum::response::IntoResponse;
use scrumline_api::Tool;
use scrumline_api::backlog::{AttachFile, GetAttachment};
use scrumline_core::{Code, Error, Key, Result};
use serde::Deserialize;

use super::forms;
use super::visit::Visit;
use crate::http::problem::Answer;
use crate::http::{api, body};

const NOTHING_RUNS: &str = "default-src 'none'; sandbox";

#[derive(Deserialize)]
struct Wanted {
    name: String,
    version: Option<usize>,
}

/// Always a download of no known type, so that nothing in it can run as one of our pages.
pub(super) async fn download(visit: Visit, Path(key): Path<String>) -> Answer {
    let Wanted { name, version } = visit.query()?;
    let file = visit
        .call(GetAttachment {
            key: key.parse()?,
            name,
            version,
        })
        .await?;
    let name: String = url::form_urlencoded::byte_serialize(file.name.as_bytes()).collect();
    let disposition = format!(
        "attachment; filename*=UTF-8''{}",
        name.replace('+', "%20").replace('*', "%2A")
    );
    let headers = [
        (header::CONTENT_TYPE, "application/octet-stream"),
        (header::CONTENT_DISPOSITION, &disposition),
        (header::CONTENT_SECURITY_POLICY, NOTHING_RUNS),
    ];
    Ok((headers, file.content()?).into_response())
}

/// Shown in a page, so only what its first bytes prove to be a picture. An SVG file is none, since it can hold a script.
pub(super) async fn picture(visit: Visit, Path(key): Path<String>) -> Answer {
    let Wanted { name, version } = visit.query()?;
    let key = key.parse()?;
    let content = visit
        .call(GetAttachment { key, name, version })
        .await?
        .content()?;
    let kind = match content[..] {
        [0x89, b'P', b'N', b'G', ..] => "image/png",
        [0xff, 0xd8, 0xff, ..] => "image/jpeg",
        [b'G', b'I', b'F', b'8', ..] => "image/gif",
        [
            b'R',
            b'I',
            b'F',
            b'F',
            _,
            _,
            _,
            _,
            b'W',
            b'E',
            b'B',
            b'P',
            ..,
        ] => "image/webp",
        _ => {
            let error = Error::invalid(
                Code::NotFound,
                "That file is not a PNG, JPEG, GIF or WebP picture",
            );
            return Err(error.hint("Download it from the item's attachments").into());
        }
    };
    let headers = [
        (header::CONTENT_TYPE, kind),
        (header::CONTENT_SECURITY_POLICY, NOTHING_RUNS),
    ];
    Ok((headers, content).into_response())
}

pub(super) async fn upload(visit: Visit, Path(key): Path<String>, form: Multipart) -> Answer {
    api::permitted(&visit.who, AttachFile::NAME)?;
    let attach = body::within(body::SLOWEST_UPLOAD, read_file(key.parse()?, form)).await??;
    Ok(forms::done(&visit, visit.call(attach).await?))
}

async fn read_file(key: Key, mut form: Multipart) -> Result<AttachFile> {
    let unreadable = |error: MultipartError| {
        let code = if error.status() == 413 {
            Code::TooLarge
        } else {
            Code::BadUpload
        };
        Error::invalid(
            code,
            format!("The file did not arrive: {}", error.body_text()),
        )
        .hint("Choose one of up to 25 MiB")
    };
    let field = form.next_field().await.map_err(unreadable)?;
    let field = field
        .ok_or_else(|| Error::invalid(Code::BadUpload, "No file was sent").hint("Choose a file"))?;
    let name = field.file_name().unwrap_or_default().to_owned();
    Ok(AttachFile::new(
        key,
        name,
        &field.bytes().await.map_err(unreadable)?,
    ))
}
