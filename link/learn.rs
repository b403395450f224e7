//! Prints `cold.ld`: patterns that match much of the code that an agent has not run, and none that it has.
//!
//! Each line of its input is a function: whether it ran, its size in hex, its symbol, and that demangled.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap, HashSet};
use std::io::stdin;

/// A pattern that moves fewer bytes is not worth its line.
const SMALLEST_GAIN: usize = 600;
/// Names deep inside a type's parameters seldom tell two functions apart.
const MOST_NAMES: usize = 14;

/// Names in the order in which a symbol has them, and as it spells them. Rust puts the length in front of each.
type Pattern<'a> = Vec<&'a str>;

struct Function<'a> {
    has_run: bool,
    size: usize,
    symbol: &'a str,
    names: Pattern<'a>,
}

fn main() -> std::io::Result<()> {
    let input = std::io::read_to_string(stdin())?;
    let (hot, cold): (Vec<_>, Vec<_>) = input.lines().filter_map(Function::parse).partition(|it| it.has_run);
    let mut lines: Vec<_> = choose(&hot, &cold).iter().map(|pattern| pattern.join("*")).collect();
    lines.sort_by_cached_key(|line| (line.replace(|it: char| it.is_ascii_digit(), ""), line.clone()));

    println!("/* Written by scripts/cold-code. docs/performance.md says what it is for. */");
    println!("SECTIONS {{ .text.cold : {{ *(");
    lines.iter().for_each(|line| println!(".text.*{line}*"));
    println!(") }} }} INSERT AFTER .text;");
    Ok(())
}

/// Takes again and again the pattern that matches the most bytes that none before it has.
fn choose<'a>(hot: &[Function<'a>], cold: &[Function<'a>]) -> Vec<Pattern<'a>> {
    let forbidden: HashSet<_> = hot.iter().flat_map(Function::patterns).collect();
    let mut matches = HashMap::<_, Vec<_>>::new();
    for (index, function) in cold.iter().enumerate() {
        for pattern in function.patterns().into_iter().filter(|pattern| !forbidden.contains(pattern)) {
            matches.entry(pattern).or_default().push(index);
        }
    }
    let mut left: Vec<_> = cold.iter().map(|function| function.size).collect();
    let gain = |pattern: &Pattern, left: &[usize]| matches[pattern].iter().map(|&index| left[index]).sum::<usize>();
    let mut queue: BinaryHeap<_> = matches.keys().map(|it| (gain(it, &left), Reverse(it.len()), it)).collect();
    let mut chosen = Vec::new();
    while let Some((promised, length, pattern)) = queue.pop().filter(|best| best.0 >= SMALLEST_GAIN) {
        if gain(pattern, &left) < promised {
            queue.push((gain(pattern, &left), length, pattern));
        } else if !hot.iter().any(|function| function.matches(pattern)) {
            matches[pattern].iter().for_each(|&index| left[index] = 0);
            chosen.push(pattern.clone());
        }
    }
    chosen
}

impl<'a> Function<'a> {
    fn parse(line: &'a str) -> Option<Self> {
        let [has_run, size, symbol, demangled] = line.splitn(4, ' ').collect::<Vec<_>>().try_into().ok()?;
        let names = if symbol.starts_with("_R") {
            names_in_rust(symbol, demangled)
        } else {
            symbol.split_inclusive('_').collect()
        };
        let (size, names) = (usize::from_str_radix(size, 16).ok()?, names.into_iter().take(MOST_NAMES).collect());
        Some(Self { has_run: has_run == "1", size, symbol, names })
    }

    /// Every choice of one, two or three of its names.
    fn patterns(&self) -> Vec<Pattern<'a>> {
        let mut patterns = vec![Vec::new()];
        for &name in &self.names {
            let longer = patterns.iter().filter(|it| it.len() < 3).map(|it| [&it[..], &[name]].concat());
            patterns.extend(longer.collect::<Vec<_>>());
        }
        patterns.split_off(1)
    }

    /// As the linker will find.
    fn matches(&self, pattern: &Pattern) -> bool {
        pattern.iter().try_fold(self.symbol, |rest, name| Some(rest.split_once(name)?.1)).is_some()
    }
}

fn names_in_rust<'a>(symbol: &'a str, demangled: &str) -> Pattern<'a> {
    let spelt = |name: &str| {
        let spelling = format!("{}{name}", name.len());
        symbol.find(&spelling).map(|at| (at, &symbol[at..at + spelling.len()]))
    };
    let words = demangled.split(|it: char| !it.is_ascii_alphanumeric() && it != '_');
    let mut names: Vec<_> = words.filter(|word| word.len() > 1).filter_map(spelt).collect();
    names.sort_unstable();
    names.dedup();
    names.into_iter().map(|(_, name)| name).filter(|name| !["4core", "5alloc", "3std"].contains(name)).collect()
}
