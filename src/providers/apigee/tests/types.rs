//! What must hold for each row of the table.

use super::*;
use crate::catalog::Catalog;
use crate::providers::apigee::kinds::KINDS;
use crate::providers::testing::{found, serve, unreadable};

/// For each type: an ID, the path that it leads to, the API's answer there, and a part of the view.
const SAMPLES: &str = include_str!("types.json");
const PAGE: &str = include_str!("../../../../docs/providers/apigee.md");

#[tokio::test]
async fn each_type_is_read_at_its_path_and_mapped() {
    let samples: Value = serde_json::from_str(SAMPLES).unwrap();
    for kind in KINDS {
        let (server, sample) = (MockServer::start().await, &samples[kind.type_name]);
        let path = format!("{ORG}{}", sample["path"].text());
        serve(&server, &path, sample["answer"].clone()).await;
        let deployed_bundle = path.strip_suffix("/deployments");
        if let Some(bundle) = deployed_bundle {
            serve(&server, bundle, value!({"name": "a", "revision": ["2"]})).await;
        }
        let stored = [resource(
            kind.type_name,
            value!({"id": sample["id"], "revision": "2"}),
        )];
        let observations = if kind.is_googles() {
            observe_for_google(&server, &stored).await
        } else {
            observe(&server, &stored).await
        };
        let view = found(&observations[0]);
        for (name, expected) in sample["view"].entries() {
            assert_eq!(&view[name], expected, "{}.{name}", kind.type_name);
        }
        let requests = 1 + usize::from(deployed_bundle.is_some());
        assert_eq!(asked(&server).await.len(), requests, "{}", kind.type_name);
    }
}

#[test]
fn the_catalogue_and_the_page_list_the_tables_types() {
    let catalog = Catalog::complete().unwrap();
    let audited = catalog.providers().iter().flat_map(|entry| &entry.audited);
    let audited: Vec<_> = audited.filter(|name| name.contains("apigee_")).collect();
    assert_eq!(
        audited,
        Vec::from_iter(KINDS.iter().map(|kind| kind.type_name))
    );

    let (own_table, googles_table) = PAGE.split_once("| Type, after `google_apigee_`").unwrap();
    for kind in KINDS {
        let table = if kind.is_googles() {
            googles_table
        } else {
            own_table
        };
        let (_, short_name) = kind.type_name.split_once("apigee_").unwrap();
        assert!(
            table.contains(&format!("`{short_name}`")),
            "{}",
            kind.type_name
        );
    }
}

#[tokio::test]
async fn an_id_of_another_form_is_not_asked_for() {
    let server = MockServer::start().await;
    let observations = observe(&server, &with_ids("apigee_alias", &["dev:tls"])).await;
    assert!(unreadable(&observations[0]).contains("does not have the form `*:*:*`"));
    assert!(asked(&server).await.is_empty());
}
