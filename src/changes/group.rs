//! The changes that can be read as one: the same edit on many resources, and what follows from it.

use foldhash::HashMap;
use indexmap::IndexMap;

use super::{Changes, Judged};
use crate::graph::InstanceId;
use crate::model::{Action, Address, Reason, Reference, Value, Verdict};

#[derive(Default)]
pub struct Group<'j> {
    /// The changes that share an edit, or a move. Never empty.
    pub causes: Vec<&'j Judged>,
    pub followers: Vec<&'j Judged>,
}

#[derive(PartialEq, Eq, Hash)]
enum Key {
    Edit(Verdict, Vec<Step>),
    /// The instances of a block that move to one other block.
    Move(Address, Address),
    Alone(InstanceId),
}

/// One difference, without what tells resources and elements apart.
#[derive(PartialEq, Eq, Hash, PartialOrd, Ord)]
struct Step {
    path: String,
    from: Value,
    to: Value,
    /// Two unknowns are the same edit only where they come from the same place.
    references: Vec<Reference>,
}

impl Changes<'_, '_> {
    /// Groups the changes of one plan: those that destroy something first, and what needs no reading last.
    pub fn groups<'j>(&self, judged: &'j [Judged]) -> Vec<Group<'j>> {
        let mut partners = HashMap::default();
        for change in judged {
            if let Some(found) = self
                .moves
                .get(&change.id)
                .filter(|found| found.doubt.is_none())
            {
                partners.extend([(found.old, found), (found.new, found)]);
            }
        }
        let mut groups: IndexMap<Key, Group<'_>> = IndexMap::new();
        let mut positions = HashMap::default();
        for change in judged
            .iter()
            .filter(|change| change.verdict != Verdict::Follows)
        {
            let block = |id: InstanceId| self.graph[id].address().block();
            let key = match partners
                .get(&change.id)
                .filter(|_| change.verdict == Verdict::Moved)
            {
                Some(found) => Key::Move(block(found.old), block(found.new)),
                None => self.edit_key(change),
            };
            let entry = groups.entry(key);
            positions.insert(change.id, entry.index());
            entry.or_default().causes.push(change);
        }
        for change in judged
            .iter()
            .filter(|change| change.verdict == Verdict::Follows)
        {
            // A root may itself only follow, where a chain starts at one of its false diffs.
            match change.roots.iter().find_map(|root| positions.get(root)) {
                Some(&position) => groups[position].followers.push(change),
                None => groups
                    .entry(Key::Alone(change.id))
                    .or_default()
                    .causes
                    .push(change),
            }
        }
        let mut groups: Vec<_> = groups.into_values().collect();
        groups.sort_by_cached_key(|group| self.urgency(group));
        groups
    }

    fn edit_key(&self, change: &Judged) -> Key {
        let prediction = &self.graph[change.id].prediction;
        let is_edit = matches!(prediction.action, Action::Update | Action::Replace)
            && !matches!(prediction.reason, Reason::Tainted | Reason::Requested);
        let mut steps = Vec::new();
        for explained in self.own_differences(change).into_iter().filter(|_| is_edit) {
            let difference = &explained.difference;
            let is_unknown = difference.right.has_unknown();
            let references =
                is_unknown.then(|| self.graph.references(change.id, difference.attribute()));
            let [from, to] = without_common_elements(&difference.left, &difference.right);
            steps.push(Step {
                path: difference.left_path.dotted(),
                from,
                to,
                references: references.unwrap_or_default(),
            });
        }
        steps.sort();
        if steps.is_empty() && change.verdict != Verdict::False {
            Key::Alone(change.id)
        } else {
            Key::Edit(change.verdict, steps)
        }
    }

    fn urgency(&self, group: &Group<'_>) -> impl Ord + use<> {
        let members = || group.causes.iter().chain(&group.followers);
        let destroyed =
            || members().filter(|change| self.graph[change.id].prediction.action.destroys());
        let first = &self.graph[group.causes[0].id];
        (
            destroyed().next().is_none(),
            group.causes[0].verdict > Verdict::Drift,
            !destroyed().any(|change| self.data_in(change.id).is_some()),
            first.prediction.action == Action::Create,
            first.address().clone(),
        )
    }
}

/// Two lists without the elements that they share, where one of them has only gained or lost some. Other values are
/// kept, but for an empty one, which is null.
pub fn without_common_elements(left: &Value, right: &Value) -> [Value; 2] {
    let plain = |value: &Value| {
        if value.is_empty() {
            Value::Null
        } else {
            value.clone()
        }
    };
    if left.items().is_empty()
        || right.items().is_empty()
        || left.items().len() == right.items().len()
    {
        return [plain(left), plain(right)];
    }
    let own = |list: &Value, other: &Value| -> Value {
        let shared: foldhash::HashSet<_> = other
            .items()
            .iter()
            .map(Value::without_blank_fields)
            .collect();
        list.items()
            .iter()
            .filter(|item| !shared.contains(&item.without_blank_fields()))
            .cloned()
            .collect()
    };
    [plain(&own(left, right)), plain(&own(right, left))]
}
