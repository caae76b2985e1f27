//! One line of the configuration, drawn by miette.

use miette::{
    Diagnostic, GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteError,
    MietteSpanContents, SourceCode, SourceSpan, SpanContents, ThemeCharacters, ThemeStyles,
};

use super::text::printable;
use crate::model::Location;

/// A source that holds one line, and knows where in its file that stands.
#[derive(Debug, thiserror::Error)]
#[error("")]
struct Line {
    file: String,
    line: usize,
    column: usize,
    text: String,
    mark: SourceSpan,
}

/// The framed line with its mark, if the location has an excerpt.
pub fn draw(location: &Location, color: bool) -> Option<String> {
    let excerpt = location
        .excerpt
        .as_ref()
        .filter(|excerpt| !excerpt.text.is_empty())?;
    let written = excerpt.text.replace('\t', " ");
    let text = printable(&written).into_owned();
    let moved = |offset| {
        text.floor_char_boundary(printable(&written[..written.floor_char_boundary(offset)]).len())
    };
    let (start, end) = (moved(excerpt.mark.start), moved(excerpt.mark.end));
    let file = printable(&location.file).into_owned();
    let line = Line {
        file,
        line: location.line,
        column: location.column,
        mark: (start..end.max(start)).into(),
        text,
    };

    let styles = if color {
        ThemeStyles::ansi()
    } else {
        ThemeStyles::none()
    };
    let mut drawn = String::new();
    GraphicalReportHandler::new_themed(GraphicalTheme {
        characters: ThemeCharacters::unicode(),
        styles,
    })
    .render_report(&mut drawn, &line)
    .ok()?;
    // The first line is miette's heading, for which the report has its own.
    drawn.split_once('\n').map(|(_, frame)| frame.to_owned())
}

impl Diagnostic for Line {
    fn source_code(&self) -> Option<&dyn SourceCode> {
        Some(self)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        Some(Box::new(std::iter::once(LabeledSpan::underline(self.mark))))
    }
}

impl SourceCode for Line {
    fn read_span<'a>(
        &'a self,
        _: &SourceSpan,
        _: usize,
        _: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let (line, column) = (self.line.saturating_sub(1), self.column.saturating_sub(1));
        let whole = (0..self.text.len()).into();
        Ok(Box::new(MietteSpanContents::new_named(
            self.file.clone(),
            self.text.as_bytes(),
            whole,
            line,
            column,
            1,
        )))
    }
}
