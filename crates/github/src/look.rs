//! Finding out cheaply what has changed. A look only corrects the notes, which then say what is to be read.

pub(crate) mod cards;
pub(crate) mod issues;
