//! Generated cascades: each resource's `input` is made from the IDs of earlier ones, and the first is replaced.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use crate::support::{Change, Project, plan};

/// How an ID gets into an argument.
#[derive(Clone, Copy, Debug)]
enum Route {
    Bare,
    Template,
    Local,
    Document,
    Map,
}

#[derive(Clone, Copy, Debug)]
enum Edit {
    /// Another argument gets another value.
    Beside,
    /// The text around the unknown ID changes.
    Inside,
    /// The reference used to lead elsewhere.
    Repointed,
}

const ROUTES: [Route; 5] = [
    Route::Bare,
    Route::Template,
    Route::Local,
    Route::Document,
    Route::Map,
];

/// The expression for the ID of `parent`, and what it came to when that ID was `id` and the literal was `word`.
fn input(route: Route, parent: usize, id: &str, word: &str) -> (String, Value) {
    let reference = format!("acme_node.n{parent}.id");
    match route {
        Route::Bare if word == "now" => (reference, json!(id)),
        Route::Bare => (reference, json!(format!("{id}/{word}"))),
        Route::Template => (
            format!("\"now/${{{reference}}}\""),
            json!(format!("{word}/{id}")),
        ),
        Route::Local => (
            format!("\"${{local.id{parent}}}:now\""),
            json!(format!("{id}:{word}")),
        ),
        Route::Document => (
            format!("jsonencode({{ id = {reference}, may = [\"now\"] }})"),
            json!(json!({"id": id, "may": [word]}).to_string()),
        ),
        Route::Map => (
            format!("{{ id = {reference}, mode = \"now\" }}"),
            json!({"id": id, "mode": word}),
        ),
    }
}

fn verdicts(nodes: &[(Route, prop::sample::Index)], edited: Option<(usize, Edit)>) -> Vec<String> {
    let mut configuration = "resource \"acme_node\" \"n0\" {\n  input = \"new\"\n}\n".to_owned();
    let mut changes = vec![Change::replace(
        "acme_node.n0",
        json!({"id": "id-0", "input": "old"}),
        json!({"input": "new"}),
    )];
    for (position, (route, parent)) in nodes.iter().enumerate() {
        let (number, parent) = (position + 1, parent.index(position + 1));
        let edit = edited.filter(|(at, _)| *at == number).map(|(_, edit)| edit);
        let id = if matches!(edit, Some(Edit::Repointed)) {
            "elsewhere".into()
        } else {
            format!("id-{parent}")
        };
        let (expression, old) = input(
            *route,
            parent,
            &id,
            if matches!(edit, Some(Edit::Inside)) {
                "then"
            } else {
                "now"
            },
        );
        let old_size = if matches!(edit, Some(Edit::Beside)) {
            2
        } else {
            1
        };
        configuration += &format!(
            "resource \"acme_node\" \"n{number}\" {{\n  input = {expression}\n  size = 1\n}}\n"
        );
        let before = json!({"id": format!("id-{number}"), "input": old, "size": old_size, "tier": "default"});
        let replaced = Change::replace(
            &format!("acme_node.n{number}"),
            before,
            json!({"input": null}),
        );
        changes.push(
            replaced
                .and(json!({"after": {"size": 1, "tier": null}}))
                .unknown(&["input"]),
        );
    }
    for number in 0..=nodes.len() {
        configuration += &format!("locals {{\n  id{number} = acme_node.n{number}.id\n}}\n");
    }
    let project = Project::new()
        .file("main.tf", configuration)
        .file("plan.json", plan(&changes));
    project.check("--plan plan.json --offline").verdicts()
}

proptest! {
    #![proptest_config(Config { cases: 24, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_cascade_follows_its_root_and_one_real_edit_in_it_never_does(
        nodes in prop::collection::vec((prop::sample::select(&ROUTES[..]), any::<prop::sample::Index>()), 1..9),
        place in any::<prop::sample::Index>(),
        edit in prop::sample::select(&[Edit::Beside, Edit::Inside, Edit::Repointed][..]),
    ) {
        for (number, verdict) in verdicts(&nodes, None).iter().enumerate().skip(1) {
            prop_assert_eq!(verdict, &format!("follows acme_node.n{number} < acme_node.n0"));
        }
        let number = 1 + place.index(nodes.len());
        prop_assert_eq!(&verdicts(&nodes, Some((number, edit)))[number], &format!("direct acme_node.n{number}"));
    }
}
