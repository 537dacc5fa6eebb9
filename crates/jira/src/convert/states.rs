//! A status and a resolution together make a state.

use std::collections::HashSet;
use std::sync::LazyLock;

use scrumline_core::text::same_name;
use scrumline_core::{Category, Change, State};

use super::Converter;
use crate::wire;

/// Resolutions, and statuses of the done category, under which nothing was delivered.
/// In lower case, without apostrophes; Jira translates the usual ones.
const UNDELIVERED: &str = "wont do|wont fix|wontfix|will not do|will not fix|not doing|not planned|duplicate|duplicated|\
    cannot reproduce|cant reproduce|not reproducible|declined|rejected|cancelled|canceled|obsolete|invalid|abandoned|\
    withdrawn|discarded|dropped|superseded|incomplete|not a bug|not a problem|works as designed|gone away|out of scope|\
    wird nicht gemacht|wird nicht erledigt|wird nicht behoben|nicht umgesetzt|duplikat|nicht reproduzierbar|abgelehnt|\
    abgebrochen|verworfen|storniert|no se hará|no se realizará|no se corregirá|duplicado|duplicada|no se puede reproducir|\
    cancelado|cancelada|rechazado|rechazada|descartado|descartada|ne sera pas fait|ne sera pas traité|ne sera pas corrigé|\
    doublon|dupliqué|impossible à reproduire|annulé|annulée|rejeté|refusé|abandonné|não será feito|não vai ser feito|\
    não será corrigido|rejeitado|non verrà fatto|duplicato|annullato|wordt niet gedaan|duplicaat|geannuleerd|\
    не будет выполнено|не будет исправлено|дубликат|отменено|対応しない|重複|不予处理|不会修复|重复|중복|\
    nie zostanie zrobione|nie zostanie wykonane|nie zostanie naprawione|nie do zrobienia|nie do naprawienia|nie można odtworzyć|\
    odrzucone|odrzucono|anulowane|anulowano|nebude se řešit|nebude se dělat|nebude provedeno|nebude opraveno|neřešit|duplicita|duplicitní|\
    duplikát|nelze reprodukovat|zamítnuto|zrušeno|nebude sa riešiť|nebude opravené|nedá sa reprodukovať|zamietnuté|zrušené|\
    udføres ikke|vil ikke blive udført|rettes ikke|dublet|kan ikke genskabes|kan ikke reproduceres|afvist|annulleret|\
    gjøres ikke|vil ikke gjøre|fikses ikke|kan ikke reproduseres|avvist|avbrutt|kansellert|görs inte|kommer inte att göras|\
    åtgärdas inte|dubblett|kan inte återskapas|avvisad|avbruten|ei tehdä|ei korjata|kaksoiskappale|ei voida toistaa|hylätty|\
    peruutettu|ei tee|ei tehta|ei parandata|duplikaat|ei saa korrata|tagasi lükatud|tühistatud|nem lesz megcsinálva|\
    nem lesz elvégezve|nem lesz javítva|nem javítandó|duplikátum|duplikált|nem reprodukálható|elutasítva|visszavonva|\
    verður ekki gert|verður ekki lagað|tvítekning|tvítekið|hafnað|hætt við|nu se va face|nu se va remedia|duplicat|\
    nu se poate reproduce|respins|anulat|yapılmayacak|düzeltilmeyecek|yinelenen|mükerrer|yeniden üretilemiyor|reddedildi|\
    iptal edildi|i\u{307}ptal edildi|не буде виконано|не буде виправлено|дублікат|не вдається відтворити|відхилено|скасовано|\
    не воспроизводится|не удается воспроизвести|отклонено|non verrà risolto|non sarà fatto|impossibile riprodurre|rifiutato|\
    wordt niet opgelost|niet reproduceerbaar|kan niet reproduceren|afgewezen|não é possível reproduzir|จะไม่ทำ|จะไม่แก้ไข|ซ้ำ|\
    ยกเลิกแล้ว|ถูกปฏิเสธ|sẽ không làm|sẽ không thực hiện|sẽ không sửa|trùng lặp|không thể tái tạo|đã hủy|bị từ chối|\
    修正しない|再現不可|再現しない|却下|キャンセル|不做|不修复|无法重现|无法复现|已拒绝|已取消|不予處理|不會修正|不會執行|無法重現|已拒絕|\
    하지 않음|수정하지 않음|재현 불가|재현할 수 없음|거부됨|취소됨";

/// Where an issue stood, as its history is walked backwards.
#[derive(Clone)]
pub(super) struct Standing {
    name: String,
    /// Unknown for a status that has since been deleted.
    category: Option<Category>,
    /// Whether work was delivered, once the issue is resolved.
    delivered: Option<bool>,
    is_first: bool,
}

/// The state that a status declares, unless its category is `undefined`.
pub(crate) fn declared_state(status: &wire::Status) -> Option<State> {
    let category = match status.status_category.as_ref()?.key.as_str() {
        "new" => Category::Proposed,
        "indeterminate" => Category::InProgress,
        "done" => Category::Done,
        _ => return None,
    };
    Some(State::new(&status.name, category))
}

impl Converter {
    pub(super) fn present_state(&self, issue: &wire::Issue, entries: &[&wire::History]) -> State {
        self.state(&self.present_standing(issue, entries))
    }

    pub(super) fn linked_state(&self, status: &wire::Status) -> State {
        self.state(&self.standing_in(status))
    }

    pub(super) fn present_standing(
        &self,
        issue: &wire::Issue,
        entries: &[&wire::History],
    ) -> Standing {
        let changes = || entries.iter().flat_map(|entry| &entry.items);
        // The field is in the account's language, and history in the site's own.
        let recorded = changes()
            .rfind(|change| is_resolution(change))
            .and_then(|change| change.to_string.as_deref());
        let delivered = issue.fields.resolution.as_ref().map(|resolution| {
            !self.is_undelivered(&resolution.name)
                && !recorded.is_some_and(|name| self.is_undelivered(name))
        });
        Standing {
            delivered,
            is_first: !changes().any(is_status),
            ..self.standing_in(&issue.fields.status)
        }
    }

    /// Takes `standing` back to before `entry`, and gives the change of state that the entry made.
    pub(super) fn undo_state(
        &self,
        standing: &mut Standing,
        entry: &wire::History,
        is_first_move: bool,
    ) -> Option<Change> {
        let to = self.state(standing);
        for change in entry.items.iter().rev() {
            if is_resolution(change) {
                standing.delivered = change
                    .from_string
                    .as_ref()
                    .map(|name| !self.is_undelivered(name));
            } else if is_status(change) {
                let name = change.from_string.as_deref().unwrap_or_default();
                let known = change.from.as_ref().and_then(|id| self.statuses.get(id));
                standing.name = known.map_or(name, |state| &state.name).to_owned();
                standing.category = known
                    .map(|state| state.category)
                    .or_else(|| self.category_by_name(name));
                standing.is_first = is_first_move;
            }
        }
        let from = self.state(standing);
        (from != to).then_some(Change::State { from, to })
    }

    fn standing_in(&self, status: &wire::Status) -> Standing {
        let known =
            declared_state(status).or_else(|| self.statuses.get(status.id.as_ref()?).cloned());
        let delivered = status
            .untranslated_name
            .as_ref()
            .filter(|name| self.is_undelivered(name))
            .map(|_| false);
        Standing {
            name: status.name.clone(),
            category: known.map(|state| state.category),
            delivered,
            is_first: true,
        }
    }

    fn state(&self, standing: &Standing) -> State {
        let category = standing.category.unwrap_or(match standing.delivered {
            Some(_) => Category::Done,
            None if standing.is_first => Category::Proposed,
            None => Category::InProgress,
        });
        let is_removed = category == Category::Done
            && (standing.delivered == Some(false) || self.is_undelivered(&standing.name));
        State::new(
            &standing.name,
            if is_removed {
                Category::Removed
            } else {
                category
            },
        )
    }

    /// A deleted status often has a successor of its name. Two statuses can share a name, so they must agree.
    fn category_by_name(&self, name: &str) -> Option<Category> {
        let mut categories = self
            .statuses
            .values()
            .filter(|state| same_name(&state.name, name))
            .map(|s| s.category);
        categories
            .next()
            .filter(|first| categories.all(|other| other == *first))
    }

    fn is_undelivered(&self, name: &str) -> bool {
        is_undelivered(name, &self.rules.removed)
    }
}

/// `removed` holds the team's own names for such a resolution or status.
pub(crate) fn is_undelivered(name: &str, removed: &[String]) -> bool {
    static KNOWN: LazyLock<HashSet<&str>> = LazyLock::new(|| UNDELIVERED.split('|').collect());
    let plain = name.trim().to_lowercase().replace(['\'', '’', '`'], "");
    KNOWN.contains(plain.as_str()) || removed.iter().any(|given| same_name(given, name))
}

pub(super) fn is_status(change: &wire::ChangeItem) -> bool {
    change.is_of("status")
}

pub(super) fn is_resolution(change: &wire::ChangeItem) -> bool {
    change.is_of("resolution")
}
