use std::collections::BTreeMap;

use compact_str::CompactString;

/// Where a provider configuration leads, as far as its block and the environment show. It holds hashes, since the
/// settings may be secret.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Connection {
    /// Providers of one family reach the same objects, as Helm and Kubernetes do.
    pub family: CompactString,
    /// Of the settings that name a server or an account by themselves, where all are known.
    pub site: Option<u64>,
    /// Of all settings that may choose an account, where all are known.
    pub settings: Option<u64>,
    /// One of those names a login. Otherwise each run of Terraform may bring its own.
    pub names_login: bool,
    /// The arguments that stand for a resource's unset attribute, each with its value where that is known.
    pub defaults: BTreeMap<String, Option<String>>,
    /// The account that the settings name.
    pub account: Option<String>,
    /// The attribute of a resource that names its account.
    pub account_attribute: Option<String>,
    /// The input does not say which of the provider's blocks serves the resource.
    pub is_one_of_several: bool,
    /// The attributes in which a child cannot differ from its parent.
    pub boundaries: Vec<String>,
}
