//! Each way to write a secret, beside the harmless text that looks most like it.

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use proptest::prelude::*;

use super::*;

fn scanner(known: &[&str]) -> Scanner {
    let mut scanner = Scanner::new(SecretNames::built_in());
    scanner.learn(&Vec::from_iter(known.iter().map(|it| Value::from(*it))));
    scanner
}

/// In each text, exactly what stands in `«»` is masked.
#[track_caller]
fn assert_masks(scanner: &Scanner, kind: TextKind, texts: &[&str]) {
    let mut wrong = Vec::new();
    for text in texts {
        let parts = text.split(['«', '»']).enumerate();
        let expected: String = parts
            .map(|(at, it)| if at % 2 == 1 { MASK } else { it })
            .collect();
        let masked = scanner.mask(&text.replace(['«', '»'], ""), kind);
        if masked != expected {
            wrong.push((text, masked));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[track_caller]
fn assert_values(texts: &[&str]) {
    assert_masks(&scanner(&[]), TextKind::Value, texts);
}

#[test]
fn a_secret_name_hides_its_value() {
    assert_values(&[
        "db:\n  password: «a b»\n  port: 1",
        "[smtp]\r\npassword = «x»\r\nhost = y",
        "export DB_PASS=«'x'»\nA=1",
        "STRIPE_KEY=«x»",
        "X-Api-Key:«x»",
        "spring.datasource.password=«x»",
        "Server=a;Pwd=«x;Database=b»",
        "{ \"clientSecret\" : «\"x\", \"b\": 1 }»",
        "$config['password'] => «'x',»",
        "define('DB_PASSWORD', «'x');»",
        "<user>a</user><password>«x</password>»",
    ]);
}

#[test]
fn a_value_may_go_on_in_later_lines() {
    assert_values(&[
        "password: «|\n  a\n\n  b»\nport: 1",
        "- token: «>-\n    a»\n  port: 1",
        "token = «'''\na\n»'''\nport = 1",
        "kind: Secret\ndata:\n  «a: b»\ntype: Opaque",
        "kind: ConfigMap\ndata:\n  a: b",
        "tokens:\n«- a\n- b»\nport: 1",
        "PASSWORD=«\"a\nb»\"\nPORT=1",
        "token = «<<-EOT\na»\nEOT\nport = 1",
        "password=«a\\\nb»\nport=1",
    ]);
}

#[test]
fn names_that_only_speak_of_a_secret_hide_nothing() {
    assert_values(&[
        "token_ttl: 1h\nsecretName: tls\nPUBLIC_KEY=x\nkey: value",
        "automountServiceAccountToken: false",
        "password = var.password",
        "arn:aws:secretsmanager:eu-west-1:111122223333:secret:relay-Ab12Cd",
        "secretsmanager:GetSecretValue",
        "token.actions.githubusercontent.com:sub",
        "Rotates the password daily",
    ]);
}

#[test]
fn a_pair_is_secret_if_its_name_is() {
    assert_values(&[
        "- name: PORT\n  value: 1\n- name: DB_PASSWORD\n  value: «x»\n- name: A\n  value: b",
        "- value: «x»\n  name: API_TOKEN",
        "<add key=\"password\" value=«\"x\"/>»\n<add key=\"a\" value=\"b\"/>",
    ]);
}

#[test]
fn options_and_directives_hide_their_argument() {
    assert_values(&[
        "join --password «x» --port 1",
        "join --token \\\n  '«x y»' --port 1",
        "curl -u «deploy:x» -O file",
        "args: [\"--password\", \"«x»\", \"-v\"]",
        "curl -sSu «deploy:x» -O file",
        "- --token\n- «x»\n- -v",
        "mysql -u app -p«x» shop\nmkdir -p dir",
        "docker login -p «x» host",
        "requirepass «x»",
        "set -e\n  «echo app:x | chpasswd»",
        "«CREATE USER app IDENTIFIED BY 'x';»",
        "machine a login b password «x»",
        "sort -u file; run --no-password --port 1",
    ]);
}

#[test]
fn urls_lose_their_user_and_their_query() {
    assert_values(&[
        "https://«token»@host/a",
        "A=https://a/ B=amqps://«app:x»@mq/",
        "postgres://«app:a/b@d»@db:5432/app",
        "https://host/a?sv=«1»&v=«x»&«y==»",
        "https://hooks.example.com/«services/T0/B0/x»",
        "https://example.com/api/webhooks/«1/0123456789abcdef»",
        "mysql://«app:a b»@db/app",
        "mysql://«app:12/b»@db/app",
        "/callback?code=«x»",
        "app:«x»@tcp(db:3306)/app",
        "user:«x»@db.example.com:5432",
    ]);
}

#[test]
fn names_with_an_at_sign_are_no_logins() {
    assert_values(&[
        "user:ann@example.com serviceAccount:a@p.iam.gserviceaccount.com",
        "deleted:user:ann@example.com?uid=1",
        "seclist:/Compute-1/ann@example.com/web",
        "nginx:1.27@sha256:0123 git@example.com:a/b.git",
        "arn:aws:iam::111122223333:user/ann@example.com",
        "https://example.com:8443/users/ann@example.com",
        "https://example.com/webhooks/deploy",
    ]);
}

#[test]
fn keys_and_tokens_are_known_by_their_form() {
    assert_values(&[
        "a\n«-----BEGIN PGP PRIVATE KEY BLOCK-----\nx\n-----END PGP PRIVATE KEY BLOCK-----»\nb",
        "«-----BEGIN PRIVATE KEY-----\ncut short»",
        "-----BEGIN PUBLIC KEY-----\nx\n-----END PUBLIC KEY-----",
        "app:«$6$a$b»",
        "BEARER «a-1»",
        "send Bearer «a-1» with the Basic plan",
        "clone with «ghp_0000000000000000000000» once",
    ]);
}

#[test]
fn a_sentence_goes_on_after_a_secret() {
    assert_masks(
        &scanner(&["hunter22"]),
        TextKind::Prose,
        &[
            "random_password.admin: `password` differs",
            "write `secret_id = aws_secretsmanager_secret.a.id`",
            "it is \"PASSWORD=(sensitive)\" in the state",
            "the API said: password=«x» and \"token\": \"«y»\" at https://«a:b»@host/?page=1",
            "«hunter22» is too short",
        ],
    );
}

#[test]
fn a_known_secret_is_found_whole_within_other_text_and_by_its_lines() {
    let long = "k".repeat(150) + "é";
    let key = "-----\nMIIEvQIBADANBgkqhkiG\n-----";
    assert_masks(
        &scanner(&[
            "hunter22",
            "r22-more",
            "pin1",
            "x",
            "ZGVjb2RlZA==",
            &long,
            key,
        ]),
        TextKind::Value,
        &[
            &format!("a «hunter22-more», «{long}»!"),
            "«pin1»",
            "spin1 «decoded»",
            "x",
            "  «MIIEvQIBADANBgkqhkiG» -----",
        ],
    );
}

#[test]
fn only_whole_secrets_are_looked_for_elsewhere() {
    let text =
        "url: pg://app:from-url@db/?region=eu-west-1\npassword: from-yaml\ntoken_file: /run/token";
    let mut learnt = Vec::from_iter(scanner(&[]).secrets_in(text));
    learnt.sort_unstable();
    assert_eq!(learnt, ["from-url", "from-yaml"]);
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn an_encoded_copy_is_found_at_any_alignment(
        secret in "[a-z]{4}[ -~]{2,30}[a-z]",
        before in "[a-z]{0,70}",
    ) {
        let scanner = scanner(&[&secret]);
        let plain = format!("{before}{secret}!");
        let percent = utf8_percent_encode(&plain, NON_ALPHANUMERIC).to_string();
        let base64 = STANDARD.encode(&plain);
        let (first_line, second_line) = base64.split_at(base64.len().min(64));
        for copy in [
            format!("{first_line}\n{second_line}"),
            format!("x/{}", URL_SAFE_NO_PAD.encode(&plain)),
            hex::encode(&plain),
            STANDARD.encode(&base64),
            STANDARD.encode(&percent),
            Value::from(plain.as_str()).to_string(),
            percent.replace("%20", "+"),
        ] {
            prop_assert!(scanner.finds_any(&copy), "{}", copy);
        }
    }

    #[test]
    fn any_text_can_be_masked(
        text in "(password|name|value|--token|-u|login -p|Bearer|BEGIN PRIVATE KEY|://|hook|<<|\\\\u00|[-=:@?&#/\"'`\\\\<>{%+,; \n\r\té\u{a0}a1]){0,24}",
    ) {
        let scanner = scanner(&["é é é"]);
        for kind in [TextKind::Value, TextKind::Prose] {
            let masked = scanner.mask(&text, kind);
            prop_assert!(masked == text || masked.contains(MASK));
        }
        prop_assert!(scanner.secrets_in(&text).all(|secret| text.contains(secret)));
    }
}
