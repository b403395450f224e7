//! Kubernetes quantities: `100m`, `1.5Gi`, `2e3`.

use std::fmt;
use std::iter::Sum;
use std::ops::Add;
use std::str::FromStr;

use k8s_openapi::apimachinery::pkg::api::resource;
use serde::{Deserialize, Deserializer};

/// An amount that is not negative, exact to a thousandth. Anything finer rounds up, as it does in the API.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Quantity {
    thousandths: u128,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0:?} is not a quantity such as 100m, 2 or 1.5Gi")]
pub struct InvalidQuantity(String);

const BINARY: [&str; 6] = ["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];
const DECIMAL: [(&str, i32); 10] =
    [("n", -9), ("u", -6), ("m", -3), ("", 0), ("k", 3), ("M", 6), ("G", 9), ("T", 12), ("P", 15), ("E", 18)];

impl Quantity {
    pub const ZERO: Self = Self { thousandths: 0 };

    pub fn from_units(units: u64) -> Self {
        Self { thousandths: u128::from(units) * 1000 }
    }

    /// Whole units, rounded up: bytes, for memory.
    pub fn units(self) -> i64 {
        i64::try_from(self.thousandths.div_ceil(1000)).unwrap_or(i64::MAX)
    }

    /// Thousandths: millicores, for CPU.
    pub fn millis(self) -> i64 {
        i64::try_from(self.thousandths).unwrap_or(i64::MAX)
    }

    pub fn saturating_sub(self, other: Self) -> Self {
        Self { thousandths: self.thousandths.saturating_sub(other.thousandths) }
    }

    /// How many times `divisor` goes into this, rounded up. `None` for a divisor of zero.
    pub fn div_ceil(self, divisor: Self) -> Option<u128> {
        (divisor != Self::ZERO).then(|| self.thousandths.div_ceil(divisor.thousandths))
    }

    fn parse(text: &str) -> Option<Self> {
        let text = text.strip_prefix('+').unwrap_or(text);
        let (number, suffix) =
            text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len()));
        let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
        let mut digits: u128 = format!("{whole}{fraction}").parse().ok()?;
        let exponent = if let Some(index) = BINARY.iter().position(|&binary| binary == suffix) {
            digits = digits.checked_mul(1 << (10 * (index + 1)))?;
            0
        } else if let Some(&(_, exponent)) = DECIMAL.iter().find(|(decimal, _)| *decimal == suffix) {
            exponent
        } else {
            suffix.strip_prefix(['e', 'E'])?.parse::<i16>().ok()?.into()
        };
        let shift = (exponent + 3).checked_sub(i32::try_from(fraction.len()).ok()?)?;
        let scale = 10_u128.checked_pow(shift.unsigned_abs())?;
        Some(Self { thousandths: if shift < 0 { digits.div_ceil(scale) } else { digits.checked_mul(scale)? } })
    }
}

impl FromStr for Quantity {
    type Err = InvalidQuantity;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Self::parse(text).ok_or_else(|| InvalidQuantity(text.to_owned()))
    }
}

impl fmt::Display for Quantity {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        if !self.thousandths.is_multiple_of(1000) {
            return write!(formatter, "{}m", self.thousandths);
        }
        let (mut amount, mut suffix) = (self.thousandths / 1000, "");
        for larger in BINARY {
            if amount == 0 || !amount.is_multiple_of(1024) {
                break;
            }
            (amount, suffix) = (amount / 1024, larger);
        }
        write!(formatter, "{amount}{suffix}")
    }
}

impl Add for Quantity {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { thousandths: self.thousandths.saturating_add(other.thousandths) }
    }
}

impl Sum for Quantity {
    fn sum<I: Iterator<Item = Self>>(amounts: I) -> Self {
        amounts.fold(Self::ZERO, Add::add)
    }
}

impl TryFrom<&resource::Quantity> for Quantity {
    type Error = InvalidQuantity;

    fn try_from(quantity: &resource::Quantity) -> Result<Self, Self::Error> {
        quantity.0.parse()
    }
}

impl From<Quantity> for resource::Quantity {
    fn from(quantity: Quantity) -> Self {
        Self(quantity.to_string())
    }
}

impl<'de> Deserialize<'de> for Quantity {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match serde_json::Value::deserialize(deserializer)? {
            serde_json::Value::String(text) => text.parse(),
            other => other.to_string().parse(),
        }
        .map_err(serde::de::Error::custom)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_notation_is_read() {
        let cases = [
            ("100m", 100),
            ("0.1", 100),
            (".5", 500),
            ("+2", 2000),
            ("1.5Ki", 1_536_000),
            ("1k", 1_000_000),
            ("2e3", 2_000_000),
            ("1E-3", 1),
            ("1n", 1),
            ("0", 0),
        ];
        for (text, millis) in cases {
            assert_eq!(text.parse::<Quantity>().unwrap().millis(), millis, "{text}");
        }
    }

    #[test]
    fn anything_else_is_refused() {
        for text in ["", "Mi", "1MB", "1K", "-1", "1.2.3", "1 Gi", "1e999", "1e"] {
            assert!(text.parse::<Quantity>().is_err(), "{text}");
        }
    }

    proptest::proptest! {
        #[test]
        fn what_is_printed_reads_back(amount: u32, shift in 0..40_u32, whole: bool) {
            let quantity = Quantity { thousandths: (u128::from(amount) << shift) * if whole { 1000 } else { 1 } };
            proptest::prop_assert_eq!(quantity.to_string().parse(), Ok(quantity));
        }
    }
}
