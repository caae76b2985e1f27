//! Where an instance is: its provider configuration, account and scope, and what shows that two share them.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use foldhash::HashMap;

use super::names::texts;
use crate::catalog::ReferenceEntry;
use crate::compare::Arn;
use crate::graph::{Graph, InstanceId};
use crate::model::ProviderRef;
use crate::predict::Instance;

/// The position of a root module, and a provider configuration of it, where the input tells which.
pub type Configuration<'s> = (usize, Option<&'s ProviderRef>);

/// The values of an entry's `scope`. `None` is unset, with no default that is known.
pub type Scope<'s> = Vec<Option<&'s str>>;

/// Two instances of one family of providers that share any of these lie in one account.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum AccountProof<'s> {
    /// An attribute or ARN names the account.
    Named(&'s str),
    Site(u64),
    Login(u64),
    /// Equal settings that name no login, in the root module at this position.
    Settings(usize, u64),
}

/// Where an ARN says that its object is.
#[derive(Clone, Copy, Default)]
struct ArnScope<'s> {
    region: Option<&'s str>,
    account: Option<&'s str>,
}

impl<'s> From<Arn<'s>> for ArnScope<'s> {
    fn from(arn: Arn<'s>) -> Self {
        Self {
            region: Some(arn.region).filter(|region| !region.is_empty()),
            account: Some(arn.account).filter(|account| account.parse::<u64>().is_ok()),
        }
    }
}

pub struct Places<'s, 'a> {
    pub graph: &'s Graph<'s, 'a>,
    /// What all ARNs under a provider configuration agree on.
    common_arns: OnceCell<HashMap<Configuration<'s>, ArnScope<'s>>>,
}

impl<'s, 'a> Places<'s, 'a> {
    pub fn new(graph: &'s Graph<'s, 'a>) -> Self {
        Self {
            graph,
            common_arns: OnceCell::new(),
        }
    }

    pub fn configuration(&self, id: InstanceId) -> Configuration<'s> {
        let instance = &self.graph[id];
        let provider =
            (!instance.connection.is_one_of_several).then_some(&instance.resource.provider);
        (self.graph.nodes[id.0].module, provider)
    }

    pub fn scope(&self, id: InstanceId, entry: &ReferenceEntry) -> Scope<'s> {
        entry
            .scope
            .0
            .iter()
            .map(|name| self.value(id, name))
            .collect()
    }

    /// Each after the provider's family.
    pub fn proofs(
        &self,
        id: InstanceId,
    ) -> impl Iterator<Item = (&'s str, AccountProof<'s>)> + use<'s> {
        let connection = self.graph[id].connection;
        let settings = connection
            .settings
            .map(|settings| match connection.names_login {
                true => AccountProof::Login(settings),
                false => AccountProof::Settings(self.configuration(id).0, settings),
            });
        let proofs = [
            self.account(id).map(AccountProof::Named),
            connection.site.map(AccountProof::Site),
            settings,
        ];
        proofs
            .into_iter()
            .flatten()
            .map(|proof| (connection.family.as_str(), proof))
    }

    /// Whether the two are shown to lie in one account and scope.
    pub fn agree(&self, child: InstanceId, parent: InstanceId, entry: &ReferenceEntry) -> bool {
        let configuration = self.configuration(child);
        let shares_configuration =
            configuration.1.is_some() && configuration == self.configuration(parent);
        let shares_account = || {
            self.proofs(child)
                .any(|own| self.proofs(parent).any(|other| own == other))
        };
        let agrees = |name: &String| {
            let is_unset = |id: InstanceId| texts(&self.graph[id].refreshed, name).next().is_none();
            match (self.value(child, name), self.value(parent, name)) {
                _ if shares_configuration && is_unset(child) && is_unset(parent) => true,
                (None, None) => !self.graph[child].connection.defaults.contains_key(name),
                (own, other) => own == other,
            }
        };
        (shares_configuration || shares_account()) && entry.scope.0.iter().all(agrees)
    }

    /// Whether something shows that the child lies elsewhere than the parent. A child that spells out the parent's
    /// region, project or account in one of the `names` that it holds may lie in another.
    pub fn differ(
        &self,
        child: InstanceId,
        parent: InstanceId,
        entry: &ReferenceEntry,
        names: &[&str],
    ) -> bool {
        let is_spelt_out = |value: &str| {
            names
                .iter()
                .any(|name| name.split([':', '/', '@', '.']).any(|part| part == value))
        };
        let in_scope = entry
            .scope
            .0
            .iter()
            .map(|name| (self.value(child, name), self.value(parent, name)));
        // What has a global name can be used from another account, though only in its own region.
        let (holder, object) = (&self.graph[child], &self.graph[parent]);
        let boundaries = object.connection.boundaries.iter().map(|name| {
            let own = match entry.global && name != "region" {
                true => own_value(holder, name),
                false => self.value(child, name),
            };
            (own, own_value(object, name))
        });
        let accounts = match entry.global {
            true => (own_arn(holder).account, own_arn(object).account),
            false => (self.account(child), self.account(parent)),
        };
        let beyond_scope = boundaries
            .chain([accounts])
            .filter(|(_, parents)| !parents.is_some_and(is_spelt_out));
        let home = own_arn(object);
        let in_arns = names
            .iter()
            .filter_map(|name| Arn::parse(name))
            .map(ArnScope::from);
        let in_arns =
            in_arns.flat_map(|held| [(held.region, home.region), (held.account, home.account)]);
        in_scope
            .chain(in_arns)
            .chain(beyond_scope)
            .any(|(own, other)| own.zip(other).is_some_and(are_different))
    }

    /// Whether their providers are set to two servers.
    pub fn are_on_two_sites(&self, child: InstanceId, parent: InstanceId) -> bool {
        let [own, other] = [child, parent].map(|id| self.graph[id].connection);
        own.family == other.family
            && own
                .site
                .zip(other.site)
                .is_some_and(|(own, other)| own != other)
    }

    /// An attribute's value, or else what it stands for where it is unset.
    fn value(&self, id: InstanceId, name: &str) -> Option<&'s str> {
        let instance = &self.graph[id];
        let from_client = || instance.context.defaults.get(name).map(String::as_str);
        let from_block = || instance.connection.defaults.get(name)?.as_deref();
        let from_arns = || (name == "region").then(|| self.common_arn(id).region)?;
        own_value(instance, name)
            .or_else(from_client)
            .or_else(from_block)
            .or_else(from_arns)
    }

    fn account(&self, id: InstanceId) -> Option<&'s str> {
        let instance = &self.graph[id];
        let connection = instance.connection;
        match &connection.account_attribute {
            Some(name) => self.value(id, name),
            None => own_arn(instance)
                .account
                .or(connection.account.as_deref())
                .or_else(|| self.common_arn(id).account),
        }
    }

    fn common_arn(&self, id: InstanceId) -> ArnScope<'s> {
        let common = self.common_arns.get_or_init(|| {
            let mut seen: HashMap<_, [BTreeSet<&str>; 2]> = HashMap::default();
            for id in self.graph.ids() {
                let arn = own_arn(&self.graph[id]);
                let [regions, accounts] = seen.entry(self.configuration(id)).or_default();
                regions.extend(arn.region);
                accounts.extend(arn.account);
            }
            let only = |mut values: BTreeSet<_>| values.pop_first().filter(|_| values.is_empty());
            let arn = |[region, account]: [_; 2]| ArnScope { region, account };
            seen.into_iter()
                .map(|(configuration, values)| (configuration, arn(values.map(only))))
                .collect()
        });
        match self.configuration(id) {
            (_, None) => ArnScope::default(),
            configuration => common[&configuration],
        }
    }
}

fn own_value<'s>(instance: &'s Instance<'_>, name: &str) -> Option<&'s str> {
    let attribute = texts(&instance.refreshed, name).next();
    // A location may be given as a link that ends in its name.
    let attribute = attribute.map(|text| match name {
        "project" | "region" | "zone" => text.rsplit('/').next().unwrap_or(text),
        _ => text,
    });
    attribute.or_else(|| (name == "region").then(|| own_arn(instance).region)?)
}

/// An `arn` that the configuration sets is another object's, and one that extends another ARN repeats its scope.
fn own_arn<'s>(instance: &'s Instance<'_>) -> ArnScope<'s> {
    let text = instance.refreshed["arn"].text();
    let is_extended =
        |other: &str| other.starts_with("arn:") && other != text && text.starts_with(other);
    let is_own = |_: &Arn<'_>| {
        instance.writes("arn") != Some(true)
            && !instance
                .refreshed
                .children()
                .any(|value| is_extended(value.text()))
    };
    Arn::parse(text)
        .filter(is_own)
        .map(ArnScope::from)
        .unwrap_or_default()
}

/// A project has a number and a name, and only two of one kind tell projects apart.
fn are_different((own, other): (&str, &str)) -> bool {
    let is_number = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    !own.eq_ignore_ascii_case(other) && is_number(own) == is_number(other)
}
