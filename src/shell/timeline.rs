//! Where a run's time went: a bar for each phase, and below it one for each thing that the phase waited for.

use jiff::Timestamp;
use nodectl_phases::runner::Span;

const WIDTH: f64 = 50.0;

pub struct Timeline {
    began: Timestamp,
    phases: Vec<Phase>,
}

struct Phase {
    name: &'static str,
    span: Span,
    parts: Vec<(String, Span)>,
}

impl Timeline {
    pub fn starting(began: Timestamp) -> Self {
        Self { began, phases: Vec::new() }
    }

    /// A phase's bar covers those of all its children.
    pub fn add(&mut self, name: &'static str, part: Option<String>, span: Span) {
        if self.phases.last().is_none_or(|phase| phase.name != name) {
            self.phases.push(Phase { name, span: Span { from: span.to, to: span.to }, parts: Vec::new() });
        }
        let Some(phase) = self.phases.last_mut() else { return };
        match part {
            Some(part) => phase.parts.push((part, span)),
            None => phase.span = Span { from: phase.span.from.min(span.from), to: phase.span.to.max(span.to) },
        }
    }

    pub fn lines(&self) -> Vec<String> {
        // A component may have been running since long before.
        let seconds = |time: Timestamp| time.duration_since(self.began).as_secs_f64().max(0.0);
        let whole = self.phases.iter().map(|phase| seconds(phase.span.to)).fold(0.001, f64::max);
        let line = |name: &str, span: Span| {
            let [from, to] = [span.from, span.to].map(seconds);
            let [left, right] = [from, to].map(|time| (time / whole * WIDTH).round() as usize);
            let bar = if right > left { "█".repeat(right - left) } else { "▏".into() };
            format!("{from:6.2} {to:6.2}  {name:<28}{}{bar}", " ".repeat(left))
        };
        let mut lines = vec![format!("{:>6} {:>6}  seconds", "from", "to")];
        for phase in &self.phases {
            lines.push(line(phase.name, phase.span));
            lines.extend(phase.parts.iter().map(|(part, span)| line(&format!("  {part}"), *span)));
        }
        lines
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn children_share_a_bar_and_parts_get_their_own() {
        let at = |second| Timestamp::from_second(second).unwrap();
        let mut timeline = Timeline::starting(at(100));
        let spans = [
            ("certs", None, 100, 101),
            ("certs", None, 101, 102),
            ("wait", Some("etcd"), 7, 104),
            ("wait", None, 102, 150),
            ("show", None, 150, 150),
        ];
        for (phase, part, from, to) in spans {
            timeline.add(phase, part.map(String::from), Span { from: at(from), to: at(to) });
        }
        let row = |times: &str, name: &str, bar: String| format!("{times}  {name:<28}{bar}");
        let expected = [
            row("  0.00   2.00", "certs", "██".into()),
            row("  2.00  50.00", "wait", format!("  {}", "█".repeat(48))),
            row("  0.00   4.00", "  etcd", "████".into()),
            row(" 50.00  50.00", "show", format!("{}▏", " ".repeat(50))),
        ];
        assert_eq!(timeline.lines()[1..], expected);
    }
}
