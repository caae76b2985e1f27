//! A help text, split into sentences and the code that a reader copies.

/// One or more whole lines of a help text.
#[derive(Debug, PartialEq)]
pub enum Part<'a> {
    Prose(&'a str),
    Code(Vec<&'a str>),
}

pub fn parts(help: &str) -> Vec<Part<'_>> {
    let mut parts = Vec::new();
    for line in help.lines() {
        match parts.last_mut() {
            Some(Part::Code(block)) if line.is_empty() || is_code(line) => block.push(line),
            _ if is_code(line) => parts.push(Part::Code(vec![line])),
            _ => parts.push(Part::Prose(line)),
        }
    }
    parts
}

/// Whether the line is indented, opens or closes a block, heads a TOML table or sets an argument.
pub fn is_code(line: &str) -> bool {
    let is_name = |name: &str| {
        name.chars()
            .all(|next| next.is_alphanumeric() || "_-".contains(next))
    };
    let sets_argument = line
        .split_once(" = ")
        .is_some_and(|(name, _)| is_name(name.trim_end()));
    line.starts_with([' ', '}', ']'])
        || line.starts_with("[[")
        || line.ends_with('{')
        || sets_argument
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocks_stand_apart_from_the_sentences_around_them() {
        assert_eq!(
            parts("Add:\nmoved {\n  to = a.b\n}\n\nsize  = 2\nOr set `size = 3` there."),
            [
                Part::Prose("Add:"),
                Part::Code(vec!["moved {", "  to = a.b", "}", "", "size  = 2"]),
                Part::Prose("Or set `size = 3` there."),
            ]
        );
    }
}
