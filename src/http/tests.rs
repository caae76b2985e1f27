//! The client against servers that misbehave.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use futures::future::join_all;
use wiremock::matchers::{any, header, method, path};
use wiremock::{Mock, MockServer, ResponseTemplate};

use super::*;

const DIALECT: Dialect = Dialect {
    accept: "application/json",
    api_error: |answer| {
        let error = answer.json().ok()?;
        Some(ApiError {
            code: error["code"].as_str()?.into(),
            message: error["message"].text().into(),
        })
    },
    rate_limit_reset: |answer| answer.wait_for("x-rate-limit-reset"),
};

fn quick() -> Limits {
    Limits {
        backoff: Duration::from_millis(1),
        ..Limits::default()
    }
}

fn network(limits: Limits) -> Network {
    Network::new(limits, None, None).unwrap()
}

fn client<'a>(network: &'a Network, url: &str) -> Client<'a> {
    let mut client = Client::new(
        network,
        Connection::new(Endpoint::parse(url).unwrap(), DIALECT),
    );
    client.authorize(Credential::bearer(&"hidden\n".into()).unwrap());
    client
}

async fn read(client: &Client<'_>, segment: &str) -> Result<String, Failure> {
    Ok(client.get(&client.at([segment])).await?.json()?.to_string())
}

/// The one failure that a hundred reads at once all end in.
async fn common_failure(client: &Client<'_>) -> String {
    let reads = join_all((0..100).map(|_| read(client, "a"))).await;
    let mut reasons: Vec<_> = reads
        .into_iter()
        .map(|result| result.unwrap_err().to_string())
        .collect();
    reasons.dedup();
    assert_eq!(reasons.len(), 1, "{reasons:?}");
    reasons.remove(0)
}

fn status(status: u16) -> ResponseTemplate {
    ResponseTemplate::new(status).set_body_string("{}")
}

/// Gives the answers in turn, and the last for ever.
async fn answering(answers: Vec<ResponseTemplate>) -> MockServer {
    let (server, turn) = (MockServer::start().await, AtomicUsize::new(0));
    let next = move |_: &wiremock::Request| {
        answers[turn.fetch_add(1, Ordering::SeqCst).min(answers.len() - 1)].clone()
    };
    Mock::given(any()).respond_with(next).mount(&server).await;
    server
}

/// Writes each of `answers` on a connection of its own, and closes it.
fn raw(answers: &'static [&'static str]) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let reply = |answer: &str, mut stream: TcpStream| {
        BufReader::new(&stream)
            .lines()
            .find(|line| line.as_ref().unwrap().is_empty());
        stream.write_all(answer.as_bytes()).unwrap();
    };
    std::thread::spawn(move || {
        answers
            .iter()
            .for_each(|answer| reply(answer, listener.accept().unwrap().0))
    });
    url
}

#[tokio::test]
async fn a_read_names_the_tool_and_bears_the_credential() {
    let (server, network) = (answering(vec![status(200)]).await, network(quick()));
    assert_eq!(
        read(&client(&network, &server.uri()), "a").await.unwrap(),
        "{}"
    );
    let headers = &server.received_requests().await.unwrap()[0].headers;
    assert_eq!(headers["authorization"], "Bearer hidden");
    assert_eq!(
        headers["user-agent"],
        concat!("tfaudit/", env!("CARGO_PKG_VERSION"))
    );
}

#[tokio::test]
async fn passing_faults_are_retried() {
    let server = answering(vec![
        status(429).insert_header("retry-after", "0"),
        status(503),
        status(200),
    ])
    .await;
    let network = network(quick());
    assert_eq!(
        read(&client(&network, &server.uri()), "a").await.unwrap(),
        "{}"
    );
    assert_eq!(network.requests(), 3);
}

#[tokio::test]
async fn a_wait_too_long_fails_at_once_and_ends_the_account() {
    for (name, seconds, timeout, reason) in [
        ("retry-after", "3000", None, "asks for a wait of 3000 s"),
        (
            "x-rate-limit-reset",
            "3000",
            None,
            "asks for a wait of 3000 s",
        ),
        (
            "retry-after",
            "100",
            Some(Duration::from_secs(60)),
            "would pass --timeout",
        ),
    ] {
        let server = answering(vec![status(429).insert_header(name, seconds)]).await;
        let network = Network::new(
            Limits {
                concurrency: 1,
                ..quick()
            },
            timeout,
            None,
        )
        .unwrap();
        assert!(
            common_failure(&client(&network, &server.uri()))
                .await
                .contains(reason)
        );
        assert_eq!(network.requests(), 1);
    }
}

#[tokio::test]
async fn an_api_that_always_fails_is_given_up_with_one_reason() {
    for (code, most_tries) in [(500, 5), (429, 5), (401, 1)] {
        let (server, network) = (
            answering(vec![status(code)]).await,
            network(Limits {
                concurrency: 4,
                ..quick()
            }),
        );
        assert!(
            common_failure(&client(&network, &server.uri()))
                .await
                .contains(&code.to_string())
        );
        assert!(
            network.requests() <= 6 * most_tries,
            "{code}: {}",
            network.requests()
        );
    }
}

#[tokio::test]
async fn a_server_that_hangs_is_given_up_with_one_reason() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let patience = Duration::from_millis(50);
    let impatient = network(Limits {
        first_answer: patience,
        ..quick()
    });
    assert!(
        common_failure(&client(&impatient, &url))
            .await
            .contains("did not answer within 50ms")
    );
    assert!(impatient.requests() <= quick().concurrency);

    let hurried = Network::new(quick(), Some(patience), None).unwrap();
    assert!(
        common_failure(&client(&hurried, &url))
            .await
            .contains("raise --timeout")
    );
}

#[tokio::test]
async fn a_break_in_mid_body_is_retried_and_never_taken_for_the_whole() {
    const CUT: &str = "HTTP/1.1 200 OK\r\ncontent-length: 9\r\n\r\n[]";
    let network = network(quick());
    let mended = raw(&[CUT, "", "HTTP/1.1 200 OK\r\ncontent-length: 3\r\n\r\n[1]"]);
    assert_eq!(read(&client(&network, &mended), "a").await.unwrap(), "[1]");
    let failure = read(&client(&network, &raw(&[CUT; 5])), "a")
        .await
        .unwrap_err();
    assert!(
        failure.to_string().contains("connection broke"),
        "{failure}"
    );
}

#[tokio::test]
async fn what_is_not_json_or_too_large_is_a_failure() {
    let network = network(Limits {
        answer_bytes: 1 << 20,
        ..quick()
    });
    let large = format!("[]{}", " ".repeat(1 << 20));
    for (body, reason) in [
        ("", "is empty"),
        ("<html>", "web page"),
        (r#"{"a": ["#, "cut off"),
        (&large, "of 1 MiB"),
    ] {
        let server = answering(vec![status(200).set_body_string(body)]).await;
        let failure = read(&client(&network, &server.uri()), "a")
            .await
            .unwrap_err();
        assert!(failure.to_string().contains(reason), "{failure}");
    }
}

#[tokio::test]
async fn refusals_are_left_to_the_caller_and_repeat_no_secret() {
    let refusal =
        status(403).set_body_string(r#"{"code": "scope", "message": "not for\u001b hidden"}"#);
    let server = answering([vec![refusal; 5], vec![status(200)]].concat()).await;
    let network = network(quick());
    let client = client(&network, &server.uri());
    for _ in 0..5 {
        let failure = read(&client, "a").await.unwrap_err();
        assert_eq!(
            (failure.status(), failure.code()),
            (Some(403), Some("scope"))
        );
        assert!(failure.to_string().contains("(not for  ***)"), "{failure}");
    }
    assert!(read(&client, "b").await.is_ok());
}

#[tokio::test]
async fn another_origin_gets_no_request() {
    let (other, network) = (answering(vec![status(200)]).await, network(quick()));
    let redirect = |target: &str| status(307).insert_header("location", target);
    let server = answering(vec![
        redirect("/moved"),
        status(200),
        redirect("/moved"),
        redirect(&other.uri()),
    ])
    .await;
    let client = client(&network, &server.uri());
    assert!(read(&client, "a").await.is_ok());
    assert_eq!(read(&client, "a").await.unwrap_err().status(), Some(307));
    assert!(
        client
            .get(&Endpoint::parse(&other.uri()).unwrap().at(["a"]))
            .await
            .is_err()
    );
    assert!(other.received_requests().await.unwrap().is_empty());
}

#[tokio::test]
async fn an_expired_session_is_renewed_once_for_all_and_logged_out_of() {
    let cookie = |value: &str| {
        status(200).insert_header("set-cookie", format!("session={value}; Max-Age=1"))
    };
    let (door, api) = (
        answering(vec![cookie("old"), cookie("new")]).await,
        MockServer::start().await,
    );
    let renewed = || Mock::given(header("cookie", "session=new"));
    renewed()
        .and(method("DELETE"))
        .and(path("/session"))
        .respond_with(status(200))
        .expect(1)
        .mount(&api)
        .await;
    renewed().respond_with(status(200)).mount(&api).await;
    Mock::given(any())
        .respond_with(status(401))
        .mount(&api)
        .await;

    let network = network(quick());
    let mut client = client(&network, &api.uri());
    let login = Login {
        request: Endpoint::parse(&door.uri()).unwrap().at(["token"]),
        credential: Some(Credential::basic("user", &"word".into()).unwrap()),
        payload: Payload::Form(vec![("password", "a&b".into())]),
        session: |answer| {
            Credential::header(
                "cookie",
                &answer
                    .cookie("session")
                    .ok_or(Failure::lacking("session"))?,
            )
        },
    };
    client.log_in(login).await.unwrap();
    assert!(
        join_all((0..30).map(|_| read(&client, "a")))
            .await
            .iter()
            .all(Result::is_ok)
    );
    let logout = client.at(["session"]);
    client.log_out(&logout).await;

    let logins = door.received_requests().await.unwrap();
    assert_eq!(logins.len(), 2);
    assert_eq!(logins[1].body, b"password=a%26b");
    assert_eq!(logins[1].headers["authorization"], "Basic dXNlcjp3b3Jk");
}

#[tokio::test]
async fn a_session_that_the_user_supplied_is_not_logged_out_of() {
    let (server, network) = (answering(vec![status(200)]).await, network(quick()));
    let client = client(&network, &server.uri());
    let logout = client.at(["session"]);
    client.log_out(&logout).await;
    assert_eq!(network.requests(), 0);
}
