use super::*;
use crate::model::Step;
use crate::value;

#[test]
fn tofu_files_hide_their_twins_only_for_opentofu() {
    let resource = |value| format!("resource \"t\" \"r\" {{ v = {value} }}");
    let project = Project::new(&[
        ("a.tf", &resource(1)),
        ("a.tofu", &resource(2)),
        (".b.tf", "{"),
        ("c.tf~", "{"),
    ]);
    assert!(project.configuration.is_complete());
    assert_eq!(project.values("t.r"), value!({"v": 1}));
    assert_eq!(
        Project::load(project.folder, true).values("t.r"),
        value!({"v": 2})
    );
    assert_eq!(
        Project::new(&[("a.tofu", &resource(3))]).values("t.r"),
        value!({"v": 3})
    );
}

#[test]
fn a_bad_file_is_a_problem_and_the_rest_is_used() {
    let project = Project::new(&[
        ("a.tf", "\u{feff}resource \"t\" \"r\" {}\r\n"),
        ("b.tf", "x = 1\nhunter2 ="),
        ("c.tf.json", "{\n ]"),
    ]);
    let problems = project.configuration.problems();
    assert_eq!(
        messages(problems),
        [
            "is not valid HCL",
            "is not valid JSON, or is nested too deeply"
        ]
    );
    assert_eq!(problems[1].span.range.start, 3);
    assert!(project.configuration.text(&problems[0].span.file).is_some());
    assert!(!project.configuration.is_complete());
    assert!(matches!(project.declared("t.r"), Declared::Yes(_)));
    assert!(matches!(project.declared("t.other"), Declared::Unknown));
}

#[test]
fn an_empty_folder_rules_nothing_out() {
    let project = Project::new(&[]);
    assert!(project.configuration.is_empty());
    assert!(matches!(project.declared("t.r"), Declared::Unknown));
}

#[test]
fn overrides_replace_attributes_singly_and_blocks_by_type() {
    let base = "resource \"t\" \"r\" {\n a = 1\n b = 1\n rule { p = 1 }\n rule { p = 2 }\n lifecycle { prevent_destroy = true }\n}";
    let changes =
        "resource \"t\" \"r\" {\n b = 2\n rule { q = 3 }\n lifecycle { ignore_changes = all }\n}";
    let project = Project::new(&[("z.tf", base), ("a_override.tf", changes)]);
    assert_eq!(
        project.values("t.r"),
        value!({"a": 1, "b": 2, "rule": [{"q": 3}]})
    );
    let lifecycle = &project.configured("t.r").lifecycle;
    assert!(lifecycle.prevent_destroy && lifecycle.ignores(&"a".into()));
    assert!(project.configuration.is_overridden(&address("t.r")));
    assert!(
        project
            .configuration
            .locate(&address("t.r"), Some(&"b".into()))
            .unwrap()
            .file
            .ends_with("a_override.tf")
    );

    let project = Project::new(&[("z.tf", base), ("override.tf", "resource \"t\" \"r\" {")]);
    assert!(matches!(project.declared("t.r"), Declared::Unknown));
}

#[test]
fn json_has_templates_comments_and_dynamic_blocks() {
    let project = Project::new(&[(
        "main.tf.json",
        r#"{"//": "", "variable": {"v": {"type": "set(string)", "default": ["b", "${a}"]}},
            "terraform": {"backend": {"s3": {}}},
            "resource": [{"t": {"r": {"//": "", "count": 1, "name": "n${count.index}", "tags": {"a": ["${1}"]},
                "outer": {"dynamic": {"rule": {"for_each": "${var.v}", "iterator": "i", "content": {"p": "${i.value}"}}}},
                "lifecycle": {"ignore_changes": ["tags[\"a\"]"]}}}}]}"#,
    )]);
    let expected = value!({"name": "n0", "tags": {"a": [1]}, "outer": [{"rule": [{"p": "${a}"}, {"p": "b"}]}]});
    assert_eq!(project.values("t.r[0]"), expected);
    assert_eq!(
        project.configured("t.r[0]").lifecycle.ignore_changes[0].to_string(),
        "tags.a"
    );
    assert_eq!(
        project.excerpt(&project.configuration.locate(&address("t.r"), None).unwrap()),
        "\"r\""
    );
    assert_eq!(
        project.configuration.block(&address("t.r")).unwrap().span(),
        None
    );
    assert!(project.configuration.backend().local().is_none());
}

#[test]
fn installed_modules_are_found_by_either_kind_of_key() {
    let root = "module \"a\" { source = \"x/y/z\" }\nmodule \"b\" { source = \"git::b\" }\nmodule \"c\" { source = \"c/c/c\" }";
    let manifest = r#"{"Modules": [{"Key": "a", "Dir": ".terraform/modules/a"}, {"Key": "1.b;git::b", "Dir": "b", "Root": "sub"}]}"#;
    let project = Project::new(&[
        ("main.tf", root),
        (".terraform/modules/modules.json", manifest),
        (
            ".terraform/modules/a/main.tf",
            "module \"inner\" { source = \"./inner\" }",
        ),
        (
            ".terraform/modules/a/inner/main.tf",
            "resource \"t\" \"r\" {}\ndata \"t\" \"r\" {}",
        ),
        ("b/sub/main.tf", "resource \"t\" \"r\" {}"),
    ]);
    let (configuration, inner) = (
        &project.configuration,
        address("module.a[1].module.inner.t.r[2]"),
    );
    assert!(configuration.declares(&inner) && configuration.is_downloaded(&inner));
    assert!(
        configuration
            .module(&inner.module)
            .unwrap()
            .folder
            .ends_with("a/inner")
    );
    assert_eq!(
        messages(configuration.problems()),
        ["this module is not installed; run `terraform init`"]
    );
    assert!(matches!(
        project.declared("module.c.t.r"),
        Declared::Unknown
    ));
    assert!(matches!(project.declared("module.d.t.r"), Declared::No));
}

#[test]
fn settings_are_gathered_from_all_modules() {
    let root = r#"terraform {
          required_version = ">= 1"
          required_providers { ocean = { source = "DigitalOcean/DigitalOcean", version = "~> 2.0" } }
          backend "local" {}
        }
        provider "ocean" { version = "2.1.0" }
        module "m" { source = "./m" }"#;
    let module = "terraform {\n required_providers { digitalocean = \"> 1\" }\n}";
    let configuration = Project::new(&[("main.tf", root), ("m/m.tf", module)]).configuration;
    assert_eq!(
        configuration.version_constraints("digitalocean"),
        ["~> 2.0", "2.1.0", "> 1"]
    );
    assert_eq!(configuration.required_versions(), [">= 1"]);
    assert!(configuration.backend().local().is_some());
}

#[test]
fn a_path_leads_to_its_deepest_written_part() {
    let block = "resource \"t\" \"r\" {\n tags = { a = [1, var.x] }\n rule { p = 1 }\n rule { p = 2 }\n dynamic \"rule\" {}\n}";
    let project = Project::of(&format!("# é\n{block} # end\n"));
    let at = |steps: &[Step]| {
        project.excerpt(
            &project
                .configuration
                .locate(&address("t.r"), Some(&steps.iter().cloned().collect()))
                .unwrap(),
        )
    };
    assert_eq!(
        at(&["tags".into(), "a".into(), 1.into(), "deeper".into()]),
        "var.x"
    );
    assert_eq!(at(&["rule".into(), 1.into(), "p".into()]), "2");
    assert_eq!(at(&["rule".into(), 1.into(), "q".into()]), "rule");
    assert_eq!(at(&["rule".into(), 5.into()]), "dynamic \"rule\"");
    assert_eq!(at(&["absent".into()]), "resource \"t\" \"r\"");
    assert_eq!(
        project.excerpt(
            &project
                .configuration
                .block(&address("t.r"))
                .unwrap()
                .span()
                .unwrap()
        ),
        block
    );
}
