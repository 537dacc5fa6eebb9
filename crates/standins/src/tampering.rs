//! Spoiling a stand-in's answers on their way out, whichever service it imitates.

use std::hash::{DefaultHasher, Hash, Hasher};

use fastrand::Rng;
use serde_json::{Value, json};

use crate::http::{Answer, Request};

/// Of the kinds of request, a seed spoils about one in so many.
const SHARE: u8 = 5;

/// A seed spoils the same answers in the same way, in whatever order the requests come.
#[derive(Debug, Clone, Copy)]
pub enum Tampering {
    /// One part of an answer is lost, emptied, doubled or of another type.
    Damage { seed: u64 },
    /// Every request is refused with this status, in words that repeat its token.
    RefusalWithToken { status: u16 },
    /// One part of an answer fails, in words that repeat the request's token.
    HoleWithToken { seed: u64 },
}

impl Tampering {
    pub(crate) fn apply(self, request: &Request, answer: &mut Answer) {
        match self {
            Self::Damage { seed } => {
                if let Some(mut random) = chosen(seed, request) {
                    damage(&mut answer.body, &mut random);
                }
            }
            Self::RefusalWithToken { status } => {
                answer.status = status;
                answer.body = complaint(request, &[]);
            }
            Self::HoleWithToken { seed } => {
                let Some(mut random) = chosen(seed, request) else {
                    return;
                };
                match answer.body.get_mut("data") {
                    Some(data) => {
                        let (path, part) = some_part(data, &mut random);
                        part.take();
                        answer.body["errors"] = complaint(request, &path)["errors"].take();
                    }
                    // Only GraphQL fails in part.
                    None => Self::RefusalWithToken { status: 400 }.apply(request, answer),
                }
            }
        }
    }
}

fn chosen(seed: u64, request: &Request) -> Option<Rng> {
    let mut hasher = DefaultHasher::new();
    (seed, request.subject()).hash(&mut hasher);
    let mut random = Rng::with_seed(hasher.finish());
    (random.u8(..SHARE) == 0).then_some(random)
}

/// In the shapes of all the services at once.
fn complaint(request: &Request, path: &[Value]) -> Value {
    let header = request.authorization.as_deref().unwrap_or_default();
    let words = format!("Not with {header}");
    let mut complaint = json!({ "message": words, "errorMessages": [words] });
    if request.body["query"].is_string() {
        complaint["errors"] = json!([{ "message": words, "path": path }]);
    }
    complaint
}

fn damage(body: &mut Value, random: &mut Rng) {
    let (_, part) = some_part(body, random);
    match (random.u8(..4), part) {
        (0, part) => *part = Value::Null,
        (1, Value::Array(entries)) => entries.clear(),
        (2, Value::Array(entries)) => entries.extend(entries.clone()),
        (1 | 2, Value::Object(fields)) if !fields.is_empty() => {
            let name = fields.keys().nth(random.usize(..fields.len())).cloned();
            fields.remove(&name.expect("it has that many"));
        }
        (_, part) => {
            let odd = [
                json!(""),
                json!("\u{0}é"),
                json!("9999-12-30T00:00:00Z"),
                json!("9999-12-31"),
                json!(-1),
                json!(i32::MAX),
                json!(1e300),
                json!(true),
                json!([null]),
                json!({}),
            ];
            *part = odd[random.usize(..odd.len())].clone();
        }
    }
}

/// With its path. Lists and what holds them are few, and matter most, so the walk often stops early.
fn some_part<'a>(value: &'a mut Value, random: &mut Rng) -> (Vec<Value>, &'a mut Value) {
    let mut path = Vec::new();
    let mut part = value;
    while path.is_empty() || random.u8(..6) > 0 {
        let step = match &*part {
            Value::Array(entries) => random.choice(0..entries.len()).map(Value::from),
            Value::Object(fields) => random.choice(fields.keys()).map(|name| json!(name)),
            _ => None,
        };
        let Some(step) = step else { break };
        part = match step.as_str() {
            Some(name) => &mut part[name],
            None => &mut part[step.as_u64().expect("a place") as usize],
        };
        path.push(step);
    }
    (path, part)
}
