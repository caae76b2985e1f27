//! What a rule works with: the whole estate, or one instance and the means to speak of it without telling a secret.

use super::builder::{FindingBuilder, Subject};
use crate::changes::{Changes, FalseDiff};
use crate::compare::Difference;
use crate::graph::{Graph, InstanceId, ParentLink};
use crate::model::{
    AttributePath, Effect, Rule, Severity, Step, UnmanagedObject, Value, Values, View,
};
use crate::phrase::{clip, some_of};
use crate::predict::Instance;
use crate::secrets::{MASK, Secrets, only_differences};

const MOST_QUOTED: usize = 100;

pub struct RuleContext<'s, 'a> {
    pub changes: &'s Changes<'s, 'a>,
    pub secrets: &'s Secrets<'s>,
    /// Each with the name of the source whose provider configuration listed it.
    pub unmanaged: &'s [(&'s UnmanagedObject, &'s str)],
}

impl<'s, 'a> RuleContext<'s, 'a> {
    pub fn of(&self, id: InstanceId) -> InstanceContext<'s, 'a> {
        let graph = &self.changes.graph;
        InstanceContext {
            changes: self.changes,
            graph,
            id,
            instance: graph.instance(id),
            secrets: self.secrets,
        }
    }

    /// Runs `check` on each instance that has a current object in its state.
    pub fn each_object<F: IntoIterator<Item = FindingBuilder>>(
        &self,
        mut check: impl FnMut(&InstanceContext<'s, 'a>) -> F,
    ) -> Vec<FindingBuilder> {
        let graph = &self.changes.graph;
        let objects = graph.ids().filter(|&id| graph.has_object(id));
        objects.flat_map(|id| check(&self.of(id))).collect()
    }
}

pub struct InstanceContext<'s, 'a> {
    pub changes: &'s Changes<'s, 'a>,
    pub graph: &'s Graph<'s, 'a>,
    pub id: InstanceId,
    pub instance: &'s Instance<'a>,
    pub secrets: &'s Secrets<'s>,
}

impl<'s, 'a> InstanceContext<'s, 'a> {
    /// A confirmed finding about the whole resource, yet without its detail and help.
    pub fn finding(
        &self,
        rule: Rule,
        severity: Severity,
        effect: Effect,
        headline: impl Into<String>,
    ) -> FindingBuilder {
        FindingBuilder::new(
            Subject::Instance(self.id),
            rule,
            severity,
            effect,
            headline.into(),
        )
    }

    /// The references that this resource holds.
    pub fn links(&self) -> &'s [ParentLink<'a>] {
        self.graph.parents(self.id)
    }

    /// The addresses of the first few instances, for use in a sentence.
    pub fn addresses(&self, ids: &[InstanceId]) -> String {
        some_of(ids.iter().map(|&id| self.graph[id].address()), 3)
    }

    /// The false diffs that are for `rule` to report.
    pub fn false_diffs(&self, rule: Rule) -> impl Iterator<Item = &'s FalseDiff<'a>> + use<'s, 'a> {
        let all = self.changes.false_diffs(self.id).iter();
        all.filter(move |diff| diff.rule() == rule)
    }

    /// The attribute in every view that has it. Views number elements differently, so the path has no index.
    pub fn values(&self, path: &AttributePath) -> Values {
        let Instance {
            refreshed,
            prediction,
            change,
            ..
        } = self.instance;
        let (name, stored) = (path.root(), self.instance.stored());
        let live = self
            .instance
            .found()
            .filter(|live| live.get(name).is_some());
        let configured = self
            .instance
            .argument(name)
            .map(|argument| Value::object([(name, argument.value.clone())]));
        let is_new = |view: &&Value| {
            view[name] != stored[name] && live.is_none_or(|live| view[name] != live[name])
        };
        let shown = |view: Option<&Value>| view.map(|view| self.mask(path, view.at(path)));
        Values {
            state: shown(Some(stored)),
            live: shown(live),
            config: shown(configured.as_ref().filter(|view| !view.has_unknown())),
            refreshed: shown(Some(refreshed).filter(is_new)),
            planned: shown(
                change
                    .map(|_| &prediction.desired)
                    .filter(|view| !view.is_null()),
            ),
            element: None,
        }
    }

    /// Where some differences in one attribute lie, as exactly as one path can say, and the values there. `sides`
    /// names the two views that differ.
    pub fn pinpoint(
        &self,
        differences: &[Difference<'_>],
        sides: [View; 2],
    ) -> (AttributePath, Values) {
        let path = match differences {
            [only] => self.secrets.visible_path(self.instance, &only.left_path),
            _ => differences.first().map_or("", Difference::attribute).into(),
        };
        match differences {
            [only] if path.has_index() => {
                let mut values = Values {
                    element: self.element(only, sides),
                    ..Values::default()
                };
                for (view, value) in sides.into_iter().zip([&only.left, &only.right]) {
                    *view.of(&mut values) = Some(self.mask(&only.left_path, value));
                }
                (path, values)
            }
            _ => (path.clone(), self.values(&path)),
        }
    }

    /// The block that holds a differing field, as it is on each side.
    fn element(&self, difference: &Difference<'_>, sides: [View; 2]) -> Option<Box<Values>> {
        let (Step::Key(field), above @ [.., Step::Index(_)]) =
            difference.left_path.steps().split_last()?
        else {
            return None;
        };
        let path: AttributePath = above.iter().cloned().collect();
        let views = [self.instance.stored(), &self.instance.refreshed];
        let block = views
            .map(|view| view.at(&path))
            .into_iter()
            .find(|block| block[field.as_str()] == difference.left)?;
        let set = Value::object(
            block
                .entries()
                .filter(|(_, it)| !it.is_blank())
                .map(|(name, it)| (name, it.clone())),
        );
        let mut values = Values::default();
        for (view, value) in sides.into_iter().zip([&difference.left, &difference.right]) {
            *view.of(&mut values) =
                Some(self.mask(&path, &set.with([(field.clone(), value.clone())])));
        }
        Some(values.into())
    }

    pub fn mask(&self, path: &AttributePath, value: &Value) -> Value {
        self.secrets.mask(self.instance, path, value)
    }

    /// A value at `path`, for use in a sentence.
    pub fn quote(&self, path: &AttributePath, value: &Value) -> String {
        let [quoted] = self.quote_views(path, [value]);
        quoted
    }

    /// Views of the value at `path`, for use in one sentence. Of a long text, only what differs is quoted.
    pub fn quote_views<const N: usize>(
        &self,
        path: &AttributePath,
        views: [&Value; N],
    ) -> [String; N] {
        let masked = views.map(|view| self.mask(path, view));
        only_differences(masked.each_ref().map(Some)).map(|shown| match shown.unwrap_or_default() {
            Value::Null => "unset".into(),
            Value::Text(text) if text == MASK => MASK.into(),
            block @ Value::Map(_) => {
                let set = block.entries().filter(|(_, field)| !field.is_blank());
                let fields: Vec<_> = set
                    .map(|(name, field)| format!("{name} = {field}"))
                    .collect();
                format!("{{ {} }}", clip(&fields.join(", "), MOST_QUOTED))
            }
            shown => clip(&shown.to_string(), MOST_QUOTED).into_owned(),
        })
    }

    /// A path, for use in a sentence.
    pub fn name(&self, path: &AttributePath) -> String {
        format!("`{}`", self.secrets.visible_path(self.instance, path))
    }

    /// "digitalocean 1.12.0".
    pub fn provider(&self) -> String {
        format!(
            "{} {}",
            self.instance.resource.provider.name, self.instance.versions
        )
    }
}

/// The first few sentences, and how many more there are.
pub fn sentences(all: impl ExactSizeIterator<Item = String>) -> String {
    const MOST: usize = 3;
    let more = all.len().saturating_sub(MOST);
    let more = (more > 0).then(|| format!("and {more} more"));
    all.take(MOST).chain(more).collect::<Vec<_>>().join("; ")
}
