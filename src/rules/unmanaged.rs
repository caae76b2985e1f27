//! `unmanaged`: a live object that no state holds.

use super::FindingBuilder;
use super::builder::Subject;
use super::context::RuleContext;
use crate::model::{
    Address, Effect, InstanceKey, Mode, ModulePath, Rule, Severity, UnmanagedObject,
};

pub fn check(context: &RuleContext<'_, '_>) -> Vec<FindingBuilder> {
    let objects = context.unmanaged.iter();
    objects
        .map(|(object, source)| explain(object, source))
        .collect()
}

fn explain(object: &UnmanagedObject, source: &str) -> FindingBuilder {
    let address = Address {
        module: ModulePath::default(),
        mode: Mode::Managed,
        type_name: object.type_name.as_str().into(),
        name: object.id.as_str().into(),
        key: None,
    };
    let detail = match &object.name {
        Some(name) => {
            format!("the API lists it as {name:?}, and none of the given states holds it")
        }
        None => "the API lists it, and none of the given states holds it".to_owned(),
    };
    let subject = Subject::Unmanaged {
        source: source.to_owned(),
        address,
    };
    let headline = "is not managed by Terraform".into();
    FindingBuilder {
        detail,
        help: help(object),
        ..FindingBuilder::new(
            subject,
            Rule::Unmanaged,
            Severity::Warning,
            Effect::None,
            headline,
        )
    }
}

fn help(object: &UnmanagedObject) -> String {
    let Some(import_id) = &object.import_id else {
        return "This type has no importer. Delete the object and let Terraform create it, or ignore this finding.".into();
    };
    let label = block_label(object.name.as_deref().unwrap_or(&object.id));
    let id = InstanceKey::quoted(import_id);
    format!(
        "To manage it, add this block and its resource:\nimport {{\n  to = {}.{label}\n  id = {id}\n}}",
        object.type_name
    )
}

/// A name that HCL takes as a resource's label.
fn block_label(name: &str) -> String {
    let words = name.split(|next: char| !next.is_ascii_alphanumeric());
    let label = words
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join("_");
    if label.starts_with(|first: char| first.is_ascii_alphabetic()) {
        label.to_lowercase()
    } else {
        format!("_{}", label.to_lowercase())
    }
}
