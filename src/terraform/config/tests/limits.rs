use super::*;
use crate::value;

/// On a stack as large as the program's own.
fn deeply(test: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new()
        .stack_size(256 << 20)
        .spawn(test)
        .unwrap()
        .join()
        .unwrap();
}

/// `local.l0` is `first`, and each later one is `step` with `@` for the one before.
fn chain(first: &str, step: &str, length: usize) -> Project {
    let line = |position: usize| {
        format!(
            "l{} = {}\n",
            position + 1,
            step.replace('@', &format!("local.l{position}"))
        )
    };
    let locals: String = (0..length).map(line).collect();
    Project::of(&format!(
        "locals {{\nl0 = {first}\n{locals}}}\nresource \"t\" \"r\" {{ v = local.l{length} }}"
    ))
}

fn assert_unknown(project: &Project, problem: &str) {
    let evaluator = project.evaluator();
    assert_eq!(
        configured(&evaluator, "t.r").arguments["v"].value,
        Value::Unknown
    );
    let problems = evaluator.problems();
    assert!(
        matches!(messages(&problems)[..], [only] if only.contains(problem)),
        "{problems:?}"
    );
}

#[test]
fn cycles_end_in_a_problem() {
    assert_unknown(&chain("local.l2", "@", 2), "cycle");
    assert_unknown(
        &Project::of("resource \"t\" \"r\" { v = t.s.v }\nresource \"t\" \"s\" { v = t.r.v }"),
        "cycle",
    );
    let project = Project::new(&[
        ("main.tf", "module \"m\" { source = \"./m\" }"),
        ("m/m.tf", "module \"up\" { source = \"../\" }"),
    ]);
    assert_eq!(
        messages(project.configuration.problems()),
        ["this module calls itself, in a cycle"]
    );
}

#[test]
fn long_chains_of_references_do_not_overflow_the_stack() {
    deeply(|| {
        assert_eq!(chain("0", "@ + 1", 1000).values("t.r"), value!({"v": 1000}));
        assert_unknown(&chain("0", "@", 9000), "depth");
        let link = |position: usize| {
            format!(
                "resource \"t\" \"r{position}\" {{ v = t.r{}.v }}\n",
                position + 1
            )
        };
        let links: String = (0..9000).map(link).collect();
        assert_unknown(
            &Project::of(&format!("resource \"t\" \"r\" {{ v = t.r0.v }}\n{links}")),
            "depth",
        );
    });
}

#[test]
fn values_that_double_stay_within_bounds() {
    deeply(|| {
        assert_eq!(
            chain("\"ab\"", "\"${@}${@}\"", 64).values("t.r")["v"],
            Value::Unknown
        );
        assert_eq!(
            chain("[1]", "{ a = @, b = @ }.a", 64).values("t.r")["v"]
                .items()
                .len(),
            1
        );
        assert!(chain("1", "[@, @]", 70).values("t.r")["v"].has_unknown());
        assert!(chain("1", "[@]", 500).values("t.r")["v"].has_unknown());
    });
}

#[test]
fn endless_work_is_cut_short() {
    let text = format!("\"{}\"", "a".repeat(50_000));
    assert_unknown(
        &chain(
            &text,
            "join(\"\", [for a in range(1000) : [for b in range(1000) : length(\"${a}${b}${@}\")][0]])",
            1,
        ),
        "steps",
    );
}

#[test]
fn deep_or_huge_files_are_refused() {
    deeply(|| {
        let deep = |open: &str| open.repeat(5000);
        let project = Project::new(&[
            ("a.tf", &format!("locals {{ a = {} }}", deep("["))),
            ("b.tf", &format!("locals {{ b = {}1 }}", deep("1 + "))),
            ("c.tf.json", &deep("{\"a\":")),
            ("d.tf", &" ".repeat((16 << 20) + 1)),
            (
                "e.tf",
                &format!("resource \"t\" \"r\" {{ v = [1]{} }}", deep("[*]")),
            ),
            (
                "f.tf",
                &format!(
                    "locals {{ f = {{ {} }} }}",
                    (0..30_000)
                        .map(|n| format!("k{n} = {{}}\n"))
                        .collect::<String>()
                ),
            ),
            (
                "g.tf",
                &format!("locals {{ g = [{}] }}", "\"a:b\",".repeat(30_000)),
            ),
        ]);
        assert_eq!(project.configuration.problems().len(), 5);
        assert!(project.values("t.r")["v"].has_unknown());
    });
}

#[test]
fn instances_that_pair_up_cost_the_same_however_many_there_are() {
    let project = Project::of(
        r#"resource "t" "a" { count = 5000 }
        resource "t" "b" {
          count   = length(t.a)
          indexed = t.a[count.index].id
          splat   = "${element(t.a.*.id, count.index)}"
          mapped  = { for i, a in t.a : i => a }[count.index].id
        }"#,
    );
    let evaluator = project.evaluator();
    for index in 0..5000 {
        for argument in configured(&evaluator, &format!("t.b[{index}]"))
            .arguments
            .values()
        {
            assert_eq!(references(argument), [format!("t.a[{index}] id")]);
        }
    }
    assert_eq!(evaluator.problems(), []);
}
