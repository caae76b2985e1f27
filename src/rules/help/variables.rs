//! Says where the variables behind a prediction got their values.

use std::collections::BTreeSet;

use crate::model::AttributePath;
use crate::phrase::some_of;
use crate::predict::Instance;

/// " (var.region is from prod.tfvars)", or nothing where no variable lies behind the values at `paths`.
pub fn provenance<'p>(
    instance: &Instance<'_>,
    paths: impl IntoIterator<Item = &'p AttributePath>,
) -> String {
    let names: BTreeSet<_> = paths
        .into_iter()
        .flat_map(|path| instance.variables_at(path))
        .collect();
    let variables = &instance.root_module.variables;
    let sources: Vec<_> = names
        .into_iter()
        .filter_map(|name| variables.provenance(name))
        .collect();
    if sources.is_empty() {
        return String::new();
    }
    format!(" ({})", some_of(sources.iter(), 3))
}
