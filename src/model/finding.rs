use std::ops::Range;

use serde::Serialize;

use super::{Address, AttributePath, LastChanged, Rule, Value};

/// One thing that is wrong with one resource. By the time it is in a report, it holds no secret.
#[derive(Clone, Debug)]
pub struct Finding {
    pub rule: Rule,
    pub severity: Severity,
    /// Where false, the message gives both readings and the help names the input that would settle it.
    pub confirmed: bool,
    pub effect: Effect,
    /// A plan or the configuration shows the effect. Otherwise the configuration is taken to say what the state does.
    pub knows_intent: bool,
    /// The name of the [`Source`](super::Source) that holds the resource.
    pub source: String,
    pub address: Address,
    pub attribute: Option<AttributePath>,
    /// The attribute as the configuration numbers its elements, where that differs.
    pub written_at: Option<AttributePath>,
    pub values: Values,
    /// The consequence, to follow the address: "will be destroyed and rebuilt for nothing".
    pub headline: String,
    /// What differs, and why that is false or real.
    pub detail: String,
    pub help: String,
    /// Notes with one cause are shown as one. It follows a count: "resources name their parent by `vapp_name`".
    pub cause: Option<String>,
    pub location: Option<Location>,
    /// The edit that would end it.
    pub repair: Option<Repair>,
    /// `tfaudit fix` can make that edit.
    pub fixable: bool,
    /// For drift, where the API keeps a record.
    pub last_changed: Option<LastChanged>,
}

impl Finding {
    pub fn message(&self) -> String {
        format!("{} {}: {}", self.address, self.headline, self.detail)
    }

    /// Where to look in the configuration.
    pub fn written_path(&self) -> Option<&AttributePath> {
        self.written_at.as_ref().or(self.attribute.as_ref())
    }
}

/// The consequence, mildest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Severity {
    Note,
    Warning,
    Error,
}

/// What the next apply does to the resource because of a finding, mildest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Effect {
    None,
    Update,
    Create,
    Deploy,
    Replace,
    Destroy,
}

/// The attribute in each view that bears on the finding.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Values {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub state: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub live: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub config: Option<Value>,
    /// What Terraform's refresh makes of the live value, where that is neither the state's nor the API's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub refreshed: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub planned: Option<Value>,
    /// Where the attribute is a field of one element among others: that element, for people to see.
    #[serde(skip)]
    pub element: Option<Box<Values>>,
}

impl Values {
    /// Those that are present, by name.
    pub fn views(&self) -> impl Iterator<Item = (&'static str, &Value)> {
        let Self {
            state,
            live,
            config,
            refreshed,
            planned,
            element: _,
        } = self;
        [
            ("state", state),
            ("live", live),
            ("config", config),
            ("refreshed", refreshed),
            ("planned", planned),
        ]
        .into_iter()
        .filter_map(|(view, value)| Some((view, value.as_ref()?)))
    }
}

/// One of the fields of [`Values`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum View {
    State,
    Live,
    Config,
    Refreshed,
    Planned,
}

impl View {
    pub fn of(self, values: &mut Values) -> &mut Option<Value> {
        match self {
            Self::State => &mut values.state,
            Self::Live => &mut values.live,
            Self::Config => &mut values.config,
            Self::Refreshed => &mut values.refreshed,
            Self::Planned => &mut values.planned,
        }
    }

    /// Follows a value: "is 80 in the state".
    pub fn whereabouts(self) -> &'static str {
        match self {
            Self::State => "in the state",
            Self::Live => "in the API",
            Self::Config => "in the configuration",
            Self::Refreshed => "after a refresh",
            Self::Planned => "in the plan",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Location {
    /// With forward slashes, and relative to the current folder where it lies below that.
    pub file: String,
    /// From 1.
    pub line: usize,
    /// From 1, in characters.
    pub column: usize,
    /// `None` where the line may hold a secret.
    pub excerpt: Option<Excerpt>,
}

/// One line of the configuration, clipped.
#[derive(Clone, Debug, PartialEq)]
pub struct Excerpt {
    pub text: String,
    /// The bytes of `text` to point at.
    pub mark: Range<usize>,
}

/// An edit of the resource's block, in terms of values. Whether the text allows it is for `fix` to say.
#[derive(Clone, Debug, PartialEq)]
pub enum Repair {
    /// Write each value at its path; null removes the argument.
    Respell(Vec<(AttributePath, Value)>),
    /// At each path, put the elements in this order of their present positions.
    Reorder(Vec<(AttributePath, Vec<usize>)>),
    /// Add a `moved` block from the resource to this address.
    Move(Address),
    /// Rebuild the resource with its parent.
    TriggerOn(Address),
    /// Drop the arguments that name the parent, and give this one its ID.
    ReferById {
        drop: Vec<String>,
        argument: String,
        parent: Address,
    },
}

impl Repair {
    /// The same edit, for an instance that has another parent.
    pub fn toward(&self, other: &Address) -> Self {
        let mut repair = self.clone();
        if let Self::TriggerOn(parent) | Self::ReferById { parent, .. } = &mut repair {
            other.clone_into(parent);
        }
        repair
    }

    /// What the edit ties the resource to.
    pub fn parent(&self) -> Option<&Address> {
        match self {
            Self::TriggerOn(parent) | Self::ReferById { parent, .. } => Some(parent),
            Self::Respell(_) | Self::Reorder(_) | Self::Move(_) => None,
        }
    }
}
