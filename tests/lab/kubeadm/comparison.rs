//! Finds where two values differ, and holds each difference against the manual.

use std::collections::BTreeSet;

use serde_json::{Value, json};

const MANUAL: &str = include_str!("../../../docs/kubeadm.md");

/// A difference that is meant.
pub struct Allowance {
    /// The first cell of its row in the manual's table.
    pub row: &'static str,
    /// Its path, in which `*` stands for any text.
    pub at: &'static str,
    /// Whether kubeadm's value and nodectl's differ in the way that is meant. What is absent is null.
    pub when: fn(&Value, &Value) -> bool,
}

pub fn added(kubeadm: &Value, _: &Value) -> bool {
    kubeadm.is_null()
}

pub fn dropped(_: &Value, nodectl: &Value) -> bool {
    nodectl.is_null()
}

/// Whether nodectl leaves out what says nothing: a field that Go writes only because it has no way to omit it.
pub fn dropped_zero(kubeadm: &Value, nodectl: &Value) -> bool {
    let is_zero = match kubeadm {
        Value::Object(fields) => fields.values().all(|value| dropped_zero(value, &Value::Null)),
        scalar => [json!(null), json!(0), json!(false), json!(""), json!("0"), json!("0s")].contains(scalar),
    };
    is_zero && nodectl.is_null()
}

pub struct Comparison {
    /// Each with whether it has been needed.
    allowances: Vec<(&'static Allowance, bool)>,
    unexplained: Vec<String>,
}

impl Comparison {
    pub fn allowing(allowances: impl IntoIterator<Item = &'static Allowance>) -> Self {
        Self { allowances: allowances.into_iter().map(|allowance| (allowance, false)).collect(), unexplained: vec![] }
    }

    pub fn compare(&mut self, path: &str, [kubeadm, nodectl]: &[Value; 2]) {
        self.walk(path, kubeadm, nodectl);
    }

    #[track_caller]
    pub fn finish(self) {
        let complaints = self.complaints();
        assert!(complaints.is_empty(), "{}", complaints.join("\n"));
    }

    fn walk(&mut self, path: &str, kubeadm: &Value, nodectl: &Value) {
        match (kubeadm, nodectl) {
            _ if kubeadm == nodectl => {}
            (Value::Object(theirs), Value::Object(ours)) => {
                for key in theirs.keys().chain(ours.keys()).collect::<BTreeSet<_>>() {
                    self.walk(&format!("{path} {key}"), &kubeadm[key], &nodectl[key]);
                }
            }
            (Value::Array(theirs), Value::Array(ours)) if theirs.len() == ours.len() && theirs[0].is_object() => {
                for (index, (theirs, ours)) in theirs.iter().zip(ours).enumerate() {
                    self.walk(&format!("{path} {index}"), theirs, ours);
                }
            }
            _ => {
                let fits = |allowance: &Allowance| matches(allowance.at, path) && (allowance.when)(kubeadm, nodectl);
                match self.allowances.iter_mut().find(|(allowance, _)| fits(allowance)) {
                    Some((_, is_needed)) => *is_needed = true,
                    None => self.unexplained.push(format!("{path}: kubeadm has {kubeadm}, nodectl {nodectl}")),
                }
            }
        }
    }

    fn complaints(self) -> Vec<String> {
        let mut complaints = self.unexplained;
        for (Allowance { row, at, .. }, is_needed) in self.allowances {
            if !MANUAL.lines().any(|line| line.starts_with(&format!("| {row} |"))) {
                complaints.push(format!("docs/kubeadm.md has no row {row:?}"));
            }
            if !is_needed {
                complaints.push(format!("nothing needs the allowance for {at:?}"));
            }
        }
        complaints
    }
}

fn matches(pattern: &str, text: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else { return pattern == text };
    let ends = |text: &str| (0..=text.len()).filter_map(|index| text.get(index..)).any(|end| matches(rest, end));
    text.strip_prefix(start).is_some_and(ends)
}

#[test]
fn only_a_difference_that_is_listed_and_present_passes() {
    const LISTED: Allowance = Allowance { row: "request rate", at: "* qps", when: added };
    const UNLISTED: Allowance = Allowance { row: "whim", ..LISTED };
    let complaints = |allowance, values| {
        let mut comparison = Comparison::allowing([allowance]);
        comparison.compare("pod", &values);
        comparison.complaints().join("; ")
    };
    assert_eq!(complaints(&LISTED, [json!({}), json!({"qps": 1})]), "");
    assert_eq!(complaints(&UNLISTED, [json!({}), json!({"qps": 1})]), r#"docs/kubeadm.md has no row "whim""#);
    assert_eq!(complaints(&LISTED, [json!({}), json!({})]), r#"nothing needs the allowance for "* qps""#);
    assert!(complaints(&LISTED, [json!({"qps": 2}), json!({"qps": 1})]).starts_with("pod qps: kubeadm has 2"));
    assert_eq!(
        complaints(&LISTED, [json!({"a": [{"b": [1, 2]}]}), json!({"a": [{"b": [2, 1]}], "qps": 1})]),
        "pod a 0 b: kubeadm has [1,2], nodectl [2,1]"
    );
}
