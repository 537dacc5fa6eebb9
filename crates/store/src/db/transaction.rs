//! Read and write transactions, and making one of several.

use std::fs::File;

use scrumline_core::{ProjectKey, Result};

use super::connection::{Reader, Writer};

/// Whether each write commits by itself.
pub(crate) enum Commits {
    AtOnce,
    /// As `AtOnce`, but until the next write all reads share one open transaction.
    AfterSharedRead,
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
        if let Self::AfterSharedRead = self {
            return work(reader);
        }
        reader.require_in_place()?;
        let open = match self {
            Self::Held { .. } => Open::savepoint(reader)?,
            _ => Open::read(reader)?,
        };
        let outcome = work(reader)?;
        open.commit().map(|()| outcome)
    }

    /// As [`read`](Self::read), for work that may run several times.
    pub fn glance<T>(&self, reader: &Reader, work: impl Fn(&Reader) -> Result<T>) -> Result<T> {
        let work = || work(reader);
        if let Some(db) = reader.postgres().filter(|_| !self.is_held())
            && let Some(found) = db.glance(&work)?
        {
            return Ok(found);
        }
        self.read(reader, |_| reader.in_rounds(work))
    }

    /// On PostgreSQL this would cost the round trips that [`glance`](Self::glance) saves.
    pub fn begin_shared_read(&mut self, reader: &Reader) -> Result<()> {
        if let (Self::AtOnce, Some(db)) = (&self, reader.sqlite()) {
            db.require_in_place()?;
            db.begin_read()?;
            *self = Self::AfterSharedRead;
        }
        Ok(())
    }

    pub fn end_shared_read(&mut self, reader: &Reader) {
        if let Self::AfterSharedRead = self {
            *self = Self::AtOnce;
            drop(Open::transaction(reader, None));
        }
    }

    /// With the turn of the whole store.
    pub fn write<T>(
        &mut self,
        writer: &Writer,
        work: impl FnOnce(&Writer) -> Result<T>,
    ) -> Result<T> {
        self.widen_turn(writer)?;
        self.write_in_turn(writer, None, work)
    }

    /// As [`write`](Self::write), for very many rows.
    pub fn fill<T>(
        &mut self,
        writer: &Writer,
        work: impl FnOnce(&Writer) -> Result<T>,
    ) -> Result<T> {
        let (Self::AtOnce, Some(db)) = (&self, writer.sqlite()) else {
            return self.write(writer, work);
        };
        let _turn = db.wait_for_turn()?;
        let _filling = db.prepare_to_fill()?;
        let open = Open::transaction(writer, None);
        db.begin_write()?;
        let outcome = work(writer)?;
        open.commit_in_place().map(|()| outcome)
    }

    /// With the turn of one project, if the work stays within it. Otherwise the work runs a second time.
    pub fn write_in<T>(
        &mut self,
        writer: &Writer,
        project: &ProjectKey,
        mut work: impl FnMut(&Writer) -> Result<T>,
    ) -> Result<T> {
        if writer.postgres().is_none() || self.is_held() {
            return self.write(writer, work);
        }
        let mut is_crossed = false;
        let outcome = self.write_in_turn(writer, Some(project), |tx| {
            tx.fenced(project, &mut is_crossed, || work(tx))
        });
        if !is_crossed {
            return outcome;
        }
        if self.is_held() {
            drop(self.release(writer));
            *self = Self::ToBeHeld;
        }
        self.write(writer, work)
    }

    /// A transaction that is being held keeps the turn that it has. A new one takes that of `project`, or of the whole store.
    pub fn write_in_turn<T>(
        &mut self,
        writer: &Writer,
        project: Option<&ProjectKey>,
        work: impl FnOnce(&Writer) -> Result<T>,
    ) -> Result<T> {
        self.end_shared_read(writer);
        if let Self::ToBeHeld = self {
            let mut whole = Open::write(writer, project)?;
            whole.needs_undoing = false;
            *self = Self::Held {
                turn: whole.turn.take(),
            };
        }
        let open = self.begin_write(writer, project)?;
        let outcome = work(writer)?;
        open.commit_in_place().map(|()| outcome)
    }

    pub fn rehearse<T>(
        &mut self,
        writer: &Writer,
        work: impl FnOnce(&Writer) -> Result<T>,
    ) -> Result<T> {
        self.end_shared_read(writer);
        self.widen_turn(writer)?;
        let _undone_afterwards = self.begin_write(writer, None)?;
        let outcome = work(writer)?;
        writer.settle().map(|()| outcome)
    }

    pub fn is_held(&self) -> bool {
        matches!(self, Self::Held { .. })
    }

    /// Ends the holding, and gives the transaction if one was begun.
    pub fn release<'a>(&mut self, reader: &'a Reader) -> Option<Open<'a>> {
        match std::mem::replace(self, Self::AtOnce) {
            Self::Held { turn } => Some(Open::transaction(reader, turn)),
            _ => None,
        }
    }

    fn begin_write<'a>(
        &self,
        writer: &'a Writer,
        project: Option<&ProjectKey>,
    ) -> Result<Open<'a>> {
        match self {
            Self::Held { .. } => Open::savepoint(writer),
            _ => Open::write(writer, project),
        }
    }

    fn widen_turn(&self, writer: &Writer) -> Result<()> {
        let db = writer.postgres().filter(|_| self.is_held());
        db.map_or(Ok(()), |db| db.widen_turn())
    }
}

impl Writer {
    /// If `work` fails, what it wrote is undone. The transaction can go on, unless the database itself failed.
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

    fn write(writer: &'a Writer, project: Option<&ProjectKey>) -> Result<Self> {
        let open = Self::transaction(writer, writer.wait_for_turn()?);
        writer.begin_write(project).map(|()| open)
    }

    fn savepoint(reader: &'a Reader) -> Result<Self> {
        reader.mark_savepoint("SAVEPOINT part")?;
        Ok(Self {
            reader,
            is_savepoint: true,
            needs_undoing: true,
            turn: None,
        })
    }

    fn commit(mut self) -> Result<()> {
        if self.is_savepoint {
            self.reader.mark_savepoint("RELEASE part")?;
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
            // The error that led here matters more, and may have ended the transaction already.
            let _ = if self.is_savepoint {
                self.reader
                    .return_to_savepoint("ROLLBACK TO part; RELEASE part")
            } else {
                self.reader.roll_back()
            };
        }
    }
}
