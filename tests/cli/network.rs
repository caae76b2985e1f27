//! TLS, proxies, and runs that are cut short.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::Arc;
use std::thread;

use rustls::pki_types::PrivatePkcs8KeyDer;
use serde_json::json;

use crate::support::{Api, Project, state};

const TAG: &str = r#"{"tag": {"name": "web"}}"#;

fn tag_at(url: &str) -> Project {
    Project::new()
        .file(
            "terraform.tfstate",
            state(&[("digitalocean_tag.web", json!({"id": "web", "name": "web"}))]),
        )
        .env("DIGITALOCEAN_API_URL", url)
        .env("DIGITALOCEAN_TOKEN", "test-token")
        .env("NO_PROXY", "127.0.0.1")
}

/// A server with a certificate of its own making, and that certificate.
fn tls_server() -> (String, String) {
    let made = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    let key = PrivatePkcs8KeyDer::from(made.signing_key.serialize_der());
    let settings = rustls::ServerConfig::builder_with_provider(
        rustls::crypto::aws_lc_rs::default_provider().into(),
    );
    let settings = settings
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth();
    let settings = Arc::new(
        settings
            .with_single_cert(vec![made.cert.der().clone()], key.into())
            .unwrap(),
    );
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("https://{}", listener.local_addr().unwrap());
    thread::spawn(move || {
        for socket in listener.incoming().flatten() {
            let mut tls = rustls::StreamOwned::new(
                rustls::ServerConnection::new(settings.clone()).unwrap(),
                socket,
            );
            BufReader::new(&mut tls)
                .lines()
                .map_while(Result::ok)
                .find(String::is_empty);
            _ = write!(
                tls,
                "HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-length: {}\r\n\r\n{TAG}",
                TAG.len()
            );
        }
    });
    (url, made.cert.pem())
}

#[test]
fn a_certificate_must_be_trusted() {
    let (url, certificate) = tls_server();
    let project = tag_at(&url)
        .file("ca.pem", certificate)
        .file("other.pem", tls_server().1);
    project.run("check").exits(3).says("--ca-cert");
    project
        .run("check --ca-cert other.pem")
        .exits(3)
        .says("certificate");
    project
        .run("check --ca-cert ca.pem")
        .exits(0)
        .says("1 resource checked");
}

#[test]
fn a_providers_insecure_setting_is_honoured_with_a_warning() {
    let project = Project::new()
        .file(
            "terraform.tfstate",
            state(&[("opc_compute_acl.a", json!({"id": "a", "name": "a"}))]),
        )
        .env("NO_PROXY", "127.0.0.1")
        .env("OPC_ENDPOINT", tls_server().0)
        .env("OPC_INSECURE", "true");
    let project = ["OPC_USERNAME", "OPC_PASSWORD", "OPC_IDENTITY_DOMAIN"]
        .iter()
        .fold(project, |it, name| it.env(name, "x"));
    project.run("check -v").says("is not verified").says("200");
}

#[test]
fn the_proxy_variables_apply() {
    let (api, proxy) = (Api::start(), Api::start());
    proxy.serve("/v2/tags/web", TAG.parse().unwrap());
    let project = tag_at(&api.url()).env("HTTP_PROXY", proxy.url());
    project.run("check").exits(3);
    assert_eq!((api.requests().len(), proxy.requests().len()), (1, 0));
    project.env("NO_PROXY", "").run("check").exits(0);
    assert_eq!((api.requests().len(), proxy.requests().len()), (1, 1));
}

#[test]
fn the_timeout_ends_a_run_against_a_server_that_hangs() {
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    tag_at(&format!("http://{}", silent.local_addr().unwrap()))
        .run("check --timeout 200ms")
        .exits(3)
        .says("--timeout");
}

#[cfg(unix)]
#[test]
fn an_interrupt_stops_the_run_and_leaves_no_file() {
    use std::os::unix::process::ExitStatusExt;

    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let project = tag_at(&format!("http://{}", silent.local_addr().unwrap()));
    let mut child = project
        .command("check --record live.json --report json=report.json")
        .spawn()
        .unwrap();
    let _request = silent.accept().unwrap();
    // A test that runs in the background may inherit a disregard for SIGINT, so SIGTERM follows it.
    let signals = format!("kill -INT {0}; kill -TERM {0}", child.id());
    std::process::Command::new("sh")
        .args(["-c", &signals])
        .output()
        .unwrap();
    assert!(child.wait().unwrap().signal().is_some());
    assert_eq!(std::fs::read_dir(project.path("")).unwrap().count(), 1);
}
