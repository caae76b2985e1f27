//! Collects the secrets of a root module, so that their copies can be found.

use foldhash::HashMap;

use super::marks::{Found, Marks};
use super::scanner::Scanner;
use crate::catalog::Versions;
use crate::model::{AttributePath, Value};
use crate::predict::{Instance, PredictedModule};

/// Adds every secret value that the module holds, in any view.
pub fn gather(module: &PredictedModule<'_>, scanner: &Scanner, found: &mut Found) {
    let root_module = module.root_module;
    found.secrets.extend(root_module.secrets.iter().cloned());
    found.secrets.extend(root_module.variables.secrets());
    for instance in &module.instances {
        of_instance(instance, scanner, found);
    }

    let mut schemas = HashMap::default();
    let mut gather = |type_name: &str, value: &Value, marked: &[AttributePath]| {
        let schema = || module.catalog.schema(type_name, &Versions::default());
        let schema = schemas.entry(type_name.to_owned()).or_insert_with(schema);
        Marks::new(schema, value, marked.iter(), scanner).gather(value, found);
    };
    for data in &root_module.data {
        gather(data.type_name(), &data.attributes, &data.sensitive);
    }
    let variables = root_module.variables.named();
    gather(
        "",
        &Value::object(variables.map(|(name, value)| (name, value.clone()))),
        &[],
    );

    let Some(plan) = &root_module.plan else {
        return;
    };
    let names = plan.variables.entries().map(|(name, _)| name);
    let sensitive = names.filter(|name| plan.configuration.is_sensitive(name));
    gather(
        "",
        &plan.variables,
        &Vec::from_iter(sensitive.map(Into::into)),
    );
    for (name, constant) in plan.configuration.provider_constants() {
        gather("", &Value::object([(name, constant.clone())]), &[]);
    }
}

fn of_instance(instance: &Instance<'_>, scanner: &Scanner, found: &mut Found) {
    let configured = instance.prediction.configured.as_ref();
    let configured = configured.map(|it| it.values()).unwrap_or_default();
    let mut views = vec![
        instance.stored(),
        &instance.refreshed,
        &instance.prediction.desired,
        &configured,
    ];
    views.extend(instance.found());
    views.dedup();
    let marks = Marks::of(instance, scanner);
    for view in views {
        marks.gather(view, found);
    }
}
