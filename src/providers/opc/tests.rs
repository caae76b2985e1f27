//! The client against a server that answers as the API does.

use wiremock::matchers::{body_json, header, method, path};
use wiremock::{Mock, MockServer, ResponseTemplate};

use super::MEDIA_TYPE;
use super::kinds::{KINDS, Kind};
use crate::model::{Live, Observation, Resource, Value};
use crate::providers::testing::{
    self, block, environment, found, get, json, requests, serve, unreadable,
};
use crate::value;

const ME: &str = "/Compute-acme/me@example.com";
const VARIABLES: [(&str, &str); 3] = [
    ("OPC_USERNAME", "me@example.com"),
    ("OPC_PASSWORD", "sesame"),
    ("OPC_IDENTITY_DOMAIN", "acme"),
];

fn login(cookie: &str) -> Mock {
    Mock::given(method("POST"))
        .and(path("/authenticate/"))
        .and(header("content-type", MEDIA_TYPE))
        .and(body_json(value!({"user": ME, "password": "sesame"})))
        .respond_with(
            ResponseTemplate::new(204)
                .insert_header("set-cookie", format!("nimbula={cookie}; Path=/")),
        )
}

async fn api() -> MockServer {
    let server = MockServer::start().await;
    login("first").mount(&server).await;
    server
}

async fn observe(server: &MockServer, resources: &[Resource]) -> Vec<Observation> {
    let arguments = value!({"endpoint": format!("{}/dropped/", server.uri())});
    testing::observe("opc", arguments, &VARIABLES, resources)
        .await
        .observations
}

fn keys(ids: &[&str]) -> Vec<Resource> {
    ids.iter()
        .map(|id| testing::resource("opc_compute_ssh_key", value!({"id": id})))
        .collect()
}

fn key(name: &str) -> Value {
    value!({"name": format!("{ME}/{name}"), "key": "ssh-rsa AAAA", "enabled": true})
}

fn refusal(status: u16) -> ResponseTemplate {
    json(status, value!({"message": "No."}))
}

fn view(kind: &str, api: Value) -> Value {
    Kind::of(&format!("opc_compute_{kind}")).unwrap().view(&api)
}

#[tokio::test]
async fn a_few_objects_are_fetched_in_a_session_that_is_renewed() {
    let server = MockServer::start().await;
    login("first").up_to_n_times(1).mount(&server).await;
    login("second").mount(&server).await;
    let at = || get(&format!("/sshkey{ME}/team/ops")).and(header("accept", MEDIA_TYPE));
    at().and(header("cookie", "nimbula=first"))
        .respond_with(refusal(401))
        .mount(&server)
        .await;
    at().and(header("cookie", "nimbula=second"))
        .respond_with(json(200, key("team/ops")))
        .mount(&server)
        .await;
    assert_eq!(
        found(&observe(&server, &keys(&["team/ops"])).await[0]),
        &key("team/ops")
    );
    assert_eq!(requests(&server).await.len(), 4);
}

#[tokio::test]
async fn a_login_that_fails_ends_the_visit_and_tells_no_password() {
    let wrong = json(401, value!({"message": "sesame is wrong"}));
    for (answer, reason) in [
        (wrong, "(*** is wrong)"),
        (ResponseTemplate::new(200), "lacks `nimbula`"),
    ] {
        let server = MockServer::start().await;
        Mock::given(method("POST"))
            .respond_with(answer)
            .mount(&server)
            .await;
        assert!(unreadable(&observe(&server, &keys(&["a"])).await[0]).contains(reason));
        assert_eq!(requests(&server).await, ["POST /authenticate/"]);
    }
}

#[tokio::test]
async fn there_is_no_default_endpoint() {
    let observed = testing::observe("opc", value!({}), &VARIABLES, &keys(&["a"])).await;
    assert!(unreadable(&observed.observations[0]).contains("set OPC_ENDPOINT"));
}

#[test]
fn the_own_prefix_needs_a_user_and_a_domain_and_prefers_the_arguments() {
    let block = block(value!({"user": "you"}));
    let prefix =
        |variables| crate::providers::context("opc", &block, &environment(variables)).own_prefix;
    assert_eq!(prefix(&VARIABLES).as_deref(), Some("/Compute-acme/you"));
    assert_eq!(prefix(&[]), None);
}

#[tokio::test]
async fn many_objects_are_listed_for_each_owner_and_an_absence_is_confirmed() {
    let (server, theirs) = (api().await, "/Compute-acme/you/a");
    serve(
        &server,
        &format!("/sshkey{ME}/"),
        value!({"result": [key("a"), key("b"), key("c"), key("unmanaged")]}),
    )
    .await;
    serve(
        &server,
        &format!("/sshkey{theirs}"),
        value!({"name": theirs, "enabled": false}),
    )
    .await;
    get(&format!("/sshkey{ME}/gone"))
        .respond_with(refusal(404))
        .mount(&server)
        .await;
    let observations = observe(&server, &keys(&["a", theirs, "b", "gone", "c"])).await;
    assert_eq!(found(&observations[0]), &key("a"));
    assert_eq!(found(&observations[1])["enabled"], false.into());
    assert_eq!(observations[3].live, Live::Missing);
    assert_eq!(requests(&server).await.len(), 4);
}

#[tokio::test]
async fn a_container_that_may_not_be_listed_is_read_by_name() {
    let (server, names) = (api().await, ["a", "b", "c", "d"]);
    get(&format!("/sshkey{ME}/"))
        .respond_with(refusal(403))
        .mount(&server)
        .await;
    for name in names {
        serve(&server, &format!("/sshkey{ME}/{name}"), key(name)).await;
    }
    assert_eq!(found(&observe(&server, &keys(&names)).await[3]), &key("d"));
}

#[tokio::test]
async fn a_doubtful_answer_is_never_an_absence() {
    let page = |status| ResponseTemplate::new(status).set_body_string("<html>");
    let odd = [value!({}), value!({"result": [{}]}), key("other")].map(|body| json(200, body));
    for answer in [page(404), page(200), refusal(403), refusal(500)]
        .into_iter()
        .chain(odd)
    {
        let server = api().await;
        Mock::given(method("GET"))
            .respond_with(answer)
            .mount(&server)
            .await;
        for ids in [&["a"][..], &["a", "b", "c", "d"]] {
            assert!(!unreadable(&observe(&server, &keys(ids)).await[0]).is_empty());
        }
    }
}

#[tokio::test]
async fn an_instance_lies_below_its_name_and_keeps_every_owner() {
    let server = api().await;
    let instance = value!({
        "name": format!("{ME}/edge/vm/u-1"), "hostname": "vm.acme.internal.", "shape": "oc3", "imagelist": null,
        "sshkeys": ["/Compute-a/b/z", "/Compute-a/b/y"], "attributes": {"userdata": "hidden"},
        "storage_attachments": [{"index": 1, "storage_volume_name": "/Compute-a/b/boot", "name": "x"}],
        "networking": {
            "eth0": {"model": "e1000", "nat": "ippool:/oracle/public/ippool", "seclists": ["/Compute-a/b/web"]},
            "eth2": {"model": "e1000", "vnic": "/Compute-a/b/nic", "nat": ["network/v1/ipreservation:/Compute-a/b/ip"]},
        },
    });
    serve(&server, &format!("/instance{ME}/edge/vm/u-1"), instance).await;
    let stored = testing::resource(
        "opc_compute_instance",
        value!({"id": "u-1", "name": "edge/vm"}),
    );
    let observations = observe(&server, &[stored]).await;
    let live = found(&observations[0]);
    assert_eq!(
        [live["name"].text(), live["hostname"].text()],
        [&format!("{ME}/edge/vm"), "vm"]
    );
    assert_eq!(
        live["ssh_keys"],
        value!(["/Compute-a/b/y", "/Compute-a/b/z"])
    );
    assert_eq!(
        live["storage"],
        value!([{"index": 1, "volume": "/Compute-a/b/boot"}])
    );
    let summary = |it: &Value| {
        value!([
            it["index"],
            it["shared_network"],
            it["nat"],
            it["sec_lists"]
        ])
    };
    assert_eq!(
        Value::from_iter(live["networking_info"].items().iter().map(summary)),
        value!([
            [
                0,
                true,
                ["ippool:/oracle/public/ippool"],
                ["/Compute-a/b/web"]
            ],
            [2, false, ["/Compute-a/b/ip"], []]
        ])
    );
    assert!(!live.to_string().contains("hidden"));
}

#[test]
fn only_a_running_instance_can_lose_its_volumes() {
    let storage = |state| {
        view(
            "instance",
            value!({"state": state, "storage_attachments": []}),
        )
        .get("storage")
        .cloned()
    };
    assert_eq!(
        [storage("running"), storage("shutdown")],
        [Some(value!([])), None]
    );
}

#[test]
fn a_volume_is_counted_in_whole_gibibytes() {
    for size in [value!("12884901889"), value!(12_884_901_888_u64)] {
        let api = value!({"size": size, "properties": "/ssd", "bootable": null, "imagelist_entry": -1, "status": "x"});
        let expected = value!({
            "size": 12, "storage_type": "/ssd", "bootable": false, "image_list": "", "image_list_entry": -1,
            "description": "", "tags": [], "snapshot": "", "snapshot_id": "", "snapshot_account": "",
        });
        assert_eq!(view("storage_volume", api), expected);
    }
}

#[test]
fn fields_take_the_names_of_the_state() {
    for (kind, api, expected) in [
        (
            "acl",
            value!({"enabledFlag": false, "tags": ["b", "a"]}),
            value!({"enabled": false, "tags": ["a", "b"]}),
        ),
        (
            "image_list",
            value!({"default": 2, "description": null}),
            value!({"default": 2, "description": ""}),
        ),
        (
            "ip_network",
            value!({"ipAddressPrefix": "p", "ipNetworkExchange": "e", "publicNaptEnabledFlag": true}),
            value!({"ip_address_prefix": "p", "ip_network_exchange": "e", "public_napt_enabled": true}),
        ),
        (
            "ip_reservation",
            value!({"parentpool": "p", "used": true}),
            value!({"parent_pool": "p", "used": null}),
        ),
        (
            "sec_rule",
            value!({"src_list": "s", "dst_list": "d"}),
            value!({"source_list": "s", "destination_list": "d"}),
        ),
        (
            "security_list",
            value!({"policy": "DENY"}),
            value!({"policy": "DENY"}),
        ),
        (
            "security_rule",
            value!({"srcVnicSet": "s", "dstIpAddressPrefixSets": ["d"], "secProtocols": "p"}),
            value!({"src_vnic_set": "s", "dst_ip_address_prefixes": ["d"], "security_protocols": ["p"]}),
        ),
        (
            "vnic_set",
            value!({"appliedAcls": ["a"], "vnics": null}),
            value!({"applied_acls": ["a"], "virtual_nics": []}),
        ),
    ] {
        let live = view(kind, api);
        expected
            .entries()
            .for_each(|(name, value)| assert_eq!(&live[name], value, "{kind}.{name}"));
    }
}

#[tokio::test]
async fn unmanaged_objects_are_those_of_the_own_container_that_no_state_holds() {
    let server = api().await;
    let listed =
        |names: &[&str]| value!({"result": Value::from_iter(names.iter().map(|name| key(name)))});
    serve(
        &server,
        &format!("/sshkey{ME}/"),
        listed(&["short", "full", "team/stray"]),
    )
    .await;
    serve(
        &server,
        &format!("/instance{ME}/"),
        listed(&["web/1", "web/2", "kept/3"]),
    )
    .await;
    get(&format!("/seclist{ME}/"))
        .respond_with(refusal(403))
        .mount(&server)
        .await;
    Mock::given(method("GET"))
        .respond_with(json(200, listed(&[])))
        .mount(&server)
        .await;
    let mut resources = keys(&["short", &format!("{ME}/full")]);
    resources.extend([
        testing::resource("opc_compute_instance", value!({"name": "web", "id": "1"})),
        testing::resource(
            "opc_compute_orchestrated_instance",
            value!({"instance": [{"name": "kept"}]}),
        ),
    ]);
    let extras = testing::Extras {
        unmanaged: true,
        drifted: false,
    };
    let arguments = value!({"endpoint": server.uri()});
    let observed = testing::observe_with("opc", arguments, &VARIABLES, &resources, extras).await;

    let ids = observed
        .unmanaged
        .iter()
        .map(|it| (it.id.as_str(), it.import_id.as_deref().unwrap()));
    assert_eq!(
        Vec::from_iter(ids),
        [("2", "web/2"), ("team/stray", "team/stray")]
    );
    assert!(observed.failed_listings[0].contains("403"));
    assert!(found(&observed.observations[0])["enabled"].is_true());
    // The login, and one listing for each type.
    assert_eq!(requests(&server).await.len(), 1 + KINDS.len());
}

#[test]
fn the_catalogue_audits_the_types_of_the_table() {
    let catalog = crate::catalog::Catalog::complete().unwrap();
    let entry = catalog.providers().iter().find(|it| it.name == "opc");
    let mut types: Vec<_> = KINDS.iter().map(|kind| kind.type_name).collect();
    types.sort_unstable();
    assert_eq!(entry.unwrap().audited, types);
}
