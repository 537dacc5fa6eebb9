//! Seeing and deciding proposals. These are in no set, so no agent is offered them.

use schemars::JsonSchema;
use scrumline_core::proposal::Proposal;
use serde::{Deserialize, Serialize};

use crate::backlog::ItemView;
use crate::tool::{Effect, Load, Tool};

/// List the proposals that wait for a person.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ListProposals {
    /// Include decided ones.
    pub all: bool,
    /// Include this many of the latest decided ones.
    pub latest: usize,
    /// Include these, whatever has become of them.
    pub also: Vec<u32>,
    /// Only those about the team's work, in any of its projects.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub of_team: bool,
    /// Also give the items that they are about.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub with_items: bool,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Proposals {
    /// Oldest first.
    pub proposals: Vec<ListedProposal>,
    /// Approved and sent, with no word that they arrived.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unconfirmed: Vec<ListedProposal>,
    /// As they are now.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub items: Vec<ItemView>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ListedProposal {
    #[serde(flatten)]
    pub proposal: Proposal,
    pub fingerprint: Fingerprint,
}

/// Stands for a proposal as somebody read it. An id alone does not: its text may be erased, and after a restore
/// the id may be another's.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Fingerprint(pub String);

impl Tool for ListProposals {
    const NAME: &str = "list_proposals";
    const EFFECT: Effect = Effect::Reads;
    const COMMANDS: &[&str] = &["approvals"];
    type Output = Proposals;
}

/// Read one proposal.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GetProposal {
    pub id: u32,
}

impl Tool for GetProposal {
    const NAME: &str = "get_proposal";
    const EFFECT: Effect = Effect::Reads;
    type Output = ListedProposal;
}

/// Say yes to a proposal. It is carried out at most once.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ApproveProposal {
    pub id: u32,
    /// As list_proposals gave it. Refuse if the proposal has changed since.
    pub fingerprint: Option<Fingerprint>,
}

impl Tool for ApproveProposal {
    const NAME: &str = "approve_proposal";
    const EFFECT: Effect = Effect::Decides;
    const COMMANDS: &[&str] = &["approve"];
    const LOAD: Load = Load::Outside;
    type Output = Proposal;
}

/// Say no to a proposal.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RejectProposal {
    pub id: u32,
    /// As list_proposals gave it. Refuse if the proposal has changed since.
    pub fingerprint: Option<Fingerprint>,
    /// Why not.
    pub note: Option<String>,
}

impl Tool for RejectProposal {
    const NAME: &str = "reject_proposal";
    const EFFECT: Effect = Effect::Decides;
    const COMMANDS: &[&str] = &["reject"];
    const LOAD: Load = Load::Outside;
    type Output = Proposal;
}

impl ApproveProposal {
    /// For this proposal just as it is here.
    pub fn of(shown: &ListedProposal) -> Self {
        Self {
            id: shown.proposal.id,
            fingerprint: Some(shown.fingerprint.clone()),
        }
    }
}

impl RejectProposal {
    /// For this proposal just as it is here.
    pub fn of(shown: &ListedProposal, note: Option<String>) -> Self {
        Self {
            id: shown.proposal.id,
            fingerprint: Some(shown.fingerprint.clone()),
            note,
        }
    }
}
