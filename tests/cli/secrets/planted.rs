//! Secrets planted in generated text, and no output that holds one.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use super::FORMATS;
use crate::support::{Change, Project, plan};

const NAMES: [&str; 6] = [
    "password",
    "DB_PASS",
    "apiKey",
    "client-secret",
    "auth.token",
    "APP_KEY",
];

/// `NAME` and `SECRET` are filled in. The last four hold a copy of a marked secret, and nothing that gives it away.
const TEMPLATES: [&str; 18] = [
    "db:\n  NAME: SECRET\n  port: 5432",
    "- NAME: \"SECRET\"",
    "NAME: |\n  SECRET",
    "env:\n- name: NAME\n  value: SECRET",
    "[db]\nNAME = SECRET",
    "NAME=SECRET",
    "export NAME='SECRET'",
    "run --NAME SECRET",
    "curl -u deploy:SECRET https://example.com",
    "amqps://app:SECRET@mq.example.com/",
    "https://PERCENT@git.example.com/a.git",
    "https://example.com/a?v=1&q=PERCENT",
    "app:SECRET@tcp(db:3306)/app",
    "-----BEGIN PRIVATE KEY-----\nSECRET\n-----END PRIVATE KEY-----",
    "copy SECRET",
    "copy PERCENT",
    "copy BASE64",
    "https://example.com/BASE64",
];

#[derive(Clone, Debug)]
struct Planted {
    template: &'static str,
    name: &'static str,
    /// Two runs of letters around some signs, so that a part that leaks is noticed too.
    parts: [String; 3],
    alignment: usize,
}

impl Planted {
    fn secret(&self) -> String {
        self.parts.concat()
    }

    fn base64(&self) -> String {
        STANDARD.encode(" ".repeat(self.alignment) + &self.secret())
    }

    fn text(&self) -> String {
        let secret = self.secret();
        self.template
            .replace("NAME", self.name)
            .replace("SECRET", &secret)
            .replace(
                "PERCENT",
                &utf8_percent_encode(&secret, NON_ALPHANUMERIC).to_string(),
            )
            .replace("BASE64", &self.base64())
    }

    fn is_copy(&self) -> bool {
        TEMPLATES[TEMPLATES.len() - 4..].contains(&self.template)
    }

    fn shows_in(&self, output: &str) -> bool {
        let [first, _, last] = &self.parts;
        [first, last, &self.base64()[4..12]]
            .iter()
            .any(|it| output.contains(it))
    }
}

fn planted(template: &'static str) -> impl Strategy<Value = Planted> {
    let parts = ("[f-z]{7}", "[-+/@!*~]{0,2}", "[f-z]{7}").prop_map(Into::into);
    (select(&NAMES), parts, 0..3_usize).prop_map(move |(name, parts, alignment)| Planted {
        template,
        name,
        parts,
        alignment,
    })
}

/// Each text was added by hand: alone, in a file, in a list and in a document. The plan takes it away again.
fn project(planted: &[Planted]) -> Project {
    let (mut found, mut desired) = (
        json!({"id": "1", "ttl": "1h"}),
        json!({"id": "1", "ttl": "60m"}),
    );
    let mut configuration = String::new();
    for (index, text) in planted.iter().map(Planted::text).enumerate() {
        let places = |text: &str| {
            [
                json!(text),
                json!(format!("first\n{text}\nlast\n")),
                json!(["first", text]),
                json!(json!({"text": text}).to_string()),
            ]
        };
        for (place, (new, old)) in places(&text).into_iter().zip(places("none")).enumerate() {
            found[format!("a{index}_{place}")] = new;
            desired[format!("a{index}_{place}")] = old;
        }
        let beside = format!(
            "  note = <<EOT\n{text}\nEOT\n  ttl = \"60m\" # {}\n",
            text.replace('\n', "\\n")
        );
        let beside = if index % 2 == 0 {
            beside
        } else {
            format!("  note = {}\n  ttl = \"60m\"\n", json!(text))
        };
        configuration += &format!("resource \"acme_timer\" \"t{index}\" {{\n{beside}}}\n");
    }
    let marked: Value = planted
        .iter()
        .filter(|it| it.is_copy())
        .map(Planted::secret)
        .collect();
    let mut changes = vec![
        Change::update("acme_app.a", found, desired.clone()).drifted_from(desired),
        Change::keep("acme_store.a", json!({"id": "2", "held": marked}))
            .and(json!({"before_sensitive": {"held": true}})),
    ];
    changes.extend((0..planted.len()).map(|index| {
        let stored = json!({"id": "3", "ttl": "1h"});
        Change::update(
            &format!("acme_timer.t{index}"),
            stored,
            json!({"ttl": "60m"}),
        )
    }));
    Project::new()
        .file("plan.json", plan(&changes))
        .file("main.tf", configuration)
        .env("COLUMNS", "240")
}

proptest! {
    #![proptest_config(Config {
        cases: 6,
        max_shrink_iters: 0,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn no_output_holds_a_planted_secret(planted in TEMPLATES.map(planted)) {
        let project = project(&planted);
        let inputs = "--plan plan.json --offline -v";
        let reports = FORMATS.map(|format| format!("--report {format}=out.{format}")).join(" ");
        let check = project.check(&format!("{inputs} {reports}"));
        prop_assert!(check.alarms().len() >= 4 * planted.len());
        let show = project.run(&format!("show acme_app.a {inputs}"));
        let fix = project.run(&format!("fix {inputs}"));
        show.exits(0).says("a0_0");
        fix.exits(0);

        let printed = [check, show, fix].map(|run| run.stdout + &run.stderr);
        let written = FORMATS.map(|format| project.read(&format!("out.{format}")));
        for line in printed.iter().chain(&written).flat_map(|output| output.lines()) {
            let leaked = planted.iter().find(|it| it.shows_in(line));
            prop_assert!(leaked.is_none(), "{:?} in {}", leaked, line);
        }
    }
}
