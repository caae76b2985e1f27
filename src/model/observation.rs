use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Connection, Value};

/// What an API said about one resource.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Observation {
    pub live: Live,
    pub related: Related,
}

/// An observation, with what the provider's settings add to it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LiveInstance {
    pub observation: Observation,
    pub context: Arc<Context>,
    pub connection: Arc<Connection>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Live {
    /// Nobody asked.
    #[default]
    Offline,
    Unsupported,
    Unreadable(String),
    /// The API confirmed that it is gone.
    Missing,
    /// The audited attributes, in the state's names and shapes. A key that is absent is not audited.
    Found(Value),
}

impl From<Live> for Observation {
    fn from(live: Live) -> Self {
        Self {
            live,
            related: Related::default(),
        }
    }
}

/// Facts about other objects, which a rule needs to judge this one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Related {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub aliases: Vec<Alias>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[serde(rename = "leads")]
    pub name_lookups: Vec<NameLookup>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub revisions: Option<Revisions>,
    /// Asked for only where the object has drifted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_changed: Option<LastChanged>,
}

/// The latest change in the API's own record of an object.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LastChanged {
    pub at: jiff::Timestamp,
    pub by: Option<String>,
}

/// A live object that none of the given states holds.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct UnmanagedObject {
    /// The resource type that would manage it.
    pub type_name: String,
    /// The `id` that a state would hold.
    pub id: String,
    /// `None` where the type has no importer.
    pub import_id: Option<String>,
    /// What people call it, where that is not its ID.
    pub name: Option<String>,
}

/// The two names of one object.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Alias {
    pub id: String,
    pub name: String,
}

/// Where a name that the resource holds leads today.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NameLookup {
    /// The attribute that holds the name, with dots and without indexes.
    pub attribute: String,
    pub name: String,
    /// The IDs of the objects that bear the name, spelt as a state spells them.
    pub leads_to: Vec<String>,
    /// The ID of the object that the resource is really in or attached to, where the API tells.
    pub attached_to: Option<String>,
}

/// The revisions of what a deployment deploys.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Revisions {
    pub newest: Option<u64>,
    /// The last in the API's list, which is sorted as text.
    pub listed_last: Option<u64>,
    /// What each environment runs.
    pub deployed: BTreeMap<String, Vec<u64>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mismatch: Option<BundleMismatch>,
}

/// The revision in the state does not hold the files of the zip that the state applied.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BundleMismatch {
    pub revision: u64,
    /// The paths that differ, or that one side lacks.
    pub files: Vec<String>,
    /// Another revision that does hold the zip's files.
    pub matching: Option<u64>,
}

/// What a provider's settings tell without a request.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Context {
    /// What qualifies the user's own names: `/Compute-domain/user`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub own_prefix: Option<String>,
    /// What an unset attribute, such as `vdc`, stands for.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub defaults: BTreeMap<String, String>,
}
