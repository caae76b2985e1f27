//! `hidden-destroy`: a resource dies with a parent that is being replaced or deleted, and the plan does not list it.

use std::collections::{BTreeSet, HashMap, VecDeque};

use super::context::RuleContext;
use super::parent_id::{remedy, spelling};
use crate::catalog::values_at;
use crate::model::{Action, Effect, Finding, Reason, Rule, Severity};
use crate::phrase::some_of;
use crate::predict::{Basis, Instance, ParentLink, PredictedModule};

/// How a resource comes to die.
#[derive(Clone, Copy)]
pub struct HiddenDestroy<'e, 'a> {
    link: &'e ParentLink<'a>,
    cause: DestroyCause<'a>,
}

/// What passes from a dying parent to its children.
#[derive(Clone, Copy)]
struct DestroyCause<'a> {
    /// The instance that Terraform destroys, which may be several levels up.
    root: usize,
    is_certain: bool,
    caveat: Option<&'a str>,
}

/// Those that die unlisted, by their positions.
pub fn unlisted<'e, 'a>(module: &'e PredictedModule<'a>) -> HashMap<usize, HiddenDestroy<'e, 'a>> {
    let instances = &module.instances;
    let (mut contained, mut depths) = (HashMap::<_, Vec<_>>::new(), vec![0; instances.len()]);
    for link in module.links.iter().filter(|link| link.deletes_child) {
        contained.entry(link.parent).or_default().push(link);
        depths[link.child] += 1;
    }
    // Of several dying parents the nearest is named, since a trigger on that one covers those above it too.
    let rank = |destroy: &HiddenDestroy<'_, '_>| {
        let [child, parent] = [destroy.link.child, destroy.link.parent]
            .map(|position| &instances[position].address().module);
        (
            destroy.cause.is_certain,
            child == parent,
            depths[destroy.link.parent],
        )
    };
    let is_refused = |instance: &Instance<'_>| {
        module.root_module.plan.is_none() && instance.prediction.prevents_destroy()
    };
    let roots = instances
        .iter()
        .enumerate()
        .filter(|(_, it)| it.prediction.action.destroys() && !it.is_missing() && !is_refused(it));
    let mut dying: VecDeque<_> = roots
        .map(|(root, it)| {
            (
                root,
                DestroyCause {
                    root,
                    is_certain: it.knows_intent(),
                    caveat: None,
                },
            )
        })
        .collect();
    let mut unlisted: HashMap<usize, HiddenDestroy<'_, '_>> = HashMap::new();
    while let Some((parent, cause)) = dying.pop_front() {
        for &link in contained
            .get(&parent)
            .into_iter()
            .flatten()
            .filter(|it| stays(it, &instances[it.child]))
        {
            let is_certain =
                cause.is_certain && link.is_certain && is_foreseen(&instances[link.child]);
            let cause = DestroyCause {
                is_certain,
                caveat: link.entry.caveat.as_deref().or(cause.caveat),
                ..cause
            };
            let (destroy, known) = (
                HiddenDestroy { link, cause },
                unlisted.get(&link.child).copied(),
            );
            if known.is_none_or(|known| is_certain && !known.cause.is_certain) {
                dying.push_back((link.child, cause));
            }
            if known.is_none_or(|known| rank(&destroy) > rank(&known)) {
                unlisted.insert(link.child, destroy);
            }
        }
    }
    // Without a plan, a trigger that passes through a resource of another provider is not seen to fire.
    for link in module
        .links
        .iter()
        .filter(|link| link.is_guarded && module.root_module.plan.is_none())
    {
        if instances[link.parent].prediction.action == Action::Replace {
            unlisted.remove(&link.child);
        }
    }
    unlisted
}

/// Each that dies unlisted, the parent that it lies in, and whether that is certain.
pub fn unlisted_destroys(module: &PredictedModule<'_>) -> Vec<(usize, usize, bool)> {
    let mut all: Vec<_> = unlisted(module)
        .into_iter()
        .map(|(child, it)| (child, it.link.parent, it.cause.is_certain))
        .collect();
    all.sort_unstable();
    all
}

/// Whether the plan would certainly be as predicted.
fn is_foreseen(child: &Instance<'_>) -> bool {
    match (child.prediction.basis, &child.prediction.configured) {
        (Basis::Configuration, Some(configured)) => !child.may_be_replaced(configured),
        (basis, _) => basis == Basis::Plan,
    }
}

/// The apply neither destroys the child nor gives it to another parent.
fn stays(link: &ParentLink<'_>, child: &Instance<'_>) -> bool {
    let moves = |path: &String| {
        let [before, after] =
            [&child.refreshed, &child.prediction.desired].map(|view| values_at(view, path));
        let is_edited = child
            .prediction
            .pending
            .iter()
            .any(|it| it.is_real() && it.left_path.dotted() == *path);
        is_edited && before != after && !after.iter().any(|value| value.has_unknown())
    };
    matches!(
        child.prediction.action,
        Action::NoOp | Action::Update | Action::Forget
    ) && !child.is_missing()
        && !link.entry.matches.keys().any(moves)
}

pub fn explain(
    context: &RuleContext<'_, '_>,
    HiddenDestroy { link, cause }: &HiddenDestroy<'_, '_>,
) -> Finding {
    let (parent, root) = (
        &context.module.instances[link.parent],
        &context.module.instances[cause.root],
    );
    let through = match link.parent == cause.root {
        true => "which".to_owned(),
        false => format!("which dies with {}, which", root.address()),
    };
    let in_vain = context
        .instance
        .prediction
        .prevents_destroy()
        .then_some("Its `prevent_destroy` does not stop that");
    let caveat: String = in_vain
        .into_iter()
        .chain(cause.caveat)
        .flat_map(|sentence| [". ", sentence])
        .collect();
    let (advice, repair) = remedy(context, link);
    let is_rebuilt = root.prediction.action == Action::Replace
        && context.instance.prediction.action != Action::Forget;
    let rebuild = [Some(advice), follow(context, link)]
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
        ..context.finding(
            Rule::HiddenDestroy,
            Severity::Error,
            Effect::Destroy,
            "will be destroyed, and the plan does not say so",
        )
    };
    if cause.is_certain {
        return finding;
    }
    let (doubt, way_out) = match link.is_certain {
        true if context.instance.knows_intent() => {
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

fn rescue(root: &Instance<'_>) -> String {
    let address = root.address();
    match (root.prediction.action, root.prediction.reason) {
        (Action::Delete, _) => format!(
            "To keep it, keep {address}; if that only has a new address, add a `moved` block. Else remove it from the \
             configuration too."
        ),
        (_, Reason::Tainted) if root.prediction.forcing.is_empty() => {
            format!("To keep it and its data, untaint {address}.")
        }
        _ => format!("To keep it and its data, do not replace {address}."),
    }
}

/// A child that is rebuilt must also find its parent, which may come back under another name or in another place.
fn follow(context: &RuleContext<'_, '_>, link: &ParentLink<'_>) -> Option<String> {
    let (entry, parent) = (link.entry, &context.module.instances[link.parent]);
    let named = entry
        .matches
        .iter()
        .filter_map(|(own, theirs)| Some((own, theirs.0.first()?)));
    let parts_from = |(own, theirs): &(&String, &String)| {
        let stays_at = [
            context.instance.refreshed[own.as_str()].as_str(),
            context
                .instance
                .context
                .defaults
                .get(*own)
                .map(String::as_str),
        ];
        let stays_at = stays_at.into_iter().flatten().find(|name| !name.is_empty());
        parent
            .prediction
            .pending_in(theirs)
            .any(|edit| edit.is_real() && !edit.right.is_empty() && edit.right.as_str() != stays_at)
    };
    let (own, theirs) = named
        .chain(entry.scope.0.iter().map(|path| (path, path)))
        .find(parts_from)?;
    let source = spelling(context, link).unwrap_or_else(|| parent.address().to_string());
    Some(format!(
        "Its `{own}` must follow the parent's too: take it from `{source}.{theirs}`."
    ))
}

fn end_of(root: &Instance<'_>) -> String {
    let prediction = &root.prediction;
    match (prediction.action, prediction.reason) {
        (Action::Delete, _) => "is being deleted".into(),
        (_, Reason::Tainted) => "is tainted, and so will be replaced".into(),
        (_, Reason::Requested) => "is being replaced on request".into(),
        (_, Reason::Triggered) => "is being replaced by its `replace_triggered_by`".into(),
        (_, Reason::Attributes) if prediction.forcing.is_empty() => "is being replaced".into(),
        (_, Reason::Attributes) => {
            let names: BTreeSet<_> = prediction
                .forcing
                .iter()
                .map(|path| format!("`{}`", path.root()))
                .collect();
            format!("is being replaced because of {}", some_of(names.iter(), 3))
        }
    }
}
