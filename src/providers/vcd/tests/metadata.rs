//! Metadata: its types and domains, and what the provider is told to ignore.

use super::*;

fn entry(key: &str, value: &str, domain: &str) -> String {
    format!(
        r#"<MetadataEntry xmlns:xsi="xsi">{domain}<Key>{key}</Key>
          <TypedValue xsi:type="MetadataStringValue"><Value>{value}</Value></TypedValue></MetadataEntry>"#
    )
}

fn stored_entry(key: &str, value: &str, access: &str) -> Value {
    value!({"key": key, "value": value, "type": "MetadataStringValue", "user_access": access, "is_system": access != "READWRITE"})
}

async fn observe(arguments: Value, stored: Value, live: &[String]) -> Observed {
    let cloud = Cloud::with_vapp("").await;
    let document = format!("<Metadata>{}</Metadata>", live.concat());
    cloud
        .serve(&format!("vApp/vapp-{}/metadata", uuid(VAPP)), &document)
        .await;
    cloud
        .observe_with(
            arguments,
            &[resource("vcd_vapp", &urn("vapp", VAPP), stored)],
        )
        .await
}

#[tokio::test]
async fn a_private_entry_is_absent_only_for_system() {
    let (shown, private) = (
        stored_entry("contract", "C-1", "READONLY"),
        stored_entry("margin", "18", "PRIVATE"),
    );
    let stored = value!({"metadata": {"contract": "C-1", "margin": "18"}, "metadata_entry": [shown, private]});
    let live = [entry(
        "contract",
        "C-1",
        r#"<Domain visibility="READONLY">SYSTEM</Domain>"#,
    )];

    let tenant = observe(Value::Null, stored.clone(), &live).await;
    for name in ["metadata", "metadata_entry"] {
        assert_eq!(found(&tenant.observations[0])[name], stored[name]);
    }
    assert!(
        tenant.remarks[0]
            .message
            .contains("private metadata entries could not be checked")
    );

    let system = observe(value!({"sysorg": "System"}), stored, &live).await;
    assert_eq!(
        found(&system.observations[0])["metadata_entry"],
        value!([shown])
    );
}

#[tokio::test]
async fn an_entry_is_ignored_if_all_that_one_block_sets_matches() {
    for (block, is_ignored) in [
        (value!({"key_regex": "up[.]"}), true),
        (value!({"key_regex": "^up"}), false),
        (
            value!({"value_regex": r"\d$", "resource_name": "shop"}),
            true,
        ),
        (value!({"key_regex": ".", "value_regex": "^never$"}), false),
        (value!({"key_regex": ".", "resource_type": "vcd_vm"}), true),
        (
            value!({"key_regex": ".", "resource_type": "vcd_catalog"}),
            false,
        ),
        (value!({"key_regex": ".", "resource_name": "Shop"}), false),
    ] {
        let arguments = value!({"ignore_metadata_changes": [{"key_regex": "^other$"}, block]});
        let stored = value!({"metadata": {"backup.last": "day 1"}});
        let observed = observe(arguments, stored, &[entry("backup.last", "day 2", "")]).await;
        let expected = if is_ignored { "day 1" } else { "day 2" };
        assert_eq!(
            found(&observed.observations[0])["metadata"],
            value!({"backup.last": expected}),
            "{block}"
        );
    }
}

#[tokio::test]
async fn metadata_is_left_out_with_a_warning_where_the_blocks_cannot_be_read() {
    for (pattern, expected) in [
        (Value::Unknown, "cannot be evaluated"),
        ("(".into(), "has a pattern"),
    ] {
        let blocks = Value::from_iter([Value::object([("key_regex", pattern)])]);
        let arguments = Value::object([("ignore_metadata_changes", blocks)]);
        let observed = observe(arguments, value!({"metadata": {}}), &[entry("a", "b", "")]).await;
        assert_eq!(found(&observed.observations[0]).get("metadata"), None);
        assert!(observed.remarks[0].message.contains(expected));
    }
}
