//! The manual's rule page, and what the catalogue covers, for a terminal.

use clap::ValueEnum;

use super::Style;
use super::page::{BOLD, FIELD, Page};
use crate::catalog::ProviderEntry;
use crate::model::Rule;

const RULES: &str = include_str!("../../docs/rules.md");

pub fn rule(rule: Rule, style: Style) -> String {
    let mut page = Page::new(style);
    page.headed(BOLD, rule.id(), rule.summary());
    let section = RULES
        .lines()
        .skip_while(|line| line.strip_prefix("## ") != Some(rule.id()))
        .skip(1);
    let section = section
        .take_while(|line| !line.starts_with("## "))
        .collect::<Vec<_>>()
        .join("\n");
    for (position, part) in section.split("```").enumerate() {
        if position % 2 == 1 {
            page.line("");
            for code in part.lines().skip(1) {
                let text = code.trim_start();
                if text.is_empty() {
                    page.line("");
                }
                page.indented(4 + code.len() - text.len(), text);
            }
            continue;
        }
        for paragraph in part
            .split("\n\n")
            .map(str::trim)
            .filter(|paragraph| !paragraph.is_empty())
        {
            if let Some((title, text)) = paragraph
                .strip_prefix("**")
                .and_then(|rest| rest.split_once(".** "))
            {
                page.line(&format!("\n{}", page.paint(FIELD, title)));
                page.indented(2, &unwrapped(text));
                continue;
            }
            page.line("");
            match paragraph.strip_prefix("- ") {
                Some(list) => list
                    .split("\n- ")
                    .for_each(|item| page.bullet(2, &unwrapped(item))),
                None => page.indented(2, &unwrapped(paragraph)),
            }
        }
    }
    page.text
}

fn unwrapped(text: &str) -> String {
    text.lines().map(str::trim).collect::<Vec<_>>().join(" ")
}

pub fn index(providers: &[ProviderEntry], style: Style) -> String {
    let mut page = Page::new(style);
    page.line(&page.paint(BOLD, "Rules (`tfaudit explain RULE` tells more):"));
    let width = Rule::value_variants()
        .iter()
        .map(|rule| rule.id().len())
        .max()
        .unwrap_or_default();
    for rule in Rule::value_variants() {
        let name = page.paint(FIELD, &format!("{:width$}", rule.id()));
        page.hanging(format!("  {name}  "), width + 4, rule.summary());
    }
    page.line(&format!(
        "\n{}",
        page.paint(BOLD, "Types that are compared with their API:")
    ));
    for provider in providers {
        page.line(&format!("  {}", page.paint(FIELD, &provider.name)));
        page.indented(4, &provider.audited.join(", "));
    }
    page.line("");
    page.indented(
        0,
        "Any type of any provider can be audited from a plan: `tfaudit check --plan FILE`.",
    );
    page.text
}
