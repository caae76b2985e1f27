//! The `moved` blocks. `.ci/prove-fix` puts the same refactorings to a real Terraform.

use serde_json::{Value, json};

use super::{assert_fixed, refusal};
use crate::support::{Change, Project, plan};

const PLAN: &str = "--plan plan.json";

fn queue(label: &str, arguments: &str) -> String {
    format!("resource \"acme_queue\" \"{label}\" {{\n  {arguments}\n}}\n")
}

fn named(label: &str, name: &str) -> String {
    queue(label, &format!("name = \"{name}\""))
}

fn counted(label: &str) -> String {
    queue(label, "count = 2\n  name  = \"q${count.index}\"")
}

fn call(label: &str, arguments: &str) -> String {
    format!("module \"{label}\" {{\n  source = \"./app\"\n  {arguments}\n}}\n")
}

/// A module with one queue, named by its variable.
fn app(label: &str) -> String {
    "variable \"name\" {}\n".to_owned() + &queue(label, "name = var.name")
}

fn moved(from: &str, to: &str) -> String {
    format!("\nmoved {{\n  from = {from}\n  to   = {to}\n}}\n")
}

fn object(name: &str) -> Value {
    json!({"id": name, "name": name})
}

/// The delete and the create of one object.
fn rebuilt(name: &str, old: &str, new: &str) -> Vec<Change> {
    let create = Change::create(new, json!({"name": name}));
    vec![
        Change::delete(old, object(name)),
        create.and(json!({"after_unknown": {"id": true}})),
    ]
}

fn project<const N: usize>(main: &str, changes: [Vec<Change>; N]) -> Project {
    let changes: Vec<_> = changes.into_iter().flatten().collect();
    Project::new()
        .file("main.tf", main)
        .file("plan.json", plan(&changes))
}

fn renamed(main: &str) -> Project {
    project(main, [rebuilt("jobs", "acme_queue.old", "acme_queue.new")])
}

#[track_caller]
fn assert_added(project: &Project, file: &str, blocks: &[String]) {
    let expected = project.read(file) + &blocks.concat();
    assert_fixed(project, PLAN, file, &expected);
}

#[test]
fn the_block_stands_below_the_new_resource_with_the_files_line_breaks() {
    let resource = named("new", "jobs").replace("}\n", "} # the queue\n");
    let block = moved("acme_queue.old", "acme_queue.new");
    let rest = "\noutput \"name\" { value = 1 }\n";
    for newline in ["\n", "\r\n"] {
        let text = |parts: &[&str]| parts.concat().replace('\n', newline);
        let project = renamed(&text(&[&resource, rest]));
        assert_fixed(&project, PLAN, "main.tf", &text(&[&resource, &block, rest]));
    }
    let whole = resource.clone() + &block;
    assert_fixed(
        &renamed(resource.trim_end()),
        PLAN,
        "main.tf",
        whole.trim_end(),
    );
}

#[test]
fn one_block_serves_a_whole_resource_only_where_every_instance_moves_alike() {
    let pair = |index: usize| {
        let [old, new] = ["old", "new"].map(|label| format!("acme_queue.{label}[{index}]"));
        rebuilt(&format!("q{index}"), &old, &new)
    };
    let alike = project(&counted("new"), [pair(0), pair(1)]);
    assert_added(
        &alike,
        "main.tf",
        &[moved("acme_queue.old", "acme_queue.new")],
    );

    let each = [0, 1].map(|index| {
        moved(
            &format!("acme_queue.old[{index}]"),
            &format!("acme_queue.new[{index}]"),
        )
    });
    let retired = vec![Change::delete("acme_queue.old[2]", object("retired"))];
    let one_retired = project(&counted("new"), [pair(0), pair(1), retired]);
    assert_added(&one_retired, "main.tf", &each);

    let still_declared = queue("old", "count = 0") + &counted("new");
    assert_added(
        &project(&still_declared, [pair(0), pair(1)]),
        "main.tf",
        &each,
    );

    let targeted = project(&counted("new"), [pair(0), pair(1)]);
    let arguments = format!("{PLAN} --target acme_queue.old[1]");
    assert_fixed(
        &targeted,
        &arguments,
        "main.tf",
        &(counted("new") + &each[1]),
    );
}

#[test]
fn count_becomes_for_each_and_a_key_stays_text() {
    let main = queue(
        "all",
        "for_each = { a = \"q0\", \"$${b} \\\"\" = \"q1\" }\n  name = each.value",
    );
    let [first, second] = ["acme_queue.all[0]", "acme_queue.all[1]"];
    let plain = r#"acme_queue.all["a"]"#;
    let awkward = r#"acme_queue.all["$${b} \""]"#;
    let mut changes = rebuilt("q1", second, awkward);
    let create = changes.pop().unwrap().because(json!({"index": "${b} \""}));
    changes.push(create);
    let project = project(&main, [rebuilt("q0", first, plain), changes]);
    assert_added(
        &project,
        "main.tf",
        &[moved(first, plain), moved(second, awkward)],
    );
}

#[test]
fn a_move_into_a_module_stands_below_its_call_and_a_renamed_call_takes_one_block() {
    let inside = "module.new.acme_queue.this";
    for (old, block) in [
        ("acme_queue.jobs", moved("acme_queue.jobs", inside)),
        (
            "module.old.acme_queue.this",
            moved("module.old", "module.new"),
        ),
        (
            "module.old.acme_queue.that",
            moved("module.old.acme_queue.that", inside),
        ),
    ] {
        let project = project(
            &call("new", "name = \"jobs\""),
            [rebuilt("jobs", old, inside)],
        );
        assert_added(
            &project.file("app/main.tf", app("this")),
            "main.tf",
            &[block],
        );
    }
}

#[test]
fn a_rename_inside_a_module_is_written_there_only_where_that_is_right_for_every_caller() {
    let addresses =
        |label: &str| ["old", "new"].map(|name| format!("module.{label}.acme_queue.{name}"));
    let pair = |label: &str| {
        let [old, new] = addresses(label);
        rebuilt(label, &old, &new)
    };
    let calls = ["a", "b"].map(|label| call(label, &format!("name = \"{label}\"")));
    let blocks = ["a", "b"]
        .map(addresses)
        .map(|[old, new]| moved(&old, &new));
    let called_twice =
        |of_b| project(&calls.concat(), [pair("a"), of_b]).file("app/main.tf", app("new"));

    let alike = called_twice(pair("b"));
    assert_added(
        &alike,
        "app/main.tf",
        &[moved("acme_queue.old", "acme_queue.new")],
    );

    let other_root = "module \"app\" { source = \"../app\" }";
    let shared = called_twice(pair("b")).file("staging/main.tf", other_root);
    let below_each = [&calls[0], &blocks[0], &calls[1], &blocks[1]].map(String::as_str);
    assert_fixed(&shared, PLAN, "main.tf", &below_each.concat());

    let [old, new] = addresses("b");
    let another_object = called_twice(vec![
        Change::delete(&old, object("retired")),
        Change::create(&new, json!({"name": "b"})),
    ]);
    assert_fixed(&another_object, PLAN, "main.tf", &below_each[..3].concat());
    assert_eq!(
        [shared, another_object].map(|it| it.read("app/main.tf")),
        [app("new"), app("new")]
    );
}

#[test]
fn a_move_that_terraform_makes_by_itself_is_written_out_once_a_block_names_its_resource() {
    let implied = Change::keep("acme_queue.all[0]", object("q0"))
        .because(json!({"previous_address": "acme_queue.all"}));
    let joined = rebuilt("q1", "acme_queue.other", "acme_queue.all[1]");
    let blocks = [
        moved("acme_queue.all", "acme_queue.all[0]"),
        moved("acme_queue.other", "acme_queue.all[1]"),
    ];
    assert_added(
        &project(&counted("all"), [vec![implied], joined]),
        "main.tf",
        &blocks,
    );
}

#[test]
fn a_block_that_is_there_is_continued_and_never_contradicted() {
    let resource = named("new", "jobs");
    let earlier = moved("acme_queue.first", "acme_queue.old");
    let continued = resource.clone() + &moved("acme_queue.old", "acme_queue.new") + &earlier;
    assert_fixed(
        &renamed(&(resource.clone() + &earlier)),
        PLAN,
        "main.tf",
        &continued,
    );

    for (block, why) in [
        (
            moved("acme_queue.typo", "acme_queue.new"),
            "another `moved` block leads to acme_queue.new",
        ),
        (
            moved("acme_queue.old", "acme_queue.other"),
            "names acme_queue.old already",
        ),
        (
            "removed { from = acme_queue.old }".into(),
            "names acme_queue.old already",
        ),
        (moved("var.which.one", "acme_queue.other"), "does not parse"),
    ] {
        refusal(&renamed(&(resource.clone() + &block)), PLAN).says(why);
    }
}

#[test]
fn a_block_that_terraform_would_refuse_is_left_to_the_user() {
    let resource = named("new", "jobs");
    for (more, why) in [
        (
            queue("old", "for_each = {}"),
            "still declares acme_queue.old",
        ),
        (
            "terraform { required_version = \"~> 1.0.0\" }".into(),
            "rules out Terraform 1.1",
        ),
    ] {
        let project = renamed(&(resource.clone() + &more));
        refusal(&project, PLAN)
            .says(why)
            .says("from = acme_queue.old");
    }
    let taken_out = rebuilt("jobs", "acme_queue.all[1]", "acme_queue.new");
    let put_back_since_the_plan = project(&(counted("all") + &resource), [taken_out]);
    refusal(&put_back_since_the_plan, PLAN).says("still declares acme_queue.all[1]");

    let generated = json!({"resource": {"acme_queue": {"new": {"name": "jobs"}}}});
    refusal(
        &renamed("").file("main.tf.json", generated.to_string()),
        PLAN,
    )
    .says("is JSON");
}

#[test]
fn a_downloaded_module_is_reached_from_its_caller() {
    let [old, new] = ["old", "new"].map(|label| format!("module.app.acme_queue.{label}"));
    let main = call("app", "name = \"jobs\"").replace("./app", "acme/app/acme");
    let manifest = json!({"Modules": [{"Key": "app", "Dir": "app"}]}).to_string();
    let downloaded = project(&main, [rebuilt("jobs", &old, &new)])
        .file("app/main.tf", app("new"))
        .file(".terraform/modules/modules.json", manifest);
    let plan = downloaded.read("plan.json");
    downloaded.write("plan.json", plan.replace("1.9.0", "1.2.9"));
    refusal(&downloaded, PLAN).says("Terraform 1.2.9 has no `moved` blocks that reach into");
    downloaded.write("plan.json", plan);
    assert_added(&downloaded, "main.tf", &[moved(&old, &new)]);
}

#[test]
fn an_uncertain_pairing_gets_no_block() {
    let twin = |id: &str, old: &str, new: &str| {
        vec![
            Change::delete(old, json!({"id": id, "size": 1})),
            Change::create(new, json!({"size": 1})),
        ]
    };
    let main = queue("c", "size = 1") + &queue("d", "size = 1");
    let twins = [
        twin("1", "acme_queue.a", "acme_queue.c"),
        twin("2", "acme_queue.b", "acme_queue.d"),
    ];
    refusal(&project(&main, twins), PLAN).says("to do[missing-moved]");

    let edited = vec![
        Change::delete(
            "acme_queue.old",
            json!({"id": "jobs", "name": "jobs", "size": 1}),
        ),
        Change::create("acme_queue.new", json!({"name": "jobs", "size": 2})),
    ];
    let main = queue("new", "name = \"jobs\"\n  size = 2");
    refusal(&project(&main, [edited]), PLAN).says("to do[missing-moved]");
}
