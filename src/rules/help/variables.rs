//! Says where the variables behind a prediction got their values.

use std::collections::BTreeSet;

use crate::model::AttributePath;
use crate::phrase::some_of;
use crate::predict::Instance;

pub const AGREED_BY_DEFAULT: &str = "The configuration agrees only through a variable's default, which the state \
    contradicts. Give the value that is applied with --var or --var-file, or give a plan (--plan).";
pub const DROPPED_BY_DEFAULT: &str = "It leaves the configuration only through a variable's default. Give the value \
    that is applied with --var or --var-file, or give a plan (--plan).";

/// " (var.region is from prod.tfvars)", or nothing where no variable lies behind the values at `paths`, or
/// behind the instance's removal.
pub fn provenance<'p>(
    instance: &Instance<'_>,
    paths: impl IntoIterator<Item = &'p AttributePath>,
) -> String {
    let names: BTreeSet<_> = paths
        .into_iter()
        .flat_map(|path| instance.variables_at(path))
        .chain(instance.prediction.dropped_by.iter().map(AsRef::as_ref))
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
