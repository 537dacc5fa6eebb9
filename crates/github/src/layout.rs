//! Which of a board's fields are its status, its sprints and its points.

use scrumline_core::{Code, Error, Result, text};

use crate::settings::Mirrored;
use crate::statuses::{Statuses, status_key};
use crate::wire::{Card, DataType, Field, Iteration};

/// Each list of names has the likeliest first.
const POINTS: [&str; 8] = [
    "storypoints",
    "points",
    "estimate",
    "storypointestimate",
    "estimation",
    "effort",
    "sp",
    "size",
];
const SPRINTS: [&str; 3] = ["sprint", "iteration", "cycle"];
const DUE: [&str; 4] = ["duedate", "due", "deadline", "targetdate"];

#[derive(Debug)]
pub(crate) struct Layout {
    pub id: String,
    pub title: String,
    pub statuses: Statuses,
    pub status: Option<Field>,
    pub iteration: Option<Field>,
    pub points: Option<Field>,
    pub priority: Option<Field>,
    pub due: Option<Field>,
    /// The names of number and iteration fields that were not chosen.
    pub other_numbers: Vec<String>,
    pub other_iterations: Vec<String>,
}

impl Layout {
    pub fn of(
        id: String,
        title: String,
        mut fields: Vec<Field>,
        settings: &Mirrored,
    ) -> Result<Self> {
        let status = take_called(&mut fields, DataType::SingleSelect, &["status"]);
        let points = match &settings.points_field {
            Some(name) => Some(take_given(
                &mut fields,
                DataType::Number,
                name,
                "points_field",
            )?),
            None => take_called(&mut fields, DataType::Number, &POINTS)
                .or_else(|| take_only(&mut fields, DataType::Number)),
        };
        let iteration = match &settings.iteration_field {
            Some(name) => Some(take_given(
                &mut fields,
                DataType::Iteration,
                name,
                "iteration_field",
            )?),
            None => take_called(&mut fields, DataType::Iteration, &SPRINTS)
                .or_else(|| take_only(&mut fields, DataType::Iteration)),
        };
        Ok(Self {
            id,
            title,
            statuses: status
                .as_ref()
                .map(|field| Statuses::of(&field.options, &settings.statuses))
                .unwrap_or_default(),
            status,
            points,
            iteration,
            priority: take_called(&mut fields, DataType::SingleSelect, &["priority"]),
            due: take_called(&mut fields, DataType::Date, &DUE),
            other_numbers: names(&fields, DataType::Number),
            other_iterations: names(&fields, DataType::Iteration),
        })
    }

    pub fn iterations(&self) -> impl Iterator<Item = &Iteration> {
        let lists = self
            .iteration
            .iter()
            .filter_map(|field| field.configuration.as_ref());
        lists.flat_map(|it| it.completed_iterations.iter().chain(&it.iterations))
    }

    pub fn status_of<'a>(&'a self, card: &'a Card) -> Option<&'a str> {
        let value = card.value_of(&self.status.as_ref()?.id)?;
        value
            .name
            .as_deref()
            .or_else(|| self.statuses.name_of(value.option_id.as_ref()?))
    }

    pub fn iteration_of<'a>(&self, card: &'a Card) -> Option<&'a str> {
        card.value_of(&self.iteration.as_ref()?.id)?
            .iteration_id
            .as_deref()
    }

    /// All that goes into the reading of a card. When it changes, every card is read again.
    pub fn rules(&self) -> String {
        let fields = [
            &self.status,
            &self.iteration,
            &self.points,
            &self.priority,
            &self.due,
        ];
        let fields = fields.map(|field| field.as_ref().map(|it| (&it.id, &it.options)));
        format!("{} {fields:?} {:?}", self.id, self.statuses)
    }
}

fn take_called(fields: &mut Vec<Field>, of: DataType, keys: &[&str]) -> Option<Field> {
    let place_of = |key: &&str| {
        fields
            .iter()
            .position(|it| it.data_type == of && status_key(&it.name) == *key)
    };
    let place = keys.iter().find_map(place_of)?;
    Some(fields.remove(place))
}

fn take_only(fields: &mut Vec<Field>, of: DataType) -> Option<Field> {
    let place = fields.iter().position(|it| it.data_type == of);
    place
        .filter(|_| names(fields, of).len() == 1)
        .map(|place| fields.remove(place))
}

fn take_given(fields: &mut Vec<Field>, of: DataType, name: &str, setting: &str) -> Result<Field> {
    take_called(fields, of, &[&status_key(name)]).ok_or_else(|| {
        let hint = match &names(fields, of)[..] {
            [] => format!("It has no field of that type, so take `{setting}` out of the settings"),
            names => format!(
                "Use one of {}",
                text::list(names.iter().map(|it| text::quoted(it)))
            ),
        };
        Error::invalid(
            Code::UnknownField,
            format!(
                "The GitHub Project has no field {} that could be its `{setting}`",
                text::quoted(name)
            ),
        )
        .hint(hint)
    })
}

fn names(fields: &[Field], of: DataType) -> Vec<String> {
    fields
        .iter()
        .filter(|it| it.data_type == of)
        .map(|it| it.name.clone())
        .collect()
}
