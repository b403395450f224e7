//! Durations as Go writes them: `90s`, `1h30m`, `8760h0m0s`.

use std::str::FromStr;
use std::{fmt, time};

use crate::fault::Fault;

const SECOND: u128 = 1_000_000_000;
const UNITS: [(&str, u128); 8] = [
    ("ns", 1),
    ("us", 1_000),
    ("µs", 1_000),
    ("μs", 1_000),
    ("ms", 1_000_000),
    ("s", SECOND),
    ("m", 60 * SECOND),
    ("h", 3600 * SECOND),
];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Duration(pub time::Duration);

impl Duration {
    pub const fn seconds(seconds: u64) -> Self {
        Self(time::Duration::from_secs(seconds))
    }

    pub const fn minutes(minutes: u64) -> Self {
        Self::seconds(minutes * 60)
    }

    pub const fn hours(hours: u64) -> Self {
        Self::minutes(hours * 60)
    }

    pub const fn is_zero(self) -> bool {
        self.0.is_zero()
    }
}

impl From<Duration> for time::Duration {
    fn from(duration: Duration) -> Self {
        duration.0
    }
}

impl FromStr for Duration {
    type Err = Fault;

    fn from_str(text: &str) -> Result<Self, Fault> {
        // Go counts nanoseconds in an i64, and must be able to read what we pass on.
        let nanoseconds = nanoseconds(text).and_then(|total| i64::try_from(total).ok());
        nanoseconds.map(|total| Self(time::Duration::from_nanos(total.unsigned_abs()))).ok_or_else(|| {
            let days = text.strip_suffix('d').and_then(|days| days.parse::<u16>().ok());
            Fault::new(format!("{text:?} is not a duration")).help(match days {
                Some(days) => format!("the largest unit is the hour: write {}h", u32::from(days) * 24),
                None => "write numbers with the units h, m and s, such as 90s or 1h30m, up to 290 years".into(),
            })
        })
    }
}

fn nanoseconds(text: &str) -> Option<u128> {
    let numeric = |c: char| c.is_ascii_digit() || c == '.';
    let mut rest = text.strip_prefix('+').unwrap_or(text);
    if rest == "0" {
        return Some(0);
    }
    let mut total = 0u128;
    loop {
        let (number, after) = rest.split_at(rest.find(|c| !numeric(c))?);
        let (unit, after) = after.split_at(after.find(numeric).unwrap_or(after.len()));
        let (_, size) = UNITS.iter().find(|(name, _)| *name == unit)?;
        let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
        let digits: u128 = format!("{whole}{fraction}").parse().ok()?;
        let scale = 10u128.checked_pow(fraction.len().try_into().ok()?)?;
        total = total.checked_add(digits.checked_mul(*size)? / scale)?;
        if after.is_empty() {
            return Some(total);
        }
        rest = after;
    }
}

impl fmt::Display for Duration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let total = self.0.as_secs();
        let seconds = time::Duration::new(total % 60, self.0.subsec_nanos());
        match (total / 3600, total / 60 % 60) {
            (0, 0) if total == 0 && !self.is_zero() => return write!(f, "{seconds:?}"),
            (0, 0) => {}
            (0, minutes) => write!(f, "{minutes}m")?,
            (hours, minutes) => write!(f, "{hours}h{minutes}m")?,
        }
        let exact = format!("{}.{:09}", seconds.as_secs(), seconds.subsec_nanos());
        write!(f, "{}s", exact.trim_end_matches('0').trim_end_matches('.'))
    }
}

serde_as_text!(Duration);

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn durations_are_written_as_go_writes_them() {
        let cases = [
            ("0", "0s"),
            ("90s", "1m30s"),
            ("1.5h", "1h30m0s"),
            ("8760h", "8760h0m0s"),
            (".25s", "250ms"),
            ("10s", "10s"),
        ];
        for (given, written) in cases {
            assert_eq!(given.parse::<Duration>().unwrap().to_string(), written);
        }
    }

    #[test]
    fn other_notations_are_refused() {
        for text in ["", "5", "h", "-1s", "1 h", "1.2.3s", "1w", "9999999h"] {
            assert!(text.parse::<Duration>().is_err(), "{text}");
        }
        assert!("365d".parse::<Duration>().unwrap_err().to_string().ends_with("write 8760h"));
    }

    proptest! {
        #[test]
        fn what_is_written_reads_back(nanoseconds in 0..i64::MAX.unsigned_abs(), shift in 0..63) {
            let duration = Duration(time::Duration::from_nanos(nanoseconds >> shift));
            prop_assert_eq!(duration.to_string().parse(), Ok(duration));
        }
    }
}
