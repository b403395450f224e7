//! Errors for the operator: what failed, where, the evidence, and what to do next.

use std::collections::HashSet;
use std::fmt;

use serde::{Deserialize, Serialize};

const HELP: &str = "\nhelp: ";
/// More of a misspelt name is not worth the time that comparing takes.
const LONGEST_NAME: usize = 100;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Fault {
    pub message: String,
    /// A file, with line and column where they are known.
    pub place: Option<String>,
    /// What another program said, such as the end of its log.
    pub evidence: Vec<String>,
    pub help: Option<String>,
}

impl Fault {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), ..Self::default() }
    }

    /// Takes apart again a fault that was passed on as text, as serde and `anyhow` do.
    pub fn from_text(text: &str) -> Self {
        match text.split_once(HELP) {
            Some((message, help)) => Self::new(message).help(help),
            None => Self::new(text),
        }
    }

    pub fn at(self, place: impl fmt::Display) -> Self {
        Self { place: Some(place.to_string()), ..self }
    }

    pub fn evidence(self, evidence: Vec<String>) -> Self {
        Self { evidence, ..self }
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// Says what the fault is about, such as a field or a flag.
    pub fn about(self, subject: impl fmt::Display) -> Self {
        Self { message: format!("{subject}: {}", self.message), ..self }
    }

    /// Points to the nearest of `known`, or lists them when none is near.
    pub fn suggest<'a>(self, given: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        let known: Vec<_> = known.into_iter().collect();
        let given = given.chars().take(LONGEST_NAME).collect::<String>().to_lowercase();
        let likeness = |name: &str| strsim::jaro_winkler(&name.to_lowercase(), &given);
        match known.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
            Some(nearest) if likeness(nearest) > 0.85 => self.help(format!("did you mean {nearest}?")),
            Some(_) => self.help(format!("use one of {}", known.join(", "))),
            None => self,
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        self.place.iter().try_for_each(|place| write!(f, "\n  --> {place}"))?;
        self.evidence.iter().try_for_each(|line| write!(f, "\n  | {line}"))?;
        self.help.iter().try_for_each(|help| write!(f, "{HELP}{help}"))
    }
}

impl std::error::Error for Fault {}

/// Several faults, reported together so that one run shows all that there is to mend.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Faults(pub Vec<Fault>);

impl Faults {
    pub fn push(&mut self, fault: Fault) {
        if !self.0.contains(&fault) {
            self.0.push(fault);
        }
    }

    /// The value of `result`, or nothing once its fault is noted.
    pub fn keep<T>(&mut self, result: Result<T, Fault>) -> Option<T> {
        result.map_err(|fault| self.push(fault)).ok()
    }

    pub fn into_result(self) -> Result<(), Self> {
        if self.0.is_empty() { Ok(()) } else { Err(self) }
    }
}

impl From<Fault> for Faults {
    fn from(fault: Fault) -> Self {
        Self(vec![fault])
    }
}

impl Extend<Fault> for Faults {
    fn extend<I: IntoIterator<Item = Fault>>(&mut self, faults: I) {
        let mut seen: HashSet<_> = self.0.iter().cloned().collect();
        self.0.extend(faults.into_iter().filter(|fault| seen.insert(fault.clone())));
    }
}

impl fmt::Display for Faults {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.iter().map(Fault::to_string).collect::<Vec<_>>().join("\n\n"))
    }
}

impl std::error::Error for Faults {}
