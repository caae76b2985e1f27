//! Today's expressions, evaluated with the values that everything had before the plan.

use std::rc::Rc;

use foldhash::HashMap;

use super::differences::is_unset;
use super::fit::{Fit, OPEN, fit};
use crate::graph::{Graph, InstanceId};
use crate::model::{Action, Address, AttributePath, Configured, Value};
use crate::predict::Instance;
use crate::quirks;
use crate::terraform::Stored;
use crate::terraform::config::{Declared, Evaluator, Outcome, World};

/// For an instance that takes over an object from another address, the instance that holds the object now.
pub type Predecessors = HashMap<InstanceId, InstanceId>;

/// The old values of one root module.
pub struct OldValues<'s, 'a> {
    pub graph: &'s Graph<'s, 'a>,
    predecessors: &'s Predecessors,
    reads: HashMap<InstanceId, OldRead>,
    blocks: HashMap<InstanceId, Rc<Configured>>,
}

/// What a deferred data source gave when it was last read.
pub struct OldRead {
    /// [`OPEN`] for each attribute that nothing tells.
    pub result: Value,
    pub arguments: Value,
    /// Whether its arguments are what they were. A rendered result needs no such proof, since it is made from them.
    pub is_unchanged: Fit,
    pub is_rendered: bool,
}

impl OldRead {
    pub fn is_open(&self) -> bool {
        self.result.children().any(|value| value.text() == OPEN)
    }
}

impl<'s, 'a> OldValues<'s, 'a> {
    /// `ids` are all of a root module's instances. Only the blocks of `wanted` are evaluated.
    pub fn new(
        graph: &'s Graph<'s, 'a>,
        ids: &[InstanceId],
        wanted: &[InstanceId],
        predecessors: &'s Predecessors,
    ) -> Self {
        let mut old = Self {
            graph,
            predecessors,
            reads: HashMap::default(),
            blocks: HashMap::default(),
        };
        if wanted.is_empty() {
            return old;
        }
        let reads: Vec<_> = ids
            .iter()
            .copied()
            .filter(|&id| graph[id].prediction.action == Action::Read)
            .collect();
        if !reads.is_empty() {
            // The arguments of one read may hold the result of another, so each is first taken as it was stored.
            let data = graph[reads[0]].root_module.data.iter();
            let stored: HashMap<_, _> = data.map(|it| (&it.address, &it.attributes)).collect();
            let all = |old: &Self| {
                let read = |&id: &InstanceId| {
                    (
                        id,
                        old.read_of(id, stored.get(graph[id].address()).copied()),
                    )
                };
                reads.iter().map(read).collect()
            };
            old.reads = all(&old);
            old.blocks = old.evaluate(&reads);
            old.reads = all(&old);
        }
        old.blocks = old.evaluate(wanted);
        old
    }

    /// What references to an instance stood for. Null for a create that takes over no object.
    pub fn object(&self, id: InstanceId) -> &Value {
        match self.reads.get(&id) {
            Some(read) => &read.result,
            None => &self.graph[*self.predecessors.get(&id).unwrap_or(&id)].refreshed,
        }
    }

    pub fn read(&self, id: InstanceId) -> Option<&OldRead> {
        self.reads.get(&id)
    }

    /// A top-level argument, where the `.tf` files show it.
    pub fn argument(&self, id: InstanceId, name: &str) -> Option<&Value> {
        Some(&self.blocks.get(&id)?.arguments.get(name)?.value)
    }

    /// What the block asks for in a top-level attribute, with old values in place of unknown ones where they can be
    /// worked out.
    pub fn expected(&self, id: InstanceId, name: &str) -> Value {
        let instance = &self.graph[id];
        let planned = as_written(instance, &name.into(), &instance.prediction.desired[name]);
        if !planned.has_unknown() {
            return planned;
        }
        if let Some(evaluated) = self.argument(id, name).filter(|value| !value.has_unknown()) {
            return evaluated.clone();
        }
        match (&planned, self.only_reference(id, name)) {
            (Value::Unknown, Some(old)) if old.scalar().is_some() => old.clone(),
            _ => planned,
        }
    }

    /// The old value of the one attribute that an argument refers to.
    fn only_reference(&self, id: InstanceId, name: &str) -> Option<&Value> {
        let [reference] = &self.graph.references(id, name)[..] else {
            return None;
        };
        let &[source] = self.graph.resolve(id, &reference.address) else {
            return None;
        };
        self.object(source)
            .get(reference.attribute.as_deref()?)
            .filter(|old| old.text() != OPEN)
    }

    fn read_of(&self, id: InstanceId, stored: Option<&Value>) -> OldRead {
        let instance = &self.graph[id];
        let planned = &instance.prediction.desired;
        let written = planned
            .entries()
            .filter(|(name, value)| !value.is_null() && !is_unset(instance, &(*name).into()));
        let arguments = Value::object(written.map(|(name, _)| {
            let evaluated = self.argument(id, name).filter(|value| !value.has_unknown());
            (
                name,
                evaluated
                    .cloned()
                    .unwrap_or_else(|| self.expected(id, name)),
            )
        }));
        let open = |(name, value): (&str, &Value)| {
            (
                name.to_owned(),
                if *value == Value::Unknown {
                    OPEN.into()
                } else {
                    value.clone()
                },
            )
        };
        let unread = Value::object(planned.entries().map(open));
        let rendered = quirks::render_read(instance.resource.type_name(), &arguments);
        let has_state_file = instance.root_module.source.state.is_some();
        let (result, is_unchanged) = match (stored, &rendered) {
            // It has never been read, so whatever refers to it has been edited.
            (None, None) if has_state_file => (unread, Fit::No),
            (Some(stored), Some(rendered)) => (
                stored.clone(),
                arguments_fit(rendered, stored, planned, true),
            ),
            (Some(stored), None) => (
                stored.clone(),
                arguments_fit(&arguments, stored, planned, false),
            ),
            (None, Some(rendered)) => (unread.with(rendered.entries().map(open)), Fit::Yes),
            (None, None) if arguments.is_empty() => (unread, Fit::Yes),
            (None, None) => (unread, Fit::Unproven),
        };
        OldRead {
            result,
            arguments,
            is_unchanged,
            is_rendered: stored.is_none() && rendered.is_some(),
        }
    }

    fn evaluate(&self, ids: &[InstanceId]) -> HashMap<InstanceId, Rc<Configured>> {
        let root_module = self.graph[ids[0]].root_module;
        let Some(configuration) = &root_module.configuration else {
            return HashMap::default();
        };
        let world = OldWorld {
            old: self,
            near: ids[0],
            stored: Stored::new(root_module),
        };
        let evaluator = Evaluator::new(configuration, &root_module.variables, &world);
        let block = |&id: &InstanceId| match evaluator.resource(self.graph[id].address()) {
            Declared::Yes(configured) => Some((id, configured)),
            Declared::No | Declared::Unknown => None,
        };
        ids.iter().filter_map(block).collect()
    }
}

/// Whether a data source was last read with these values. One that the state lacks tells nothing.
fn arguments_fit(values: &Value, stored: &Value, planned: &Value, is_result: bool) -> Fit {
    let has_lost_blocks = |(name, now): (&str, &Value)| {
        matches!(now, Value::List(items) if items.is_empty()) && !stored[name].is_empty()
    };
    if !is_result && planned.entries().any(has_lost_blocks) {
        return Fit::No;
    }
    // The plan of a deferred read lacks the defaults too, so this is not certainly an argument that was removed.
    let is_only_stored = |(name, now): (&str, &Value)| now.is_null() && !stored[name].is_blank();
    if !is_result && planned.entries().any(is_only_stored) {
        return Fit::Unproven.min(arguments_fit(values, stored, &Value::Null, false));
    }
    let held = values
        .entries()
        .filter(|(name, _)| !is_result || !stored[*name].is_empty());
    let fits = held.map(|(name, value)| fit(value, &stored[name], &planned[name]));
    fits.min()
        .unwrap_or(if is_result { Fit::Unproven } else { Fit::Yes })
}

/// A planned value without the blank and unknown fields that the block leaves out.
fn as_written(instance: &Instance<'_>, path: &AttributePath, planned: &Value) -> Value {
    match planned {
        Value::List(items) => {
            let item =
                |(index, item): (usize, &Value)| as_written(instance, &path.join(index), item);
            items.iter().enumerate().map(item).collect()
        }
        Value::Map(_) => {
            let is_written = |(key, field): &(&str, &Value)| {
                !(field.is_blank() || **field == Value::Unknown)
                    || !is_unset(instance, &path.join(*key))
            };
            let written = planned.entries().filter(is_written);
            Value::object(
                written.map(|(key, field)| (key, as_written(instance, &path.join(key), field))),
            )
        }
        _ => planned.clone(),
    }
}

struct OldWorld<'s, 'a> {
    old: &'s OldValues<'s, 'a>,
    /// Any instance of the root module.
    near: InstanceId,
    stored: Stored<'s>,
}

impl World for OldWorld<'_, '_> {
    fn outcome(&self, address: &Address, configured: Option<&Rc<Configured>>) -> Option<Outcome> {
        match self.old.graph.find(self.near, address) {
            Some(id) => Some(Outcome {
                value: self.old.object(id).clone(),
                is_new: false,
            }),
            None => self.stored.outcome(address, configured),
        }
    }

    /// These values are compared, and never shown.
    fn is_secret(&self, _: &Address, _: &str) -> bool {
        false
    }
}
