//! One resource, for people: its views in a table, why it is replaced, and its findings.

use comfy_table::{ColumnConstraint, Width};

use super::page::{BOLD, FIELD, Page, tint};
use super::text::{self, printable};
use super::{Style, summary};
use crate::model::{Action, Column, Report, ResourceDetail, Row, Severity};
use crate::phrase::{clip, clip_apart};

const MOST_NAME: usize = 34;
const MOST_VERDICT: usize = 24;
const MOST_WIDTH: usize = 240;
const LEAST_COLUMN: usize = 6;
const PADDING: u16 = 2;
/// However narrow its column, a value that differs keeps this many characters, on more lines.
const LEAST_DIFFERING: usize = 48;
const MOST_LINES: usize = 40;
const MOST_DEPTH: usize = 12;

pub fn render(detail: &ResourceDetail, report: &Report, style: Style) -> String {
    let mut page = Page::new(style);
    page.heading(
        None,
        BOLD,
        &format!("{}{}", detail.address, prediction(detail)),
    );
    if !detail.rows.is_empty() {
        page.line(&table(detail, style.columns()));
    }
    if let Some(reason) = detail.unseen {
        page.headed(FIELD, "no live values", reason);
    }
    if detail.guarded && detail.action.is_some_and(Action::destroys) {
        page.headed(
            tint(Severity::Warning),
            "guarded",
            "`prevent_destroy` makes Terraform refuse this plan",
        );
    }
    let causes = detail.causes.iter().map(|(depth, cause)| (*depth, cause));
    let is_replaced = detail.action == Some(Action::Replace);
    let title = if is_replaced {
        "Why it is replaced"
    } else {
        "What it follows"
    };
    section(&mut page, title, causes);
    section(
        &mut page,
        "What dies with it",
        detail.also_destroyed.iter().map(|line| (0, line)),
    );
    if detail.predicted && detail.action.is_some_and(Action::destroys) {
        page.line("\nOnly a plan (--plan) shows all that is replaced in its wake.");
    }
    page.line("");
    page.findings(report);
    summary::remarks(report)
        .iter()
        .for_each(|remark| page.remark(remark));
    page.headed(BOLD, "read", &summary::inputs(report));
    if !report.resources.is_empty() {
        page.headed(BOLD, "found", &summary::outcome(report));
    }
    page.text
}

/// Follows the address.
fn prediction(detail: &ResourceDetail) -> String {
    let fate = match detail.action {
        None => return String::new(),
        Some(Action::NoOp) => "stays as it is",
        Some(Action::Create) => "will be created",
        Some(Action::Update) => "will be updated in place",
        Some(Action::Replace) => "will be replaced",
        Some(Action::Delete) => "will be deleted",
        Some(Action::Read) => "will be read during the apply",
        Some(Action::Forget) => "will leave the state, and live on",
    };
    format!(
        " {fate}{}",
        if detail.predicted {
            " (predicted without a plan)"
        } else {
            ""
        }
    )
}

fn table(detail: &ResourceDetail, width: usize) -> String {
    let titles = detail.columns.iter().map(|column| match column {
        Column::Configuration => "configuration",
        Column::State => "state",
        Column::Live => "live",
        Column::Refreshed => "refreshed",
        Column::Plan => "plan",
    });
    let header: Vec<_> = ["attribute"]
        .into_iter()
        .chain(titles)
        .chain(["verdict"])
        .map(str::to_owned)
        .collect();
    let texts = |row: &Row| {
        let name = format!(
            "{}{}",
            if row.nested { "· " } else { "" },
            clip(&row.name, 3 * MOST_NAME)
        );
        let all = [&name].into_iter().chain(&row.cells).chain([&row.label]);
        all.map(|text| printable(text).into_owned())
            .collect::<Vec<_>>()
    };
    let lines: Vec<_> = detail.rows.iter().map(texts).collect();
    let widths = widths(lines.iter().chain([&header]), header.len(), width);
    let values = 1..header.len() - 1;

    let titles = header.iter().zip(&widths);
    let mut table = text::table(titles.map(|(title, &width)| fitted_title(title, width)));
    table.set_constraints(
        widths
            .iter()
            .map(|&width| ColumnConstraint::Absolute(Width::Fixed(width as u16 + PADDING))),
    );
    // Names and values break at any character, so that none of their spaces is lost.
    table
        .column_iter_mut()
        .take(values.end)
        .for_each(|column| _ = column.set_delimiter('\0'));
    for (row, mut line) in detail.rows.iter().zip(lines) {
        let (cells, widths) = (&line[values.clone()], &widths[values.clone()]);
        let clipped = match row.weight {
            Some(_) => clip_apart(
                cells,
                (3 * widths.iter().max().unwrap_or(&0)).max(LEAST_DIFFERING),
            ),
            None => cells
                .iter()
                .zip(widths)
                .map(|(cell, &width)| clip(cell, width).into_owned())
                .collect(),
        };
        line.splice(values.clone(), clipped);
        table.add_row(line);
    }
    table.to_string()
}

fn fitted_title(title: &str, width: usize) -> String {
    match title {
        "configuration" if width < title.len() => "config".to_owned(),
        _ => clip(title, width).into_owned(),
    }
}

/// The names and verdicts get what they need, within a limit, and the values share the rest.
fn widths<'l>(
    lines: impl Iterator<Item = &'l Vec<String>> + Clone,
    columns: usize,
    total: usize,
) -> Vec<usize> {
    let longest = |column: usize| {
        lines
            .clone()
            .map(|line| line[column].chars().count())
            .max()
            .unwrap_or_default()
    };
    let mut widths: Vec<_> = (0..columns).map(longest).collect();
    let mut room = total
        .min(MOST_WIDTH)
        .saturating_sub(columns * (usize::from(PADDING) + 1) + 1);
    let spare = room.saturating_sub((columns - 2) * LEAST_COLUMN);
    for (column, most) in [
        (0, MOST_NAME.min(room / 3).min(spare * 3 / 5)),
        (columns - 1, MOST_VERDICT.min(room / 4).min(spare * 2 / 5)),
    ] {
        widths[column] = widths[column].min(most.max(LEAST_COLUMN));
        room = room.saturating_sub(widths[column]);
    }
    let mut values: Vec<_> = (1..columns - 1).collect();
    values.sort_by_key(|&column| widths[column]);
    for (served, &column) in values.iter().enumerate() {
        widths[column] = widths[column].min((room / (values.len() - served)).max(LEAST_COLUMN));
        room = room.saturating_sub(widths[column]);
    }
    widths
}

fn section<'s>(
    page: &mut Page,
    title: &str,
    lines: impl ExactSizeIterator<Item = (usize, &'s String)>,
) {
    let total = lines.len();
    if total == 0 {
        return;
    }
    page.line(&format!("\n{}", page.paint(BOLD, &format!("{title}:"))));
    for (depth, line) in lines.take(MOST_LINES) {
        page.bullet(2 + 2 * depth.min(MOST_DEPTH), &printable(line));
    }
    if total > MOST_LINES {
        page.bullet(2, &format!("and {} more", total - MOST_LINES));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_table_of_all_five_views_fits_in_80_columns() {
        let line = vec!["x".repeat(100); 7];
        let frame = 7 * 3 + 1;
        let cells: usize = widths([&line].into_iter(), 7, 80).iter().sum();
        assert!(cells + frame <= 80, "{cells}");
        assert_eq!(fitted_title("configuration", LEAST_COLUMN), "config");
    }
}
