//! Read and write transactions, and making one of several.

use std::fs::File;

use scrumline_core::Result;

use super::connection::{Reader, Writer};

/// Whether each write commits by itself.
pub(crate) enum Commits {
    AtOnce,
    /// The next write begins a transaction, and leaves it open.
    ToBeHeld,
    /// That transaction is open, and those inside it are savepoints.
    Held {
        turn: Option<File>,
    },
}

/// A transaction or a savepoint. It is undone unless committed, also when the work panics.
pub(crate) struct Open<'a> {
    reader: &'a Reader,
    is_savepoint: bool,
    needs_undoing: bool,
    /// The writer's place in the queue, given up after the transaction has ended.
    turn: Option<File>,
}

impl Commits {
    pub fn read<T>(&self, reader: &Reader, work: impl FnOnce(&Reader) -> Result<T>) -> Result<T> {
        reader.require_in_place()?;
        let open = match self {
            Self::Held { .. } => Open::savepoint(reader)?,
            _ => Open::read(reader)?,
        };
        let outcome = work(reader)?;
        open.commit().map(|()| outcome)
    }

    pub fn write<T>(
        &mut self,
        writer: &Writer,
        work: impl FnOnce(&Writer) -> Result<T>,
    ) -> Result<T> {
        if let Self::ToBeHeld = self {
            let mut whole = Open::write(writer)?;
            whole.needs_undoing = false;
            *self = Self::Held {
                turn: whole.turn.take(),
            };
        }
        let open = self.begin_write(writer)?;
        let outcome = work(writer)?;
        open.commit_in_place().map(|()| outcome)
    }

    pub fn rehearse<T>(
        &self,
        writer: &Writer,
        work: impl FnOnce(&Writer) -> Result<T>,
    ) -> Result<T> {
        let _undone_afterwards = self.begin_write(writer)?;
        work(writer)
    }

    /// Ends the holding, and gives the transaction if one was begun.
    pub fn release<'a>(&mut self, reader: &'a Reader) -> Option<Open<'a>> {
        match std::mem::replace(self, Self::AtOnce) {
            Self::Held { turn } => Some(Open::transaction(reader, turn)),
            _ => None,
        }
    }

    fn begin_write<'a>(&self, writer: &'a Writer) -> Result<Open<'a>> {
        match self {
            Self::Held { .. } => Open::savepoint(writer),
            _ => Open::write(writer),
        }
    }
}

impl Writer {
    /// If `work` fails, what it wrote is undone and the transaction can go on.
    pub fn attempt<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let open = Open::savepoint(self)?;
        let outcome = work()?;
        open.commit().map(|()| outcome)
    }
}

impl<'a> Open<'a> {
    /// Looks before, to leave a store that has gone as it was, and after, to acknowledge nothing that went with it.
    pub fn commit_in_place(self) -> Result<()> {
        let reader = self.reader;
        reader.require_in_place()?;
        self.commit()?;
        reader.require_in_place()
    }

    /// It is made before the transaction begins, since beginning may fail half way.
    fn transaction(reader: &'a Reader, turn: Option<File>) -> Self {
        Self {
            reader,
            is_savepoint: false,
            needs_undoing: true,
            turn,
        }
    }

    fn read(reader: &'a Reader) -> Result<Self> {
        let open = Self::transaction(reader, None);
        reader.begin_read().map(|()| open)
    }

    fn write(writer: &'a Writer) -> Result<Self> {
        let open = Self::transaction(writer, writer.wait_for_turn()?);
        writer.begin_write().map(|()| open)
    }

    fn savepoint(reader: &'a Reader) -> Result<Self> {
        reader.run_statements("SAVEPOINT part")?;
        Ok(Self {
            reader,
            is_savepoint: true,
            needs_undoing: true,
            turn: None,
        })
    }

    fn commit(mut self) -> Result<()> {
        if self.is_savepoint {
            self.reader.run_statements("RELEASE part")?;
        } else {
            self.reader.commit()?;
        }
        self.needs_undoing = false;
        Ok(())
    }
}

impl Drop for Open<'_> {
    fn drop(&mut self) {
        if self.needs_undoing {
            let undo = if self.is_savepoint {
                "ROLLBACK TO part; RELEASE part"
            } else {
                "ROLLBACK"
            };
            // The error that led here matters more, and may have ended the transaction already.
            let _ = self.reader.run_statements(undo);
        }
    }
}
