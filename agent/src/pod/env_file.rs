//! The files that `fileKeyRef` reads. Kubernetes 1.35 changed their syntax.

use anyhow::{Context, Result, ensure};

const BLANKS: [char; 2] = [' ', '\t'];

/// The first value of `key`. What follows it is not looked at.
pub fn value(text: &str, key: &str, minor: u64) -> Result<Option<String>> {
    let mut lines = text.lines().zip(1..);
    while let Some((line, number)) = lines.next() {
        let line = line.trim_start_matches(BLANKS);
        if line.is_empty() || line.starts_with('#') {
            continue;
        }
        let mut later = lines.by_ref().map(|(line, _)| line);
        let entry = line.split_once('=').filter(|(name, _)| !name.is_empty()).context("it is not NAME=VALUE");
        let entry = entry.and_then(|(name, rest)| match minor {
            ..=34 => Ok((name.trim_end(), plain(rest, &mut later)?)),
            _ => Ok((name, quoted(name, rest, &mut later)?)),
        });
        let (name, value) = entry.with_context(|| format!("line {number}"))?;
        if name == key {
            return Ok(Some(value));
        }
    }
    Ok(None)
}

/// A backslash at the end of a line joins the next one on.
fn plain<'a>(mut line: &'a str, later: &mut impl Iterator<Item = &'a str>) -> Result<String> {
    let mut value = String::new();
    while let Some(start) = line.strip_suffix('\\') {
        value += &format!("{} ", start.trim_end());
        let next = later.next().map(str::trim_start).filter(|next| !next.is_empty() && !next.starts_with('#'));
        line = next.context("nothing follows its backslash")?;
    }
    Ok((value + line).trim().into())
}

/// As a shell reads it: all between two single quotes, over any number of lines.
fn quoted<'a>(name: &str, rest: &'a str, later: &mut impl Iterator<Item = &'a str>) -> Result<String> {
    ensure!(!name.ends_with(BLANKS), "there is a blank before its =");
    if rest.starts_with(BLANKS) {
        return Ok(String::new());
    }
    let (mut line, mut value) = (rest.strip_prefix('\'').context("its value is not in single quotes")?, String::new());
    loop {
        if let Some((end, after)) = line.split_once('\'') {
            let after = after.trim_start_matches(BLANKS);
            ensure!(after.is_empty() || after.starts_with('#'), "there is text after its closing quote");
            return Ok(value + end);
        }
        value += &format!("{line}\n");
        line = later.next().context("its quote is not closed")?;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_version_has_its_own_syntax() {
        for (minor, text, expected) in [
            (34, "# note\r\n  A = 'x' # y \r\nA=2", Ok(Some("'x' # y"))),
            (34, "B=1\nA=x \\\n  y\nbroken", Ok(Some("x y"))),
            (34, "B=1", Ok(None)),
            (34, "\nbroken\nA=1", Err("line 2: it is not NAME=VALUE")),
            (34, "A=x\\", Err("line 1: nothing follows its backslash")),
            (35, "B='\nA=no'\r\nA='x\n# y' # note\n", Ok(Some("x\n# y"))),
            (35, "A=x", Err("line 1: its value is not in single quotes")),
            (35, "A ='x'", Err("line 1: there is a blank before its =")),
            (35, "A='x'y", Err("line 1: there is text after its closing quote")),
            (35, "A='x", Err("line 1: its quote is not closed")),
        ] {
            let found = value(text, "A", minor).map_err(|error| format!("{error:#}"));
            assert_eq!(found, expected.map(|it| it.map(String::from)).map_err(String::from), "{text:?}");
        }
    }
}
