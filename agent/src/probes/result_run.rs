//! Turns a probe's results into verdicts: it takes so many in a row to change one.

use k8s_openapi::api::core::v1::Probe;

pub struct ResultRun {
    successes_needed: i32,
    failures_needed: i32,
    verdict: Option<bool>,
    last: bool,
    in_a_row: i32,
}

impl ResultRun {
    pub fn new(probe: &Probe, verdict: Option<bool>) -> Self {
        let threshold = |field: Option<i32>, default| field.filter(|&count| count > 0).unwrap_or(default);
        Self {
            successes_needed: threshold(probe.success_threshold, 1),
            failures_needed: threshold(probe.failure_threshold, 3),
            verdict,
            last: false,
            in_a_row: 0,
        }
    }

    /// The new verdict, if this result changes it.
    pub fn count(&mut self, passed: bool) -> Option<bool> {
        self.in_a_row = if passed == self.last { self.in_a_row.saturating_add(1) } else { 1 };
        self.last = passed;
        let needed = if passed { self.successes_needed } else { self.failures_needed };
        (self.in_a_row >= needed && self.verdict.replace(passed) != Some(passed)).then_some(passed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_full_run_changes_the_verdict() {
        let mut result_run = ResultRun::new(&Probe { success_threshold: Some(2), ..Default::default() }, Some(false));
        let sign = |verdict| match verdict {
            Some(true) => '+',
            Some(false) => '-',
            None => ' ',
        };
        let verdicts: String = "---+-+++--+----".chars().map(|result| sign(result_run.count(result == '+'))).collect();
        assert_eq!(verdicts, "      +      - ");
    }
}
