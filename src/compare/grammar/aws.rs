//! `arn:partition:service:region:account:type/name`

use compact_str::CompactString;

use crate::compare::field_name::FieldName;
use crate::compare::shape::is_uuid;
use crate::model::Value;

pub struct Arn<'t> {
    service: &'t str,
    pub region: &'t str,
    pub account: &'t str,
    resource: &'t str,
}

impl<'t> Arn<'t> {
    pub fn parse(text: &'t str) -> Option<Self> {
        let mut parts = text.strip_prefix("arn:")?.splitn(5, ':').skip(1);
        Some(Self {
            service: parts.next()?,
            region: parts.next()?,
            account: parts.next()?,
            resource: parts.next()?,
        })
    }

    /// The kind of object, and all that follows it, any path or qualifier included.
    fn kind_and_name(&self) -> Option<(&'t str, &'t str)> {
        let typed = self.resource.split_once(['/', ':']);
        match (self.service, typed) {
            ("s3", None) => Some(("bucket", self.resource)),
            ("sns", None) => Some(("topic", self.resource)),
            ("sqs", None) => Some(("queue", self.resource)),
            // What follows their name is an object or a subscription.
            ("s3" | "sns" | "sqs", Some(_)) => None,
            // An alias stands for a key, but not for the key that has the same name.
            ("kms", Some(("alias", _))) => Some(("key", self.resource)),
            _ => typed,
        }
    }

    /// The kind of object, if `short` is its name and nothing shows that it lies outside `home`.
    fn kind_named(&self, short: &str, home: &AwsScope) -> Option<&'t str> {
        let may_agree = |own: &str, other: &str| own.is_empty() || other.is_empty() || own == other;
        let (kind, name) = self.kind_and_name()?;
        let may_be_at_home =
            may_agree(&home.account, self.account) && may_agree(&home.region, self.region);
        (!short.is_empty() && name == short && may_be_at_home).then_some(kind)
    }

    fn is_shown_in(&self, home: &AwsScope) -> bool {
        let agrees = |own: &str, other: &str| other.is_empty() || own == other;
        agrees(&home.account, self.account) && agrees(&home.region, self.region)
    }
}

/// The account and region in which a resource's short names lie. Each is empty where it is not known.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct AwsScope {
    pub account: CompactString,
    pub region: CompactString,
}

impl AwsScope {
    /// From the resource's own ARN. One that is an argument, or is built on one, names another object.
    pub fn of(resource: &Value, may_be_argument: impl Fn(&str) -> bool) -> Self {
        let is_built_on_argument = |own: &str| {
            resource.entries().any(|(name, value)| {
                let text = value.text();
                name != "id"
                    && text.starts_with("arn:")
                    && own.starts_with(text)
                    && may_be_argument(name)
            })
        };
        let own = ["arn", "id"].into_iter().find_map(|attribute| {
            let text = resource[attribute].text();
            Arn::parse(text).filter(|_| !is_built_on_argument(text))
        });
        let scope = own.map(|arn| Self {
            account: arn.account.into(),
            region: arn.region.into(),
        });
        scope.unwrap_or_default().in_region_of(resource)
    }

    /// From version 6 of the provider, each resource says where it lies.
    fn in_region_of(mut self, resource: &Value) -> Self {
        let region = resource["region"].text();
        if !region.is_empty() {
            self.region = region.into();
        }
        self
    }
}

/// Whether `short` is shown to mean `full`. Without a `field`, the catalogue has said that it holds a name.
pub(super) fn is_short_for(
    [short, full]: [&str; 2],
    holder: &Value,
    scope: &AwsScope,
    field: Option<FieldName<'_>>,
) -> bool {
    let holds = |kind: &str| field.is_none_or(|field| field.refers_to(kind));
    if account_of_root(full) == Some(short) {
        return holds("principal") || holds("account");
    }
    let home = scope.clone().in_region_of(holder);
    Arn::parse(full).is_some_and(|arn| {
        arn.kind_named(short, &home).is_some_and(holds)
            && (is_uuid(short) || arn.is_shown_in(&home))
    })
}

/// Whether `short` is the name in `full`, and `holder` does not show that it lies elsewhere.
pub(super) fn may_be_short_for([short, full]: [&str; 2], holder: &Value) -> bool {
    let names_object = |arn: Arn<'_>| {
        let home = AwsScope::of(holder, |_| false);
        arn.kind_named(short, &home).is_some()
    };
    account_of_root(full) == Some(short) || Arn::parse(full).is_some_and(names_object)
}

/// AWS stores a principal that is a bare account ID as the ARN of that account's root.
pub fn account_of_root(principal: &str) -> Option<&str> {
    let Arn {
        service: "iam",
        account,
        resource: "root",
        ..
    } = Arn::parse(principal)?
    else {
        return None;
    };
    (account.len() == 12 && account.bytes().all(|byte| byte.is_ascii_digit())).then_some(account)
}

pub(super) fn is_security_group(text: &str) -> bool {
    text.strip_prefix("sg-").is_some_and(|id| {
        matches!(id.len(), 8 | 17) && id.bytes().all(|byte| byte.is_ascii_hexdigit())
    })
}

pub(super) fn is_principal_or_policy(text: &str) -> bool {
    Arn::parse(text).is_some_and(|arn| {
        let kind = arn.resource.split('/').next();
        arn.service == "iam" && matches!(kind, Some("root" | "role" | "user" | "group" | "policy"))
    })
}
