//! Reads the IDs in the API's XML.

use crate::model::Value;
pub use crate::providers::xml::{content, each, first, to_value};

/// The last UUID in a URN or an href. Nothing else of an href is ever used.
pub fn uuid(text: &str) -> Option<&str> {
    let is_uuid = |text: &&str| {
        text.split('-').map(str::len).eq([8, 4, 4, 4, 12])
            && text.bytes().all(|it| it == b'-' || it.is_ascii_hexdigit())
    };
    (36..=text.len())
        .rev()
        .filter_map(|end| text.get(end - 36..end))
        .find(is_uuid)
}

/// The UUID of an entity, of a reference to one, or of a query's record.
pub fn uuid_of(entity: &Value) -> Option<&str> {
    uuid(entity["href"].text()).or_else(|| uuid(entity["id"].text()))
}

/// The UUID of what holds an entity: a VM's vApp, or a vApp's VDC.
pub fn holder(entity: &Value) -> Option<&str> {
    each(&entity["Link"])
        .iter()
        .find(|link| link["rel"].text() == "up")
        .and_then(uuid_of)
}

/// The UUIDs of the entities that bear `name`. For the few entities within one vApp.
pub fn bearing<'a>(entities: &'a Value, name: &str) -> Vec<&'a str> {
    each(entities)
        .iter()
        .filter(|entity| entity["name"].text() == name)
        .filter_map(uuid_of)
        .collect()
}
