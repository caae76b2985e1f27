//! `name-reference`: a reference by name, not ID. A note while it holds, an error once it misleads or forces a rebuild.

use foldhash::HashSet;

use super::FindingBuilder;
use super::context::{InstanceContext, RuleContext};
use super::help::parent_id::{by_id_hint, remedy};
use crate::catalog::{ReferenceEntry, values_at};
use crate::compare::Difference;
use crate::graph::{ParentLink, are_ids_of_one_kind};
use crate::model::{Action, AttributePath, Effect, NameLookup, Reason, Rule, Severity, Value};
use crate::predict::Instance;

pub fn check(context: &RuleContext<'_, '_>) -> Vec<FindingBuilder> {
    context.each_object(of_instance)
}

fn of_instance(context: &InstanceContext<'_, '_>) -> Vec<FindingBuilder> {
    let instance = context.instance;
    let entries = context
        .graph
        .module(context.id)
        .catalog
        .names_in(instance.resource.type_name());
    if entries.is_empty() || instance.prediction.action.leaves_state() {
        return Vec::new();
    }
    let mut findings = Vec::from_iter(
        instance
            .related
            .name_lookups
            .iter()
            .filter_map(|it| misleading(context, it, &entries)),
    );
    findings.extend(renamed(context));
    // `hidden-destroy` already says what the name costs.
    let is_destroyed = context.changes.hidden_destroys.contains_key(&context.id);
    if !is_destroyed && !instance.is_missing() {
        findings.extend(
            by_name(context)
                .filter_map(|link| left_behind(context, link).or_else(|| holding(context, link))),
        );
        findings.extend(entries.iter().filter_map(|entry| unmanaged(context, entry)));
    }
    findings.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
    let mut seen = HashSet::default();
    findings.retain(|finding| seen.insert(finding.attribute.clone()));
    findings
}

fn by_name<'s, 'a>(
    context: &InstanceContext<'s, 'a>,
) -> impl Iterator<Item = &'s ParentLink<'a>> + use<'s, 'a> {
    let graph = context.graph;
    context.links().iter().filter(move |link| {
        link.entry.by_name.is_some() && graph.share_module(link.child, link.parent)
    })
}

fn about(
    context: &InstanceContext<'_, '_>,
    attribute: &str,
    severity: Severity,
    effect: Effect,
    headline: &str,
) -> FindingBuilder {
    let path = AttributePath::from(attribute.split('.').next().unwrap_or_default());
    let finding = context.finding(Rule::NameReference, severity, effect, headline);
    FindingBuilder {
        values: context.values(&path),
        attribute: Some(path),
        ..finding
    }
}

fn quote(context: &InstanceContext<'_, '_>, attribute: &str, name: &str) -> String {
    context.quote(
        &attribute.split('.').map(Into::into).collect(),
        &name.into(),
    )
}

fn holds(view: &Value, attribute: &str, name: &str) -> bool {
    values_at(view, attribute)
        .iter()
        .any(|held| held.text() == name || held.has_unknown())
}

/// Where a name leads, other than to the one object that is meant.
enum LookupFault<'l> {
    /// `returns`: the next apply creates the object again, or this resource.
    Nowhere {
        returns: bool,
    },
    Elsewhere {
        other: &'l str,
        meant: &'l str,
    },
    Several(usize),
}

fn fault<'l>(
    context: &InstanceContext<'l, '_>,
    lookup: &'l NameLookup,
    entries: &[&ReferenceEntry],
) -> Option<LookupFault<'l>> {
    let (instance, graph) = (context.instance, context.graph);
    let bears_name = |link: &&ParentLink<'_>| {
        link.attribute() == lookup.attribute
            && link
                .names(&graph[link.parent].refreshed)
                .contains(&lookup.name.as_str())
    };
    let parent = by_name(context)
        .find(bears_name)
        .map(|link| &graph[link.parent]);
    // Deleting the parent may have detached this resource, which leaves no link between them.
    let was_parent = |other: &&Instance<'_>| {
        other.stored()["name"].text() == lookup.name
            && entries
                .iter()
                .any(|entry| entry.parent.matches(other.resource.type_name()))
            && instance
                .resource
                .dependencies
                .contains(&other.address().block())
    };
    let meant = lookup
        .attached_to
        .as_deref()
        .or(parent.map(|parent| parent.resource.id()));
    match (&lookup.leads_to[..], meant) {
        ([], _) => {
            let parent =
                || parent.or_else(|| graph.module(context.id).stored().iter().find(was_parent));
            let returns = instance.is_missing()
                || parent().is_some_and(|parent| parent.prediction.action == Action::Create);
            Some(LookupFault::Nowhere { returns })
        }
        (all @ [other, ..], Some(meant))
            if all
                .iter()
                .all(|id| id != meant && are_ids_of_one_kind(id, meant)) =>
        {
            Some(LookupFault::Elsewhere { other, meant })
        }
        ([_], _) => None,
        (all, _) => Some(LookupFault::Several(all.len())),
    }
}

/// The API says that the name leads to nothing, to another object than the one meant, or to several.
fn misleading(
    context: &InstanceContext<'_, '_>,
    lookup: &NameLookup,
    entries: &[&ReferenceEntry],
) -> Option<FindingBuilder> {
    let (instance, attribute) = (context.instance, lookup.attribute.as_str());
    let entries: Vec<_> = entries
        .iter()
        .copied()
        .filter(|entry| entry.by_name.as_deref() == Some(attribute))
        .collect();
    let is_past = entries.first()?.creation_only;
    // The provider finds a resource through what contains it. Any other name matters only while it is wanted.
    let is_way_in = entries.iter().any(|entry| entry.dies == Some(true));
    if !is_way_in && !holds(&instance.prediction.desired, attribute, &lookup.name) {
        return None;
    }
    let (fault, name) = (
        fault(context, lookup, &entries)?,
        quote(context, attribute, &lookup.name),
    );
    let (headline, detail, is_harmless) = match fault {
        LookupFault::Nowhere { returns } => (
            "holds a name that leads nowhere",
            format!("nothing is named {name} now"),
            returns,
        ),
        LookupFault::Elsewhere { other, meant } => (
            "holds a name that now leads to another object",
            format!("{name} leads to {other}, but this resource belongs with {meant}"),
            false,
        ),
        LookupFault::Several(count) => (
            "holds a name that several objects bear",
            format!("{count} objects are named {name}"),
            true,
        ),
    };
    const ON_REFRESH: &str =
        "on every refresh, so the next one fails, or loses this resource and plans a second";
    let is_default = instance.stored()[attribute].is_empty()
        && instance.context.defaults.contains_key(attribute);
    let (sequel, help) = match fault {
        _ if is_past => (
            "only when it creates this resource",
            "Correct the name before this resource is rebuilt.",
        ),
        LookupFault::Nowhere { returns: true } => (
            "on the next apply",
            "Correct the name, unless that apply creates the object again.",
        ),
        _ if instance.is_missing() => (
            "when it creates this resource anew, and will put it there",
            "If that object took the old one's place, import it and what it holds. Else give it another name.",
        ),
        _ if is_default => (
            ON_REFRESH,
            "The name is the provider's default. Correct it in the provider's block or its environment variable.",
        ),
        _ if is_way_in => (
            ON_REFRESH,
            "Give the right object this name back. Or write its new name in the configuration, and remove this resource \
             from the state and import it again.",
        ),
        _ => (
            "on the next change",
            "Make the name unique to the right object, or write that object's present name.",
        ),
    };
    let severity = if is_past || is_harmless {
        Severity::Note
    } else {
        Severity::Error
    };
    let is_lost = is_way_in && matches!(fault, LookupFault::Elsewhere { .. });
    let effect = if is_lost || instance.prediction.action == Action::Create {
        Effect::Create
    } else {
        Effect::None
    };
    let hint = entries.iter().find_map(|entry| by_id_hint(context, entry));
    Some(FindingBuilder {
        detail: format!("{detail}; the provider looks `{attribute}` up {sequel}"),
        help: [help.to_owned()]
            .into_iter()
            .chain(hint)
            .collect::<Vec<_>>()
            .join(" "),
        cause: Some(format!(
            "resources hold the `{attribute}` {name}, which no longer leads to one object"
        )),
        ..about(context, attribute, severity, effect, headline)
    })
}

/// A parent takes another name, and for that the child is rebuilt.
fn renamed(context: &InstanceContext<'_, '_>) -> Vec<FindingBuilder> {
    let prediction = &context.instance.prediction;
    let follows = |link: &ParentLink<'_>, edit: &Difference<'_>| {
        let new_names = link.names(&context.graph[link.parent].prediction.desired);
        edit.is_real()
            && edit.left_path.dotted() == link.attribute()
            && prediction.forces(edit)
            && new_names.contains(&edit.right.text())
    };
    let renames: Vec<_> = by_name(context)
        .filter_map(|link| {
            Some((
                link,
                prediction.pending.iter().find(|edit| follows(link, edit))?,
            ))
        })
        .collect();
    let is_rename = |name: &str| renames.iter().any(|(_, edit)| edit.attribute() == name);
    // A parent may itself name one that is renamed.
    let survives_a_rename = |link: &ParentLink<'_>| {
        let is_its_name = |name: &str| {
            link.entry
                .matches
                .values()
                .any(|paths| paths.0.iter().any(|path| path == name))
        };
        is_forced_only_by(&context.graph[link.parent], |name| {
            is_its_name(name) || is_rename(name)
        })
    };
    let is_needless = is_forced_only_by(context.instance, is_rename)
        && renames.iter().all(|it| survives_a_rename(it.0));
    let (severity, effect, headline) = match is_needless {
        true => (
            Severity::Error,
            Effect::Replace,
            "will be destroyed and rebuilt for a rename",
        ),
        false => (
            Severity::Warning,
            Effect::Update,
            "follows a rename, in a replacement that happens anyway",
        ),
    };
    let explain = |&(link, edit): &(&ParentLink<'_>, &Difference<'_>)| {
        let (parent, attribute) = (context.graph[link.parent].address(), link.attribute());
        let [old, new] = [&edit.left, &edit.right].map(|name| context.quote(&edit.left_path, name));
        FindingBuilder {
            detail: format!(
                "{parent} is renamed from {old} to {new}; the API could do that in place, but `{attribute}` forces a replacement"
            ),
            help: format!(
                "Keep the name. Or rename it outside Terraform, then remove {parent} and this resource from the state \
                 and import them under the new name."
            ),
            ..about(context, attribute, severity, effect, headline)
        }
    };
    renames.iter().map(explain).collect()
}

fn is_forced_only_by(instance: &Instance<'_>, is_cause: impl Fn(&str) -> bool) -> bool {
    instance.prediction.reason == Reason::Attributes
        && instance
            .prediction
            .forcing
            .iter()
            .all(|path| is_cause(path.root()))
}

/// What contains the child is renamed in place, and the child keeps the old name.
fn left_behind(context: &InstanceContext<'_, '_>, link: &ParentLink<'_>) -> Option<FindingBuilder> {
    let (child, parent, attribute) = (
        context.instance,
        &context.graph[link.parent],
        link.attribute(),
    );
    let ([old], [new]) = (
        &link.names(&parent.refreshed)[..],
        &link.names(&parent.prediction.desired)[..],
    ) else {
        return None;
    };
    let is_left = link.entry.dies == Some(true)
        && link.is_certain
        && parent.prediction.action == Action::Update
        && child.knows_intent()
        && old != new
        && child.prediction.desired[attribute].text() == *old;
    let [old, new] = [old, new].map(|name| quote(context, attribute, name));
    is_left.then(|| FindingBuilder {
        detail: format!(
            "{} is renamed to {new}, and `{attribute}` still says {old}; the next refresh will not find it",
            parent.address()
        ),
        help: "Keep the name. Or write the new one here, and after the rename remove this resource from the state and \
               import it again."
            .into(),
        ..about(context, attribute, Severity::Error, Effect::None, "will hold a name that leads nowhere")
    })
}

fn holding(context: &InstanceContext<'_, '_>, link: &ParentLink<'_>) -> Option<FindingBuilder> {
    let (child, parent, attribute) = (
        context.instance,
        &context.graph[link.parent],
        link.attribute(),
    );
    let is_written = values_at(&child.refreshed, attribute)
        .iter()
        .any(|name| !name.is_empty());
    // A plan does not show the trigger, but it shows that it fired.
    let has_fired =
        child.prediction.reason == Reason::Triggered && parent.prediction.action == Action::Replace;
    let is_filled_in = !attribute.contains('.') && child.writes(attribute) == Some(false);
    if link.is_guarded || has_fired || !is_written || is_filled_in {
        return None;
    }
    let risk = match link.deletes_child {
        true => "replacing that would destroy this resource with no line in the plan",
        false => "no plan would show it here if another object took that name",
    };
    let (help, repair) = remedy(context, link);
    Some(FindingBuilder {
        detail: format!("`{attribute}` names {}; {risk}", parent.address()),
        help,
        repair,
        cause: Some(format!(
            "resources name their {} by `{attribute}`, not by ID",
            parent.resource.type_name()
        )),
        ..about(
            context,
            attribute,
            Severity::Note,
            Effect::None,
            "refers to another resource by name, not by ID",
        )
    })
}

/// What contains the child is in another state, or in none.
fn unmanaged(context: &InstanceContext<'_, '_>, entry: &ReferenceEntry) -> Option<FindingBuilder> {
    let attribute = entry
        .by_name
        .as_deref()
        .filter(|_| entry.dies == Some(true) && entry.when.is_empty())?;
    let name =
        Some(context.instance.refreshed[attribute].text()).filter(|name| !name.is_empty())?;
    by_name(context).all(|link| !link.entry.matches.contains_key(attribute)).then(|| FindingBuilder {
        detail: format!(
            "`{attribute}` is {}, which this state does not manage; replacing that would destroy this resource, and no \
             plan would say so",
            quote(context, attribute, name)
        ),
        help: "Where that object is managed, guard it with `prevent_destroy`.".into(),
        cause: Some(format!("resources name by `{attribute}` an object that this state does not manage")),
        ..about(context, attribute, Severity::Note, Effect::None, "refers by name to an object outside this state")
    })
}
