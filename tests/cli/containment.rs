//! What shows that a child lies in a parent under another provider configuration, or in another root module.

use serde_json::{Value, json};

use crate::support::{Change, Project, Run, gate, plan, state};

/// A plan whose configuration has a block for each of these providers, with constant arguments.
fn plan_with(providers: Value, changes: &[Change]) -> String {
    let mut plan: Value = serde_json::from_str(&plan(changes)).unwrap();
    for (name, arguments) in providers.as_object().unwrap() {
        let block = &mut plan["configuration"]["provider_config"][name];
        block["name"] = json!(name);
        for (argument, value) in arguments.as_object().unwrap() {
            block["expressions"][argument] = match value {
                Value::Array(_) => value.clone(),
                Value::Null => json!({"references": ["local.unknown"]}),
                _ => json!({"constant_value": value}),
            };
        }
    }
    plan.to_string()
}

/// Checks one plan for each root module.
fn estate(project: Project, plans: &[String]) -> Run {
    let names: Vec<_> = (0..plans.len())
        .map(|root| format!("root{root}/plan.json"))
        .collect();
    for (name, plan) in names.iter().zip(plans) {
        project.write(name, plan);
    }
    project.check(&format!("{} --offline", names.join(" ")))
}

fn dropped_database(settings: Value) -> String {
    let database = json!({"id": "crm", "name": "crm"});
    plan_with(
        json!({"postgresql": settings}),
        &[Change::replace(
            "postgresql_database.crm",
            database,
            json!({"encoding": "LATIN1"}),
        )],
    )
}

fn schema() -> Change {
    Change::keep(
        "postgresql_schema.api",
        json!({"database": "crm", "name": "api"}),
    )
}

#[test]
fn a_parent_in_another_root_module_counts_on_the_same_server() {
    let judge = |settings: Value| {
        let parent = dropped_database(json!({"host": "db.example", "username": "admin"}));
        estate(
            Project::new(),
            &[
                parent,
                plan_with(json!({"postgresql": settings}), &[schema()]),
            ],
        )
    };
    let same = judge(json!({"host": "DB.example", "port": 5432, "username": "app"}));
    assert_eq!(same.hidden_destroys(), ["error postgresql_schema.api"]);
    same.says("postgresql_database.crm of root0/plan.json")
        .says("No trigger reaches across root modules");

    assert!(
        judge(json!({"host": "other.example"}))
            .hidden_destroys()
            .is_empty()
    );
    assert!(
        judge(json!({"host": "db.example", "port": 5433}))
            .hidden_destroys()
            .is_empty()
    );
    assert_eq!(
        judge(json!({"host": null})).hidden_destroys(),
        ["note? postgresql_schema.api"]
    );
}

#[test]
fn empty_provider_blocks_agree_across_root_modules_only_through_the_environment() {
    let plans = [dropped_database(json!({})), plan(&[schema()])];
    assert_eq!(
        estate(Project::new(), &plans).hidden_destroys(),
        ["note? postgresql_schema.api"]
    );
    let project = Project::new().env("PGHOST", "db.example");
    assert_eq!(
        estate(project, &plans).hidden_destroys(),
        ["error postgresql_schema.api"]
    );
}

#[test]
fn a_parent_in_the_child_s_own_root_module_hides_a_namesake_elsewhere() {
    let own = Change::keep(
        "postgresql_database.crm",
        json!({"id": "crm", "name": "crm"}),
    );
    let plans = [dropped_database(json!({})), plan(&[own, schema()])];
    assert!(
        estate(Project::new().env("PGHOST", "db.example"), &plans)
            .hidden_destroys()
            .is_empty()
    );
}

#[test]
fn each_of_many_namesakes_takes_only_the_child_on_its_own_server() {
    let server = |number| json!({"host": format!("db{number}.example")});
    let mut plans: Vec<_> = (0..40)
        .map(|number| dropped_database(server(number)))
        .collect();
    plans.extend(
        [39, 40].map(|number| plan_with(json!({"postgresql": server(number)}), &[schema()])),
    );
    let run = estate(Project::new(), &plans);
    assert_eq!(run.hidden_destroys(), ["error postgresql_schema.api"]);
    run.says("postgresql_database.crm of root39/plan.json");
}

#[test]
fn arns_show_the_account_of_a_root_module() {
    let judge = |account: &str| {
        let role = json!({"name": "ci", "arn": "arn:aws:iam::111111111111:role/ci"});
        let queue = json!({"arn": format!("arn:aws:sqs:eu-west-1:{account}:jobs")});
        let children = [
            Change::keep("aws_iam_role_policy.push", json!({"role": "ci"})),
            Change::keep("aws_sqs_queue.jobs", queue),
        ];
        let project = Project::new().env("AWS_PROFILE", "audit");
        estate(
            project,
            &[
                plan(&[Change::delete("aws_iam_role.ci", role)]),
                plan(&children),
            ],
        )
        .hidden_destroys()
    };
    assert_eq!(judge("111111111111"), ["error aws_iam_role_policy.push"]);
    assert!(judge("222222222222").is_empty());
}

#[test]
fn a_state_alone_is_enough_for_a_child_that_names_its_project() {
    let instance = json!({"name": "main", "project": "shop"});
    let database = |project| json!({"instance": "main", "project": project});
    let children = state(&[
        ("google_sql_database.own", database("shop")),
        ("google_sql_database.other", database("shop-test")),
    ]);
    let run = Project::new()
        .file(
            "a/plan.json",
            plan(&[Change::delete(
                "google_sql_database_instance.main",
                instance,
            )]),
        )
        .file("b/pulled.tfstate", children)
        .check("a/plan.json b/pulled.tfstate --offline");
    assert_eq!(run.hidden_destroys(), ["error google_sql_database.own"]);
}

#[test]
fn another_region_outweighs_a_global_id_unless_the_child_spells_it_out() {
    let arn = "arn:aws:kms:eu-north-1:111111111111:key/mrk-1";
    let grant = |name: &str, key: &str, region: &str| {
        Change::keep(
            &format!("aws_kms_grant.{name}"),
            json!({"key_id": key, "region": region}),
        )
    };
    let run = gate(&[
        Change::delete(
            "aws_kms_replica_key.north",
            json!({"id": "mrk-1", "arn": arn}),
        ),
        grant("beside", "mrk-1", "eu-north-1"),
        grant("by_arn", arn, "eu-west-1"),
        grant("on_primary", "mrk-1", "eu-west-1"),
    ]);
    assert_eq!(
        run.hidden_destroys(),
        ["error aws_kms_grant.beside", "error aws_kms_grant.by_arn"]
    );
}

#[test]
fn a_release_dies_with_a_namespace_only_in_the_same_cluster_whatever_it_depends_on() {
    let judge = |helm: Value| {
        let namespace = json!({"id": "shop", "metadata": [{"name": "shop"}]});
        let changes = [
            Change::delete("kubernetes_namespace.shop", namespace),
            Change::keep("helm_release.web", json!({"namespace": "shop"}))
                .depending_on("kubernetes_namespace.shop"),
        ];
        let providers =
            json!({"kubernetes": {"config_context": "hub"}, "helm": {"kubernetes": helm}});
        estate(Project::new(), &[plan_with(providers, &changes)]).hidden_destroys()
    };
    let as_block = json!([{"config_context": {"constant_value": "hub"}}]);
    assert_eq!(judge(as_block), ["error helm_release.web"]);
    assert_eq!(
        judge(json!({"config_context": "hub"})),
        ["error helm_release.web"]
    );
    assert_eq!(
        judge(json!({"config_context": "edge"})),
        ["note? helm_release.web"]
    );
    assert_eq!(judge(Value::Null), ["note? helm_release.web"]);
}

#[test]
fn a_path_below_a_mount_of_another_vault_is_safe() {
    let judge = |address: &str| {
        let mount = Change::delete("vault_mount.kv", json!({"id": "kv", "path": "kv"}));
        let secret = Change::keep("vault_generic_secret.db", json!({"path": "kv/db"}));
        let plans = [
            plan_with(
                json!({"vault": {"address": "https://one.example"}}),
                &[mount],
            ),
            plan_with(json!({"vault": {"address": address}}), &[secret]),
        ];
        estate(Project::new(), &plans).hidden_destroys()
    };
    assert_eq!(
        judge("https://one.example/"),
        ["error vault_generic_secret.db"]
    );
    assert!(judge("https://two.example").is_empty());
}

#[test]
fn an_update_that_may_tie_the_child_to_the_new_parent_is_unconfirmed() {
    let run = gate(&[
        Change::replace(
            "aws_iam_role.web",
            json!({"name": "web-1"}),
            json!({"path": "/app/"}),
        ),
        Change::update(
            "aws_iam_instance_profile.web",
            json!({"role": "web-1"}),
            json!({}),
        )
        .and(json!({"after_unknown": {"role": true}})),
    ]);
    assert_eq!(
        run.hidden_destroys(),
        ["note? aws_iam_instance_profile.web"]
    );
}

#[test]
fn a_plan_does_not_say_which_provider_block_a_deleted_parent_had() {
    let mut plan: Value = serde_json::from_str(&plan(&[
        Change::delete("postgresql_database.crm", json!({"name": "crm"})),
        schema(),
    ]))
    .unwrap();
    plan["configuration"] = json!({
        "provider_config": {"postgresql.eu": {"name": "postgresql", "alias": "eu"}},
        "root_module": {"resources": [
            {"mode": "managed", "type": "postgresql_schema", "name": "api", "provider_config_key": "postgresql"},
        ]},
    });
    let run = estate(Project::new(), &[plan.to_string()]);
    assert_eq!(run.hidden_destroys(), ["note? postgresql_schema.api"]);
}

#[test]
fn an_assumed_role_shows_the_account() {
    let judge = |account: &str| {
        let role = json!({"name": "ci", "arn": "arn:aws:iam::111111111111:role/ci"});
        let assumed = json!([{"role_arn": {"constant_value": format!("arn:aws:iam::{account}:role/deploy")}}]);
        let policy = Change::keep("aws_iam_role_policy.push", json!({"role": "ci"}));
        let plans = [
            plan(&[Change::delete("aws_iam_role.ci", role)]),
            plan_with(json!({"aws": {"assume_role": assumed}}), &[policy]),
        ];
        estate(Project::new(), &plans).hidden_destroys()
    };
    assert_eq!(judge("111111111111"), ["error aws_iam_role_policy.push"]);
    assert!(judge("222222222222").is_empty());
}

#[test]
fn a_full_or_global_name_outweighs_the_provider_s_default_project() {
    let secret = "projects/shop/secrets/db";
    let changes = [
        Change::delete(
            "google_secret_manager_secret.db",
            json!({"id": secret, "secret_id": "db", "project": "shop"}),
        ),
        Change::keep(
            "google_secret_manager_secret_version.full",
            json!({"secret": secret}),
        ),
        Change::keep(
            "google_secret_manager_secret_version.short",
            json!({"secret": "db"}),
        ),
        Change::delete(
            "google_storage_bucket.logs",
            json!({"name": "logs", "project": "shop"}),
        ),
        Change::keep(
            "google_storage_bucket_iam_member.read",
            json!({"bucket": "logs"}),
        ),
    ];
    let run = estate(
        Project::new(),
        &[plan_with(json!({"google": {"project": "tools"}}), &changes)],
    );
    assert_eq!(
        run.hidden_destroys(),
        [
            "error google_secret_manager_secret_version.full",
            "error google_storage_bucket_iam_member.read"
        ]
    );
}

#[test]
fn a_parent_that_two_root_modules_hold_dies_with_either() {
    let bucket = || json!({"id": "logs", "bucket": "logs"});
    let policy = |change: fn(&str, Value) -> Change| change("aws_s3_bucket_policy.logs", bucket());
    let judge = |old_home: &[Change]| {
        let new_home = plan(&[
            Change::keep("aws_s3_bucket.logs", bucket()),
            policy(Change::keep),
        ]);
        estate(Project::new(), &[plan(old_home), new_home]).hidden_destroys()
    };
    let deleted = || Change::delete("aws_s3_bucket.logs", bucket());
    assert_eq!(judge(&[deleted()]), ["error aws_s3_bucket_policy.logs"]);
    assert!(
        judge(&[deleted(), policy(Change::delete)]).is_empty(),
        "that plan lists it"
    );
}

#[test]
fn a_relative_file_is_another_in_each_root_module() {
    let judge = |file: &str| {
        let providers = json!({"kubernetes": {"config_path": file, "config_context": "default"}});
        let metadata = json!({"metadata": [{"name": "shop", "namespace": "shop"}]});
        let plans = [
            plan_with(
                providers.clone(),
                &[Change::delete(
                    "kubernetes_namespace.shop",
                    metadata.clone(),
                )],
            ),
            plan_with(providers, &[Change::keep("kubernetes_secret.db", metadata)]),
        ];
        estate(Project::new(), &plans).hidden_destroys()
    };
    assert_eq!(judge("~/.kube/config"), ["error kubernetes_secret.db"]);
    assert_eq!(judge("kubeconfig"), ["note? kubernetes_secret.db"]);
}

#[test]
fn the_arn_of_a_namesake_in_another_region_names_no_parent() {
    let arn = |region| format!("arn:aws:lambda:{region}:111111111111:function:api");
    let permission = |name: &str, region| {
        Change::keep(
            &format!("aws_lambda_permission.{name}"),
            json!({"function_name": arn(region)}),
        )
    };
    let run = gate(&[
        Change::delete(
            "aws_lambda_function.api",
            json!({"function_name": "api", "arn": arn("eu-west-1")}),
        ),
        permission("own", "eu-west-1"),
        permission("far", "us-east-1"),
    ]);
    assert_eq!(run.hidden_destroys(), ["error aws_lambda_permission.own"]);
}
