//! Two resources that manage one thing.

use serde_json::json;

use crate::support::{Change, Project, gate, plan};

fn role(found: &str) -> Change {
    let before = json!({"id": "app", "name": "app", "managed_policy_arns": ["arn:logs", found]});
    Change::update(
        "aws_iam_role.app",
        before,
        json!({"managed_policy_arns": ["arn:logs"]}),
    )
    .drifted_from(json!({"managed_policy_arns": ["arn:logs"]}))
}

fn attachment(role: &str) -> Change {
    Change::keep(
        "aws_iam_role_policy_attachment.traces",
        json!({"id": "a", "role": role, "policy_arn": "arn:traces"}),
    )
}

#[test]
fn a_list_that_drops_what_another_resource_manages_is_an_error_whatever_is_allowed() {
    let changes = plan(&[role("arn:traces"), attachment("app")]);
    let run = Project::new().pipe(
        &changes,
        "check --plan - --offline --allow-revert --format json",
    );
    assert_eq!(
        run.exits(1).findings(),
        ["error two-owners aws_iam_role.app managed_policy_arns"]
    );
    assert_eq!(run.verdicts(), ["perpetual aws_iam_role.app"]);
}

#[test]
fn an_element_added_by_hand_or_managed_for_another_parent_is_drift() {
    for changes in [
        [role("arn:admin"), attachment("app")],
        [role("arn:traces"), attachment("web")],
    ] {
        let run = gate(&changes);
        assert_eq!(
            run.findings(),
            ["error changed aws_iam_role.app managed_policy_arns"]
        );
        assert_eq!(run.verdicts(), ["drift aws_iam_role.app"]);
    }
}

#[test]
fn two_resources_with_one_id_take_turns_on_any_provider() {
    let alarms = |other_id: &str| {
        let undoing = Change::update(
            "acme_motd.a",
            json!({"id": "site", "text": "b"}),
            json!({"text": "a"}),
        );
        gate(&[
            undoing.drifted_from(json!({"text": "a"})),
            Change::keep("acme_motd.b", json!({"id": other_id, "text": "b"}))
                .written(json!({"text": "b"})),
        ])
        .alarms()
    };
    assert_eq!(alarms("site"), ["error two-owners acme_motd.a text"]);
    assert_eq!(alarms("shop"), ["error changed acme_motd.a text"]);
}

#[test]
fn applied_plans_in_which_two_resources_take_turns_show_one_fight() {
    let team = json!({"id": "ops", "members": ["ann"]});
    let seat = json!({"id": "s", "team": "ops", "user": "bob"});
    let (as_team, as_seat) = (
        json!({"members": "ann"}),
        json!({"team": ["acme_team.ops.id"], "user": "bob"}),
    );
    let team_wins = plan(&[
        Change::update(
            "acme_team.ops",
            json!({"id": "ops", "members": ["ann", "bob"]}),
            team.clone(),
        )
        .drifted_from(team.clone())
        .written(as_team.clone()),
        Change::keep("acme_seat.bob", seat.clone()).written(as_seat.clone()),
    ]);
    let seat_wins = plan(&[
        Change::keep("acme_team.ops", team).written(as_team),
        Change::create("acme_seat.bob", seat.clone())
            .drifted_from(seat)
            .written(as_seat),
    ]);
    let project = Project::new()
        .file("team.json", team_wins)
        .file("seat.json", seat_wins);
    assert_eq!(
        project.check("--plan team.json --offline").findings(),
        [
            "error changed acme_team.ops members",
            "note? two-owners acme_team.ops members"
        ]
    );
    let run = project.check("--plan team.json --offline --applied team.json --applied seat.json");
    assert_eq!(run.findings(), ["error two-owners acme_team.ops members"]);
    let run = project.check("--plan seat.json --offline --applied seat.json --applied team.json");
    assert_eq!(run.findings(), ["error two-owners acme_seat.bob"]);
}

#[test]
fn a_resource_that_leaves_the_parent_in_the_same_plan_is_no_second_owner() {
    let stored = json!({"id": "a", "role": "app", "policy_arn": "arn:traces"});
    let leaving = Change::replace(
        "aws_iam_role_policy_attachment.traces",
        stored,
        json!({"role": "web"}),
    );
    assert!(
        !gate(&[role("arn:traces"), leaving])
            .findings()
            .iter()
            .any(|line| line.starts_with("error two-owners"))
    );
}
