use proptest::prelude::*;

use super::*;
use crate::value;

fn evaluate(expression: &str) -> Value {
    Project::of(&format!(
        "variable \"u\" {{}}\nresource \"t\" \"r\" {{\n v = {expression}\n}}"
    ))
    .values("t.r")["v"]
        .clone()
}

#[test]
fn values_are_those_that_terraform_gives() {
    let cases = include_str!("expressions.txt")
        .lines()
        .filter_map(|line| line.split_once(" ==> "));
    let wrong = cases.filter_map(|(expression, expected)| {
        let found = evaluate(&format!("try({expression}, \"error\")"));
        (found != serde_json::from_str(expected).unwrap())
            .then(|| format!("{expression} is {found}, not {expected}"))
    });
    assert_eq!(wrong.collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn what_cannot_be_told_is_unknown() {
    for expression in [
        "1 / 0",
        "1 / 3",
        "0.1 + 0.2",
        "{}.a",
        "timestamp()",
        "provider::a::b(1)",
        "try(var.u.a, 1)",
        "try(length([1 + var.u]), 0)",
        "can(regex(\"a\", \"b\"))",
        "coalesce(var.u, \"a\")",
        "var.u ? 1 : 1",
        "true ? 1 : var.u",
        "var.u == var.u",
        "tolist([]) == []",
        "toset([var.u])",
        "[for x in [1] : x if var.u]",
        "replace(\"a\", \"/a/\", \"b\")",
        "length(\"e\\u0301\")",
        "\"%{if true}a%{endif}\"",
        "\"a ${~ 1}\"",
        "<<-END\n  ${1}\n    a\n  END",
        "range(2000)",
        "format(\"%999999999d\", 1)",
        "file(\"absent\")",
    ] {
        assert_eq!(evaluate(expression), Value::Unknown, "{expression}");
    }
}

#[test]
fn an_indented_heredoc_loses_its_least_indentation() {
    assert_eq!(
        evaluate("<<-END\n  a ${1} b ${2}\n\n    c\n  END"),
        "a 1 b 2\n\n  c\n".into()
    );
}

#[test]
fn an_unknown_part_leaves_the_rest_known() {
    assert_eq!(
        evaluate("[var.u, 1]"),
        [Value::Unknown, value!(1)].into_iter().collect()
    );
    assert_eq!(
        evaluate("[merge({ a = var.u }, { b = 1 }).b, length([var.u]), false && var.u]"),
        value!([1, 1, false])
    );
    assert_eq!(evaluate("<<END\n a${1}\nEND"), value!(" a1\n"));
}

#[test]
fn files_are_read_from_the_root_folder() {
    let module = r#"resource "t" "r" {
        paths = [path.module, path.root, terraform.workspace]
        text  = [file("${path.module}/a.txt"), filebase64("m/a.txt"), filemd5("m/a.txt")]
        exist = [fileexists("m/a.txt"), fileexists("a.txt")]
        made  = templatefile("m/t.tpl", { n = 1 })
    }"#;
    let root = "module \"m\" { source = \"./x/../m\" }";
    let project = Project::new(&[
        ("main.tf", root),
        ("m/m.tf", module),
        ("m/a.txt", "a"),
        ("m/t.tpl", "n=${n + 1}\n"),
    ]);
    let expected = value!({
        "paths": ["m", ".", "blue"],
        "text": ["a", "YQ==", "0cc175b9c0f1b6a831c399e269772661"],
        "exist": [true, false],
        "made": "n=2\n",
    });
    assert_eq!(project.values("module.m.t.r"), expected);
}

const CONSTANTS: &[&str] = &[
    "0",
    "1",
    "-2",
    "1.5",
    "9223372036854775807",
    "true",
    "false",
    "null",
    r#""""#,
    r#""a""#,
    r#""1""#,
    r#""%sé""#,
    r#""10.0.0.0/8""#,
    "[]",
    "{}",
    "[1, 0]",
    r#"["b", "a"]"#,
    "{ a = 1 }",
    r#"toset(["a"])"#,
];

const FUNCTIONS: &str = "try can coalesce coalescelist lookup element length merge concat flatten distinct compact sort \
    contains index keys values zipmap slice chunklist one toset tolist tomap tostring tonumber tobool setunion \
    setproduct setsubtract alltrue anytrue range min sum pow format formatlist join split substr replace indent \
    jsonencode jsondecode cidrhost cidrsubnet cidrsubnets";

fn expressions() -> impl Strategy<Value = String> {
    let leaf = prop_oneof![2 => proptest::sample::select(CONSTANTS), 1 => Just("local.v")]
        .prop_map(String::from);
    let forms = [
        "(A + B)",
        "(A / B)",
        "(A % B)",
        "(A < B)",
        "(A == B)",
        "(A && B)",
        "(A || B)",
        "(!A)",
        "(A ? B : C)",
        "(true ? A : B)",
        "[A, B]",
        "{ a = A, (B) = C }",
        "(A)[B]",
        "(A).a",
        "(A)[*]",
        "\"x${A}\"",
        "[\"${A}\"]",
        "[for k, x in A : [k, x] if B]",
        "{ for x in A : x => B... }",
        "F(A)",
        "F(A, B)",
        "F(A, B, C)",
        "F((A)...)",
        "F(A)",
        "F(A, B)",
        "try(A, B)",
    ];
    leaf.prop_recursive(3, 24, 3, move |inner| {
        let function = proptest::sample::select(FUNCTIONS.split(' ').collect::<Vec<_>>());
        (
            proptest::sample::select(forms.to_vec()),
            function,
            [inner.clone(), inner.clone(), inner],
        )
            .prop_map(|(form, function, [a, b, c])| {
                form.replace('F', function)
                    .replace('A', &a)
                    .replace('B', &b)
                    .replace('C', &c)
            })
    })
}

/// Each known part of `partial` is the same in `full`, unless that is unknown too.
fn agrees(partial: &Value, full: &Value) -> bool {
    let outline = |value: &Value| {
        (
            value.items().len(),
            value
                .entries()
                .map(|(key, _)| key.to_owned())
                .collect::<Vec<_>>(),
        )
    };
    match (partial, full) {
        (Value::Unknown, _) | (_, Value::Unknown) => true,
        (Value::List(_), Value::List(_)) | (Value::Map(_), Value::Map(_)) => {
            outline(partial) == outline(full)
                && partial
                    .children()
                    .zip(full.children())
                    .all(|(a, b)| agrees(a, b))
        }
        _ => partial == full,
    }
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn hiding_an_input_never_gives_another_known_result(
        all in proptest::collection::vec(expressions(), 16),
        input in proptest::sample::select(CONSTANTS),
    ) {
        let body: String = all.iter().enumerate().map(|(position, written)| format!("a{position} = {written}\n")).collect();
        let with = |input: &str| {
            Project::of(&format!("locals {{ v = {input} }}\nresource \"t\" \"r\" {{\n{body}}}")).values("t.r")
        };
        let (partial, full) = (with("timestamp()"), with(input));
        for (position, written) in all.iter().enumerate() {
            let name = format!("a{position}");
            prop_assert!(agrees(&partial[&name], &full[&name]), "{written}: {} or {}", partial[&name], full[&name]);
        }
    }

    #[test]
    fn any_text_loads_or_is_a_problem(text in r#"[a1"$%{}\[\]().*?:,<\-\\é \n]{0,24}"#) {
        let json = serde_json::json!({ "resource": { "t": { "j": { "v": text } } } }).to_string();
        let project = Project::new(&[("a.tf", &format!("resource \"t\" \"r\" {{\nv = {text}\n}}")), ("b.tf.json", &json)]);
        prop_assert!(project.values("t.j").get("v").is_some());
        prop_assert_eq!(matches!(project.declared("t.r"), Declared::Yes(_)), project.configuration.is_complete());
    }
}
