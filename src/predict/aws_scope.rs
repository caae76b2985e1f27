//! The AWS account and region of each resource, as far as the ARNs in the state show them.

use compact_str::CompactString;
use foldhash::{HashMap, HashSet};

use super::Instance;
use crate::compare::AwsScope;
use crate::model::ProviderRef;

/// What a resource does not show itself comes from those with the same provider configuration, if they all agree.
pub(super) fn assign(instances: &mut [Instance<'_>]) {
    let is_aws = |instance: &&mut Instance<'_>| instance.resource.provider.name.starts_with("aws");
    let mut seen: HashMap<&ProviderRef, [HashSet<CompactString>; 2]> = HashMap::default();
    for instance in instances.iter_mut().filter(is_aws) {
        let may_be_argument = |name: &str| instance.writes(name) != Some(false);
        let scope = AwsScope::of(instance.stored(), may_be_argument);
        let [accounts, regions] = seen.entry(&instance.resource.provider).or_default();
        accounts.extend(Some(scope.account.clone()).filter(|account| !account.is_empty()));
        regions.extend(Some(scope.region.clone()).filter(|region| !region.is_empty()));
        instance.aws_scope = scope;
    }
    for instance in instances.iter_mut().filter(is_aws) {
        let [accounts, regions] = &seen[&instance.resource.provider];
        fill(&mut instance.aws_scope.account, accounts);
        fill(&mut instance.aws_scope.region, regions);
    }
}

fn fill(own: &mut CompactString, others: &HashSet<CompactString>) {
    if own.is_empty() && others.len() == 1 {
        own.extend(others.iter().cloned());
    }
}
