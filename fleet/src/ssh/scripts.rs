//! The little that a host does before it has nodectl. A login shell of any kind reads these, so each is one line.

use nodectl_cluster::fault::Fault;

const AS_ROOT: &str = r#"[ "$(id -u)" = 0 ] || set -- sudo -n "$@"; exec "$@""#;

/// It lasts until its input ends. It first clears away what sessions have left that a power cut has ended.
const SESSION: &str = concat!(
    r#"for old in /var/lib/nodectl-transfer.*; do kill -0 "${old##*.}" 2>/dev/null || rm -rf "$old"; done; "#,
    r#"own=/var/lib/nodectl-transfer.$$; trap "rm -rf $own" EXIT; trap exit HUP PIPE TERM; "#,
    r#"rm -rf $own; mkdir -m 700 $own || exit; "#,
    r#"for path in /usr/local/bin/nodectl /usr/bin/nodectl; do [ -x $path ] && found=$(sha256sum $path) && break; done; "#,
    r#"echo; echo nodectl-session $(uname -sm) $own $found; read -r nothing"#,
);

const RECEIVE: &str = r#"cat >"$1.part" && [ $(wc -c <"$1.part") = "$2" ] && chmod 700 "$1.part" && mv "$1.part" "$1""#;

/// What a session says of its host.
#[derive(Debug, PartialEq)]
pub struct Greeting {
    pub system: String,
    pub machine: String,
    /// Only root can enter it, and it goes with the session.
    pub directory: String,
    /// The SHA-256 and the path of the host's nodectl.
    pub installed: Option<(String, String)>,
}

impl Greeting {
    pub fn parse(line: &str) -> Option<Self> {
        let mut words = line.strip_prefix("nodectl-session ")?.split_whitespace().map(String::from);
        let (system, machine, directory) = (words.next()?, words.next()?, words.next()?);
        Some(Self { system, machine, directory, installed: words.next().zip(words.next()) })
    }
}

pub fn session() -> [&'static str; 3] {
    ["sh", "-c", SESSION]
}

pub fn receive<'a>(path: &'a str, length: &'a str) -> [&'a str; 6] {
    ["sh", "-c", RECEIVE, "sh", path, length]
}

/// The line that has a login shell run exactly these words as root.
pub fn as_root(words: &[&str]) -> Result<String, Fault> {
    let all = ["sh", "-c", AS_ROOT, "sh"].into_iter().chain(words.iter().copied());
    shlex::try_join(all).map_err(|_| Fault::new("a command cannot hold a null character"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_reach_the_command_as_they_are() {
        let words = ["printf", "$(id) `id`; 'a' \"b\" \\ *", "", "x\ny"];
        assert_eq!(shlex::split(&as_root(&words).unwrap()).unwrap()[4..], words);
    }

    #[test]
    fn a_greeting_may_lack_a_nodectl() {
        let installed = |line| Greeting::parse(line).map(|greeting| greeting.installed);
        assert_eq!(installed("nodectl-session Linux x86_64 /d"), Some(None));
        assert_eq!(installed("nodectl-session Linux x86_64 /d ab /n"), Some(Some(("ab".into(), "/n".into()))));
        assert_eq!(installed("Welcome to nodectl-session Linux x86_64 /d"), None);
    }
}
