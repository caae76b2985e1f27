use semver::Version;

use crate::catalog::{Facts, Normaliser, Update};
use crate::model::{AttributePath, Step, Value};

/// One point at which two views differ.
#[derive(Clone, Debug)]
pub struct Difference<'a> {
    pub kind: DifferenceKind,
    /// The two sides number the elements of a list differently. An element that one side lacks has its list's path.
    pub left_path: AttributePath,
    pub right_path: AttributePath,
    pub left: Value,
    pub right: Value,
    pub facts: Facts<'a>,
    /// Terraform does not see it: the provider hashes only a part of the element, or only counts the elements.
    pub hidden: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum DifferenceKind {
    Real,
    /// A side is not known, which proves nothing.
    Unknown,
    /// The API hides the value.
    Masked,
    Respelt(Vec<Equivalence>),
    /// One name, with and without what qualifies it.
    Prefix,
    /// A short name on the left, and on the right the same name under another owner: a lost prefix, or two objects.
    LostOwner,
    /// The API has the value on the right, and the refresh did not read it.
    Unread,
    Reordered {
        /// For each element that both sides have, in the left's order, its position on the right.
        positions: Vec<usize>,
        /// Something shows that the order means nothing.
        proven: bool,
    },
}

/// Why two spellings are one value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Equivalence {
    Normaliser(Normaliser),
    Default,
    Irrelevant,
    /// The API has the wanted value, and the provider stores another for it.
    Misread,
    Json,
    /// The catalogue says what else means nothing inside the document.
    JsonDetails,
    AwsPolicy,
    IpAddress,
    Duration,
    SshKey,
    AzureId,
}

impl<'a> Difference<'a> {
    pub(super) fn new(kind: DifferenceKind, [left, right]: [&Value; 2], facts: Facts<'a>) -> Self {
        let (left_path, right_path) = Default::default();
        Self {
            kind,
            left_path,
            right_path,
            left: left.clone(),
            right: right.clone(),
            facts,
            hidden: false,
        }
    }

    /// The same difference, seen from the block or list that holds it.
    pub(super) fn under(self, left: impl Into<Step>, right: impl Into<Step>) -> Self {
        let prefixed = |step, path: &AttributePath| {
            [step]
                .into_iter()
                .chain(path.steps().iter().cloned())
                .collect()
        };
        Self {
            left_path: prefixed(left.into(), &self.left_path),
            right_path: prefixed(right.into(), &self.right_path),
            ..self
        }
    }

    /// The top-level attribute.
    pub fn attribute(&self) -> &str {
        self.left_path.root()
    }

    /// Both sides are shown to mean the same.
    pub fn is_false(&self) -> bool {
        matches!(
            self.kind,
            DifferenceKind::Respelt(_)
                | DifferenceKind::Prefix
                | DifferenceKind::Unread
                | DifferenceKind::Reordered { proven: true, .. }
        )
    }

    pub fn is_real(&self) -> bool {
        self.kind == DifferenceKind::Real
    }

    /// Whether the right side is a smaller number or version than the left, or turns a switch off.
    pub fn lowers(&self) -> bool {
        let (left, right) = (&self.left, &self.right);
        let version = |value: &Value| Version::parse(value.text()).ok();
        left.is_true() && *right != Value::Unknown && !right.is_true()
            || left
                .as_u64()
                .zip(right.as_u64())
                .is_some_and(|(left, right)| right < left)
            || version(left)
                .zip(version(right))
                .is_some_and(|(left, right)| right < left)
    }

    /// Whether the provider replaces the resource to get from the left side to the right.
    pub fn replaces(&self) -> bool {
        self.facts.replaces
            || match self.facts.update {
                Update::ReplacesToLower => self.lowers(),
                Update::ReplacesToRemove => self.is_real() && !self.left.is_empty(),
                _ => false,
            }
    }

    pub fn is_reordering(&self) -> bool {
        matches!(self.kind, DifferenceKind::Reordered { .. })
    }

    /// Whether it lies at, above or below `path`, on either side.
    pub fn touches(&self, path: &AttributePath) -> bool {
        [&self.left_path, &self.right_path]
            .into_iter()
            .any(|own| own.starts_with(path) || path.starts_with(own))
    }
}

impl Equivalence {
    /// Completes "they differ only in …".
    pub fn describe(self) -> &'static str {
        match self {
            Self::Default => "whether the default is spelt out",
            Self::Irrelevant => "a value that the API disregards here",
            Self::Misread => "how the provider reads the API's value back",
            Self::Json => "the layout of one JSON document",
            Self::JsonDetails => "order or defaults that mean nothing in this JSON document",
            Self::AwsPolicy | Self::Normaliser(Normaliser::Policy) => {
                "the wording of one IAM policy"
            }
            Self::IpAddress => "the spelling of one IP address",
            Self::Duration | Self::Normaliser(Normaliser::Seconds) => {
                "the spelling of one duration"
            }
            Self::SshKey | Self::Normaliser(Normaliser::Whitespace) => "surrounding white space",
            Self::AzureId => "the case of one Azure resource ID",
            Self::Normaliser(Normaliser::Alias) => "whether one object goes by its ID or its name",
            Self::Normaliser(Normaliser::Case) => "case",
            Self::Normaliser(Normaliser::Location) => "the spelling of one location",
            Self::Normaliser(Normaliser::InZone) => "whether the name includes its zone",
            Self::Normaliser(Normaliser::TrailingDot) => "a final dot",
            Self::Normaliser(Normaliser::Network) => "host bits that the API clears",
            Self::Normaliser(Normaliser::HostPrefix) => "the prefix length of a single host",
            Self::Normaliser(Normaliser::Number | Normaliser::Quantity) => {
                "the spelling of one amount"
            }
            Self::Normaliser(Normaliser::Timestamp | Normaliser::Clock) => {
                "the spelling of one time"
            }
            Self::Normaliser(Normaliser::Synonyms) => "which of two synonyms they use",
            Self::Normaliser(Normaliser::Float32) => "the rounding of a 32-bit float",
            Self::Normaliser(Normaliser::Sha1) => "whether the value is hashed",
            Self::Normaliser(Normaliser::Empty) => "whether it is empty or unset",
        }
    }
}
