//! As many requests at once as there are connections to Jira.

use scrumline_net::parallel;

use crate::Failure;
use crate::http::CONNECTIONS;

pub(crate) use scrumline_net::parallel::join;

pub(crate) fn stream<T: Sync, R: Send, E: From<Failure>>(
    inputs: &[T],
    work: impl Fn(&T) -> Result<R, Failure> + Sync,
    take: impl FnMut(R) -> Result<(), E>,
) -> Result<(), E> {
    parallel::stream(CONNECTIONS, inputs, work, take)
}

pub(crate) fn map<T: Sync, R: Send>(
    inputs: &[T],
    work: impl Fn(&T) -> Result<R, Failure> + Sync,
) -> Result<Vec<R>, Failure> {
    parallel::map(CONNECTIONS, inputs, work)
}
