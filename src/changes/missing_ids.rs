//! The drift that is no more than the trace of a deleted object: a list that has lost its ID.

use foldhash::HashMap;

use crate::compare::{Difference, Pair};
use crate::graph::{Graph, InstanceId};
use crate::model::Value;
use crate::predict::Instance;

/// A UUID or a URN names one object, whatever holds it. A number or a word may be anything.
const UNIQUE_LENGTH: usize = 32;

/// The objects that are gone, by their IDs and URNs.
pub struct MissingIds<'a>(HashMap<&'a str, Vec<MissingObject<'a>>>);

struct MissingObject<'a> {
    id: InstanceId,
    /// The last word of its type, which an attribute that holds a short ID must name: `droplet` in `droplet_ids`.
    kind: &'a str,
    is_unique: bool,
}

impl<'a> MissingIds<'a> {
    pub fn new(graph: &Graph<'_, 'a>) -> Self {
        let mut missing: HashMap<_, Vec<_>> = HashMap::default();
        for id in graph
            .ids()
            .filter(|&id| graph.has_object(id) && graph[id].is_missing())
        {
            let resource = graph[id].resource;
            let kind = resource.type_name().rsplit('_').next().unwrap_or_default();
            for name in ["id", "urn"] {
                if let Some(text) = resource.attributes[name]
                    .scalar()
                    .filter(|text| !text.is_empty())
                {
                    let is_unique = name == "urn" || text.len() >= UNIQUE_LENGTH;
                    missing.entry(text).or_default().push(MissingObject {
                        id,
                        kind,
                        is_unique,
                    });
                }
            }
        }
        Self(missing)
    }

    /// A missing object that the attribute `name` held, if `current` is the state without such IDs.
    pub fn sole_loss(
        &self,
        instance: &Instance<'_>,
        name: &str,
        (pair, current): (Pair, &Value),
    ) -> Option<InstanceId> {
        if self.0.is_empty() {
            return None;
        }
        let mut lost = None;
        let remainder = self.without_ids(name, &instance.stored()[name], &mut lost);
        let expected = instance.stored().with([(name, remainder)]);
        lost.filter(|_| {
            !instance
                .compare(pair, [&expected, current], name)
                .iter()
                .any(Difference::is_real)
        })
    }

    /// `key` is the name of the field that holds the value.
    fn without_ids(&self, key: &str, value: &Value, lost: &mut Option<InstanceId>) -> Value {
        if let Some(id) = self.find(key, value) {
            *lost = Some(id);
            return Value::Null;
        }
        match value {
            Value::List(items) => {
                let items = items.iter().map(|item| self.without_ids(key, item, lost));
                items.filter(|item| !item.is_null()).collect()
            }
            Value::Map(_) => Value::object(
                value
                    .entries()
                    .map(|(key, field)| (key, self.without_ids(key, field, lost))),
            ),
            scalar => scalar.clone(),
        }
    }

    fn find(&self, key: &str, value: &Value) -> Option<InstanceId> {
        let mut candidates = self.0.get(value.scalar()?)?.iter();
        let found = candidates.find(|missing| missing.is_unique || key.contains(missing.kind));
        found.map(|missing| missing.id)
    }
}
