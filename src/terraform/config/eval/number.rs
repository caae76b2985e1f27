//! Exact arithmetic. Terraform computes in binary, so a result is known only where binary is exact too.

use std::cmp::Ordering;

use hcl_edit::expr::BinaryOperator;

use crate::model::{Number, Value};

/// In lowest terms, with a positive denominator.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ratio {
    numerator: i128,
    denominator: i128,
}

impl Ratio {
    pub fn parse(text: &str) -> Option<Self> {
        let number = Number::parse(text)?;
        let (whole, fraction) = number
            .as_str()
            .split_once('.')
            .unwrap_or((number.as_str(), ""));
        Self::new(
            format!("{whole}{fraction}").parse().ok()?,
            10_i128.checked_pow(fraction.len().try_into().ok()?)?,
        )
    }

    fn new(numerator: i128, denominator: i128) -> Option<Self> {
        let (mut divisor, mut remainder) = (numerator.checked_abs()?, denominator.checked_abs()?);
        while remainder != 0 {
            (divisor, remainder) = (remainder, divisor % remainder);
        }
        let divisor = divisor * denominator.signum();
        Some(Self {
            numerator: numerator.checked_div(divisor)?,
            denominator: denominator / divisor,
        })
    }

    /// The number as a whole count of billionths, where it is one.
    pub fn billionths(self) -> Option<i128> {
        Some(self.numerator.checked_mul(1_000_000_000)?)
            .filter(|scaled| scaled % self.denominator == 0)?
            .checked_div(self.denominator)
    }

    fn compare(self, other: Self) -> Option<Ordering> {
        Some(
            self.numerator
                .checked_mul(other.denominator)?
                .cmp(&other.numerator.checked_mul(self.denominator)?),
        )
    }

    pub fn apply(self, operator: BinaryOperator, other: Self) -> Option<Value> {
        let cross = || {
            Some((
                self.numerator.checked_mul(other.denominator)?,
                other.numerator.checked_mul(self.denominator)?,
            ))
        };
        let ((left, right), common) = (cross()?, self.denominator.checked_mul(other.denominator)?);
        let result = match operator {
            BinaryOperator::Less => return Some((left < right).into()),
            BinaryOperator::LessEq => return Some((left <= right).into()),
            BinaryOperator::Greater => return Some((left > right).into()),
            BinaryOperator::GreaterEq => return Some((left >= right).into()),
            _ if common.count_ones() != 1 => return None,
            BinaryOperator::Plus => Self::new(left.checked_add(right)?, common),
            BinaryOperator::Minus => Self::new(left.checked_sub(right)?, common),
            BinaryOperator::Mul => Self::new(self.numerator.checked_mul(other.numerator)?, common),
            BinaryOperator::Div => Self::new(left, right),
            BinaryOperator::Mod => Self::new(left.checked_rem(right)?, common),
            _ => None,
        }?;
        let places = Some(result.denominator.trailing_zeros())
            .filter(|_| result.denominator.count_ones() == 1)?;
        decimal(
            result.numerator.checked_mul(5_i128.checked_pow(places)?)?,
            places,
        )
    }
}

fn decimal(digits: i128, places: u32) -> Option<Value> {
    Number::parse(&format!("{digits}e-{places}")).map(Value::Number)
}

pub fn negate(text: &str) -> Option<Value> {
    let negated = text
        .strip_prefix('-')
        .map_or_else(|| format!("-{text}"), String::from);
    Number::parse(text)
        .and(Number::parse(&negated))
        .map(Value::Number)
}

pub fn call(name: &str, arguments: &[Value]) -> Option<Value> {
    const MOST_IN_RANGE: usize = 1024;
    if let ("parseint", [Value::Text(digits), base]) = (name, arguments) {
        let base = base.as_u64().filter(|base| (2..=36).contains(base))?;
        return decimal(i128::from_str_radix(digits, base as u32).ok()?, 0);
    }
    let arguments = match (name, arguments) {
        ("sum", [Value::List(items)]) => items,
        _ => arguments,
    };
    let ratios: Vec<_> = arguments
        .iter()
        .map(|argument| Ratio::parse(argument.scalar()?))
        .collect::<Option<_>>()?;
    let whole = |ratio: &Ratio| {
        i64::try_from(ratio.numerator)
            .ok()
            .filter(|_| ratio.denominator == 1)
            .map(i128::from)
    };
    let integers = || ratios.iter().map(whole).collect::<Option<Vec<_>>>();
    let as_written =
        |position: usize| Number::parse(arguments.get(position)?.text()).map(Value::Number);
    match (name, ratios.as_slice()) {
        ("abs", [only]) if only.numerator < 0 => negate(arguments.first()?.text()),
        ("abs", [_]) => as_written(0),
        ("signum", [only]) => decimal(whole(only)?.signum(), 0),
        ("floor", [only]) => decimal(only.numerator.div_euclid(only.denominator), 0),
        ("ceil", [only]) => decimal(-(-only.numerator).div_euclid(only.denominator), 0),
        ("sum", [_, ..]) => decimal(integers()?.iter().sum(), 0),
        // Terraform takes powers in 64-bit floats.
        ("pow", [base, exponent]) => {
            let power = whole(base)?.checked_pow(whole(exponent)?.try_into().ok()?)?;
            decimal(
                Some(power).filter(|power| power.unsigned_abs() <= 1 << 53)?,
                0,
            )
        }
        ("min" | "max", [first, ..]) => {
            let wanted = if name == "min" {
                Ordering::Less
            } else {
                Ordering::Greater
            };
            let better = |best: (usize, Ratio), next: (usize, Ratio)| {
                Some(if next.1.compare(best.1)? == wanted {
                    next
                } else {
                    best
                })
            };
            as_written(
                ratios
                    .iter()
                    .copied()
                    .enumerate()
                    .try_fold((0, *first), better)?
                    .0,
            )
        }
        ("range", _) => {
            let (start, end, step) = match integers()?[..] {
                [end] => (0, end, if end < 0 { -1 } else { 1 }),
                [start, end] => (start, end, if end < start { -1 } else { 1 }),
                [start, end, step] if step != 0 && (end - start).signum() != -step.signum() => {
                    (start, end, step)
                }
                _ => return None,
            };
            let numbers = (0..)
                .map(|count| start + count * step)
                .take_while(|next| (end - next).signum() == step.signum());
            let numbers: Vec<_> = numbers.take(MOST_IN_RANGE + 1).collect();
            Some(numbers)
                .filter(|numbers| numbers.len() <= MOST_IN_RANGE)?
                .into_iter()
                .map(|next| decimal(next, 0))
                .collect()
        }
        _ => None,
    }
}
