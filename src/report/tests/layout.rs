//! Line lengths, and the code in a help text.

use unicode_width::UnicodeWidthStr;

use super::*;

const BLOCK: &str = "moved {
  from = module.network.module.private[\"eu-west-1\"].aws_subnet.application[0]
  to   = aws_subnet.application
}";

fn with_a_block() -> Report {
    report([Finding {
        help: format!("Add this block:\n{BLOCK}\nThen plan again."),
        ..finding(Rule::Changed, "a.b", "size")
    }])
}

fn narrow(report: &Report) -> String {
    render(report, Format::Human, NARROW, Gate::default())
}

#[test]
fn long_names_paths_and_lines_fit_in_80_columns() {
    let mut long = ordinary();
    let name = "module.a_long_name.".repeat(9);
    long.findings[0].address = format!("{name}a.b").parse().unwrap();
    let line = format!("  {} = \"{}\"", "é".repeat(60), "名".repeat(60));
    long.findings[0].location = at(1200, &line, "\"名名");
    long.findings[1].location = at(4, "a = 1", "1").map(|at| Location {
        file: "folder/".repeat(30) + "main.tf",
        ..at
    });
    long.resources[0].provider = name;
    let error = Error::new("folder/".repeat(30), "word ".repeat(40), "word ".repeat(40));
    let outputs = [ordinary(), hostile(), long].map(|report| narrow(&report));
    assert!(outputs[2].contains("é = \"名名"), "{}", outputs[2]);
    for output in outputs.into_iter().chain([render_error(&error, NARROW)]) {
        assert!(output.lines().all(|line| line.width() <= 80), "{output}");
    }
}

#[test]
fn a_block_is_never_wrapped_and_moves_left_to_fit() {
    let expected = format!(
        "  help: Add this block:\n   {}\n        Then plan again.\n",
        BLOCK.replace('\n', "\n   ")
    );
    let output = narrow(&with_a_block());
    assert!(output.contains(&expected), "{output}");
    let message = format!("to do:\n  {}\n", BLOCK.replace('\n', "\n  "));
    let tiny = Style { width: 40, ..PLAIN };
    assert_eq!(render_message(&message, tiny), message);
}

#[test]
fn a_block_keeps_its_lines_in_every_format() {
    let output = |format| shown(&with_a_block(), format);
    assert!(output(Format::Markdown).contains(&format!("\n\n```hcl\n{BLOCK}\n```\n\n")));
    assert!(output(Format::Github).contains(&BLOCK.replace('\n', "%0A")));
    assert!(!output(Format::Github).contains(r"\n"));
    assert!(output(Format::Junit).contains("\n  to   = aws_subnet.application\n"));
    assert!(!output(Format::Sarif).contains(r"\\n"));
}

#[test]
fn code_can_neither_close_its_fence_nor_begin_a_command() {
    let mut report = with_a_block();
    report.findings[0].help = "Add:\n  ```\n  @team\n  ::error::a".into();
    assert_eq!(shown(&report, Format::Markdown).matches("```").count(), 2);
    for &format in Format::value_variants() {
        let output = shown(&report, format);
        let is_command = |line: &str| line.trim_start().starts_with("::error");
        assert!(!output.lines().any(is_command), "{output}");
    }
}
