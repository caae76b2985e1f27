//! A self-link, a `projects/…` path, a path within the project, or a bare name.

use crate::compare::field_name::FieldName;
use crate::model::Value;

/// The collections that lie in no project. `b` holds buckets.
const ROOTS: [&str; 8] = [
    "projects",
    "folders",
    "organizations",
    "billingAccounts",
    "accessPolicies",
    "tagKeys",
    "tagValues",
    "b",
];

/// Google has objects of its own in these collections, so a bare name need not lie in the resource's project.
const PUBLIC: [&str; 2] = ["images", "roles"];

#[derive(Default)]
struct Name<'t> {
    service: Option<&'t str>,
    project: Option<&'t str>,
    /// `global`, or a region, zone or location with its kind.
    location: Vec<&'t str>,
    /// Collections and names; for a bare name, that alone.
    rest: Vec<&'t str>,
}

impl<'t> Name<'t> {
    fn parse(text: &'t str) -> Option<Self> {
        let mut name = Self::default();
        let mut path = text;
        if let Some(link) = text
            .strip_prefix("https://")
            .or_else(|| text.strip_prefix("//"))
        {
            let (host, link_path) = link.split_once('/')?;
            let service = host.strip_suffix(".googleapis.com")?;
            name.service = if service == "www" {
                link_path.split('/').next()
            } else {
                Some(service)
            };
            path = &link_path[link_path.find("projects/")?..];
        }
        let segments: Vec<_> = path.split('/').collect();
        let mut rest = segments.as_slice();
        if let ["projects", project, _, ..] = rest {
            (name.project, rest) = (Some(*project), &rest[2..]);
        }
        let length = match rest {
            ["global", _, _, ..] => 1,
            ["regions" | "zones" | "locations", _, _, _, ..] => 2,
            _ => 0,
        };
        (name.location, name.rest) = (rest[..length].to_vec(), rest[length..].to_vec());
        (!name.rest.is_empty() && !segments.contains(&"")).then_some(name)
    }

    fn is_bare(&self) -> bool {
        self.project.is_none() && self.location.is_empty() && self.rest.len() == 1
    }

    /// The collection that holds the object. A bare name has none.
    fn kind(&self) -> Option<&'t str> {
        let collection = self.rest.chunks_exact(2).next_back()?[0];
        Some(if collection == "b" {
            "buckets"
        } else {
            collection
        })
    }

    /// Whether it says where the object lies. Any other text with a slash may be a file, a branch or a predefined role.
    fn is_placed(&self) -> bool {
        self.project.is_some() || !self.location.is_empty()
    }

    /// Whether `short` stands for this name in a resource that lives at `home`.
    fn is_meant_by(&self, short: &Self, home: &Home<'_>) -> bool {
        let ends_in_short = short.is_bare()
            && matches!(self.rest[..], [_, name] if name == short.rest[0])
            && !PUBLIC.contains(&self.rest[0]);
        if !self.is_placed() {
            return ends_in_short && ROOTS.contains(&self.rest[0]);
        }
        let same_project = match (self.project, short.project) {
            (Some(_), Some(_)) => self.project == short.project,
            (Some(_), None) => self.project == home.project,
            (None, None) => home.project.is_some(),
            (None, Some(_)) => false,
        };
        let same_path =
            short.is_placed() && self.location == short.location && self.rest == short.rest;
        let same_service = self
            .service
            .zip(short.service)
            .is_none_or(|(own, other)| own == other);
        same_project && same_service && (same_path || ends_in_short && self.is_near(home))
    }

    fn is_near(&self, home: &Home<'_>) -> bool {
        let [_, location] = self.location[..] else {
            return true;
        };
        let is_its_zone = |zone: &str| {
            zone.rsplit_once('-')
                .is_some_and(|(region, _)| region == location)
        };
        location == "global"
            || home
                .locations
                .iter()
                .any(|own| *own == location || is_its_zone(own))
    }
}

/// What a resource's short names are relative to.
struct Home<'t> {
    project: Option<&'t str>,
    locations: Vec<&'t str>,
}

impl<'t> Home<'t> {
    fn of(resource: &'t Value) -> Self {
        let last_part = |attribute| {
            resource[attribute]
                .text()
                .rsplit('/')
                .next()
                .filter(|part| !part.is_empty())
        };
        let project_in = |attribute| Name::parse(resource[attribute].text())?.project;
        Self {
            project: last_part("project")
                .or_else(|| project_in("id"))
                .or_else(|| project_in("self_link")),
            locations: ["region", "zone", "location"]
                .into_iter()
                .filter_map(last_part)
                .collect(),
        }
    }

    /// What a plan does not know yet is taken to stay as it was.
    fn or(self, before: &Self) -> Self {
        let locations = if self.locations.is_empty() {
            before.locations.clone()
        } else {
            self.locations
        };
        Self {
            project: self.project.or(before.project),
            locations,
        }
    }
}

/// Without a `field`, the catalogue has said that it holds a name.
pub fn are_one(names: [&str; 2], resources: [&Value; 2], field: Option<FieldName<'_>>) -> bool {
    let [Some(a), Some(b)] = names.map(Name::parse) else {
        return false;
    };
    let kind = a.kind().or(b.kind()).unwrap_or_default();
    if field.is_some_and(|field| !field.refers_to(kind)) {
        return false;
    }
    let [before, after] = resources.map(Home::of);
    a.is_meant_by(&b, &after.or(&before)) || b.is_meant_by(&a, &before)
}

pub fn is_principal(text: &str) -> bool {
    let Some((kind, name)) = text.split_once(':') else {
        return false;
    };
    matches!(kind, "user" | "group" | "serviceAccount") && name.contains('@')
        || kind == "domain" && name.contains('.')
}
