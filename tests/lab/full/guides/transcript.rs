//! Reads the commands of a guide, and compares their output with what it shows.

/// What a reader does, or what happens to the hosts, in the guide's order.
#[derive(Debug, PartialEq)]
pub enum Step {
    Command(Command),
    /// From a comment `<!-- meanwhile: ... -->`.
    Meanwhile(String),
}

#[derive(Debug, PartialEq)]
pub struct Command {
    pub host: String,
    pub text: String,
    pub shown: Vec<String>,
}

/// Commands stand in `console` blocks, each after a prompt such as `root@cp1:~# `.
pub fn steps(guide: &str) -> Vec<Step> {
    let (mut steps, mut is_in_console) = (Vec::new(), false);
    for line in guide.lines() {
        if line.starts_with("```") {
            is_in_console = line == "```console";
        } else if let Some(event) = line.strip_prefix("<!-- meanwhile: ") {
            steps.push(Step::Meanwhile(event.trim_end_matches(" -->").into()));
        } else if is_in_console {
            match (after_prompt(line), steps.last_mut()) {
                (Some(command), _) => steps.push(Step::Command(command)),
                (None, Some(Step::Command(command))) => match line.strip_prefix("> ") {
                    Some(more) => command.text += &format!("\n{more}"),
                    None => command.shown.push(line.into()),
                },
                (None, _) => panic!("{line:?} follows no command"),
            }
        }
    }
    steps
}

fn after_prompt(line: &str) -> Option<Command> {
    let as_root = line.strip_prefix("root@").and_then(|rest| rest.split_once(":~# "));
    let (host, text) = as_root.or_else(|| line.strip_prefix("you@")?.split_once(":~$ "))?;
    Some(Command { host: host.into(), text: text.into(), shown: Vec::new() })
}

impl Command {
    pub fn is_shown_to_fail(&self) -> bool {
        self.shown.iter().any(|line| line.starts_with("error:"))
    }

    /// A reader who sees something else tries these again in a moment.
    pub fn only_looks(&self) -> bool {
        ["kubectl get ", "admin.conf get ", "kubectl logs ", "curl ", "nodectl doctor", "nodectl cluster status"]
            .iter()
            .any(|words| self.text.contains(words))
    }

    /// Finds each shown line in `output`, or gives the first that is not there. Hosts work at once, so the order is
    /// free. The result pairs each long word of the guide, such as a token, with what it is in this run.
    pub fn compare(&self, output: &str) -> Result<Vec<(String, String)>, &str> {
        let mut pairs = Vec::new();
        for shown in self.shown.iter().filter(|line| !matches!(line.trim(), "" | "...")) {
            let is_alike = |real: &&str| shape_of(real) == shape_of(shown);
            let real = output.lines().find(is_alike).ok_or(shown.as_str())?;
            let words = shown.split_whitespace().zip(real.split_whitespace());
            pairs.extend(words.filter(|(word, _)| word.len() > 20).map(|(word, real)| (word.into(), real.into())));
        }
        Ok(pairs)
    }
}

/// A number at the end of a line is a result, and must be the same.
fn shape_of(line: &str) -> Vec<&str> {
    let result = line.split_whitespace().last().filter(|word| word.parse::<u32>().is_ok());
    line.split_whitespace().map(|word| if varies(word) { "#" } else { word }).chain(result).collect()
}

/// Times, sizes and random names differ from run to run, and so does the node that holds the virtual address.
fn varies(word: &str) -> bool {
    let is_host = word.len() <= 4 && word.starts_with(char::is_alphabetic);
    let is_fixed = is_host || word.starts_with("--") || word.contains("v1.") || word.contains("172.30.");
    "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec 172.30.0.100 -".split(' ').any(|other| other == word)
        || word.contains(|letter: char| letter.is_ascii_digit()) && !is_fixed
}

/// The lines that a terminal has shown at any time.
pub fn as_seen(raw: &str) -> String {
    console::strip_ansi_codes(&raw.replace("\r\n", "\n").replace('\r', "\n")).into_owned()
}

#[test]
fn output_may_differ_in_its_times_and_tokens_and_in_nothing_else() {
    let guide =
        "```console\nroot@cp1:~# cat <<E\n> E\nw1  Ready 5s v1.34.3\n...\njoin abcdef.0123456789abcdef\n```\nprose";
    let [Step::Command(command)] = &steps(guide)[..] else { panic!("one command") };
    assert_eq!((&*command.host, &*command.text), ("cp1", "cat <<E\nE"));
    let real = "join zzzzzz.9999999999zzzzzz\nmore\nw1 Ready 2m1s v1.34.3";
    assert_eq!(command.compare(real), Ok(vec![("abcdef.0123456789abcdef".into(), "zzzzzz.9999999999zzzzzz".into())]));
    assert_ne!(shape_of("cp1 200"), shape_of("cp1 110"));
    for (right, wrong) in [("Ready", "NotReady"), ("v1.34.3", "v1.33.4"), ("w1", "w2")] {
        assert_eq!(command.compare(&real.replace(right, wrong)), Err("w1  Ready 5s v1.34.3"));
    }
}
