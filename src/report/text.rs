//! Untrusted text made fit to print.

use std::borrow::Cow;

use comfy_table::presets::UTF8_FULL_CONDENSED;
use comfy_table::{ContentLineStyle, LineStyle, Row, Table, TableStyle};

pub use super::wrap::wrap;

const BARS: ContentLineStyle = ContentLineStyle::new('│', '│', '│');
const LOOK: TableStyle = UTF8_FULL_CONDENSED
    .header_lines(BARS)
    .content_lines(BARS)
    .header_separator(LineStyle::new('├', '─', '┼', '┤'));

/// GitHub's runner obeys this anywhere in a line of the log.
pub(super) const COMMAND_ANYWHERE: &str = "##[";
/// And this at the start of a line, even after spaces.
const COMMAND_AT_START: &str = "::";

/// One line in which control characters, terminal escapes and bidi overrides are spelt out.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_hidden) && !text.contains(COMMAND_ANYWHERE) {
        return text.into();
    }
    let mut shown = String::with_capacity(text.len());
    for next in text.chars() {
        if is_hidden(next) {
            shown.extend(next.escape_default())
        } else {
            shown.push(next)
        }
    }
    shown.replace(COMMAND_ANYWHERE, r"##\[").into()
}

/// Whether it acts on a terminal, reorders or breaks a line, has no width, or is barred from XML.
pub fn is_hidden(character: char) -> bool {
    character.is_control()
        || matches!(
            character,
            '\u{61c}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}'
        )
        || matches!(
            character,
            '\u{2060}'..='\u{2069}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}'
        )
}

/// An empty table in the report's look. Its cells are for the caller to make [`printable`].
pub fn table(header: impl Into<Row>) -> Table {
    let mut table = Table::new();
    table.load_style(LOOK).set_header(header);
    table
}

/// A printable line, with a backslash before it if it would begin a workflow command.
pub fn guarded(line: &str) -> String {
    let guard = if line.trim_start().starts_with(COMMAND_AT_START) {
        "\\"
    } else {
        ""
    };
    format!("{guard}{}", line.trim_end())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_would_act_is_spelt_out() {
        assert_eq!(
            printable("a\x1b[2J\r\n\u{9b}\u{202e}é ###[x]"),
            r"a\u{1b}[2J\r\n\u{9b}\u{202e}é ###\[x]"
        );
        assert!(matches!(printable("::/0 \"名\""), Cow::Borrowed(_)));
    }
}
