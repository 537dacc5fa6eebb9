//! PostgreSQL's search vectors for very many texts.
//!
//! The server parses and stems every word of every text afresh, which would be half of a large import. Texts share most of
//! their words, so it is asked about each word once, and the vectors are put together here.

use foldhash::{HashMap, HashSet};
use scrumline_core::Result;

use crate::db::{Entry, Reader, damaged, params};

/// It bounds the memory taken where few words recur.
const MOST_BYTES: usize = 4 << 20;
/// These are the limits of a `tsvector`, whose positions have 14 bits below two of weight.
const LAST_POSITION: u16 = (1 << 14) - 1;
const MOST_POSITIONS: usize = 255;
const TITLE_WEIGHT: u16 = 3 << 14;
const BODY_WEIGHT: u16 = 0;

#[derive(Default)]
pub(super) struct Vocabulary {
    known: HashMap<Vec<u8>, Parsed>,
    bytes: usize,
}

/// What the server makes of a word: mostly one lexeme, and none for a word like "the".
struct Parsed {
    /// Each after its position, counted from 1.
    lexemes: Vec<(u16, Lexeme)>,
    /// How many positions the word takes.
    width: u16,
}

/// It sorts as its bytes do, and mostly by one comparison of numbers.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Lexeme {
    first_bytes: u64,
    text: String,
}

/// The SQL for the vector of a text. Our columns' own collation knows no punctuation beyond ASCII.
pub(super) fn vector_of(text: &str) -> String {
    format!(
        "to_tsvector('english', regexp_replace({text} COLLATE \"default\", '[[:punct:]]', ' ', 'g'))"
    )
}

impl Vocabulary {
    /// Asks about the words of `entries` that it does not know. It may forget all others.
    pub fn learn(&mut self, tx: &Reader, entries: &[Entry]) -> Result<()> {
        if self.bytes > MOST_BYTES {
            *self = Self::default();
        }
        let mut new = HashSet::default();
        for text in entries.iter().flat_map(|it| [&it.title, &it.body]) {
            new.extend(words(text).filter(|word| !self.known.contains_key(*word)));
        }
        if new.is_empty() {
            return Ok(());
        }
        let new = String::from_utf8(Vec::from_iter(new).join(&b' ')).expect("cut only at ASCII");
        self.bytes += new.len();
        let sql = format!(
            "SELECT word, {}::text FROM unnest(string_to_array($1, ' ')) AS word",
            vector_of("(word || ' 0')")
        );
        tx.each(&sql, &params![new], |row| {
            let word = row.take_str()?.into();
            let parsed = Parsed::of(row.take_str()?).ok_or_else(|| damaged("a search vector"))?;
            self.known.insert(word, parsed);
            Ok(())
        })
    }

    /// In the binary form: a count, and then each lexeme in order, with a NUL, a count and its positions.
    pub fn vector(&self, entry: &Entry) -> Vec<u8> {
        let mut uses: Vec<(&Lexeme, u16, u16)> = Vec::new();
        for (text, weight) in [(&entry.title, TITLE_WEIGHT), (&entry.body, BODY_WEIGHT)] {
            let mut position = uses.last().map_or(0, |(_, position, _)| *position);
            for word in words(text) {
                let Parsed { lexemes, width } = &self.known[word];
                let after = |places: &u16| LAST_POSITION.min(position + places);
                for (place, lexeme) in lexemes {
                    uses.push((lexeme, after(place), weight));
                }
                position = after(width);
            }
        }
        uses.sort_unstable();
        uses.dedup_by_key(|(lexeme, position, _)| (*lexeme, *position));
        let by_lexeme = Vec::from_iter(uses.chunk_by(|a, b| a.0 == b.0));
        let mut bytes = Vec::from((by_lexeme.len() as u32).to_be_bytes());
        for uses in by_lexeme {
            let kept = &uses[..uses.len().min(MOST_POSITIONS)];
            bytes.extend(uses[0].0.text.as_bytes());
            bytes.push(0);
            bytes.extend((kept.len() as u16).to_be_bytes());
            for (_, position, weight) in kept {
                bytes.extend((position | weight).to_be_bytes());
            }
        }
        bytes
    }
}

impl Parsed {
    /// From a vector like `'0':2 'run':1`. The `0` was put after the word, to show where it ends.
    fn of(vector: &str) -> Option<Self> {
        let mut lexemes = Vec::new();
        for entry in vector.split(' ') {
            let (lexeme, positions) = entry.strip_prefix('\'')?.split_once("':")?;
            for position in positions.split(',') {
                lexemes.push((position.parse().ok()?, Lexeme::new(lexeme)));
            }
        }
        lexemes.sort_unstable();
        let end = lexemes.iter().rposition(|(_, lexeme)| lexeme.text == "0")?;
        let (after, _) = lexemes.remove(end);
        let width = after - 1;
        Some(Self { lexemes, width })
    }
}

impl Lexeme {
    fn new(text: &str) -> Self {
        let first_bytes = std::array::from_fn(|place| *text.as_bytes().get(place).unwrap_or(&0));
        Self {
            first_bytes: u64::from_be_bytes(first_bytes),
            text: text.to_owned(),
        }
    }
}

/// What is a letter beyond ASCII depends on the server's locale, so such a word may be several to it.
fn words(text: &str) -> impl Iterator<Item = &[u8]> {
    let is_gap = |byte: &u8| byte.is_ascii() && !byte.is_ascii_alphanumeric();
    let parts = text.as_bytes().split(is_gap);
    parts.filter(|word| !word.is_empty())
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;
    use jiff::Timestamp;
    use scrumline_core::{Category, FullItem, History, Item, State};
    use scrumline_standins::database::PostgresSchema;

    use crate::{Store, Writer, full_items, search};

    const WORDS: &str = "the of Running runs RUN Zoë naïve Größe ошибки 支付失败 हिन्दी 1e10 v2 42 don't snake_case a.b@example.org <b> 'x' \\ 0 — «one»—the 失败。0。重试";

    fn text(words: usize, random: &mut Rng) -> String {
        let all = Vec::from_iter(WORDS.split(' '));
        let word = |_| {
            all[random.usize(..all.len())].to_owned() + [" ", ", ", "\n", "-"][random.usize(..4)]
        };
        (0..words).map(word).collect()
    }

    fn item(number: usize, title: String, description: String) -> FullItem {
        let state = State::new("To Do", Category::Proposed);
        let key = format!("APP-{number}").parse().unwrap();
        let item = Item::new(key, &title, state, Timestamp::UNIX_EPOCH);
        let events = Vec::new();
        FullItem {
            description,
            ..History { item, events }.into()
        }
    }

    fn vectors(tx: &Writer, form: &str) -> Vec<String> {
        let sql = format!("SELECT {form}::text FROM search ORDER BY rowid");
        tx.query(&sql, &[], |row| row.take()).unwrap()
    }

    /// Gives the vectors that the server makes of the items, and then those that are made here.
    fn both(items: &[FullItem], form: &str) -> [Vec<String>; 2] {
        let schema = PostgresSchema::create();
        let mut store = Store::connect(&schema.url().into()).unwrap();
        let both = store.write(|tx| {
            full_items::put(tx, items)?;
            let servers = vectors(tx, form);
            search::index::index_anew(tx)?;
            Ok([servers, vectors(tx, form)])
        });
        both.unwrap()
    }

    #[test]
    #[ignore = "needs PostgreSQL"]
    fn a_vector_is_the_one_that_the_server_would_make() {
        let random = &mut Rng::with_seed(1);
        let random_item = |n| item(n, text(n % 5, random), text(n % 50, random));
        let [servers, ours] = both(&Vec::from_iter((1..=200).map(random_item)), "words");
        assert_eq!(ours, servers);
        assert!(ours.iter().any(|it| it.contains("'run':1A")));
    }

    #[test]
    #[ignore = "needs PostgreSQL"]
    fn it_has_the_same_words_past_the_limits_of_a_vector() {
        let long = text(30_000, &mut Rng::with_seed(1)) + " last";
        let items = [
            item(1, "x".repeat(3000), "0。".repeat(20_000) + "重试"),
            item(2, "the".into(), long),
        ];
        let [servers, ours] = both(&items, "strip(words)");
        assert_eq!(ours, servers);
        assert!(ours[1].contains("'last'"));
    }
}
