//! Lowers HCL's native syntax.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use hcl_edit::expr::{Expression, ObjectKey, TraversalOperator};
use hcl_edit::structure::{self, Structure};
use hcl_edit::template::{Element, Template};
use hcl_edit::{Decorated, parser};

use super::Problem;
use super::syntax::{Access, Attribute, Block, Body, Call, Expr, For, Kind};
use crate::model::{Number, Span, Value};

pub fn parse_body(file: &Arc<Path>, text: &str) -> Result<Body, Problem> {
    parse_in_pieces(file, text).map_or_else(|| parse_whole(file, text), Ok)
}

fn parse_whole(file: &Arc<Path>, text: &str) -> Result<Body, Problem> {
    if let Some(offset) = too_wide(text) {
        return Err(Problem::at(
            file,
            offset,
            "has an object of more than 20,000 entries; write it as JSON",
        ));
    }
    // The parser's own message may name what it found.
    let parsed = parser::parse_body(text).map_err(|error| {
        let message = if error.message().contains("depth") {
            "is nested too deeply"
        } else {
            "is not valid HCL"
        };
        Problem::at(
            file,
            text.floor_char_boundary(error.location().offset()),
            message,
        )
    })?;
    Ok(Source::whole(text).body(file, parsed))
}

/// The parser's tree is many times the size of its text, so a long file of blocks is parsed a piece at a time.
/// `None` where it has to be parsed whole. A cut inside a block, a heredoc or a comment leaves a piece that is invalid.
fn parse_in_pieces(file: &Arc<Path>, text: &str) -> Option<Body> {
    const PIECE_BYTES: usize = 2 << 10;
    const BLOCK_END: &str = "\n}\n";
    let end_of_piece = |start: usize| {
        let least = text.ceil_char_boundary(start + PIECE_BYTES);
        Some(least + text[least..].find(BLOCK_END)? + BLOCK_END.len())
    };
    end_of_piece(0)?;
    let (mut whole, mut start) = (Body::default(), 0);
    while start < text.len() {
        let end = end_of_piece(start).unwrap_or(text.len());
        if too_wide(&text[start..end]).is_some() {
            return None;
        }
        let parsed = parser::parse_body(&text[start..end]).ok()?;
        let piece = Source { text, start }.body(file, parsed);
        // An attribute that is set twice is an error, which shows only in the whole.
        if !piece.attributes.is_empty() {
            return None;
        }
        whole.blocks.extend(piece.blocks);
        start = end;
    }
    Some(whole)
}

pub fn parse_expression(text: &str) -> Option<Expr> {
    Some(Source::whole(text).expression(&parser::parse_expr(text.trim_end()).ok()?))
}

/// The contents of a JSON string or of a template file.
pub fn parse_template(text: &str) -> Option<Kind> {
    match Source::whole(text).template(&parser::parse_template(text).ok()?) {
        Kind::Quoted(inner) => Some(inner.kind),
        kind => Some(kind),
    }
}

/// Where an object begins that the parser, which compares each key with all before it, would take minutes over.
fn too_wide(text: &str) -> Option<usize> {
    const MOST_ENTRIES: usize = 20_000;
    if text.len() <= MOST_ENTRIES {
        return None;
    }
    let mut open = Vec::new();
    let mut has_sign = false;
    for (offset, byte) in text.bytes().enumerate() {
        match (byte, open.last_mut()) {
            (b'{' | b'[' | b'(', _) => open.push((offset, 0, std::mem::take(&mut has_sign))),
            (b'}' | b']' | b')', _) => {
                has_sign = open
                    .pop()
                    .is_some_and(|(.., outer_has_sign)| outer_has_sign)
            }
            (b'=' | b':', _) => has_sign = true,
            (b'\n' | b',', Some((start, entries, _)))
                if has_sign && text.as_bytes()[*start] == b'{' =>
            {
                (*entries, has_sign) = (*entries + 1, false);
                if *entries > MOST_ENTRIES {
                    return Some(*start);
                }
            }
            _ => {}
        }
    }
    None
}

struct Source<'t> {
    text: &'t str,
    /// Where in the text the parser began.
    start: usize,
}

impl<'t> Source<'t> {
    fn whole(text: &'t str) -> Self {
        Self { text, start: 0 }
    }

    fn range(&self, parsed: &impl hcl_edit::Span) -> Option<Range<usize>> {
        let Range { start, end } = parsed.span()?;
        Some(self.start + start..self.start + end)
    }

    /// Takes the parser's tree by value, so that each part is freed as soon as it is lowered.
    fn body(&self, file: &Arc<Path>, parsed: structure::Body) -> Body {
        let mut body = Body::default();
        body.attributes.reserve_exact(parsed.attributes().count());
        body.blocks.reserve_exact(parsed.blocks().count());
        for structure in parsed {
            match structure {
                Structure::Attribute(attribute) => body.attributes.push(Attribute {
                    name: attribute.key.as_str().into(),
                    value: self.expression(&attribute.value),
                    file: file.clone(),
                }),
                Structure::Block(block) => body.blocks.push(self.block(file, block)),
            }
        }
        body
    }

    fn block(&self, file: &Arc<Path>, block: structure::Block) -> Block {
        let ident = self.range(&block.ident).unwrap_or_default();
        let header_end = block
            .labels
            .last()
            .and_then(|label| self.range(label))
            .map_or(ident.end, |label| label.end);
        Block {
            kind: block.ident.as_str().into(),
            labels: block
                .labels
                .iter()
                .map(|label| label.as_str().into())
                .collect(),
            header: Span {
                file: file.clone(),
                range: ident.start..header_end,
            },
            end: self.range(&block).map(|whole| whole.end),
            body: self.body(file, block.body),
        }
    }

    fn expression(&self, expression: &Expression) -> Expr {
        let range = self.range(expression).unwrap_or_default();
        let lower = |inner| self.expression(inner);
        let kind = match expression {
            Expression::Null(_) => Kind::Literal(Value::Null),
            Expression::Bool(flag) => Kind::Literal((*flag.value()).into()),
            // The parser's value is a float beyond 64 bits.
            Expression::Number(number) => {
                let exact = number
                    .as_repr()
                    .and_then(|written| Number::parse(&written.replace([' ', '\t'], "")));
                Kind::Literal(exact.map_or(Value::Unknown, Value::Number))
            }
            Expression::String(text) => Kind::Literal(text.as_str().into()),
            Expression::Variable(name) => Kind::Name(name.as_str().into()),
            Expression::Parenthesis(inner) => lower(inner.inner()).kind,
            Expression::Array(items) => Kind::Tuple(items.iter().map(lower).collect()),
            Expression::Object(entries) => Kind::Object(
                entries
                    .iter()
                    .map(|(key, value)| (self.key(key), lower(value.expr())))
                    .collect(),
            ),
            Expression::StringTemplate(template) => self.template(template),
            Expression::HeredocTemplate(heredoc) => {
                // Git may have changed the line ends.
                let written = self.text.get(range.clone()).unwrap_or_default();
                if !is_dedented_as_by_terraform(written) || written.contains('\r') {
                    self.opaque(&heredoc.template)
                } else {
                    self.template(&heredoc.template)
                }
            }
            Expression::Traversal(traversal) => Kind::Traversal(
                lower(&traversal.expr).into(),
                self.accesses(&traversal.operators, 0),
            ),
            Expression::FuncCall(call) if call.name.is_namespaced() => {
                Kind::Opaque(call.args.iter().map(lower).collect())
            }
            Expression::FuncCall(call) => Kind::Call(Box::new(Call {
                name: call.name.name.as_str().into(),
                arguments: call.args.iter().map(lower).collect(),
                expands: call.args.expand_final(),
            })),
            Expression::UnaryOp(unary) => {
                Kind::Unary(*unary.operator.value(), lower(&unary.expr).into())
            }
            Expression::BinaryOp(binary) => Kind::Binary(
                *binary.operator.value(),
                [&binary.lhs_expr, &binary.rhs_expr].map(lower).into(),
            ),
            Expression::Conditional(choice) => Kind::Conditional(
                [&choice.cond_expr, &choice.true_expr, &choice.false_expr]
                    .map(lower)
                    .into(),
            ),
            Expression::ForExpr(each) => Kind::For(Box::new(For {
                key_name: each.intro.key_var.as_ref().map(|name| name.as_str().into()),
                value_name: each.intro.value_var.as_str().into(),
                collection: lower(&each.intro.collection_expr),
                key: each.key_expr.as_ref().map(lower),
                value: lower(&each.value_expr),
                condition: each.cond.as_ref().map(|condition| lower(&condition.expr)),
                groups: each.grouping,
            })),
        };
        Expr { kind, range }
    }

    fn key(&self, key: &ObjectKey) -> Expr {
        match key {
            ObjectKey::Ident(name) => literal(name.as_str().into(), self.range(name)),
            ObjectKey::Expression(expression) => self.expression(expression),
        }
    }

    /// `[*]` takes all the accesses after it, and `.*` only those written with a dot.
    fn accesses(
        &self,
        mut operators: &[Decorated<TraversalOperator>],
        splats: usize,
    ) -> Box<[Access]> {
        const MOST_SPLATS: usize = 32;
        let mut accesses = Vec::with_capacity(operators.len());
        while let [first, rest @ ..] = operators {
            let mut splat = |length| {
                let (inside, after) = rest.split_at(length);
                operators = after;
                Access::Splat(self.accesses(inside, splats + 1))
            };
            let is_dotted = |operator: &&Decorated<TraversalOperator>| {
                matches!(
                    operator.value(),
                    TraversalOperator::GetAttr(_) | TraversalOperator::LegacyIndex(_)
                )
            };
            let access = match first.value() {
                _ if splats == MOST_SPLATS => {
                    return [Access::Index(literal(Value::Unknown, None))].into();
                }
                TraversalOperator::FullSplat(_) => splat(rest.len()),
                TraversalOperator::AttrSplat(_) => splat(rest.iter().take_while(is_dotted).count()),
                TraversalOperator::GetAttr(name) => Access::Attribute(name.as_str().into()),
                TraversalOperator::Index(index) => Access::Index(self.expression(index)),
                TraversalOperator::LegacyIndex(index) => {
                    Access::Index(literal((*index.value()).into(), None))
                }
            };
            if !matches!(access, Access::Splat(_)) {
                operators = rest;
            }
            accesses.push(access);
        }
        accesses.into()
    }

    fn template(&self, template: &Template) -> Kind {
        if let Some(Element::Interpolation(only)) = template.as_single_element() {
            return Kind::Quoted(self.expression(&only.expr).into());
        }
        let parts = template.iter().filter_map(|element| match element {
            Element::Literal(text) => Some(literal(text.as_str().into(), self.range(text))),
            Element::Interpolation(part) => Some(self.expression(&part.expr)),
            Element::Directive(_) => None,
        });
        let is_plain = template.iter().all(|element| match element {
            Element::Interpolation(part) => !part.strip.strip_start() && !part.strip.strip_end(),
            _ => element.is_literal(),
        });
        if is_plain {
            Kind::Template(parts.collect())
        } else {
            self.opaque(template)
        }
    }

    fn opaque(&self, template: &Template) -> Kind {
        let parts = template.iter().filter_map(Element::as_interpolation);
        Kind::Opaque(parts.map(|part| self.expression(&part.expr)).collect())
    }
}

fn literal(value: Value, range: Option<Range<usize>>) -> Expr {
    Expr {
        kind: Kind::Literal(value),
        range: range.unwrap_or_default(),
    }
}

/// The parser strips the indentation of a `<<-` heredoc otherwise than Terraform where a line holds only spaces, or
/// begins with an interpolation.
fn is_dedented_as_by_terraform(heredoc: &str) -> bool {
    let is_plain = |line: &str| {
        line.is_empty() || !(line.trim().is_empty() || line.trim_start().starts_with("${"))
    };
    !heredoc.starts_with("<<-") || heredoc.lines().all(is_plain)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn many(block: &str) -> (Arc<Path>, String) {
        (Path::new("main.tf").into(), block.repeat(1_000))
    }

    #[test]
    fn pieces_give_what_the_whole_does_with_the_same_places() {
        let (file, text) = many(
            "# é\nresource \"t\" \"r\" {\n  a = { k = \"${b.c[0]}-é\" }\n  d = <<-E\n    x\n  E\n  e {}\n}\n",
        );
        let in_pieces = parse_in_pieces(&file, &text).unwrap();
        let whole = parse_whole(&file, &text).unwrap();
        assert_eq!(format!("{in_pieces:?}"), format!("{whole:?}"));
    }

    #[test]
    fn what_only_looks_like_the_end_of_a_block_is_parsed_whole() {
        for block in [
            "locals {\n  a = <<E\n}\nE\n }\n",
            "/*\n}\n*/\nlocals {}\n",
            "locals {\n  a = {\n}\n }\n",
        ] {
            let (file, text) = many(block);
            assert!(parse_in_pieces(&file, &text).is_none(), "{block}");
            assert_eq!(parse_body(&file, &text).unwrap().blocks.len(), 1_000);
        }
    }

    #[test]
    fn a_variable_that_is_set_in_two_pieces_is_still_refused() {
        let (file, comments) = many("# a long comment\n");
        let text = format!("{comments}a = {{\n}}\n").repeat(2);
        assert!(parse_body(&file, &text).is_err());
    }
}
