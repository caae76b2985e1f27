//! Which resource refers to which, found by their values, since a configuration may spell a name out.

use std::collections::{BTreeMap, HashMap};

use super::Subject;
use super::triggers::{self, Instance};
use crate::catalog::{Catalog, Facts, Normaliser, ReferenceEntry, values_at};
use crate::compare::grammar::refers_to;
use crate::model::{AttributePath, Lead, ProviderRef, Value};

/// `child` and `parent` are positions among the subjects.
pub struct Link<'a> {
    pub child: usize,
    pub parent: usize,
    pub entry: &'a ReferenceEntry,
    /// False where one of the two leaves its scope to a default that is not known.
    pub is_certain: bool,
    /// Deleting the parent deletes the child.
    pub is_fatal: bool,
    /// The child's `replace_triggered_by` fires when the parent is replaced.
    pub is_guarded: bool,
    pub instance: Instance,
}

impl Link<'_> {
    /// The child's attribute that best stands for the reference.
    pub fn attribute(&self) -> &str {
        attribute(self.entry)
    }

    /// The parent's values that the child's attribute may hold, in one view of the parent.
    pub fn names<'v>(&self, view: &'v Value) -> Vec<&'v str> {
        let paths = self
            .entry
            .matches
            .get(self.attribute())
            .into_iter()
            .flat_map(|paths| &paths.0);
        paths.flat_map(|path| texts(view, path)).collect()
    }
}

fn attribute(
    ReferenceEntry {
        by_name,
        below,
        matches,
        ..
    }: &ReferenceEntry,
) -> &str {
    by_name
        .as_ref()
        .or(below.as_ref())
        .or(matches.keys().next())
        .map_or("", String::as_str)
}

/// Sorted by child.
pub fn find<'a>(catalog: &'a Catalog, subjects: &[Subject<'_>]) -> Vec<Link<'a>> {
    let mut types: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
    for (position, subject) in subjects
        .iter()
        .enumerate()
        .filter(|(_, subject)| !subject.resource.deposed)
    {
        types
            .entry(subject.resource.type_name())
            .or_default()
            .push(position);
    }
    let destroys = subjects
        .iter()
        .any(|subject| subject.next.action.destroys());
    let mut links = Vec::new();
    for (child_type, children) in types
        .iter()
        .filter(|(name, _)| destroys || !catalog.names_in(name).is_empty())
    {
        let references_to = catalog.references(child_type);
        for (parent_type, parents) in &types {
            for entry in references_to(parent_type) {
                links.extend(Search { subjects, entry }.links(children, parents));
            }
        }
    }
    links.sort_by_key(|link| (link.child, link.parent));
    triggers::annotate(subjects, &mut links);
    links
}

/// Where a parent is. It is filed under each, and a child tries them in this order until one has its parent.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Whereabouts<'s> {
    /// Its provider configuration, unless the name is global, and its scope.
    Exactly(Option<&'s ProviderRef>, Vec<Option<&'s str>>),
    /// A scope that is known in full, whatever the provider configuration.
    InScope(Vec<&'s str>),
    /// Its provider configuration, and whether its scope is known in full: for where one side's is not.
    Roughly(Option<&'s ProviderRef>, bool),
}

struct Search<'s, 'a, 'e> {
    subjects: &'s [Subject<'a>],
    entry: &'e ReferenceEntry,
}

impl<'s, 'e: 's> Search<'s, '_, 'e> {
    fn links(&self, children: &[usize], parents: &[usize]) -> Vec<Link<'e>> {
        let mut index: HashMap<_, HashMap<String, Vec<usize>>> = HashMap::new();
        for &parent in parents {
            let (account, scope) = self.place(parent);
            let known: Option<Vec<_>> = scope.iter().copied().collect();
            let places = [
                Whereabouts::Exactly(account, scope),
                Whereabouts::Roughly(account, known.is_some()),
            ];
            let keys = self.parent_keys(parent);
            for place in places.into_iter().chain(known.map(Whereabouts::InScope)) {
                let bearers = index.entry(place).or_default();
                keys.iter()
                    .for_each(|key| bearers.entry(key.clone()).or_default().push(parent));
            }
        }
        children
            .iter()
            .flat_map(|&child| self.links_of(child, &index))
            .collect()
    }

    fn links_of(
        &self,
        child: usize,
        index: &HashMap<Whereabouts<'s>, HashMap<String, Vec<usize>>>,
    ) -> Vec<Link<'e>> {
        let (keys, (account, scope)) = (self.child_keys(child), self.place(child));
        let named_at = |place: Whereabouts<'s>| {
            let bearers = index
                .get(&place)
                .into_iter()
                .flat_map(|it| keys.iter().filter_map(|key| it.get(key)));
            let mut parents: Vec<_> = bearers.flatten().copied().collect();
            parents.sort_unstable();
            parents.dedup();
            parents.retain(|&parent| self.names(child, parent));
            parents
        };
        let known: Option<Vec<_>> = scope.iter().copied().collect();
        let mut parents = named_at(Whereabouts::Exactly(account, scope.clone()));
        // Another provider configuration may be another site with the same names, so that takes more evidence.
        if let Some(known) = known.clone().filter(|_| parents.is_empty()) {
            parents = named_at(Whereabouts::InScope(known));
            parents.retain(|&parent| !scope.is_empty() || self.are_of_two_providers(child, parent));
            parents.retain(|&parent| {
                self.is_attached(child, parent)
                    .unwrap_or_else(|| self.depends(child, parent))
            });
        }
        if !parents.is_empty() {
            return parents
                .into_iter()
                .map(|parent| self.link(child, parent, true))
                .collect();
        }
        parents = named_at(Whereabouts::Roughly(account, false));
        if known.is_none() {
            parents.extend(named_at(Whereabouts::Roughly(account, true)));
        }
        let may_agree = |(own, other): (&Option<_>, Option<_>)| {
            own.zip(other).is_none_or(|(own, other)| own == other)
        };
        parents.retain(|&parent| scope.iter().zip(self.place(parent).1).all(may_agree));
        let is_certain = |parent| {
            self.is_attached(child, parent)
                .unwrap_or(parents.len() == 1 && self.depends(child, parent))
        };
        parents
            .iter()
            .map(|&parent| self.link(child, parent, is_certain(parent)))
            .collect()
    }

    fn link(&self, child: usize, parent: usize, is_certain: bool) -> Link<'e> {
        let (entry, object) = (self.entry, &self.subjects[parent].refreshed);
        let is_fatal = entry.dies == Some(true)
            && entry.when.hold(object, object)
            && !entry.unless.rule_out(object, object)
            && self.is_attached(child, parent) != Some(false);
        Link {
            child,
            parent,
            entry,
            is_certain,
            is_fatal,
            is_guarded: false,
            instance: Instance::Varying,
        }
    }

    fn place(&self, position: usize) -> (Option<&'s ProviderRef>, Vec<Option<&'s str>>) {
        let subject = &self.subjects[position];
        let is_global = self.entry.global || self.entry.below.is_some();
        let scope = self
            .entry
            .scope
            .0
            .iter()
            .map(|name| held(subject, name).next());
        (
            (!is_global).then_some(&subject.resource.provider),
            scope.collect(),
        )
    }

    fn parent_keys(&self, parent: usize) -> Vec<String> {
        let object = &self.subjects[parent].refreshed;
        if self.entry.below.is_some() {
            return vec![object["id"].text().to_lowercase()];
        }
        keys(self.entry.matches.values().map(|paths| {
            let names = paths.0.iter().flat_map(|path| texts(object, path));
            names.flat_map(|name| [name, last_part(name)]).collect()
        }))
    }

    fn child_keys(&self, child: usize) -> Vec<String> {
        let subject = &self.subjects[child];
        if let Some(path) = &self.entry.below {
            let ancestors = |id: &str| {
                id.match_indices('/')
                    .map(|(end, _)| id[..end].to_lowercase())
                    .collect()
            };
            return texts(&subject.refreshed, path)
                .flat_map::<Vec<_>, _>(ancestors)
                .filter(|id| !id.is_empty())
                .collect();
        }
        keys(
            self.entry
                .matches
                .keys()
                .map(|path| match facts(subject, path).grammar {
                    Some(_) => held(subject, path).map(last_part).collect(),
                    None => held(subject, path).collect(),
                }),
        )
    }

    /// Whether the child holds the parent's names. A key only picks candidates.
    fn names(&self, child: usize, parent: usize) -> bool {
        let (holder, target) = (&self.subjects[child], &self.subjects[parent].refreshed);
        let holds = |path: &str, name: &str| {
            let (facts, prefix) = (facts(holder, path), holder.context.own_prefix.as_deref());
            let is_respelt = |held: &str| {
                facts.equal.contains(&Normaliser::Case) && held.eq_ignore_ascii_case(name)
            };
            held(holder, path).any(|held| {
                refers_to(facts.grammar, held, name, &holder.refreshed, prefix) || is_respelt(held)
            })
        };
        child != parent
            && self.entry.matches.iter().all(|(path, names)| {
                names
                    .0
                    .iter()
                    .flat_map(|name| texts(target, name))
                    .any(|name| holds(path, name))
            })
    }

    /// Whether the child is really in this parent, where the API tells.
    fn is_attached(&self, child: usize, parent: usize) -> Option<bool> {
        let id = self.subjects[parent].resource.id();
        let leads = self.subjects[child]
            .related
            .leads
            .iter()
            .filter(|lead| lead.attribute == attribute(self.entry));
        let homes = leads.filter_map(|Lead { attached_to, .. }| attached_to.as_deref());
        homes
            .filter(|home| are_ids_of_one_kind(home, id))
            .map(|home| home == id)
            .max()
    }

    /// Such as a Helm release and its namespace, which can never share a provider configuration.
    fn are_of_two_providers(&self, child: usize, parent: usize) -> bool {
        self.subjects[child].resource.provider.name != self.subjects[parent].resource.provider.name
    }

    fn depends(&self, child: usize, parent: usize) -> bool {
        self.subjects[child]
            .resource
            .dependencies
            .contains(&self.subjects[parent].address().block())
    }
}

/// An object may have IDs of several kinds, and only two of one kind tell objects apart.
pub fn are_ids_of_one_kind(a: &str, b: &str) -> bool {
    a.rsplit_once(':').map(|(kind, _)| kind) == b.rsplit_once(':').map(|(kind, _)| kind)
}

/// The names at `path`, or else the provider's default for it.
fn held<'s>(subject: &'s Subject<'_>, path: &str) -> impl Iterator<Item = &'s str> + use<'s> {
    let mut own = texts(&subject.refreshed, path).peekable();
    let default = subject
        .context
        .defaults
        .get(path)
        .filter(|_| own.peek().is_none());
    own.chain(default.map(String::as_str))
}

fn facts<'a>(subject: &Subject<'a>, path: &str) -> Facts<'a> {
    let steps: AttributePath = path.split('.').map(Into::into).collect();
    subject.schema.at(&steps, &subject.refreshed).facts
}

fn texts<'v>(object: &'v Value, path: &str) -> impl Iterator<Item = &'v str> + use<'v> {
    values_at(object, path)
        .into_iter()
        .map(Value::text)
        .filter(|text| !text.is_empty())
}

/// What all spellings of a name share under any grammar.
fn last_part(name: &str) -> &str {
    name.rsplit(['/', ':']).next().unwrap_or(name)
}

/// Every combination of one name for each path.
fn keys<'v>(paths: impl Iterator<Item = Vec<&'v str>>) -> Vec<String> {
    paths.fold(vec![String::new()], |keys, mut names| {
        names.dedup();
        let names = names.iter().map(|name| name.to_lowercase());
        names
            .flat_map(|name| keys.iter().map(move |key| format!("{key}/{name}")))
            .collect()
    })
}
