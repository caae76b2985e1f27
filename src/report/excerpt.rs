//! One line of the configuration, drawn by miette.

use std::ops::Range;

use miette::{
    Diagnostic, GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteError,
    MietteSpanContents, SourceCode, SourceSpan, SpanContents, ThemeCharacters, ThemeStyles,
};
use unicode_width::UnicodeWidthStr;

use super::text::printable;
use super::wrap::leading;
use super::{Style, summary};
use crate::model::Location;

/// The columns that the frame takes beside the line's number.
const FRAME: usize = 6;
const LEAST_ROOM: usize = 20;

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

/// The framed line with its mark, if the location has an excerpt and the frame has room for its path.
pub fn draw(location: &Location, style: Style) -> Option<String> {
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
    let room = style
        .width
        .saturating_sub(FRAME + location.line.to_string().len());
    if room
        < printable(&summary::position(location))
            .width()
            .max(LEAST_ROOM)
    {
        return None;
    }
    let (text, mark) = around(text, start..end.max(start), room);
    let file = printable(&location.file).into_owned();
    let line = Line {
        file,
        line: location.line,
        column: location.column,
        mark: mark.into(),
        text,
    };

    let styles = if style.color {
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

/// The text in `room` columns, cut so that the start of the mark stays in sight, and the mark's place in it.
fn around(text: String, mark: Range<usize>, room: usize) -> (String, Range<usize>) {
    if text.width() <= room {
        return (text, mark);
    }
    let (cut, from) = match text[..mark.start].width() {
        before if before <= room / 2 => ("", 0),
        _ => ("…", text.floor_char_boundary(mark.start - room / 3)),
    };
    let mut shown = format!("{cut}{}", &text[from..]);
    if shown.width() > room {
        shown = format!("{}…", leading(&shown, room - 1));
    }
    let moved = |offset: usize| shown.floor_char_boundary(offset - from + cut.len());
    let mark = moved(mark.start)..moved(mark.end);
    (shown, mark)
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
