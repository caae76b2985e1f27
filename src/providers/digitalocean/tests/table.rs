//! The table of types is the source of the catalogue's list, which `explain` prints, and of the manual's.

use std::collections::BTreeSet;

use super::super::kinds::{KINDS, PREFIX};
use super::super::spaces;
use crate::catalog::Catalog;

const PAGE: &str = include_str!("../../../../docs/providers/digitalocean.md");

fn line_of(name: &str) -> &'static str {
    let names_it = |line: &&str| {
        line.split('|')
            .nth(1)
            .is_some_and(|cell| cell.contains(&format!("`{name}`")))
    };
    PAGE.lines()
        .find(names_it)
        .unwrap_or_else(|| panic!("the page lacks {name}"))
}

#[test]
fn the_catalogue_audits_the_types_of_the_table() {
    let catalog = Catalog::complete().unwrap();
    let entry = catalog
        .providers()
        .iter()
        .find(|entry| entry.name == "digitalocean");
    let of_api = KINDS.iter().map(|kind| format!("{PREFIX}{}", kind.name));
    let of_spaces = spaces::KINDS.iter().map(|(name, _)| name.to_string());
    assert_eq!(
        BTreeSet::from_iter(entry.unwrap().audited.clone()),
        of_api.chain(of_spaces).collect()
    );
}

#[test]
fn the_page_gives_each_type_with_its_scope() {
    for kind in KINDS {
        let scope = format!("`{}:read`", kind.collection.scope);
        assert!(line_of(kind.name).contains(&scope), "{}", kind.name);
    }
    for (name, _) in spaces::KINDS {
        assert!(line_of(name.trim_start_matches(PREFIX)).contains("Spaces"));
    }
}
