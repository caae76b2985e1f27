//! Which resource refers to which, found by their values, since a configuration may spell a name out.

use std::collections::{BTreeMap, HashMap};

use super::{Graph, InstanceId, KeyMapping};
use crate::catalog::{Facts, Normaliser, ReferenceEntry, values_at};
use crate::compare::grammar::refers_to;
use crate::model::{AttributePath, NameLookup, ProviderRef, Value};
use crate::predict::Instance;

/// A child that holds the name or ID of a parent, by an entry of the catalogue.
#[derive(Clone, Copy)]
pub struct ParentLink<'a> {
    pub child: InstanceId,
    pub parent: InstanceId,
    pub entry: &'a ReferenceEntry,
    /// False where one of the two leaves its scope to a default that is not known.
    pub is_certain: bool,
    /// Deleting the parent deletes the child.
    pub deletes_child: bool,
    /// The child's `replace_triggered_by` fires when the parent is replaced.
    pub is_guarded: bool,
    pub key_mapping: KeyMapping,
}

impl ParentLink<'_> {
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
pub(super) fn find<'a>(graph: &Graph<'_, 'a>) -> Vec<ParentLink<'a>> {
    let mut links = Vec::new();
    for (module, ids) in graph.modules() {
        let catalog = module.catalog;
        let destroys = ids.iter().any(|&id| graph[id].prediction.action.destroys());
        let mut types: BTreeMap<&str, Vec<InstanceId>> = BTreeMap::new();
        for id in ids.into_iter().filter(|&id| graph.has_object(id)) {
            types
                .entry(graph[id].resource.type_name())
                .or_default()
                .push(id);
        }
        for (child_type, children) in &types {
            if !destroys && catalog.names_in(child_type).is_empty() {
                continue;
            }
            let references_to = catalog.references(child_type);
            for (parent_type, parents) in &types {
                for entry in references_to(parent_type) {
                    links.extend(Search { graph, entry }.links(children, parents));
                }
            }
        }
    }
    links.sort_by_key(|link| (link.child, link.parent));
    links
}

/// Where a parent is. It is filed under each, and a child tries them in this order until one has its parent.
#[derive(Clone, PartialEq, Eq, Hash)]
enum ParentScope<'s> {
    /// Its provider configuration, unless the name is global, and its scope.
    Exactly(Option<&'s ProviderRef>, Vec<Option<&'s str>>),
    /// A scope that is known in full, whatever the provider configuration.
    InScope(Vec<&'s str>),
    /// Its provider configuration, and whether its scope is known in full: for where one side's is not.
    Roughly(Option<&'s ProviderRef>, bool),
}

struct Search<'s, 'a, 'e> {
    graph: &'s Graph<'s, 'a>,
    entry: &'e ReferenceEntry,
}

impl<'s, 'e: 's> Search<'s, '_, 'e> {
    fn links(&self, children: &[InstanceId], parents: &[InstanceId]) -> Vec<ParentLink<'e>> {
        let mut index: HashMap<_, HashMap<String, Vec<InstanceId>>> = HashMap::new();
        for &parent in parents {
            let (account, scope) = self.place(parent);
            let known: Option<Vec<_>> = scope.iter().copied().collect();
            let places = [
                ParentScope::Exactly(account, scope),
                ParentScope::Roughly(account, known.is_some()),
            ];
            let keys = self.parent_keys(parent);
            for place in places.into_iter().chain(known.map(ParentScope::InScope)) {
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
        child: InstanceId,
        index: &HashMap<ParentScope<'s>, HashMap<String, Vec<InstanceId>>>,
    ) -> Vec<ParentLink<'e>> {
        let (keys, (account, scope)) = (self.child_keys(child), self.place(child));
        let named_at = |place: ParentScope<'s>| {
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
        let mut parents = named_at(ParentScope::Exactly(account, scope.clone()));
        // Another provider configuration may be another site with the same names, so that takes more evidence.
        if let Some(known) = known.clone().filter(|_| parents.is_empty()) {
            parents = named_at(ParentScope::InScope(known));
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
        parents = named_at(ParentScope::Roughly(account, false));
        if known.is_none() {
            parents.extend(named_at(ParentScope::Roughly(account, true)));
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

    fn link(&self, child: InstanceId, parent: InstanceId, is_certain: bool) -> ParentLink<'e> {
        let (entry, object) = (self.entry, &self.graph[parent].refreshed);
        let deletes_child = entry.dies == Some(true)
            && entry.when.hold(object, object)
            && !entry.unless.rule_out(object, object)
            && self.is_attached(child, parent) != Some(false);
        ParentLink {
            child,
            parent,
            entry,
            is_certain,
            deletes_child,
            is_guarded: false,
            key_mapping: KeyMapping::Varying,
        }
    }

    fn place(&self, id: InstanceId) -> (Option<&'s ProviderRef>, Vec<Option<&'s str>>) {
        let instance = &self.graph[id];
        let is_global = self.entry.global || self.entry.below.is_some();
        let scope = self
            .entry
            .scope
            .0
            .iter()
            .map(|name| held(instance, name).next());
        (
            (!is_global).then_some(&instance.resource.provider),
            scope.collect(),
        )
    }

    fn parent_keys(&self, parent: InstanceId) -> Vec<String> {
        let object = &self.graph[parent].refreshed;
        if self.entry.below.is_some() {
            return vec![object["id"].text().to_lowercase()];
        }
        keys(self.entry.matches.values().map(|paths| {
            let names = paths.0.iter().flat_map(|path| texts(object, path));
            names.flat_map(|name| [name, last_part(name)]).collect()
        }))
    }

    fn child_keys(&self, child: InstanceId) -> Vec<String> {
        let instance = &self.graph[child];
        if let Some(path) = &self.entry.below {
            let ancestors = |id: &str| {
                id.match_indices('/')
                    .map(|(end, _)| id[..end].to_lowercase())
                    .collect()
            };
            return texts(&instance.refreshed, path)
                .flat_map::<Vec<_>, _>(ancestors)
                .filter(|id| !id.is_empty())
                .collect();
        }
        keys(
            self.entry
                .matches
                .keys()
                .map(|path| match facts(instance, path).grammar {
                    Some(_) => held(instance, path).map(last_part).collect(),
                    None => held(instance, path).collect(),
                }),
        )
    }

    /// Whether the child holds the parent's names. A key only picks candidates.
    fn names(&self, child: InstanceId, parent: InstanceId) -> bool {
        let (holder, target) = (&self.graph[child], &self.graph[parent].refreshed);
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
    fn is_attached(&self, child: InstanceId, parent: InstanceId) -> Option<bool> {
        let id = self.graph[parent].resource.id();
        let name_lookups = self.graph[child]
            .related
            .name_lookups
            .iter()
            .filter(|lookup| lookup.attribute == attribute(self.entry));
        let homes =
            name_lookups.filter_map(|NameLookup { attached_to, .. }| attached_to.as_deref());
        homes
            .filter(|home| are_ids_of_one_kind(home, id))
            .map(|home| home == id)
            .max()
    }

    /// Such as a Helm release and its namespace, which can never share a provider configuration.
    fn are_of_two_providers(&self, child: InstanceId, parent: InstanceId) -> bool {
        self.graph[child].resource.provider.name != self.graph[parent].resource.provider.name
    }

    fn depends(&self, child: InstanceId, parent: InstanceId) -> bool {
        self.graph[child]
            .resource
            .dependencies
            .contains(&self.graph[parent].address().block())
    }
}

/// An object may have IDs of several kinds, and only two of one kind tell objects apart.
pub fn are_ids_of_one_kind(a: &str, b: &str) -> bool {
    a.rsplit_once(':').map(|(kind, _)| kind) == b.rsplit_once(':').map(|(kind, _)| kind)
}

/// The names at `path`, or else the provider's default for it.
fn held<'s>(instance: &'s Instance<'_>, path: &str) -> impl Iterator<Item = &'s str> + use<'s> {
    let mut own = texts(&instance.refreshed, path).peekable();
    let default = instance
        .context
        .defaults
        .get(path)
        .filter(|_| own.peek().is_none());
    own.chain(default.map(String::as_str))
}

fn facts<'a>(instance: &Instance<'a>, path: &str) -> Facts<'a> {
    let steps: AttributePath = path.split('.').map(Into::into).collect();
    instance.schema.at(&steps, &instance.refreshed).facts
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
