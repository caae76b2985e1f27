//! The report as a pull-request comment.
//!
//! GitHub finds mentions and references after it has undone backslashes and entities, so escaping cannot stop them.
//! Only code is left alone: whatever is not a plain word goes into a code span.

use super::help::{self, Part};
use super::plan_tree;
use super::summary::{self, Item};
use super::text::{guarded, printable};
use super::{diff, roots};
use crate::model::{Finding, Remark, Report};
use crate::phrase::{clip, count};
use crate::policy::Resolved;

/// GitHub refuses a comment of more than 65,536 characters.
const MOST_BYTES: usize = 65_000;
/// What the remarks, and likewise the table and the resolved entries, may take from the findings.
const MOST_SECTION_BYTES: usize = 10_000;
const MOST_SENTENCE_CHARS: usize = 1000;
const MOST_HELP_CHARS: usize = 4000;
const DIFF_WIDTH: usize = 120;

pub fn render(report: &Report, resolved: &[Resolved]) -> String {
    let resolved = resolved_list(report, resolved);
    if let Some(line) = summary::clean(report) {
        let tree = plan_tree(report);
        let gap = if tree.is_empty() { "" } else { "\n" };
        return format!(
            "**tfaudit: clean:** {}\n{gap}{tree}{resolved}",
            prose(&line)
        );
    }
    let mut head = format!("### tfaudit: {}\n\n", summary::outcome(report));
    head.extend(
        report
            .incomplete()
            .map(|reason| format!("**The audit is incomplete:** {reason}.\n\n")),
    );
    let size = summary::plan_size(report).filter(|_| report.causes.is_empty());
    head.extend(size.map(|size| format!("{size}.\n\n")));

    let remarks = summary::remarks(report);
    let remarks = fitting(
        remarks.iter().map(|each| (1, remark(each))),
        remarks.len(),
        "remark",
        MOST_SECTION_BYTES,
    );
    let tail = format!(
        "{}{remarks}{}{}Read {}.\n{resolved}",
        plan_tree(report),
        table(report),
        root_list(report),
        prose(&summary::inputs(report))
    );

    let items = summary::items(report).into_iter().map(|item| match item {
        Item::Single(finding) => (1, single(report, finding)),
        Item::Folded {
            first,
            headline,
            addresses,
            fixable,
            notes,
        } => (
            notes,
            block(
                first,
                &prose(&headline),
                &format!("**In:** {}\n\n", prose(&addresses)),
                fixable,
            ),
        ),
    });
    let findings = fitting(
        items,
        report.findings.len(),
        "finding",
        MOST_BYTES.saturating_sub(head.len() + tail.len()),
    );
    head + &findings + &tail
}

fn plan_tree(report: &Report) -> String {
    let Some(size) = plan_tree::size(report).filter(|_| !report.causes.is_empty()) else {
        return String::new();
    };
    let item = |branch: plan_tree::Branch| {
        let details = branch
            .details
            .iter()
            .map(|detail| format!("  - {}\n", code(detail)));
        let followers = branch
            .followers
            .iter()
            .map(|followers| format!("  - with it: {}\n", prose(followers)));
        let below: String = details.chain(followers).collect();
        let subject = branch
            .subject
            .split_once(' ')
            .filter(|(number, _)| number.parse::<usize>().is_ok());
        let subject = subject.map_or_else(|| code(&branch.subject), |_| prose(&branch.subject));
        (1, format!("- **{}** {subject}\n{below}", branch.label))
    };
    let items = fitting(
        plan_tree::branches(report).map(item),
        report.causes.len(),
        "cause",
        MOST_SECTION_BYTES,
    );
    format!("**Plan:** {size}\n\n{items}\n")
}

/// The leading blocks that fit in `bytes`, and a count of the rest. Each block comes with how many of `total` it holds.
fn fitting(
    blocks: impl Iterator<Item = (usize, String)>,
    total: usize,
    noun: &str,
    bytes: usize,
) -> String {
    let rest = |left| {
        format!(
            "\n… and {}; the other formats list all.\n\n",
            count(left, &format!("more {noun}"))
        )
    };
    let room = bytes.saturating_sub(rest(total).len() + 1);
    let (mut text, mut left) = (String::new(), total);
    for (held, block) in blocks {
        if text.len() + block.len() > room {
            return text + &rest(left);
        }
        text += &block;
        left -= held;
    }
    text
}

fn single(report: &Report, finding: &Finding) -> String {
    let headline = prose(&format!(
        "{}{}",
        finding.headline,
        summary::qualifiers(report, finding)
    ));
    let mut body = format!("**Why:** {}\n\n", prose(&summary::detail(finding)));
    body.extend(
        finding
            .location
            .as_ref()
            .map(|at| format!("**At:** {}\n\n", code(&summary::position(at)))),
    );
    // Each line of a diff begins with its sign, so none can close the fence.
    body.extend(
        diff::lines(finding, DIFF_WIDTH)
            .map(|lines| format!("```diff\n{}\n```\n\n", lines.join("\n"))),
    );
    block(
        finding,
        &format!("{} {headline}", code(&finding.address.to_string())),
        &body,
        finding.fixable,
    )
}

fn block(finding: &Finding, headline: &str, body: &str, fixable: bool) -> String {
    let (severity, rule) = (summary::label(finding.severity), finding.rule);
    let help = help(&clip(&finding.help, MOST_HELP_CHARS));
    let fix = if fixable {
        format!("**Fix:** {}\n\n", summary::FIXABLE)
    } else {
        String::new()
    };
    format!(
        "**{severity}** {headline}\n\n<details><summary>{rule}</summary>\n\n{body}{help}\n\n{fix}</details>\n\n"
    )
}

/// Sentences never begin a line, where they could be taken for a list or a heading.
fn help(text: &str) -> String {
    let mut markdown = "**Help:**".to_owned();
    let mut separator = " ";
    for part in help::parts(text) {
        match part {
            Part::Prose(line) => {
                markdown += &format!("{separator}{}", prose(line));
                separator = "<br>";
            }
            Part::Code(lines) => {
                let lines: Vec<_> = lines.iter().map(|line| guarded(&printable(line))).collect();
                // HCL and TOML both read this escape, and it cannot close the fence.
                let code = lines.join("\n").replace("```", &r"\u0060".repeat(3));
                markdown += &format!("\n\n```hcl\n{}\n```", code.trim_end());
                separator = "\n\n<span></span>";
            }
        }
    }
    markdown
}

fn resolved_list(report: &Report, resolved: &[Resolved]) -> String {
    if resolved.is_empty() {
        return String::new();
    }
    let items = resolved.iter().map(|entry| {
        let place = summary::resolved_place(report, entry);
        (1, format!("- {} ({})\n", code(&place), code(&entry.rule)))
    });
    let items = fitting(items, resolved.len(), "finding", MOST_SECTION_BYTES);
    format!("\n**Resolved since the baseline:**\n\n{items}")
}

fn remark(remark: &Remark) -> String {
    let place = remark
        .location
        .as_ref()
        .map(|at| format!("{}: ", code(&summary::position(at))))
        .unwrap_or_default();
    format!(
        "**{}** {place}{}\n\n",
        summary::label(remark.severity),
        prose(&remark.message)
    )
}

fn root_list(report: &Report) -> String {
    let outcomes = roots::outcomes(report);
    if outcomes.is_empty() {
        return String::new();
    }
    let line = |(name, outcome): &(&str, String)| (1, format!("- {}: {outcome}\n", prose(name)));
    fitting(
        outcomes.iter().map(line),
        outcomes.len(),
        "root module",
        MOST_SECTION_BYTES,
    ) + "\n"
}

fn table(report: &Report) -> String {
    let providers = summary::by_provider(report);
    if providers.is_empty() {
        return String::new();
    }
    let rows = providers.iter().map(|(provider, numbers)| {
        // A bar ends a cell even inside a code span.
        let provider = code(&provider.replace('|', r"\u{7c}"));
        (
            1,
            format!(
                "| {provider} | {} |\n",
                numbers.map(|number| number.to_string()).join(" | ")
            ),
        )
    });
    let rows = fitting(rows, providers.len(), "provider", MOST_SECTION_BYTES);
    format!(
        "| {} |\n|---|--:|--:|--:|--:|--:|\n{rows}\n",
        summary::COLUMNS.join(" | ")
    )
}

/// A sentence to follow words of ours on a line. What it has between backticks stays one span.
fn prose(text: &str) -> String {
    let mut quoted = false;
    let ends_word = |next| {
        quoted ^= next == '`';
        next == ' ' && !quoted
    };
    clip(&printable(text), MOST_SENTENCE_CHARS)
        .split(ends_word)
        .map(word)
        .collect::<Vec<_>>()
        .join(" ")
}

fn word(text: &str) -> String {
    let (before, rest) = text.split_at(text.len() - text.trim_start_matches('(').len());
    let (core, after) = rest.split_at(rest.trim_end_matches(['.', ',', ';', ':', ')']).len());
    let is_word = !core.starts_with("--")
        && core
            .chars()
            .all(|next| next.is_alphabetic() || "'-".contains(next));
    if is_word || core.bytes().all(|byte| byte.is_ascii_digit()) {
        return text.to_owned();
    }
    let unquoted = core
        .strip_prefix('`')
        .and_then(|rest| rest.strip_suffix('`'))
        .filter(|inner| !inner.is_empty());
    format!("{before}{}{after}", code(unquoted.unwrap_or(core)))
}

fn code(text: &str) -> String {
    let text = printable(text);
    let text = clip(&text, MOST_SENTENCE_CHARS);
    let longest_run = text
        .split(|next| next != '`')
        .map(str::len)
        .max()
        .unwrap_or(0);
    // Renderers stop matching very long fences, so backticks that would need one are spelt out.
    match longest_run {
        0 if !text.is_empty() => format!("`{text}`"),
        0 | 1 => format!("`` {text} ``"),
        _ => format!("`{}`", text.replace('`', r"\u{60}")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Rule;
    use crate::policy::samples::{finding, report};

    #[test]
    fn only_plain_words_stay_outside_code() {
        for (text, markdown) in [
            (
                "it's 14 (or so), run `tfaudit fix`.",
                "it's 14 (or so), run `tfaudit fix`.",
            ),
            (
                "@team #12 GH-3 :tada: www.a.example",
                "`@team` `#12` `GH-3` `:tada`: `www.a.example`",
            ),
            (
                "<img src=x> [a](b) **c**",
                "`<img` `src=x>` `[a](b`) `**c**`",
            ),
            ("a`@b c", "`` a`@b c ``"),
            ("a``@b", r"`a\u{60}\u{60}@b`"),
        ] {
            assert_eq!(prose(text), markdown);
        }
    }

    #[test]
    fn a_large_report_fits_and_counts_what_it_leaves_out() {
        let mut report =
            report((0..10_000).map(|n| finding(Rule::Changed, &format!("p{n}_a.b[{n}]"), "é")));
        report.findings[0].detail = "``\u{1b}@ ".repeat(100_000);
        report.findings[0].help = "@\n".repeat(100_000);
        report.remarks = vec![Remark::note("é".repeat(5000)); 100];
        report.sources[0].state = Some("`".repeat(100_000));
        let markdown = render(&report, &[]);
        let shown = markdown.matches("<details>").count();
        assert!(
            (60_000..=MOST_BYTES).contains(&markdown.len()),
            "{}",
            markdown.len()
        );
        assert_eq!(markdown.matches("</details>").count(), shown);
        assert!(markdown.contains(&format!("and {} more findings", 10_000 - shown)));
        assert!(markdown.contains("more remarks") && markdown.contains("more providers"));
    }
}
