//! Oracle Compute Classic: names that lose their prefix, and lists that the provider sorts.

use serde_json::{Value, json};
use wiremock::matchers::method;
use wiremock::{Mock, ResponseTemplate};

use crate::support::{Api, Project, Run, state};

const OWN: &str = "/Compute-acme/ci/base";
const THEIRS: &str = "/Compute-acme/images/base";
const OTHERS: &str = "/Compute-acme/guest/base";

/// A volume whose state says `base`, and whose image is `configured` and `live`.
fn check(configured: &str, live: &str, arguments: &str) -> Run {
    check_tags(configured, live, json!(["a", "b"]), arguments)
}

fn check_tags(configured: &str, live: &str, tags: Value, arguments: &str) -> Run {
    let api = Api::start();
    let session = ResponseTemplate::new(204).insert_header("set-cookie", "nimbula=session; Path=/");
    api.mount(Mock::given(method("POST")).respond_with(session));
    let volume = json!({"name": "/Compute-acme/ci/boot", "size": "1073741824", "imagelist": live, "tags": ["b", "a"]});
    api.serve("/storage/volume/Compute-acme/ci/boot", volume);
    let stored =
        json!({"id": "boot", "name": "boot", "size": 1, "image_list": "base", "tags": ["a", "b"]});
    let configuration = format!(
        "resource \"opc_compute_storage_volume\" \"boot\" {{\nname = \"boot\"\nsize = 1\nimage_list = \"{configured}\"\ntags = {tags}\n}}"
    );
    Project::new()
        .file("main.tf", configuration)
        .file(
            "terraform.tfstate",
            state(&[("opc_compute_storage_volume.boot", stored)]),
        )
        .env("OPC_ENDPOINT", api.url())
        .env("OPC_IDENTITY_DOMAIN", "acme")
        .env("OPC_USERNAME", "ci")
        .env("OPC_PASSWORD", "test-password")
        .check(arguments)
}

fn found(verdict: &str) -> [String; 1] {
    [format!(
        "{verdict} opc_compute_storage_volume.boot image_list"
    )]
}

const FAULTY: &str = "--provider-version opc=1.3.3";
const MENDED: &str = "--provider-version opc=1.3.4";

#[test]
fn another_users_prefix_is_lost_until_1_3_4() {
    assert_eq!(
        check(THEIRS, THEIRS, FAULTY)
            .says("Upgrade to 1.3.4")
            .findings(),
        found("error stripped-prefix")
    );
    assert_eq!(
        check(THEIRS, THEIRS, MENDED).findings(),
        found("note stripped-prefix")
    );
}

#[test]
fn ones_own_name_in_full_is_a_false_diff_in_every_version() {
    for version in [FAULTY, MENDED] {
        assert_eq!(
            check(OWN, OWN, version).findings(),
            found("error stripped-prefix")
        );
        assert!(check("base", OWN, version).exits(0).findings().is_empty());
    }
}

#[test]
fn the_same_short_name_under_another_owner_is_real() {
    for version in [FAULTY, MENDED] {
        assert_eq!(
            check(THEIRS, OTHERS, version).findings(),
            found("error changed")
        );
        assert_eq!(
            check("base", OTHERS, version).findings(),
            found("error changed")
        );
        assert!(
            check(THEIRS, OWN, version).findings().is_empty(),
            "an intended move to another user's image"
        );
    }
}

#[test]
fn without_a_third_view_both_readings_are_given() {
    assert_eq!(
        check(THEIRS, THEIRS, &format!("{FAULTY} --no-config")).alarms(),
        found("error? stripped-prefix")
    );
    assert_eq!(
        check(THEIRS, THEIRS, &format!("{FAULTY} --offline")).findings(),
        found("note? stripped-prefix")
    );
}

#[test]
fn a_list_that_the_provider_sorts_must_be_written_sorted() {
    let reordered = check_tags("base", OWN, json!(["b", "a"]), MENDED).findings();
    assert_eq!(
        reordered,
        ["warning reordered-list opc_compute_storage_volume.boot tags"]
    );
    assert!(
        check_tags("base", OWN, json!(["c", "a"]), MENDED)
            .findings()
            .is_empty()
    );
}
