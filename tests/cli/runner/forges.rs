//! Pull requests on GitHub and GitLab, from their opening to their merge.

mod issues;
mod landing;
mod people;
mod secrets;
mod setting;
#[cfg(target_os = "linux")]
mod trial;
mod troubles;
