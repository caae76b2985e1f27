//! `arn:partition:service:region:account:type/name`

use crate::model::Value;

struct Arn<'t> {
    service: &'t str,
    region: &'t str,
    account: &'t str,
    resource: &'t str,
}

impl<'t> Arn<'t> {
    fn parse(text: &'t str) -> Option<Self> {
        let mut parts = text.strip_prefix("arn:")?.splitn(5, ':').skip(1);
        Some(Self {
            service: parts.next()?,
            region: parts.next()?,
            account: parts.next()?,
            resource: parts.next()?,
        })
    }

    /// All that follows the resource's type, any path or qualifier included.
    fn short_name(&self) -> Option<&'t str> {
        let typed = self.resource.split_once(['/', ':']);
        match (self.service, typed) {
            // These have no type: what follows the name is an object or a subscription.
            ("s3" | "sns" | "sqs", None) => Some(self.resource),
            ("s3" | "sns" | "sqs", Some(_)) | (_, None) => None,
            // An alias is not the key that has the same name.
            ("kms", Some(("alias", _))) => Some(self.resource),
            (_, Some((_, name))) => Some(name),
        }
    }
}

/// A short name lies in the account and region of the resource that holds it.
pub fn are_one([a, b]: [&str; 2], [before, after]: [&Value; 2]) -> bool {
    let own = ["arn", "id"]
        .into_iter()
        .find_map(|attribute| Arn::parse(before[attribute].text()));
    let (own_account, own_region) = own.map_or(("", ""), |own| (own.account, own.region));
    let agree = |own: &str, other: &str| own.is_empty() || other.is_empty() || own == other;
    let is_short_for = |short: &str, full: &str, holder: &Value| {
        let is_at_home = |arn: &Arn<'_>| {
            agree(own_account, arn.account)
                && agree(own_region, arn.region)
                && agree(holder["region"].text(), arn.region)
        };
        let names_object =
            |arn: Arn<'_>| !short.is_empty() && arn.short_name() == Some(short) && is_at_home(&arn);
        account_of_root(full) == Some(short) || Arn::parse(full).is_some_and(names_object)
    };
    is_short_for(a, b, before) || is_short_for(b, a, after)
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

pub fn is_member(text: &str) -> bool {
    let is_group =
        |id: &str| matches!(id.len(), 8 | 17) && id.bytes().all(|byte| byte.is_ascii_hexdigit());
    let is_principal = |arn: Arn<'_>| {
        arn.service == "iam"
            && matches!(
                arn.resource.split('/').next(),
                Some("root" | "role" | "user" | "group" | "policy")
            )
    };
    text.strip_prefix("sg-").is_some_and(is_group) || Arn::parse(text).is_some_and(is_principal)
}
