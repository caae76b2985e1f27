//! Shapes that need no catalogue entry, because the two texts and the field's name prove them.

use std::net::IpAddr;

use ipnet::IpNet;

use super::Equivalence;
use super::field_name::FieldName;
use crate::catalog::SchemaNode;
use crate::model::Number;

const SECOND: u128 = 1_000_000_000;
const HOUR: u128 = 3600 * SECOND;

/// Whether an entry, or a word of the field's name, says that the field holds values of this shape.
pub fn is_expected(shape: Equivalence, place: &SchemaNode<'_>) -> bool {
    let nouns: &[&str] = match shape {
        Equivalence::Json => &[
            "policy",
            "json",
            "definition",
            "document",
            "schema",
            "mapping",
            "setting",
            "rule",
            "config",
            "configuration",
            "property",
            "pattern",
            "filter",
        ],
        Equivalence::IpAddress => &[
            "ip",
            "ipv4",
            "ipv6",
            "address",
            "cidr",
            "subnet",
            "gateway",
            "network",
            "range",
            "server",
            "nameserver",
        ],
        Equivalence::Duration => &[
            "ttl",
            "duration",
            "timeout",
            "interval",
            "period",
            "deadline",
            "delay",
            "window",
            "retention",
            "age",
        ],
        Equivalence::AzureId => &["id", "scope"],
        Equivalence::SshKey => &["key"],
        _ => &[],
    };
    let field = FieldName(place.path());
    // The prefix of an address is a network, and that of anything else is text.
    let is_prefix = field.has_any(&["prefix"]) && shape != Equivalence::IpAddress;
    // Of a processor, `60m` is sixty thousandths.
    let is_amount = field.has_any(&["cpu"]);
    let is_other = field.is_text() || is_prefix || is_amount;
    place.facts.parsed || field.has_any(nouns) && !is_other
}

pub fn shared(a: &str, b: &str) -> Option<Equivalence> {
    fn same<'t, T: PartialEq>(
        parse: impl Fn(&'t str) -> Option<T>,
        a: &'t str,
        b: &'t str,
    ) -> bool {
        parse(a).is_some_and(|first| parse(b) == Some(first))
    }
    // An address and its /32 are the same only where an entry says so.
    let ip = |text| Some((ip_network(text)?, str::contains(text, '/')));
    if same(ip, a, b) {
        Some(Equivalence::IpAddress)
    } else if same(go_duration, a, b) || same(iso_duration, a, b) {
        Some(Equivalence::Duration)
    } else if same(ssh_key, a, b) {
        Some(Equivalence::SshKey)
    } else if is_azure_id(a) && a.eq_ignore_ascii_case(b) {
        Some(Equivalence::AzureId)
    } else {
        None
    }
}

/// A web path may start with `/subscriptions/` too. There case counts, as in the name of a stored file.
pub fn is_azure_id(text: &str) -> bool {
    if !text.starts_with('/') {
        return false;
    }
    match text.to_ascii_lowercase().split('/').collect::<Vec<_>>()[1..] {
        [.., "files" | "blobs" | "directories", _] => false,
        ["subscriptions", _, "resourcegroups" | "providers", _, ..] => true,
        ["subscriptions", id, ..] => is_uuid(id),
        ["providers", namespace, _, _, ..] => namespace.starts_with("microsoft."),
        _ => false,
    }
}

pub fn is_uuid(text: &str) -> bool {
    text.split('-').map(str::len).eq([8, 4, 4, 4, 12])
        && text
            .bytes()
            .all(|byte| byte.is_ascii_hexdigit() || byte == b'-')
}

/// An address, with its host bits. The standard parser refuses `010.0.0.1`, which some APIs read as octal.
pub fn ip_network(text: &str) -> Option<IpNet> {
    match text.split_once('/') {
        Some((address, length)) => IpNet::new(address.parse().ok()?, length.parse().ok()?).ok(),
        None => text.parse::<IpAddr>().ok().map(IpNet::from),
    }
}

/// A decimal times `unit`, where that is a whole number.
pub fn scaled(decimal: &str, unit: u128) -> Option<u128> {
    let number = Number::parse(decimal)?;
    let (whole, fraction) = number
        .as_str()
        .split_once('.')
        .unwrap_or((number.as_str(), ""));
    let product = format!("{whole}{fraction}")
        .parse::<u128>()
        .ok()?
        .checked_mul(unit)?;
    let divisor = 10_u128.checked_pow(fraction.len().try_into().ok()?)?;
    product.is_multiple_of(divisor).then_some(product / divisor)
}

/// Adds up amounts such as `1h30m`. Each unit must come later in `units` than the one before it.
fn sum(mut text: &str, mut units: &[(&str, u128)]) -> Option<u128> {
    let is_numeric = |c: char| c.is_ascii_digit() || c == '.';
    let mut total = 0_u128;
    while !text.is_empty() {
        let (amount, rest) = text.split_at(text.find(|c| !is_numeric(c))?);
        let (unit, rest) = rest.split_at(rest.find(is_numeric).unwrap_or(rest.len()));
        let position = units.iter().position(|(name, _)| *name == unit)?;
        total = total.checked_add(scaled(amount, units[position].1)?)?;
        (text, units) = (rest, &units[position + 1..]);
    }
    Some(total)
}

/// In nanoseconds.
pub fn go_duration(text: &str) -> Option<u128> {
    let units = [
        ("h", HOUR),
        ("m", 60 * SECOND),
        ("s", SECOND),
        ("ms", 1_000_000),
        ("us", 1000),
        ("ns", 1),
    ];
    sum(text, &units).filter(|_| !text.is_empty())
}

/// Months and nanoseconds, since a month has no fixed length.
fn iso_duration(text: &str) -> Option<(u128, u128)> {
    let text = text
        .strip_prefix('P')
        .filter(|rest| rest.contains(|c: char| c.is_ascii_digit()))?;
    let (date, time) = text.split_once('T').unwrap_or((text, ""));
    let (months, days) = date.split_at(date.rfind(['Y', 'M']).map_or(0, |end| end + 1));
    let days = sum(days, &[("W", 7 * 24 * HOUR), ("D", 24 * HOUR)])?;
    let time = sum(time, &[("H", HOUR), ("M", 60 * SECOND), ("S", SECOND)])?;
    Some((
        sum(months, &[("Y", 12), ("M", 1)])?,
        days.checked_add(time)?,
    ))
}

fn ssh_key(text: &str) -> Option<&str> {
    let key = text.trim();
    let (kind, rest) = key.split_once(' ')?;
    let is_key = ["ssh-", "ecdsa-sha2-", "sk-"]
        .iter()
        .any(|start| kind.starts_with(start))
        && rest.starts_with("AAAA");
    (is_key && !key.contains('\n')).then_some(key)
}
