//! JUnit XML, with a test case for each resource.

use std::io;

use indexmap::IndexMap;
use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use super::summary;
use super::text::{guarded, printable};
use crate::model::{Finding, Report, Status};
use crate::policy::FailOn;

type Xml = Writer<Vec<u8>>;

#[derive(Default)]
struct Case<'a> {
    failing: Vec<&'a Finding>,
    tolerated: Vec<&'a Finding>,
    error: Option<&'a str>,
    unexamined: bool,
}

impl Case<'_> {
    /// The element that gives the result, and its message. A case has one at most.
    fn verdict(&self) -> Option<(&'static str, String)> {
        match (self.failing.first(), self.error) {
            (Some(worst), _) => Some(("failure", worst.message())),
            (None, Some(reason)) => Some(("error", reason.to_owned())),
            (None, None) => self
                .unexamined
                .then(|| ("skipped", "there was nothing to compare it with".to_owned())),
        }
    }
}

/// By source and address.
type Cases<'a> = IndexMap<(&'a str, String), Case<'a>>;

pub fn render(report: &Report, fail_on: FailOn) -> String {
    let mut xml = Writer::new_with_indent(Vec::new(), ' ', 2);
    suite(&mut xml, report, &cases(report, fail_on)).expect("writing to memory cannot fail");
    String::from_utf8(xml.into_inner()).expect("only text was written") + "\n"
}

fn cases(report: &Report, fail_on: FailOn) -> Cases<'_> {
    let mut cases = Cases::new();
    for (resource, evidence) in summary::coverage(report) {
        let case = cases
            .entry((&resource.source, resource.address.to_string()))
            .or_default();
        case.unexamined = evidence.is_none();
        if let Status::Unreadable(reason) = &resource.status {
            case.error = Some(reason);
        }
    }
    for finding in &report.findings {
        let case = cases
            .entry((&finding.source, finding.address.to_string()))
            .or_default();
        if fail_on.is_met_by(finding.severity) {
            &mut case.failing
        } else {
            &mut case.tolerated
        }
        .push(finding);
    }
    // An incomplete audit must not look green where no resource bears the error.
    if report.incomplete().is_some() && cases.values().all(|case| case.error.is_none()) {
        let case = Case {
            error: report.incomplete(),
            ..Case::default()
        };
        cases.insert(("tfaudit", "the audit is complete".to_owned()), case);
    }
    cases
}

fn suite(xml: &mut Xml, report: &Report, cases: &Cases) -> io::Result<()> {
    let verdicts: Vec<_> = cases
        .values()
        .filter_map(|case| Some(case.verdict()?.0))
        .collect();
    let number = |wanted| {
        verdicts
            .iter()
            .filter(|&&verdict| verdict == wanted)
            .count()
            .to_string()
    };
    let totals = [
        ("name", "tfaudit".to_owned()),
        ("tests", cases.len().to_string()),
        ("failures", number("failure")),
        ("errors", number("error")),
        ("skipped", number("skipped")),
    ];
    let totals = totals.iter().map(|(name, value)| (*name, value.as_str()));
    let remarks = summary::remarks(report)
        .into_iter()
        .map(|remark| format!("{}: {}", summary::label(remark.severity), remark.message));
    let about_the_run = remarks
        .chain([format!("read: {}", summary::inputs(report))])
        .chain(summary::plan_size(report));

    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    xml.create_element("testsuites")
        .write_inner_content(|xml| {
            xml.create_element("testsuite")
                .with_attributes(totals)
                .write_inner_content(|xml| {
                    cases.iter().try_for_each(|((source, name), each)| {
                        case(xml, report, source, name, each)
                    })?;
                    xml.create_element("system-out")
                        .write_text_content(text(about_the_run))
                        .map(drop)
                })?;
            Ok(())
        })?;
    Ok(())
}

fn case(xml: &mut Xml, report: &Report, source: &str, name: &str, case: &Case) -> io::Result<()> {
    let element = xml
        .create_element("testcase")
        .with_attributes([("classname", printable(source)), ("name", printable(name))]);
    let verdict = case.verdict();
    if verdict.is_none() && case.tolerated.is_empty() {
        return element.write_empty().map(drop);
    }
    let told = |findings: &[&Finding]| {
        text(findings.iter().flat_map(|finding| {
            let place = finding
                .location
                .as_ref()
                .map(|at| format!("at: {}", summary::position(at)));
            summary::statement(report, finding).into_iter().chain(place)
        }))
    };
    element.write_inner_content(|xml| {
        if let Some((tag, message)) = verdict {
            let element = xml
                .create_element(tag)
                .with_attribute(("message", printable(&message)));
            if case.failing.is_empty() {
                element.write_empty()
            } else {
                element.write_text_content(told(&case.failing))
            }?;
        }
        if !case.tolerated.is_empty() {
            xml.create_element("system-out")
                .write_text_content(told(&case.tolerated))?;
        }
        Ok(())
    })?;
    Ok(())
}

fn text(lines: impl Iterator<Item = String>) -> BytesText<'static> {
    BytesText::new(
        &lines
            .map(|line| guarded(&printable(&line)))
            .collect::<Vec<_>>()
            .join("\n"),
    )
    .into_owned()
}
