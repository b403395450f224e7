//! The query of a request for logs: `PodLogOptions`, read as the kubelet reads it.

use http::StatusCode;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Deserializer};

use super::Refusal;
use crate::logs::{Selection, Stream};

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Options {
    #[serde(deserialize_with = "switch")]
    pub follow: bool,
    #[serde(deserialize_with = "switch")]
    pub previous: bool,
    #[serde(deserialize_with = "switch")]
    timestamps: bool,
    since_seconds: Option<i64>,
    since_time: Option<Timestamp>,
    tail_lines: Option<i64>,
    /// The older name of `tailLines`, which may also be `all`.
    tail: Option<String>,
    limit_bytes: Option<i64>,
    stream: Option<String>,
}

impl Options {
    pub fn selection(&self, now: Timestamp) -> Result<Selection, Refusal> {
        let invalid = |why: &str| (StatusCode::UNPROCESSABLE_ENTITY, why.to_owned());
        let at_least = |least, name, number: Option<i64>| match number {
            Some(number) if number < least => Err(invalid(&format!("{name} must be at least {least}"))),
            number => Ok(number.map(i64::unsigned_abs)),
        };
        let tail_lines = match self.tail.as_deref() {
            None | Some("") => self.tail_lines,
            Some("all") => None,
            Some(text) => Some(text.parse().map_err(|error| (StatusCode::BAD_REQUEST, format!("tail: {error}")))?),
        };
        let stream = match self.stream.as_deref() {
            None | Some("All") => None,
            Some("Stdout") => Some(Stream::Stdout),
            Some("Stderr") => Some(Stream::Stderr),
            Some(_) => return Err(invalid("stream must be All, Stdout or Stderr")),
        };
        if stream.and(tail_lines).is_some() {
            return Err(invalid("tailLines cannot be combined with a single stream"));
        }
        if at_least(1, "sinceSeconds", self.since_seconds)?.and(self.since_time).is_some() {
            return Err(invalid("at most one of sinceTime and sinceSeconds may be given"));
        }
        let ago = |seconds| now.checked_sub(SignedDuration::from_secs(seconds)).ok();
        Ok(Selection {
            tail_lines: at_least(0, "tailLines", tail_lines)?,
            since: self.since_time.or(self.since_seconds.and_then(ago)),
            limit_bytes: at_least(1, "limitBytes", self.limit_bytes)?.and_then(|bytes| bytes.try_into().ok()),
            timestamps: self.timestamps,
            stream,
        })
    }
}

/// In Kubernetes' queries, everything but `0` and `false` is true.
fn switch<'de, D: Deserializer<'de>>(deserializer: D) -> Result<bool, D::Error> {
    String::deserialize(deserializer).map(|text| text != "0" && !text.eq_ignore_ascii_case("false"))
}

#[cfg(test)]
mod tests {
    use axum::extract::Query;

    use super::*;

    fn select(query: &str) -> Result<Selection, u16> {
        let options = Query::<Options>::try_from_uri(&format!("/?{query}").parse().unwrap());
        let options = options.map_err(|rejection| rejection.status().as_u16())?;
        options.selection(Timestamp::UNIX_EPOCH).map_err(|(status, _)| status.as_u16())
    }

    #[test]
    fn a_bad_query_gets_the_kubelets_code() {
        for query in ["tailLines=x", "tail=x", "sinceTime=x"] {
            assert_eq!(select(query).err(), Some(400), "{query}");
        }
        let both = "sinceSeconds=1&sinceTime=2020-01-01T00:00:00Z";
        for query in ["tailLines=-1", "limitBytes=0", "sinceSeconds=0", both, "stream=x", "stream=Stdout&tail=1"] {
            assert_eq!(select(query).err(), Some(422), "{query}");
        }
    }

    #[test]
    fn every_spelling_is_understood() {
        assert_eq!(select("tail=3").unwrap().tail_lines, Some(3));
        assert_eq!(select("tail=all&tailLines=3").unwrap().tail_lines, None);
        assert!(select("timestamps=1").unwrap().timestamps);
        assert!(!select("timestamps=False").unwrap().timestamps);
        assert_eq!(select("sinceSeconds=5").unwrap().since, Timestamp::from_second(-5).ok());
        assert_eq!(select(&format!("sinceSeconds={}", i64::MAX)).unwrap().since, None);
    }
}
