//! Figures, as Markdown.

pub type Figures = Vec<(&'static str, f64)>;

pub fn heading(columns: &[&str]) {
    row("", columns.iter().map(ToString::to_string));
    row("---", columns.iter().map(|_| "---".into()));
}

pub fn row(name: &str, cells: impl IntoIterator<Item = String>) {
    println!("| {name} | {} |", cells.into_iter().collect::<Vec<_>>().join(" | "));
}

/// A column for each run.
pub fn side_by_side(columns: &[&str], runs: &[Figures]) {
    heading(columns);
    for (index, (name, _)) in runs[0].iter().enumerate() {
        row(name, runs.iter().map(|run| number(run[index].1)));
    }
}

/// Runs two contenders in turn, and gives each figure's medians with the ratio of the second to the first.
pub fn compare<T: Copy>(names: [&str; 2], contenders: [T; 2], rounds: usize, measure: impl Fn(T) -> Figures) {
    let rounds: Vec<_> = (0..rounds).map(|_| contenders.map(&measure)).collect();
    heading(&[names[0], names[1], "ratio"]);
    for (index, (name, _)) in rounds[0][0].iter().enumerate() {
        let samples = [0, 1].map(|which| rounds.iter().map(|round| round[which][index].1).collect::<Vec<_>>());
        let [first, second] = samples.clone().map(median);
        row(name, samples.map(spread).into_iter().chain([number(second / first)]));
    }
}

pub fn number(value: f64) -> String {
    if value < 10.0 { format!("{value:.2}") } else { format!("{value:.1}") }
}

/// The median, and then the least and the most.
pub fn spread(values: Vec<f64>) -> String {
    if let [only] = values[..] {
        return number(only);
    }
    let [least, most] = [f64::min, f64::max].map(|pick| values.iter().copied().fold(values[0], pick));
    format!("{} ({}–{})", number(median(values)), number(least), number(most))
}

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
