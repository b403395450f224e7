//! Why a pod, or one step of running it, has failed.

use std::fmt::Display;

pub const EVICTED: &str = "Evicted";

/// A reason in the kubelet's words, and a sentence.
#[derive(Debug, Clone, PartialEq)]
pub struct Failure {
    pub reason: String,
    pub message: String,
}

impl Failure {
    pub fn new(reason: impl Into<String>, message: impl Display) -> Self {
        Self { reason: reason.into(), message: format!("{message:#}") }
    }
}
