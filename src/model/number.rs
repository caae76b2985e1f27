use std::fmt;

use compact_str::{ToCompactString, format_compact};
use ecow::{EcoString, eco_format};

/// A decimal in its one canonical spelling, so that `1` equals `1.0` and IDs past 2^53 stay exact.
///
/// Its string is narrower than a text's, which lets a `Value` be no wider than a text.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Number(EcoString);

/// Beyond this many zeros, a number keeps its exponent: `1e999999999` must not fill the memory.
const MOST_ZEROS: i64 = 64;

impl Number {
    pub fn parse(text: &str) -> Option<Self> {
        let (sign, unsigned) = text
            .strip_prefix('-')
            .map_or(("", text), |rest| ("-", rest));
        let (mantissa, exponent) = match unsigned.split_once(['e', 'E']) {
            Some((mantissa, exponent)) => (mantissa, i64::from(exponent.parse::<i32>().ok()?)),
            None => (unsigned, 0),
        };
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let all = format_compact!("{whole}{fraction}");
        if all.is_empty() || !all.bytes().all(|byte| byte.is_ascii_digit()) {
            return None;
        }
        let unpadded = all.trim_start_matches('0');
        let digits = unpadded.trim_end_matches('0');
        if digits.is_empty() {
            return Some(Self::from(0_u64));
        }
        let scale = exponent - fraction.len() as i64 + (unpadded.len() - digits.len()) as i64;
        let point = digits.len() as i64 + scale;
        let zeros = |count: i64| "0".repeat(count as usize);
        Some(Self(if scale > MOST_ZEROS || point < -MOST_ZEROS {
            eco_format!("{sign}{digits}e{scale}")
        } else if scale >= 0 {
            eco_format!("{sign}{digits}{}", zeros(scale))
        } else if point > 0 {
            let (whole, fraction) = digits.split_at(point as usize);
            eco_format!("{sign}{whole}.{fraction}")
        } else {
            eco_format!("{sign}0.{}{digits}", zeros(-point))
        }))
    }

    /// A number of a JSON document in a text, which equals no other spelling of itself.
    pub fn as_written(text: &str) -> Self {
        Self(text.into())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl From<u64> for Number {
    fn from(number: u64) -> Self {
        Self(number.to_compact_string().as_str().into())
    }
}

impl From<i64> for Number {
    fn from(number: i64) -> Self {
        Self(number.to_compact_string().as_str().into())
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_number_meet() {
        for (text, canonical) in [
            ("1.0", "1"),
            ("007", "7"),
            ("-0.0", "0"),
            ("1.5e3", "1500"),
            ("125e-2", "1.25"),
            ("0.00893", "0.00893"),
            ("18446744073709551617", "18446744073709551617"),
            ("10e999999998", "1e999999999"),
        ] {
            assert_eq!(Number::parse(text).unwrap().as_str(), canonical);
        }
    }

    #[test]
    fn other_text_is_no_number() {
        for text in [
            "",
            "-",
            ".",
            "1e",
            "0x10",
            "1.2.3",
            "NaN",
            " 1",
            "1e99999999999",
        ] {
            assert_eq!(Number::parse(text), None, "{text}");
        }
    }
}
