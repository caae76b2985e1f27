//! Oracle Compute Classic: `/Compute-domain/user/name`, perhaps after a tag such as `seclist:`.

use crate::compare::DifferenceKind;

const TAGS: [&str; 2] = ["seclist:", "seciplist:"];

struct Name<'t> {
    tag: &'t str,
    owner: Option<&'t str>,
    short: &'t str,
}

impl<'t> Name<'t> {
    fn parse(text: &'t str) -> Self {
        let tag = TAGS
            .into_iter()
            .find(|tag| text.starts_with(tag))
            .unwrap_or_default();
        let name = &text[tag.len()..];
        match name
            .match_indices('/')
            .nth(2)
            .filter(|_| name.starts_with("/Compute-"))
        {
            Some((end, _)) => Self {
                tag,
                owner: Some(&name[..end]),
                short: &name[end + 1..],
            },
            None => Self {
                tag,
                owner: None,
                short: name,
            },
        }
    }
}

pub fn relate(names: [&str; 2], own_prefix: Option<&str>) -> Option<DifferenceKind> {
    let [left, right] = names.map(Name::parse);
    if left.tag != right.tag || left.short != right.short {
        return None;
    }
    match (left.owner, right.owner) {
        (None, owner @ Some(_)) | (owner @ Some(_), None) if owner == own_prefix => {
            Some(DifferenceKind::Prefix)
        }
        // The security list that the API attaches by itself.
        (None, Some(owner)) if owner.ends_with("/default") && left.short == "default" => {
            Some(DifferenceKind::Prefix)
        }
        (None, Some(_)) => Some(DifferenceKind::LostOwner),
        _ => None,
    }
}

/// The name without its owner, where it has one and `is_dropped` takes it.
pub fn unqualified(text: &str, is_dropped: impl Fn(&str) -> bool) -> Option<String> {
    let name = Name::parse(text);
    name.owner
        .filter(|owner| is_dropped(owner))
        .map(|_| format!("{}{}", name.tag, name.short))
}

/// `/Compute-domain/user` of a name that has it.
pub fn owner(text: &str) -> Option<&str> {
    Name::parse(text).owner
}

/// The name as the provider sends it to the API.
pub fn qualified(text: &str, own_prefix: &str) -> String {
    let Name { tag, owner, short } = Name::parse(text);
    let is_short = owner.is_none()
        && !short.is_empty()
        && !["/oracle", "/Compute-"]
            .iter()
            .any(|it| short.starts_with(it));
    if is_short {
        format!("{tag}{own_prefix}/{short}")
    } else {
        text.to_owned()
    }
}
