//! `hidden-destroy`: a resource dies with a parent that is being replaced or deleted, and the plan does not list it.

use std::collections::{BTreeSet, HashMap, VecDeque};

use super::parent_id::{remedy, spelling};
use super::scene::Scene;
use crate::catalog::values_at;
use crate::model::{Action, Effect, Finding, Reason, Rule, Severity};
use crate::phrase::some_of;
use crate::predict::{Basis, Estate, Link, Subject};

/// How a resource comes to die.
#[derive(Clone, Copy)]
pub struct Doom<'e, 'a> {
    link: &'e Link<'a>,
    fall: Fall<'a>,
}

/// What passes from a dying parent to its children.
#[derive(Clone, Copy)]
struct Fall<'a> {
    /// The subject that Terraform destroys, which may be several levels up.
    root: usize,
    is_certain: bool,
    caveat: Option<&'a str>,
}

/// Those that die unlisted, by their positions.
pub fn doomed<'e, 'a>(estate: &'e Estate<'a>) -> HashMap<usize, Doom<'e, 'a>> {
    let subjects = &estate.subjects;
    let (mut contained, mut depths) = (HashMap::<_, Vec<_>>::new(), vec![0; subjects.len()]);
    for link in estate.links.iter().filter(|link| link.is_fatal) {
        contained.entry(link.parent).or_default().push(link);
        depths[link.child] += 1;
    }
    // Of several dying parents the nearest is named, since a trigger on that one covers those above it too.
    let rank = |doom: &Doom<'_, '_>| {
        let [child, parent] = [doom.link.child, doom.link.parent]
            .map(|position| &subjects[position].address().module);
        (
            doom.fall.is_certain,
            child == parent,
            depths[doom.link.parent],
        )
    };
    let is_refused =
        |subject: &Subject<'_>| estate.stack.plan.is_none() && subject.next.prevents_destroy();
    let roots = subjects
        .iter()
        .enumerate()
        .filter(|(_, it)| it.next.action.destroys() && !it.is_missing() && !is_refused(it));
    let mut dying: VecDeque<_> = roots
        .map(|(root, it)| {
            (
                root,
                Fall {
                    root,
                    is_certain: it.knows_intent(),
                    caveat: None,
                },
            )
        })
        .collect();
    let mut doomed: HashMap<usize, Doom<'_, '_>> = HashMap::new();
    while let Some((parent, fall)) = dying.pop_front() {
        for &link in contained
            .get(&parent)
            .into_iter()
            .flatten()
            .filter(|it| stays(it, &subjects[it.child]))
        {
            let is_certain =
                fall.is_certain && link.is_certain && is_foreseen(&subjects[link.child]);
            let fall = Fall {
                is_certain,
                caveat: link.entry.caveat.as_deref().or(fall.caveat),
                ..fall
            };
            let (doom, known) = (Doom { link, fall }, doomed.get(&link.child).copied());
            if known.is_none_or(|known| is_certain && !known.fall.is_certain) {
                dying.push_back((link.child, fall));
            }
            if known.is_none_or(|known| rank(&doom) > rank(&known)) {
                doomed.insert(link.child, doom);
            }
        }
    }
    // Without a plan, a trigger that passes through a resource of another provider is not seen to fire.
    for link in estate
        .links
        .iter()
        .filter(|link| link.is_guarded && estate.stack.plan.is_none())
    {
        if subjects[link.parent].next.action == Action::Replace {
            doomed.remove(&link.child);
        }
    }
    doomed
}

/// Each that dies unlisted, the parent that it lies in, and whether that is certain.
pub fn unlisted_destroys(estate: &Estate<'_>) -> Vec<(usize, usize, bool)> {
    let mut all: Vec<_> = doomed(estate)
        .into_iter()
        .map(|(child, it)| (child, it.link.parent, it.fall.is_certain))
        .collect();
    all.sort_unstable();
    all
}

/// Whether the plan would certainly be as predicted.
fn is_foreseen(child: &Subject<'_>) -> bool {
    match (child.next.basis, &child.next.configured) {
        (Basis::Configuration, Some(configured)) => !child.may_be_replaced(configured),
        (basis, _) => basis == Basis::Plan,
    }
}

/// The apply neither destroys the child nor gives it to another parent.
fn stays(link: &Link<'_>, child: &Subject<'_>) -> bool {
    let moves = |path: &String| {
        let [before, after] =
            [&child.refreshed, &child.next.desired].map(|view| values_at(view, path));
        let is_edited = child
            .next
            .pending
            .iter()
            .any(|it| it.is_real() && it.left_path.dotted() == *path);
        is_edited && before != after && !after.iter().any(|value| value.has_unknown())
    };
    matches!(
        child.next.action,
        Action::NoOp | Action::Update | Action::Forget
    ) && !child.is_missing()
        && !link.entry.matches.keys().any(moves)
}

pub fn explain(scene: &Scene<'_, '_>, Doom { link, fall }: &Doom<'_, '_>) -> Finding {
    let (parent, root) = (
        &scene.estate.subjects[link.parent],
        &scene.estate.subjects[fall.root],
    );
    let through = match link.parent == fall.root {
        true => "which".to_owned(),
        false => format!("which dies with {}, which", root.address()),
    };
    let in_vain = scene
        .subject
        .next
        .prevents_destroy()
        .then_some("Its `prevent_destroy` does not stop that");
    let caveat: String = in_vain
        .into_iter()
        .chain(fall.caveat)
        .flat_map(|sentence| [". ", sentence])
        .collect();
    let (advice, repair) = remedy(scene, link);
    let is_rebuilt =
        root.next.action == Action::Replace && scene.subject.next.action != Action::Forget;
    let rebuild = [Some(advice), follow(scene, link)]
        .into_iter()
        .flatten()
        .filter(|_| is_rebuilt);
    let finding = Finding {
        detail: format!(
            "it lies in {}, {through} {}{caveat}",
            parent.address(),
            end_of(root)
        ),
        help: rebuild.chain([rescue(root)]).collect::<Vec<_>>().join("\n"),
        repair: repair.filter(|_| is_rebuilt),
        written_at: link.attribute().split('.').next().map(Into::into),
        ..scene.finding(
            Rule::HiddenDestroy,
            Severity::Error,
            Effect::Destroy,
            "will be destroyed, and the plan does not say so",
        )
    };
    if fall.is_certain {
        return finding;
    }
    let (doubt, way_out) = match link.is_certain {
        true if scene.subject.knows_intent() => {
            ("the configuration may put it in the plan", "Give --plan")
        }
        true => (
            "the configuration may put it in the plan",
            "Give --config-dir or --plan",
        ),
        false => (
            "it may lie in another object of that name",
            "Give the provider's settings",
        ),
    };
    Finding {
        severity: Severity::Note,
        confirmed: false,
        headline: "may be destroyed without a line in the plan".into(),
        detail: format!("{}; but {doubt}", finding.detail.trim_end_matches('.')),
        help: format!("{way_out} to settle it.\n{}", finding.help),
        cause: Some(format!(
            "resources may be destroyed with {}, without a line in the plan",
            root.address()
        )),
        ..finding
    }
}

fn rescue(root: &Subject<'_>) -> String {
    let address = root.address();
    match (root.next.action, root.next.reason) {
        (Action::Delete, _) => format!(
            "To keep it, keep {address}; if that only has a new address, add a `moved` block. Else remove it from the \
             configuration too."
        ),
        (_, Reason::Tainted) if root.next.forcing.is_empty() => {
            format!("To keep it and its data, untaint {address}.")
        }
        _ => format!("To keep it and its data, do not replace {address}."),
    }
}

/// A child that is rebuilt must also find its parent, which may come back under another name or in another place.
fn follow(scene: &Scene<'_, '_>, link: &Link<'_>) -> Option<String> {
    let (entry, parent) = (link.entry, &scene.estate.subjects[link.parent]);
    let named = entry
        .matches
        .iter()
        .filter_map(|(own, theirs)| Some((own, theirs.0.first()?)));
    let parts_from = |(own, theirs): &(&String, &String)| {
        let stays_at = [
            scene.subject.refreshed[own.as_str()].as_str(),
            scene.subject.context.defaults.get(*own).map(String::as_str),
        ];
        let stays_at = stays_at.into_iter().flatten().find(|name| !name.is_empty());
        parent
            .next
            .pending_in(theirs)
            .any(|edit| edit.is_real() && !edit.right.is_empty() && edit.right.as_str() != stays_at)
    };
    let (own, theirs) = named
        .chain(entry.scope.0.iter().map(|path| (path, path)))
        .find(parts_from)?;
    let source = spelling(scene, link).unwrap_or_else(|| parent.address().to_string());
    Some(format!(
        "Its `{own}` must follow the parent's too: take it from `{source}.{theirs}`."
    ))
}

fn end_of(root: &Subject<'_>) -> String {
    let next = &root.next;
    match (next.action, next.reason) {
        (Action::Delete, _) => "is being deleted".into(),
        (_, Reason::Tainted) => "is tainted, and so will be replaced".into(),
        (_, Reason::Requested) => "is being replaced on request".into(),
        (_, Reason::Triggered) => "is being replaced by its `replace_triggered_by`".into(),
        (_, Reason::Attributes) if next.forcing.is_empty() => "is being replaced".into(),
        (_, Reason::Attributes) => {
            let names: BTreeSet<_> = next
                .forcing
                .iter()
                .map(|path| format!("`{}`", path.root()))
                .collect();
            format!("is being replaced because of {}", some_of(names.iter(), 3))
        }
    }
}
