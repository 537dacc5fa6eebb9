//! Finding out which queries some work will make, so that they can be sent together.

use std::collections::HashSet;

use scrumline_core::Result;

use super::Postgres;
use super::statement::Statement;

/// Work that is still asking new questions after this many rounds asks the rest one at a time.
const MOST_ROUNDS: usize = 8;

/// What came of running some work on the answers that are known.
enum Round<T> {
    Answered(Result<T>),
    Asks(HashSet<Statement>),
}

impl Postgres {
    pub(in crate::db) fn is_gathering(&self) -> bool {
        self.answers.borrow().questions.is_some()
    }

    pub(in crate::db) fn in_rounds<T>(&self, work: &impl Fn() -> Result<T>) -> Result<T> {
        if self.is_gathering() {
            return work();
        }
        for _ in 0..MOST_ROUNDS {
            match self.gather(work) {
                Round::Answered(outcome) => return outcome,
                Round::Asks(questions) => self.ask_all(questions, None)?,
            }
        }
        work()
    }

    /// A whole read transaction in one round trip. `None` if some of the work's queries depend on others' answers.
    pub(in crate::db) fn glance<T>(&self, work: &impl Fn() -> Result<T>) -> Result<Option<T>> {
        let questions = match self.gather(work) {
            Round::Answered(outcome) => return outcome.map(Some),
            Round::Asks(questions) => questions,
        };
        self.begin_read()?;
        if let Err(error) = self.ask_all(questions, Some("COMMIT")) {
            // The error that led here matters more.
            let _ = self.roll_back();
            return Err(error);
        }
        let round = self.gather(work);
        self.forget_all();
        match round {
            Round::Answered(outcome) => outcome.map(Some),
            Round::Asks(_) => Ok(None),
        }
    }

    /// Runs `work` on the answers that are known.
    fn gather<T>(&self, work: &impl Fn() -> Result<T>) -> Round<T> {
        self.answers.borrow_mut().questions = Some(HashSet::new());
        let outcome = work();
        let questions = self.answers.borrow_mut().questions.take();
        match questions.filter(|questions| !questions.is_empty()) {
            Some(questions) => Round::Asks(questions),
            None => Round::Answered(outcome),
        }
    }

    fn ask_all(&self, questions: HashSet<Statement>, then: Option<&str>) -> Result<()> {
        let mut pipeline = self.pipeline.borrow_mut();
        let asked = Vec::from_iter(
            questions
                .into_iter()
                .map(|query| (pipeline.add(query.clone()), query)),
        );
        if let Some(script) = then {
            pipeline.add_script(script);
        }
        let mut all = pipeline.send()?;
        let mut answers = self.answers.borrow_mut();
        for (place, query) in asked {
            answers.keep(query, std::mem::take(&mut all[place]));
        }
        Ok(())
    }
}
