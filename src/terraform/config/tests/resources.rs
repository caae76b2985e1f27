use super::*;
use crate::value;

#[test]
fn keys_outside_a_known_expansion_are_not_declared() {
    let project = Project::of(
        r#"variable "u" {}
        resource "t" "one" {}
        resource "t" "off" {
          lifecycle { enabled = false }
        }
        resource "t" "counted" {
          count = "2"
          v     = count.index
        }
        resource "t" "keyed" {
          for_each = { a = 1 }
          v        = [each.key, each.value]
        }
        resource "t" "open" {
          for_each = var.u
          key      = each.key
          value    = each.value
        }"#,
    );
    for absent in [
        "t.none",
        "t.off",
        "t.one[1]",
        "t.counted[2]",
        "t.counted[\"0\"]",
        "t.keyed[\"b\"]",
        "t.keyed",
    ] {
        assert!(matches!(project.declared(absent), Declared::No), "{absent}");
    }
    assert_eq!(project.values("t.one[0]"), value!({}));
    assert_eq!(project.values("t.counted"), value!({"v": 0}));
    assert_eq!(project.values("t.keyed[\"a\"]"), value!({"v": ["a", 1]}));
    assert_eq!(
        project.values("t.open[\"x\"]"),
        value!({"key": "x"}).with([("value", Value::Unknown)])
    );
}

#[test]
fn dynamic_blocks_join_the_written_ones_in_order() {
    let project = Project::of(
        r#"resource "t" "r" {
          rule { p = 0 }
          dynamic "rule" {
            for_each = { b = [2], a = [] }
            content {
              p = rule.key
              dynamic "port" {
                for_each = rule.value
                iterator = it
                content { n = "${rule.key}${it.value}" }
              }
            }
          }
          open {}
          dynamic "open" {
            for_each = timestamp()
            content {}
          }
          timeouts { create = "1m" }
          depends_on = [t.x]
        }"#,
    );
    let rules =
        value!({"rule": [{"p": 0}, {"p": "a", "port": []}, {"p": "b", "port": [{"n": "b2"}]}]});
    assert_eq!(
        project.values("t.r"),
        rules.with([("open", Value::Unknown)])
    );
}

#[test]
fn a_value_remembers_only_what_it_came_from() {
    let root = r#"resource "t" "a" { for_each = toset(["x", "y"]) }
        resource "t" "b" { name = "b" }
        data "t" "d" {}
        locals { both = { a = t.a["x"].id, b = t.b.name } }
        module "m" {
          source = "./m"
          count  = 2
          input  = t.b
        }
        resource "t" "r" {
          for_each = t.a
          part     = local.both.b
          taken    = t.b.id == "" ? t.b.name : "${data.t.d.id}!"
          value    = each.value.id
          output   = module.m[1].output
          pinned   = 3
          lifecycle { replace_triggered_by = [t.a[each.key].id, t.b] }
        }"#;
    let module = "variable \"input\" { type = object({ id = string }) }\noutput \"output\" { value = var.input.id }";
    let project = Project::new(&[("main.tf", root), ("m/m.tf", module)]);
    let configured = project.configured("t.r[\"y\"]");
    let from = |name: &str| references(&configured.arguments[name]).join(", ");
    assert_eq!(
        ["part", "taken", "value", "output", "pinned"].map(from),
        ["t.b name", "data.t.d id", "t.a[\"y\"] id", "t.b id", ""]
    );
    assert_eq!(configured.arguments["output"].value, value!("t.b"));
    let triggers = Argument {
        references: configured.lifecycle.replace_triggered_by.clone(),
        ..Argument::default()
    };
    assert_eq!(references(&triggers), ["t.a[\"y\"] id", "t.b *"]);
    assert_eq!(
        project
            .world
            .asked
            .borrow()
            .iter()
            .filter(|asked| *asked == "t.b")
            .count(),
        1
    );
}

#[test]
fn only_what_a_new_object_computes_is_deferred() {
    let project = Project::of(
        r#"resource "t" "new" { name = "n" }
        resource "t" "old" {}
        resource "t" "r" {
          id     = upper("x${t.new.id}")
          nested = [{ a = t.new.id }]
          name   = "${t.new.name}${timestamp()}"
          absent = try(t.old.absent, 1)
          picked = [t.new.id, timestamp()][1]
        }"#,
    );
    let arguments = &project.configured("t.r").arguments;
    assert!(
        arguments
            .values()
            .all(|argument| argument.value.has_unknown())
    );
    assert_eq!(
        arguments
            .iter()
            .filter(|(_, given)| given.deferred)
            .map(|(name, _)| name)
            .collect::<Vec<_>>(),
        ["id", "nested"]
    );
}

#[test]
fn secrecy_follows_the_value() {
    let project = Project::of(
        r#"variable "s" {
          sensitive = true
          default   = { a = "x" }
        }
        resource "t" "a" { copy = var.s.a }
        resource "t" "r" {
          a     = "${var.s.a}!"
          b     = [for k, v in var.s : k]
          c     = t.a.password
          d     = t.a.copy
          e     = { inner = sensitive(1) }
          f     = var.s.a == "x" ? 1 : 2
          plain = [nonsensitive(var.s.a), { a = var.s, b = 1 }.b]
        }"#,
    );
    for (name, argument) in &project.configured("t.r").arguments {
        assert_eq!(argument.sensitive, name != "plain", "{name}");
    }
}

#[test]
fn modules_may_feed_each_other() {
    let root = r#"module "a" {
          source = "./m"
          first  = 1
          second = module.b["k"].first
        }
        module "b" {
          source   = "./m"
          for_each = toset(["k"])
          first    = "${each.key}${module.a.first}"
        }"#;
    let module = r#"variable "first" {}
        variable "second" { default = null }
        output "first" { value = var.first }
        resource "t" "r" { v = var.second }"#;
    let project = Project::new(&[("main.tf", root), ("m/m.tf", module)]);
    assert_eq!(project.values("module.a.t.r"), value!({"v": "k1"}));
    assert!(matches!(
        project.declared("module.b[\"other\"].t.r"),
        Declared::No
    ));
}

#[test]
fn the_syntax_of_0_11_is_understood() {
    let project = Project::of(
        r#"variable "sizes" {
          type = "map"
          default { small = "1" }
        }
        resource "t" "many" { count = "${1 + 1}" }
        resource "t" "unindexed" { count = 1 }
        resource "t" "r" {
          all  = ["${t.many.*.id}", "x"]
          one  = "${t.many.1.id}"
          only = "${t.unindexed.id}"
          size = "${lookup(var.sizes, "small")}"
          lifecycle { ignore_changes = ["tags.%", "rule.0.port"] }
        }"#,
    );
    let expected = value!({"all": ["t.many[0]", "t.many[1]", "x"], "one": "t.many[1]", "only": "t.unindexed", "size": "1"});
    assert_eq!(project.values("t.r"), expected);
    let configured = project.configured("t.r");
    assert_eq!(
        references(&configured.arguments["only"]),
        ["t.unindexed id"]
    );
    assert_eq!(
        configured
            .lifecycle
            .ignore_changes
            .iter()
            .map(ToString::to_string)
            .collect::<Vec<_>>(),
        ["tags", "rule[0].port"]
    );
}
