//! What a field's name says of its value. Text that only looks like a duration or an ARN may be matched as written.

/// Words that say how a field refers to an object, and not what the object is.
const FORMS_OF_REFERENCE: [&str; 8] = [
    "id",
    "identifier",
    "arn",
    "name",
    "self",
    "link",
    "url",
    "uri",
];

/// Words that say that a field is matched or shown as it is written, whatever else its name holds.
const TEXT: [&str; 12] = [
    "regex", "regexp", "search", "match", "label", "tag", "comment", "suffix", "literal",
    "template", "response", "signed",
];

/// Words that say that a list is gone through in order.
const SEQUENCES: [&str; 11] = [
    "chain",
    "chained",
    "escalation",
    "order",
    "ordered",
    "priority",
    "fallback",
    "sequence",
    "approval",
    "delegate",
    "delegation",
];

/// Words that tell a cryptographic key from the key of a map or a cache.
const CRYPTOGRAPHY: [&str; 6] = ["kms", "crypto", "encryption", "signing", "id", "arn"];

/// The path of a field, with dots and without indexes.
#[derive(Clone, Copy)]
pub struct FieldName<'p>(pub &'p str);

impl FieldName<'_> {
    /// Whether a word of the field's own name is one of `nouns`, in the singular or the plural.
    pub fn has_any(self, nouns: &[&str]) -> bool {
        let own_name = self.0.rsplit('.').next().unwrap_or_default();
        words(own_name).iter().any(|word| is_any(word, nouns))
    }

    /// Whether the field's own name says that it holds text: `window_label` is no duration, nor `rule_name` a document.
    pub fn is_text(self) -> bool {
        let is_name = self.0.ends_with("_name") || self.0.ends_with("_names");
        is_name || self.has_any(&TEXT)
    }

    pub fn is_sequence(self) -> bool {
        words(self.0).iter().any(|word| is_any(word, &SEQUENCES))
    }

    /// Whether the field holds an object of this kind: `kms_key_id` holds a `cryptoKeys`, and `key_prefix` does not.
    pub fn refers_to(self, kind: &str) -> bool {
        let (Some(noun), own) = (words(kind).pop(), words(self.0)) else {
            return false;
        };
        let has_any = |nouns| own.iter().any(|word| is_any(word, nouns));
        let is_other_key = is_any(&noun, &["key"]) && !has_any(&CRYPTOGRAPHY[..]);
        let head = own.iter().rfind(|word| !is_any(word, &FORMS_OF_REFERENCE));
        head.is_some_and(|word| is_any(word, &[&noun])) && !is_other_key && !has_any(&TEXT[..])
    }
}

/// The words of a name in snake, kebab or camel case, in lower case.
pub fn words(name: &str) -> Vec<String> {
    let mut spaced = String::with_capacity(name.len());
    let mut follows_lower_case = false;
    for letter in name.chars() {
        if follows_lower_case && letter.is_ascii_uppercase() {
            spaced.push(' ');
        }
        follows_lower_case = letter.is_ascii_lowercase();
        spaced.push(letter.to_ascii_lowercase());
    }
    spaced
        .split(|letter: char| !letter.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(str::to_owned)
        .collect()
}

fn is_any(word: &str, nouns: &[&str]) -> bool {
    nouns
        .iter()
        .any(|&noun| word == noun || is_plural(word, noun) || is_plural(noun, word))
}

fn is_plural(plural: &str, singular: &str) -> bool {
    matches!(plural.strip_prefix(singular), Some("s" | "es"))
        || singular
            .strip_suffix('y')
            .is_some_and(|stem| plural.strip_prefix(stem) == Some("ies"))
}
