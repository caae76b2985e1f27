use std::fmt::{self, Write};
use std::str::FromStr;

use compact_str::CompactString;
use serde::{Serialize, Serializer};

/// `module.net["eu"].vcd_vapp.web[0]`: one instance or, without a key, perhaps a whole resource.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Address {
    pub module: ModulePath,
    pub mode: Mode,
    pub type_name: CompactString,
    pub name: CompactString,
    pub key: Option<InstanceKey>,
}

/// Empty for the root module.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ModulePath(pub Vec<ModuleStep>);

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ModuleStep {
    pub name: CompactString,
    pub key: Option<InstanceKey>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Mode {
    Managed,
    Data,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum InstanceKey {
    Index(u64),
    Name(CompactString),
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("not a Terraform address")]
pub struct BadAddress;

impl Address {
    /// The address as its own module writes it.
    pub fn local(&self) -> Self {
        Self {
            module: ModulePath::default(),
            ..self.clone()
        }
    }

    /// A resource that gains or loses `count` keeps its object, and 0.11 gives no index where `count` is 1.
    pub fn twin(&self) -> Option<Self> {
        let key = match self.key {
            None => Some(InstanceKey::Index(0)),
            Some(InstanceKey::Index(0)) => None,
            Some(_) => return None,
        };
        Some(Self {
            key,
            ..self.clone()
        })
    }

    /// The block that declares this instance: the address without any key.
    pub fn block(&self) -> Self {
        let steps = self.module.0.iter().map(|step| ModuleStep {
            name: step.name.clone(),
            key: None,
        });
        Self {
            module: ModulePath(steps.collect()),
            key: None,
            ..self.clone()
        }
    }
}

impl FromStr for Address {
    type Err = BadAddress;

    fn from_str(text: &str) -> Result<Self, BadAddress> {
        let segments = segments(text).ok_or(BadAddress)?;
        let [
            front @ ..,
            ModuleStep {
                name: type_name,
                key: None,
            },
            last,
        ] = segments.as_slice()
        else {
            return Err(BadAddress);
        };
        let (front, mode) = match front {
            [modules @ .., ModuleStep { name, key: None }]
                if front.len() % 2 == 1 && name == "data" =>
            {
                (modules, Mode::Data)
            }
            _ => (front, Mode::Managed),
        };
        if type_name == "module" {
            return Err(BadAddress);
        }
        let (type_name, name, key) = (type_name.clone(), last.name.clone(), last.key.clone());
        Ok(Self {
            module: modules(front)?,
            mode,
            type_name,
            name,
            key,
        })
    }
}

impl FromStr for ModulePath {
    type Err = BadAddress;

    fn from_str(text: &str) -> Result<Self, BadAddress> {
        if text.is_empty() {
            Ok(Self::default())
        } else {
            modules(&segments(text).ok_or(BadAddress)?)
        }
    }
}

fn modules(segments: &[ModuleStep]) -> Result<ModulePath, BadAddress> {
    let steps = segments.chunks(2).map(|pair| match pair {
        [ModuleStep { name, key: None }, step] if name == "module" => Ok(step.clone()),
        _ => Err(BadAddress),
    });
    steps.collect::<Result<_, _>>().map(ModulePath)
}

/// Scans `name[key].name…`. A key may hold dots, brackets and quotes, so splitting will not do.
fn segments(mut text: &str) -> Option<Vec<ModuleStep>> {
    let mut segments = Vec::new();
    loop {
        let end = text
            .find(|c: char| !c.is_alphanumeric() && !"_-".contains(c))
            .unwrap_or(text.len());
        let (name, rest) = text.split_at(end);
        let (key, rest) = match InstanceKey::scan(rest) {
            Some((key, rest)) => (Some(key), rest),
            None => (None, rest),
        };
        segments.push(ModuleStep {
            name: Some(name).filter(|name| !name.is_empty())?.into(),
            key,
        });
        if rest.is_empty() {
            return Some(segments);
        }
        text = rest.strip_prefix('.')?;
    }
}

impl InstanceKey {
    /// Any text as an HCL string, with its templates escaped.
    pub fn quoted(text: &str) -> String {
        let key = Self::Name(text.into()).to_string();
        key[1..key.len() - 1].to_owned()
    }

    /// Reads `[0]` or `["name"]` from the start of `text`, and gives what follows it too.
    pub fn scan(text: &str) -> Option<(Self, &str)> {
        let text = text.strip_prefix('[')?;
        let Some(mut rest) = text.strip_prefix('"') else {
            let (digits, rest) = text.split_once(']')?;
            return Some((Self::Index(digits.parse().ok()?), rest));
        };
        let mut name = CompactString::default();
        while !rest.starts_with('"') {
            let (next, length) = unescape(rest)?;
            name.push(next);
            rest = rest.get(length..)?;
        }
        Some((Self::Name(name), rest.strip_prefix("\"]")?))
    }
}

/// The first character of a quoted key, and how many bytes spell it.
fn unescape(text: &str) -> Option<(char, usize)> {
    let code = |digits: usize| {
        let code = u32::from_str_radix(text.get(2..2 + digits)?, 16).ok()?;
        Some((char::from_u32(code)?, 2 + digits))
    };
    match text.as_bytes() {
        [b'\\', b'n', ..] => Some(('\n', 2)),
        [b'\\', b'r', ..] => Some(('\r', 2)),
        [b'\\', b't', ..] => Some(('\t', 2)),
        [b'\\', b'u', ..] => code(4),
        [b'\\', b'U', ..] => code(8),
        [b'\\', escaped @ (b'"' | b'\\'), ..]
        | [escaped @ b'$', b'$', b'{', ..]
        | [escaped @ b'%', b'%', b'{', ..] => Some((char::from(*escaped), 2)),
        [b'\\', ..] => None,
        _ => text.chars().next().map(|next| (next, next.len_utf8())),
    }
}

impl fmt::Display for InstanceKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = match self {
            Self::Index(index) => return write!(f, "[{index}]"),
            Self::Name(name) => name,
        };
        f.write_str("[\"")?;
        for (position, next) in name.char_indices() {
            match next {
                '"' | '\\' | '\n' | '\r' | '\t' => write!(f, "{}", next.escape_default())?,
                '$' | '%' if name[position + 1..].starts_with('{') => write!(f, "{next}{next}")?,
                _ if next.is_control() => write!(f, "\\u{:04x}", u32::from(next))?,
                _ => f.write_char(next)?,
            }
        }
        f.write_str("\"]")
    }
}

impl fmt::Display for ModuleStep {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "module.{}", self.name)?;
        self.key.iter().try_for_each(|key| key.fmt(f))
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.module
            .0
            .iter()
            .try_for_each(|step| write!(f, "{step}."))?;
        let mode = if self.mode == Mode::Data { "data." } else { "" };
        write!(f, "{mode}{}.{}", self.type_name, self.name)?;
        self.key.iter().try_for_each(|key| key.fmt(f))
    }
}

impl Serialize for Address {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn addresses_print_as_they_were_read() {
        for text in [
            "a.data",
            "data.a.b[0]",
            r#"a.b["0"]"#,
            r#"module.data["a\"].b"].module.module[1].data.a.b["$${x}\n東京"]"#,
        ] {
            assert_eq!(text.parse::<Address>().unwrap().to_string(), text);
        }
    }

    #[test]
    fn other_text_is_no_address() {
        for text in [
            "", "a", "module.a", "a.b.c", "a[0].b", "a.b[", "a.b[\"x]", "a..b", "a.b[-1]",
        ] {
            assert_eq!(text.parse::<Address>(), Err(BadAddress), "{text}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_key_survives_printing(key in r#"[$%{}"\\\].a\n\x01é]{0,8}"#) {
            let key = Some(InstanceKey::Name(key.into()));
            let module = ModulePath(vec![ModuleStep { name: "m".into(), key: key.clone() }]);
            let address = Address { module, key, .."a.b".parse().unwrap() };
            prop_assert_eq!(address.to_string().parse(), Ok(address));
        }

        #[test]
        fn what_parses_prints_to_the_same_address(text in r#"(module\.a)?[ab.\[\]"\\0u$]{0,12}"#) {
            if let Ok(address) = text.parse::<Address>() {
                prop_assert_eq!(address.to_string().parse(), Ok(address));
            }
        }
    }
}
