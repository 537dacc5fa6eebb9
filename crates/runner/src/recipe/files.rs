/// The files of one commit.
pub(crate) trait Files {
    fn paths(&self) -> &[String];
    fn text(&self, path: &str) -> Option<String>;
}
