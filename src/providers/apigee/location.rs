//! Where a resource's object is, by its ID; and the ID of an object that no state holds.

use super::kinds::Kind;
use crate::model::{Live, Resource};

/// Segments below an organization. The last is the object's name.
pub type Path<'a> = Vec<&'a str>;

pub struct Located<'a> {
    pub resource: &'a Resource,
    pub kind: &'static Kind,
    /// `None` for the provider `apigee`, whose state does not record it.
    pub organization: Option<&'a str>,
    pub path: Path<'a>,
    /// The last name in the ID: of a credential, its key.
    pub last_name: &'a str,
}

impl<'a> Located<'a> {
    /// Fails with what is live of a resource that cannot be asked for.
    pub fn of(resource: &'a Resource) -> Result<Self, Live> {
        let kind = Kind::named(resource.type_name()).ok_or(Live::Unsupported)?;
        let pattern = kind.id_pattern();
        let all_names = names_in(resource.id(), &pattern).ok_or_else(|| {
            Live::Unreadable(format!(
                "the ID in the state does not have the form `{pattern}`; import the resource again"
            ))
        })?;
        let (organization, names) = all_names.split_at(usize::from(kind.is_googles()));
        Ok(Self {
            resource,
            kind,
            organization: organization.first().copied(),
            path: kind.collection.path_of(names),
            last_name: all_names.last().copied().unwrap_or_default(),
        })
    }

    /// The environment that the object is, or lies in.
    pub fn environment(&self) -> Option<&'a str> {
        match self.path[..] {
            ["environments", name, ..] => Some(name),
            _ => None,
        }
    }
}

pub fn name<'a>(path: &Path<'a>) -> &'a str {
    path.last().copied().unwrap_or_default()
}

/// `names` are those of the object's path, and then any that the ID's ending takes.
pub fn id(kind: &Kind, organization: &str, names: &[&str]) -> String {
    let organization = kind.is_googles().then_some(organization);
    let mut names = organization.into_iter().chain(names.iter().copied());
    let pattern = kind.id_pattern();
    let mut fixed_parts = pattern.split('*');
    let mut id = fixed_parts.next().unwrap_or_default().to_owned();
    for fixed in fixed_parts {
        id.extend([names.next().unwrap_or_default(), fixed]);
    }
    id
}

/// What stands for each `*`. A final one takes all the rest, since a key or an entry's name may hold a separator.
fn names_in<'a>(id: &'a str, pattern: &str) -> Option<Vec<&'a str>> {
    let mut fixed_parts = pattern.split('*');
    let mut rest = id.strip_prefix(fixed_parts.next()?)?;
    let mut names = Vec::new();
    for fixed in fixed_parts {
        let (name, after) = match fixed {
            "" => (rest, ""),
            _ => rest.split_once(fixed)?,
        };
        names.push(name);
        rest = after;
    }
    rest.is_empty().then_some(names)
}
