use scrumline_core::{Actor, Code, Error, Result, text};

use crate::Service;

/// Who can be mentioned on one service.
#[derive(Debug, Clone, Default)]
pub struct People(Vec<Person>);

#[derive(Debug, Clone)]
struct Person {
    known_as: Actor,
    id: String,
}

impl People {
    /// Refuses an `id` that would notify nobody, or everybody.
    pub fn add(&mut self, service: Service, known_as: Actor, id: &str) -> Result<()> {
        let id = checked_id(service, id.trim()).map_err(|wanted| {
            let name = text::one_line(&known_as.name);
            let setting = service.as_str();
            let id = text::quoted(id);
            Error::invalid(
                Code::BadChatId,
                format!("[people.{name}] {setting} = {id} names no one person on {service}"),
            )
            .hint(format!("Give {wanted}"))
        })?;
        self.0.push(Person {
            known_as,
            id: id.to_owned(),
        });
        Ok(())
    }

    /// An account is never matched by its display name, which a stranger may share.
    pub(crate) fn id_of(&self, actor: &Actor) -> Option<&str> {
        let known_as = actor.account.as_ref().unwrap_or(&actor.name);
        let by_account = |person: &&Person| {
            let mut ids = [known_as].into_iter().chain(&actor.other_accounts);
            ids.any(|id| person.known_as.has_account(id))
        };
        let by_name = |person: &&Person| {
            actor.account.is_none() && text::same_name(&person.known_as.name, known_as)
        };
        self.0
            .iter()
            .find(by_account)
            .or_else(|| self.0.iter().find(by_name))
            .map(|person| person.id.as_str())
    }
}

/// The id as mentions spell it, or else what to give.
fn checked_id(service: Service, given: &str) -> Result<&str, &'static str> {
    let (prefix, punctuation, wanted) = match service {
        Service::Slack => (
            "@",
            "_",
            "the member ID from their Slack profile, like U0123ABCD",
        ),
        Service::Teams => (
            "@",
            "@.-_+'#",
            "their Microsoft sign-in address or Entra object id",
        ),
        Service::Discord => ("@", "", "their Discord user ID, which is all digits"),
        Service::Mattermost => ("@", ".-_", "their Mattermost user name"),
        Service::GoogleChat => ("users/", "", "their Google user id, which is all digits"),
    };
    let id = given.strip_prefix(prefix).unwrap_or(given);
    let is_one_person = match service {
        Service::Slack => id.starts_with(['U', 'W']),
        Service::Teams => id.contains(['@', '-']),
        Service::Discord | Service::GoogleChat => id.bytes().all(|byte| byte.is_ascii_digit()),
        Service::Mattermost => {
            let word = id.trim_end_matches(['.', '-', '_']);
            !["all", "channel", "here"]
                .iter()
                .any(|everyone| everyone.eq_ignore_ascii_case(word))
        }
    };
    let is_plain = id
        .chars()
        .all(|c| c.is_ascii_alphanumeric() || punctuation.contains(c));
    if is_one_person && is_plain && !id.is_empty() {
        Ok(id)
    } else {
        Err(wanted)
    }
}
