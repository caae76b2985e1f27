use super::*;
use crate::model::Action::{Delete, Forget};

#[test]
fn a_moved_block_takes_only_what_it_names() {
    let root = r#"
        moved {
          from = a.renamed
          to   = a.new
        }
        moved {
          from = a.keyed["x"]
          to   = a.keyed["y"]
        }
        moved {
          from = module.old[1]
          to   = module.m
        }
        moved {
          from = a.single
          to   = a.single["x"]
        }
        module "m" { source = "./m" }"#;
    let inner = r#"{"moved": [{"from": "a.inner", "to": "a.other"}]}"#;
    let project = Project::new(&[("main.tf", root), ("m/main.tf.json", inner)]);
    for (from, to) in [
        ("a.renamed", Some("a.new")),
        ("a.renamed[3]", Some("a.new[3]")),
        ("b.renamed", None),
        ("module.m.a.renamed", None),
        (r#"a.keyed["x"]"#, Some(r#"a.keyed["y"]"#)),
        (r#"a.keyed["z"]"#, None),
        ("a.single", Some(r#"a.single["x"]"#)),
        (r#"a.single["y"]"#, None),
        ("module.old[1].module.n.a.b", Some("module.m.module.n.a.b")),
        ("module.old[1].a.inner", Some("module.m.a.other")),
        ("module.old[2].a.b", None),
        ("module.m[0].a.inner", Some("module.m[0].a.other")),
        ("a.inner", None),
    ] {
        let found = project.configuration.moved_address(&address(from));
        assert_eq!(found, to.map(address), "{from}");
    }
}

#[test]
fn a_removed_block_forgets_or_destroys_as_it_says_or_as_the_program_does() {
    let root = r#"
        removed {
          from = module.kept
          lifecycle { destroy = false }
        }
        removed {
          from = a.lost
          lifecycle { destroy = true }
        }
        removed { from = a.unsaid }"#;
    let actions = |project: &Project| {
        ["module.kept[0].a.b", "a.lost[1]", "a.unsaid", "a.other"].map(|text| {
            project
                .configuration
                .action_if_undeclared(&address(text))
                .unwrap()
        })
    };
    let terraform = Project::of(root);
    assert_eq!(actions(&terraform), [Forget, Delete, Delete, Delete]);
    let opentofu = Project::load(terraform.folder, true);
    assert_eq!(actions(&opentofu), [Forget, Delete, Forget, Delete]);
}
