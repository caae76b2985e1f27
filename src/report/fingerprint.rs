//! What a code host knows a finding by, from one run to the next.

use foldhash::HashMap;
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::model::Finding;

/// It holds no line, value or wording, so edits leave it alone.
pub fn of(finding: &Finding) -> String {
    let identity = json!([
        finding.rule,
        finding.source,
        finding.address,
        finding.attribute
    ]);
    hex::encode(Sha256::digest(identity.to_string()))
}

/// Each finding with `DIGEST:N`, where N counts those that share the digest: a host shows one finding per fingerprint.
pub fn numbered(findings: &[Finding]) -> impl Iterator<Item = (&Finding, String)> {
    let mut seen: HashMap<String, usize> = HashMap::default();
    findings.iter().map(move |finding| {
        let mut digest = of(finding);
        digest.truncate(16);
        let number = seen.entry(digest.clone()).or_default();
        *number += 1;
        (finding, format!("{digest}:{number}"))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Location, Rule};
    use crate::policy::samples::finding;

    fn drift() -> Finding {
        finding(Rule::Changed, "a.b", "size")
    }

    #[test]
    fn a_fingerprint_outlives_lines_and_wording() {
        let mut edited = drift();
        edited.detail = "other".into();
        edited.location = Some(Location {
            file: "b.tf".into(),
            line: 9,
            column: 1,
            excerpt: None,
        });
        assert_eq!(of(&drift()), of(&edited));
        assert_ne!(of(&drift()), of(&finding(Rule::Changed, "a.b", "name")));
        edited.source = "prod".into();
        assert_ne!(of(&drift()), of(&edited));
    }

    #[test]
    fn findings_at_one_place_are_numbered() {
        let prints: Vec<_> = numbered(&[drift(), drift()])
            .map(|(_, print)| print)
            .collect();
        let digest = &of(&drift())[..16];
        assert_eq!(prints, [format!("{digest}:1"), format!("{digest}:2")]);
    }
}
