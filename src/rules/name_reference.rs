//! `name-reference`: a reference by name, not ID. A note while it holds, an error once it misleads or forces a rebuild.

use std::collections::HashSet;

use super::parent_id::{by_id_hint, remedy};
use super::scene::Scene;
use crate::catalog::{ReferenceEntry, values_at};
use crate::compare::Difference;
use crate::model::{Action, AttributePath, Effect, Finding, Lead, Reason, Rule, Severity, Value};
use crate::predict::{Link, Subject, are_ids_of_one_kind};

/// `is_doomed`: `hidden-destroy` already says what the name costs.
pub fn check(scene: &Scene<'_, '_>, is_doomed: bool) -> Vec<Finding> {
    let subject = scene.subject;
    let entries = scene.estate.catalog.names_in(subject.resource.type_name());
    if entries.is_empty() || subject.next.action.leaves_state() {
        return Vec::new();
    }
    let mut findings = Vec::from_iter(
        subject
            .related
            .leads
            .iter()
            .filter_map(|it| misleading(scene, it, &entries)),
    );
    findings.extend(renamed(scene));
    if !is_doomed && !subject.is_missing() {
        findings.extend(
            by_name(scene)
                .filter_map(|link| left_behind(scene, link).or_else(|| holding(scene, link))),
        );
        findings.extend(entries.iter().filter_map(|entry| unmanaged(scene, entry)));
    }
    findings.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
    let mut seen = HashSet::new();
    findings.retain(|finding| seen.insert(finding.attribute.clone()));
    findings
}

fn by_name<'s, 'a>(scene: &Scene<'s, 'a>) -> impl Iterator<Item = &'s Link<'a>> + use<'s, 'a> {
    scene
        .links()
        .iter()
        .filter(|link| link.entry.by_name.is_some())
}

fn about(
    scene: &Scene<'_, '_>,
    attribute: &str,
    severity: Severity,
    effect: Effect,
    headline: &str,
) -> Finding {
    let path = AttributePath::from(attribute.split('.').next().unwrap_or_default());
    let finding = scene.finding(Rule::NameReference, severity, effect, headline);
    Finding {
        values: scene.values(&path),
        attribute: Some(path),
        ..finding
    }
}

fn quote(scene: &Scene<'_, '_>, attribute: &str, name: &str) -> String {
    scene.quote(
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
enum Astray<'l> {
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

fn astray<'l>(
    scene: &Scene<'l, '_>,
    lead: &'l Lead,
    entries: &[&ReferenceEntry],
) -> Option<Astray<'l>> {
    let (subject, subjects) = (scene.subject, &scene.estate.subjects);
    let bears_name = |link: &&Link<'_>| {
        link.attribute() == lead.attribute
            && link
                .names(&subjects[link.parent].refreshed)
                .contains(&lead.name.as_str())
    };
    let parent = by_name(scene)
        .find(bears_name)
        .map(|link| &subjects[link.parent]);
    // Deleting the parent may have detached this resource, which leaves no link between them.
    let was_parent = |other: &&Subject<'_>| {
        other.stored()["name"].text() == lead.name
            && entries
                .iter()
                .any(|entry| entry.parent.matches(other.resource.type_name()))
            && subject
                .resource
                .dependencies
                .contains(&other.address().block())
    };
    let meant = lead
        .attached_to
        .as_deref()
        .or(parent.map(|parent| parent.resource.id()));
    match (&lead.leads_to[..], meant) {
        ([], _) => {
            let parent = || parent.or_else(|| subjects.iter().find(was_parent));
            let returns = subject.is_missing()
                || parent().is_some_and(|parent| parent.next.action == Action::Create);
            Some(Astray::Nowhere { returns })
        }
        (all @ [other, ..], Some(meant))
            if all
                .iter()
                .all(|id| id != meant && are_ids_of_one_kind(id, meant)) =>
        {
            Some(Astray::Elsewhere { other, meant })
        }
        ([_], _) => None,
        (all, _) => Some(Astray::Several(all.len())),
    }
}

/// The API says that the name leads to nothing, to another object than the one meant, or to several.
fn misleading(scene: &Scene<'_, '_>, lead: &Lead, entries: &[&ReferenceEntry]) -> Option<Finding> {
    let (subject, attribute) = (scene.subject, lead.attribute.as_str());
    let entries: Vec<_> = entries
        .iter()
        .copied()
        .filter(|entry| entry.by_name.as_deref() == Some(attribute))
        .collect();
    let is_past = entries.first()?.creation_only;
    // The provider finds a resource through what contains it. Any other name matters only while it is wanted.
    let is_way_in = entries.iter().any(|entry| entry.dies == Some(true));
    if !is_way_in && !holds(&subject.next.desired, attribute, &lead.name) {
        return None;
    }
    let (astray, name) = (
        astray(scene, lead, &entries)?,
        quote(scene, attribute, &lead.name),
    );
    let (headline, detail, is_harmless) = match astray {
        Astray::Nowhere { returns } => (
            "holds a name that leads nowhere",
            format!("nothing is named {name} now"),
            returns,
        ),
        Astray::Elsewhere { other, meant } => (
            "holds a name that now leads to another object",
            format!("{name} leads to {other}, but this resource belongs with {meant}"),
            false,
        ),
        Astray::Several(count) => (
            "holds a name that several objects bear",
            format!("{count} objects are named {name}"),
            true,
        ),
    };
    const ON_REFRESH: &str =
        "on every refresh, so the next one fails, or loses this resource and plans a second";
    let is_default =
        subject.stored()[attribute].is_empty() && subject.context.defaults.contains_key(attribute);
    let (sequel, help) = match astray {
        _ if is_past => (
            "only when it creates this resource",
            "Correct the name before this resource is rebuilt.",
        ),
        Astray::Nowhere { returns: true } => (
            "on the next apply",
            "Correct the name, unless that apply creates the object again.",
        ),
        _ if subject.is_missing() => (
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
    let is_lost = is_way_in && matches!(astray, Astray::Elsewhere { .. });
    let effect = if is_lost || subject.next.action == Action::Create {
        Effect::Create
    } else {
        Effect::None
    };
    let hint = entries.iter().find_map(|entry| by_id_hint(scene, entry));
    Some(Finding {
        detail: format!("{detail}; the provider looks `{attribute}` up {sequel}"),
        help: [help.to_owned()]
            .into_iter()
            .chain(hint)
            .collect::<Vec<_>>()
            .join(" "),
        cause: Some(format!(
            "resources hold the `{attribute}` {name}, which no longer leads to one object"
        )),
        ..about(scene, attribute, severity, effect, headline)
    })
}

/// A parent takes another name, and for that the child is rebuilt.
fn renamed(scene: &Scene<'_, '_>) -> Vec<Finding> {
    let next = &scene.subject.next;
    let follows = |link: &Link<'_>, edit: &Difference<'_>| {
        let new_names = link.names(&scene.estate.subjects[link.parent].next.desired);
        edit.is_real()
            && edit.left_path.dotted() == link.attribute()
            && next.forces(edit)
            && new_names.contains(&edit.right.text())
    };
    let renames: Vec<_> = by_name(scene)
        .filter_map(|link| Some((link, next.pending.iter().find(|edit| follows(link, edit))?)))
        .collect();
    let is_rename = |name: &str| renames.iter().any(|(_, edit)| edit.attribute() == name);
    // A parent may itself name one that is renamed.
    let survives_a_rename = |link: &Link<'_>| {
        let is_its_name = |name: &str| {
            link.entry
                .matches
                .values()
                .any(|paths| paths.0.iter().any(|path| path == name))
        };
        is_forced_only_by(&scene.estate.subjects[link.parent], |name| {
            is_its_name(name) || is_rename(name)
        })
    };
    let is_needless = is_forced_only_by(scene.subject, is_rename)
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
    let explain = |&(link, edit): &(&Link<'_>, &Difference<'_>)| {
        let (parent, attribute) = (
            scene.estate.subjects[link.parent].address(),
            link.attribute(),
        );
        let [old, new] = [&edit.left, &edit.right].map(|name| scene.quote(&edit.left_path, name));
        Finding {
            detail: format!(
                "{parent} is renamed from {old} to {new}; the API could do that in place, but `{attribute}` forces a replacement"
            ),
            help: format!(
                "Keep the name. Or rename it outside Terraform, then remove {parent} and this resource from the state \
                 and import them under the new name."
            ),
            ..about(scene, attribute, severity, effect, headline)
        }
    };
    renames.iter().map(explain).collect()
}

fn is_forced_only_by(subject: &Subject<'_>, is_cause: impl Fn(&str) -> bool) -> bool {
    subject.next.reason == Reason::Attributes
        && subject
            .next
            .forcing
            .iter()
            .all(|path| is_cause(path.root()))
}

/// What contains the child is renamed in place, and the child keeps the old name.
fn left_behind(scene: &Scene<'_, '_>, link: &Link<'_>) -> Option<Finding> {
    let (child, parent, attribute) = (
        scene.subject,
        &scene.estate.subjects[link.parent],
        link.attribute(),
    );
    let ([old], [new]) = (
        &link.names(&parent.refreshed)[..],
        &link.names(&parent.next.desired)[..],
    ) else {
        return None;
    };
    let is_left = link.entry.dies == Some(true)
        && link.is_certain
        && parent.next.action == Action::Update
        && child.knows_intent()
        && old != new
        && child.next.desired[attribute].text() == *old;
    let [old, new] = [old, new].map(|name| quote(scene, attribute, name));
    is_left.then(|| Finding {
        detail: format!(
            "{} is renamed to {new}, and `{attribute}` still says {old}; the next refresh will not find it",
            parent.address()
        ),
        help: "Keep the name. Or write the new one here, and after the rename remove this resource from the state and \
               import it again."
            .into(),
        ..about(scene, attribute, Severity::Error, Effect::None, "will hold a name that leads nowhere")
    })
}

fn holding(scene: &Scene<'_, '_>, link: &Link<'_>) -> Option<Finding> {
    let (child, parent, attribute) = (
        scene.subject,
        &scene.estate.subjects[link.parent],
        link.attribute(),
    );
    let is_written = values_at(&child.refreshed, attribute)
        .iter()
        .any(|name| !name.is_empty());
    // A plan does not show the trigger, but it shows that it fired.
    let has_fired = child.next.reason == Reason::Triggered && parent.next.action == Action::Replace;
    let is_filled_in = !attribute.contains('.') && child.writes(attribute) == Some(false);
    if link.is_guarded || has_fired || !is_written || is_filled_in {
        return None;
    }
    let risk = match link.is_fatal {
        true => "replacing that would destroy this resource with no line in the plan",
        false => "no plan would show it here if another object took that name",
    };
    let (help, repair) = remedy(scene, link);
    Some(Finding {
        detail: format!("`{attribute}` names {}; {risk}", parent.address()),
        help,
        repair,
        cause: Some(format!(
            "resources name their {} by `{attribute}`, not by ID",
            parent.resource.type_name()
        )),
        ..about(
            scene,
            attribute,
            Severity::Note,
            Effect::None,
            "refers to another resource by name, not by ID",
        )
    })
}

/// What contains the child is in another state, or in none.
fn unmanaged(scene: &Scene<'_, '_>, entry: &ReferenceEntry) -> Option<Finding> {
    let attribute = entry
        .by_name
        .as_deref()
        .filter(|_| entry.dies == Some(true) && entry.when.is_empty())?;
    let name = Some(scene.subject.refreshed[attribute].text()).filter(|name| !name.is_empty())?;
    by_name(scene).all(|link| !link.entry.matches.contains_key(attribute)).then(|| Finding {
        detail: format!(
            "`{attribute}` is {}, which this state does not manage; replacing that would destroy this resource, and no \
             plan would say so",
            quote(scene, attribute, name)
        ),
        help: "Where that object is managed, guard it with `prevent_destroy`.".into(),
        cause: Some(format!("resources name by `{attribute}` an object that this state does not manage")),
        ..about(scene, attribute, Severity::Note, Effect::None, "refers by name to an object outside this state")
    })
}
