//! One menu of the filter bar.

use maud::{Markup, html};
use scrumline_core::text;

pub(super) struct Menu {
    /// Its parameter in the address.
    pub name: &'static str,
    pub label: &'static str,
    /// Each value, and its words.
    options: Vec<(String, String)>,
    /// It may be left unset.
    has_blank: bool,
    /// What it shows in place of the value in the address.
    shown: Option<String>,
}

impl Menu {
    pub fn new(name: &'static str, label: &'static str) -> Self {
        Self {
            name,
            label,
            options: Vec::new(),
            has_blank: true,
            shown: None,
        }
    }

    pub fn with(
        mut self,
        options: impl IntoIterator<Item = (impl Into<String>, impl Into<String>)>,
    ) -> Self {
        self.options.extend(
            options
                .into_iter()
                .map(|(value, words)| (value.into(), words.into())),
        );
        self
    }

    pub fn with_names(self, names: impl IntoIterator<Item = impl ToString>) -> Self {
        self.with(
            names
                .into_iter()
                .map(|name| (name.to_string(), name.to_string())),
        )
    }

    pub fn without_blank(self) -> Self {
        Self {
            has_blank: false,
            ..self
        }
    }

    pub fn showing(self, shown: Option<String>) -> Self {
        Self { shown, ..self }
    }

    pub fn words_for(&self, value: &str) -> String {
        text::shorten(
            self.place_of(value)
                .map_or(value, |place| &self.options[place].1),
            60,
        )
    }

    /// A value that it does not list is added, so that changing another menu keeps it.
    pub fn select(&self, in_address: Option<&str>) -> Markup {
        let chosen = self.shown.as_deref().or(in_address);
        let place = chosen.and_then(|value| self.place_of(value));
        html! {
            select.set[chosen.is_some() && self.has_blank] id={ "filter-" (self.name) } name=(self.name) aria-label=(self.label) {
                @if self.has_blank {
                    option value="" { (self.label) }
                }
                @for (nth, (value, words)) in self.options.iter().enumerate() {
                    // An option's text serves as its value, but for its spaces.
                    @let is_plain = value == words && text::one_line(value) == *value;
                    option value=[(!is_plain).then_some(value)] selected[place == Some(nth)] { (words) }
                }
                @if let Some(value) = chosen.filter(|_| place.is_none()) {
                    option value=(value) selected { (self.words_for(value)) }
                }
            }
        }
    }

    fn place_of(&self, value: &str) -> Option<usize> {
        self.options
            .iter()
            .position(|(own, _)| text::same_name(own, value))
    }
}
