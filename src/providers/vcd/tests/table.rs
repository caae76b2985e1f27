//! The table of types, the catalogue that `explain` prints, and the manual name the same types.

use std::collections::BTreeSet;

use crate::catalog::Catalog;
use crate::providers::vcd::types::TYPES;

const PAGE: &str = include_str!("../../../../docs/providers/vcd.md");

/// The types in the first column of the table under `heading`.
fn documented(heading: &str) -> BTreeSet<String> {
    let section = PAGE
        .split("\n## ")
        .find(|it| it.starts_with(heading))
        .unwrap();
    let cells = section
        .lines()
        .filter_map(|line| line.strip_prefix("| `")?.split('|').next());
    let names = cells.flat_map(|cell| cell.split(','));
    names
        .map(|name| format!("vcd_{}", name.trim_matches(['`', ' '])))
        .collect()
}

#[test]
fn each_row_is_audited_and_documented() {
    let rows: BTreeSet<_> = TYPES.iter().map(|row| row.name.to_owned()).collect();
    assert_eq!(rows.len(), TYPES.len());
    let catalog = Catalog::complete().unwrap();
    let entry = catalog
        .providers()
        .iter()
        .find(|it| it.name == "vcd")
        .unwrap();
    assert_eq!(BTreeSet::from_iter(entry.audited.iter().cloned()), rows);
    assert_eq!(documented("Types"), rows);
}

#[test]
fn each_import_is_documented() {
    let imported = TYPES.iter().filter(|row| row.import.is_some());
    let names: BTreeSet<_> = imported.map(|row| row.name.to_owned()).collect();
    assert_eq!(documented("Unmanaged"), names);
}
