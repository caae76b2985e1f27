//! Turns an API's XML into values.

use roxmltree::Node;

use crate::model::Value;

/// Holds the text of an element that has attributes too.
const TEXT: &str = "#text";

/// An element as a map of its attributes and children by local name, or as a scalar if it has only text.
///
/// A child that repeats becomes a list. The recursion is as deep as [`crate::http::Answer::xml`] allows.
pub fn to_value(element: Node) -> Value {
    let mut children: Vec<_> = element.children().filter(Node::is_element).collect();
    let text = element.text().filter(|_| children.is_empty()).map(scalar);
    if children.is_empty() && element.attributes().len() == 0 {
        return text.unwrap_or_default();
    }
    children.sort_by_key(|child| child.tag_name().name());
    let children = children
        .chunk_by(|a, b| a.tag_name().name() == b.tag_name().name())
        .map(|alike| match alike {
            [only] => (only.tag_name().name(), to_value(*only)),
            _ => (
                alike[0].tag_name().name(),
                alike.iter().copied().map(to_value).collect(),
            ),
        });
    let attributes = element
        .attributes()
        .map(|attribute| (attribute.name(), scalar(attribute.value())));
    Value::object(
        attributes
            .chain(children)
            .chain(text.map(|text| (TEXT, text))),
    )
}

/// Typed only where [`Value::text`] gives the same spelling back.
fn scalar(text: &str) -> Value {
    let number = text
        .parse::<u64>()
        .ok()
        .filter(|number| number.to_string() == text);
    number
        .map(Value::from)
        .or_else(|| text.parse::<bool>().ok().map(Value::from))
        .unwrap_or_else(|| text.into())
}

/// The occurrences of an element that may repeat.
pub fn each(element: &Value) -> &[Value] {
    if element.is_null() {
        &[]
    } else {
        element.members()
    }
}

pub fn first(element: &Value) -> &Value {
    each(element).first().unwrap_or(&Value::Null)
}

/// The text of an element, whether or not it has attributes.
pub fn content(element: &Value) -> Option<Value> {
    Some(element.get(TEXT).unwrap_or(element))
        .filter(|text| text.scalar().is_some())
        .cloned()
}
