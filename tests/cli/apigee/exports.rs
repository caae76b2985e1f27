//! A wrong revision that already runs, which only its files show.

use std::io::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::write::DeflateEncoder;
use md5::{Digest, Md5};
use rawzip::{CompressionMethod, ZipArchiveWriter};
use serde_json::json;
use wiremock::matchers::{path, query_param};
use wiremock::{Mock, ResponseTemplate};

use super::{FOLLOW, ORG, WRONG, configuration, deployment, organization, project};
use crate::support::{Api, Project};

const TARGET: &str = "apiproxy/targets/default.xml";
const OWN: &str = r#"<Target name="a" type="b"><URL>https://dev.example.com</URL><Step/></Target>"#;
const FOREIGN: &str =
    r#"<Target name="a" type="b"><URL>https://sesame.example.com</URL><Step/></Target>"#;
const DOUBT: &str = "note? wrong-environment-revision apigee_proxy_deployment.dev revision";

fn zip(files: &[(&str, &str)]) -> Vec<u8> {
    let mut archive = ZipArchiveWriter::new(Vec::new());
    for (name, contents) in files {
        let file = archive
            .new_file(*name)
            .compression_method(CompressionMethod::DEFLATE);
        let (mut entry, config) = file.start().unwrap();
        let mut writer = config.wrap(DeflateEncoder::new(&mut entry, Compression::default()));
        writer.write_all(contents.as_bytes()).unwrap();
        let (encoder, descriptor) = writer.finish().unwrap();
        encoder.finish().unwrap();
        entry.finish(descriptor).unwrap();
    }
    archive.finish().unwrap()
}

/// Revisions with these zips, from 1 on. Both dev and test run the last.
fn exporting(exports: &[Vec<u8>]) -> Api {
    let newest = exports.len() as u64;
    let api = organization(newest, &[("dev", newest), ("test", newest)]);
    for (revision, export) in (1..).zip(exports) {
        api.mount(
            Mock::given(path(format!("{ORG}/apis/shop/revisions/{revision}")))
                .and(query_param("format", "bundle"))
                .respond_with(ResponseTemplate::new(200).set_body_bytes(export.clone())),
        );
    }
    api
}

fn exporting_targets(targets: &[&str]) -> Api {
    exporting(&Vec::from_iter(
        targets.iter().map(|target| zip(&[(TARGET, target)])),
    ))
}

/// A state that has applied `local`, and whose deployment has followed the proxy to `revision`.
fn applied(api: &Api, local: &[u8], revision: u64) -> Project {
    let hash = BASE64_STANDARD.encode(Md5::digest(local));
    let proxy = json!({"id": "shop", "name": "shop", "bundle": "shop.zip", "bundle_hash": hash, "revision": revision});
    let resources = [
        ("apigee_proxy.shop", proxy),
        ("apigee_proxy_deployment.dev", deployment("dev", revision)),
    ];
    let hash = format!("{hash:?}");
    let configuration = configuration(FOLLOW).replace(r#"filebase64sha256("shop.zip")"#, &hash);
    project(api, &resources)
        .file("shop.zip", local)
        .file("main.tf", configuration)
}

fn own_zip() -> Vec<u8> {
    zip(&[(TARGET, OWN)])
}

fn downloads(api: &Api) -> usize {
    let requests = api.requests();
    requests
        .iter()
        .filter(|line| line.contains("/revisions/"))
        .count()
}

#[test]
fn a_revision_with_other_files_is_proved_wrong_by_one_that_matches() {
    let api = exporting_targets(&[FOREIGN, OWN, FOREIGN]);
    let project = applied(&api, &own_zip(), 3);
    assert_eq!(project.check("--record seen.json").findings(), [WRONG]);
    assert_eq!(downloads(&api), 2);
    let run = project.run("check --replay seen.json");
    run.exits(1)
        .says("also runs in test")
        .says(TARGET)
        .says("`revision = 2`");
    assert!(!(run.stdout + &project.read("seen.json")).contains("sesame"));
    assert_eq!(project.check("--no-config").findings(), [DOUBT]);
}

#[test]
fn each_state_is_compared_with_the_zip_in_its_own_folder() {
    let api = exporting_targets(&[OWN, FOREIGN]);
    let project = applied(&api, &own_zip(), 2);
    let other = applied(&api, &zip(&[(TARGET, FOREIGN)]), 2);
    let other_state = other.path("terraform.tfstate");
    let run = project.check(&format!("{} terraform.tfstate", other_state.display()));
    let mut findings = run.findings();
    findings.retain(|finding| finding.contains("wrong-environment-revision"));
    assert_eq!(findings, [WRONG]);
}

#[test]
fn a_difference_that_every_revision_shows_is_only_a_doubt() {
    let api = exporting_targets(&[FOREIGN, FOREIGN]);
    assert_eq!(
        applied(&api, &own_zip(), 2).check("").exits(0).findings(),
        [DOUBT]
    );
}

#[test]
fn a_pinned_or_ignored_revision_is_a_choice() {
    let api = exporting_targets(&[OWN, FOREIGN]);
    for revision in [
        "revision = 2",
        &format!("{FOLLOW}\nlifecycle {{ ignore_changes = [revision] }}"),
    ] {
        let project = applied(&api, &own_zip(), 2);
        project.write("main.tf", project.read("main.tf").replace(FOLLOW, revision));
        assert!(
            project.check("").exits(0).findings().is_empty(),
            "{revision}"
        );
    }
}

#[test]
fn nothing_is_downloaded_for_a_zip_that_was_not_applied_or_an_only_revision() {
    let (two, one) = (
        exporting_targets(&[OWN, FOREIGN]),
        exporting_targets(&[FOREIGN]),
    );
    let edited = applied(&two, b"an earlier zip", 2).file("shop.zip", own_zip());
    for project in [
        edited,
        applied(&two, b"no zip", 2),
        applied(&one, &own_zip(), 1),
    ] {
        assert!(project.check("").exits(0).findings().is_empty());
    }
    assert_eq!(downloads(&two) + downloads(&one), 0);
}

#[test]
fn what_an_import_rewrites_is_no_difference_and_all_else_is() {
    const SCRIPT: &str = "apiproxy/resources/jsc/a.js";
    let local = zip(&[
        (TARGET, OWN),
        (SCRIPT, "a"),
        ("apiproxy/shop.xml", "<A/>"),
        ("README.md", "a"),
    ]);
    let reprinted = "\u{feff}<?xml version='1.0'?>\r\n<Target type='b' name='a'>\r\n  <!-- c --><URL> https://dev.example.com </URL>\
                     <Step></Step></Target>";
    let reordered =
        r#"<Target name="a" type="b"><Step/><URL>https://dev.example.com</URL></Target>"#;
    let rewritten = [
        (TARGET, reprinted),
        (SCRIPT, "a"),
        ("apiproxy/shop.xml", "<B/>"),
        ("apiproxy/manifests/manifest.xml", "<C/>"),
    ];
    for (running, expected) in [
        (&rewritten[..], &[][..]),
        (&[(TARGET, reordered), (SCRIPT, "a")], &[WRONG]),
        (&[(TARGET, OWN), (SCRIPT, "a ")], &[WRONG]),
        (&[(TARGET, OWN)], &[WRONG]),
    ] {
        let api = exporting(&[local.clone(), zip(running)]);
        assert_eq!(
            applied(&api, &local, 2).check("").findings(),
            expected,
            "{running:?}"
        );
    }
}

#[test]
fn an_export_that_fails_is_told_and_is_no_finding() {
    let whole = zip(&[(TARGET, FOREIGN)]);
    let cut_short = exporting(&[own_zip(), whole[..whole.len() / 2].to_vec()]);
    for api in [cut_short, organization(2, &[("dev", 2)])] {
        let project = applied(&api, &own_zip(), 2);
        assert!(project.check("").findings().is_empty());
        project.run("check").says("an export failed");
    }
}
