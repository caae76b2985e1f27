//! Where secrets stand: by Terraform's marks, by the catalogue, and by what a name looks like.

use std::collections::HashMap;

use foldhash::HashSet;

use crate::catalog::{ConditionScope, SchemaNode, Versions};
use crate::compare::parse_document;
use crate::model::{AttributePath, Step, Value};
use crate::predict::{Instance, PredictedModule};

pub struct Marks<'s, 'a> {
    schema: &'s SchemaNode<'a>,
    resource: &'s Value,
    /// With dots and without indexes, since each view numbers elements in its own way.
    marked: HashSet<String>,
}

impl<'s, 'a> Marks<'s, 'a> {
    pub fn of(instance: &'s Instance<'a>) -> Self {
        let planned = instance
            .change
            .into_iter()
            .flat_map(|change| &change.sensitive);
        let mut marks = Self::new(
            &instance.schema,
            instance.stored(),
            instance.resource.sensitive.iter().chain(planned),
        );
        let arguments = instance
            .prediction
            .configured
            .iter()
            .flat_map(|configured| &configured.arguments);
        marks.marked.extend(
            arguments
                .filter(|(_, argument)| argument.sensitive)
                .map(|(name, _)| name.to_string()),
        );
        marks
    }

    pub fn new<'p>(
        schema: &'s SchemaNode<'a>,
        resource: &'s Value,
        paths: impl Iterator<Item = &'p AttributePath>,
    ) -> Self {
        Self {
            schema,
            resource,
            marked: paths.map(AttributePath::dotted).collect(),
        }
    }

    pub fn is_secret_name(&self, name: &str) -> bool {
        self.field(self.schema, name, self.resource).facts.secret
            || self
                .marked
                .iter()
                .any(|path| path.rsplit('.').next() == Some(name))
    }

    /// How many steps of the path lead up to its first secret, that one included.
    pub fn visible_steps(&self, path: &AttributePath) -> usize {
        self.places(path)
            .skip(1)
            .position(|place| self.is_secret(&place))
            .map_or(path.steps().len(), |at| at + 1)
    }

    /// `value`, which stands at `path`, with `stand_in` for each secret.
    pub fn replace(
        &self,
        path: &AttributePath,
        value: &Value,
        stand_in: &mut dyn FnMut(&Value) -> Value,
    ) -> Value {
        let mut places = self.places(path).peekable();
        while let Some(place) = places.next() {
            if self.is_secret(&place) || places.peek().is_none() {
                return self.replace_in(&place, value, stand_in);
            }
        }
        value.clone()
    }

    /// The resource's place, and that of each step.
    fn places<'p>(&'p self, path: &'p AttributePath) -> impl Iterator<Item = SchemaNode<'a>> + 'p {
        let (mut steps, mut block) = (path.steps().iter(), self.resource);
        std::iter::successors(Some(self.schema.clone()), move |place| {
            match steps.next()? {
                Step::Key(key) => {
                    let field = self.field(place, key, block);
                    block = &block[key.as_str()];
                    Some(field)
                }
                Step::Index(index) => {
                    block = block.items().get(*index).unwrap_or(&Value::Null);
                    Some(place.clone())
                }
            }
        })
    }

    fn replace_in(
        &self,
        place: &SchemaNode<'a>,
        value: &Value,
        stand_in: &mut dyn FnMut(&Value) -> Value,
    ) -> Value {
        match value {
            Value::Unknown | Value::Bool(_) => value.clone(),
            _ if value.is_empty() => value.clone(),
            _ if self.is_secret(place) => stand_in(value),
            Value::List(items) => items
                .iter()
                .map(|item| self.replace_in(place, item, stand_in))
                .collect(),
            Value::Map(_) => {
                let names = || {
                    ["name", "key", "Name", "Key"]
                        .into_iter()
                        .filter_map(|key| value[key].as_str())
                };
                let is_secret_pair =
                    || names().any(|name| self.field(place, name, value).facts.secret);
                Value::object(value.entries().map(|(key, field)| match key {
                    "value" | "Value" if is_secret_pair() && !field.is_empty() => {
                        (key, stand_in(field))
                    }
                    _ => (
                        key,
                        self.replace_in(&self.field(place, key, value), field, stand_in),
                    ),
                }))
            }
            Value::Text(text) => {
                let mut inside = Vec::from_iter(url_password(text).map(Value::from));
                if let Some(document) = parse_document(text) {
                    self.replace_in(place, &document, &mut |secret| keep(&mut inside, secret));
                }
                // Each part is announced too, so that its copies can be found.
                inside.iter().for_each(|secret| drop(stand_in(secret)));
                if inside.is_empty() && !self.spells_out_secret(text) {
                    value.clone()
                } else {
                    stand_in(value)
                }
            }
            _ => value.clone(),
        }
    }

    /// A private key, or a secret `name=value` as in a connection string or a query.
    fn spells_out_secret(&self, text: &str) -> bool {
        let is_in_name = |c: char| c.is_ascii_alphanumeric() || "_-".contains(c);
        let assigns_secret = |setting: &str| {
            let Some((before, value)) = setting.split_once('=') else {
                return false;
            };
            let name = before.rsplit(|c| !is_in_name(c)).next().unwrap_or_default();
            !value.trim_matches('=').is_empty()
                && self.field(self.schema, name, self.resource).facts.secret
        };
        text.contains("PRIVATE KEY-----")
            || text.contains('=') && text.split([';', '&', ' ', '\n']).any(assigns_secret)
    }

    fn field(&self, place: &SchemaNode<'a>, name: &str, block: &Value) -> SchemaNode<'a> {
        place.field(name, ConditionScope::of(block, self.resource))
    }

    fn is_secret(&self, place: &SchemaNode<'_>) -> bool {
        place.facts.secret || self.marked.contains(place.path())
    }

    fn gather(&self, view: &Value, found: &mut Vec<Value>) {
        self.replace_in(self.schema, view, &mut |secret| keep(found, secret));
    }
}

/// Adds every secret value that the estate holds, in any view.
pub fn gather(module: &PredictedModule<'_>, found: &mut Vec<Value>) {
    let root_module = module.root_module;
    found.extend(
        root_module
            .secrets
            .iter()
            .cloned()
            .chain(root_module.variables.secrets()),
    );
    for instance in &module.instances {
        let configured = instance
            .prediction
            .configured
            .as_ref()
            .map(|configured| configured.values())
            .unwrap_or_default();
        let mut views = vec![
            instance.stored(),
            &instance.refreshed,
            &instance.prediction.desired,
            &configured,
        ];
        views.extend(instance.found());
        views.dedup();
        let marks = Marks::of(instance);
        views.into_iter().for_each(|view| marks.gather(view, found));
    }

    let mut schemas = HashMap::new();
    let mut gather = |type_name: &str, value: &Value, marked: &[AttributePath]| {
        let schema = || module.catalog.schema(type_name, &Versions::default());
        let schema = schemas.entry(type_name.to_owned()).or_insert_with(schema);
        Marks::new(schema, value, marked.iter()).gather(value, found);
    };
    root_module
        .data
        .iter()
        .for_each(|data| gather(data.type_name(), &data.attributes, &data.sensitive));
    gather(
        "",
        &Value::object(
            root_module
                .variables
                .named()
                .map(|(name, value)| (name, value.clone())),
        ),
        &[],
    );
    let Some(plan) = &root_module.plan else {
        return;
    };
    let sensitive = plan
        .variables
        .entries()
        .map(|(name, _)| name)
        .filter(|name| plan.configuration.is_sensitive(name));
    gather(
        "",
        &plan.variables,
        &sensitive.map(Into::into).collect::<Vec<_>>(),
    );
    for (name, constant) in plan.configuration.provider_constants() {
        gather("", &Value::object([(name, constant.clone())]), &[]);
    }
}

fn keep(found: &mut Vec<Value>, secret: &Value) -> Value {
    found.push(secret.clone());
    Value::Null
}

/// The password of `scheme://user:password@host`.
fn url_password(text: &str) -> Option<&str> {
    let authority = text.split_once("://")?.1.split(['/', ' ', '"']).next()?;
    Some(authority.rsplit_once('@')?.0.split_once(':')?.1).filter(|password| !password.is_empty())
}
