//! A kernel setting: now, and as the next boot will leave it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fmt, fs};

use anyhow::{Context, Result};
use rustix::fs::{Access, access};

use super::SYSCTL_FILE;
use crate::files::Files;

/// Of two files with one name, that in the later directory is read.
const DIRECTORIES: [&str; 5] =
    ["/lib/sysctl.d", "/usr/lib/sysctl.d", "/usr/local/lib/sysctl.d", "/run/sysctl.d", "/etc/sysctl.d"];
/// `sysctl --system` reads the first after all the directories, and ufw the second when it starts.
const READ_LAST: [&str; 2] = ["/etc/sysctl.conf", "/etc/ufw/sysctl.conf"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sysctl {
    /// Such as `net/ipv4/ip_forward`.
    key: String,
    value: &'static str,
}

impl Sysctl {
    pub(crate) fn new(key: impl Into<String>, value: &'static str) -> Self {
        Self { key: key.into(), value }
    }

    pub fn path(&self) -> PathBuf {
        Path::new("/proc/sys").join(&self.key)
    }

    /// As `sysctl` spells it.
    pub fn name(&self) -> String {
        swap_separators(&self.key)
    }

    pub fn holds(&self) -> bool {
        fs::read_to_string(self.path()).is_ok_and(|value| value.trim() == self.value)
    }

    /// Fails where [`Self::apply`] would, and changes nothing.
    pub fn rehearse(&self) -> Result<()> {
        self.unless_it_holds(|path| Ok(access(path, Access::WRITE_OK)?))
    }

    pub fn apply(&self) -> Result<()> {
        self.unless_it_holds(|path| fs::write(path, self.value))
    }

    fn unless_it_holds(&self, write: impl FnOnce(&Path) -> std::io::Result<()>) -> Result<()> {
        if self.holds() { Ok(()) } else { write(&self.path()).with_context(|| format!("cannot set {self}")) }
    }

    /// The file and line that are read after ours at boot, and leave this setting with another value.
    pub fn overruled_at(&self, files: &Files) -> Option<String> {
        let mut last = None;
        for path in read_after_ours(files) {
            let content = files.read(&path).ok().flatten().unwrap_or_default();
            for (line, number) in String::from_utf8_lossy(&content).lines().zip(1..) {
                if let Some((_, value)) = assignment(line).filter(|(key, _)| self.is_set_by(key)) {
                    last = (value != self.value).then(|| format!("{}:{number}", path.display()));
                }
            }
        }
        last
    }

    fn is_set_by(&self, key: &str) -> bool {
        key == self.key || (self.key.as_str(), key) == ("net/ipv4/ip_forward", "net/ipv4/conf/all/forwarding")
    }
}

/// A line of a file in `sysctl.d`.
impl fmt::Display for Sysctl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} = {}", self.name(), self.value)
    }
}

fn read_after_ours(files: &Files) -> Vec<PathBuf> {
    let mut by_name = BTreeMap::new();
    for directory in DIRECTORIES {
        for name in files.list(directory).unwrap_or_default().into_iter().filter(|name| name.ends_with(".conf")) {
            by_name.insert(name.clone(), Path::new(directory).join(name));
        }
    }
    let later = by_name.into_values().filter(|path| path.file_name() > Path::new(SYSCTL_FILE).file_name());
    later.chain(READ_LAST.map(PathBuf::from)).collect()
}

/// A comment gives a key that names nothing.
fn assignment(line: &str) -> Option<(String, &str)> {
    let (name, value) = line.split_once('=')?;
    let name = name.trim().trim_start_matches('-');
    let is_dotted = name.chars().find(|&letter| matches!(letter, '.' | '/')) == Some('.');
    Some((if is_dotted { swap_separators(name) } else { name.into() }, value.split_whitespace().next()?))
}

/// In a dotted name, a slash stands for the dot in a link's name such as `eth0.100`.
fn swap_separators(name: &str) -> String {
    let swap = |letter| match letter {
        '.' => '/',
        '/' => '.',
        other => other,
    };
    name.chars().map(swap).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::durable::PUBLIC;

    fn overruled_among(contents: &[(&str, &str)]) -> Option<String> {
        let root = tempfile::tempdir().unwrap();
        let files = Files::new(Some(root.path().into()), false);
        for (path, content) in contents {
            files.write(path, content, PUBLIC).unwrap();
        }
        Sysctl::new("net/ipv4/ip_forward", "1").overruled_at(&files)
    }

    #[test]
    fn a_later_line_is_found_however_it_is_spelt() {
        for line in ["net.ipv4.ip_forward=0", " -net/ipv4/ip_forward = 0\r", "net.ipv4.conf.all.forwarding = 0 # CIS"] {
            let found = overruled_among(&[("/etc/sysctl.conf", &format!("# Ours\n{line}\n"))]);
            assert_eq!(found.as_deref(), Some("/etc/sysctl.conf:2"), "{line}");
        }
        assert_eq!(overruled_among(&[("/etc/sysctl.conf", "#net.ipv4.ip_forward=0\n; net.ipv4.ip_forward=0")]), None);
    }

    #[test]
    fn only_the_last_word_at_boot_counts() {
        let (off, on) = ("net.ipv4.ip_forward = 0", "net.ipv4.ip_forward = 1");
        assert_eq!(overruled_among(&[("/etc/sysctl.d/60-cloud.conf", off), ("/etc/sysctl.d/zz.conf.bak", off)]), None);
        assert_eq!(overruled_among(&[("/etc/sysctl.d/x.conf", off), ("/run/sysctl.d/y.conf", on)]), None);
        assert_eq!(overruled_among(&[("/usr/lib/sysctl.d/x.conf", off), ("/etc/sysctl.d/x.conf", "")]), None);
        assert_eq!(overruled_among(&[("/usr/lib/sysctl.d/x.conf", off)]).unwrap(), "/usr/lib/sysctl.d/x.conf:1");
    }

    #[test]
    fn a_dot_in_a_links_name_is_no_separator() {
        let setting = Sysctl::new("net/ipv6/conf/eth0.100/accept_ra", "2");
        assert_eq!(setting.to_string(), "net.ipv6.conf.eth0/100.accept_ra = 2");
        assert_eq!(assignment(&setting.to_string()), Some((setting.key.clone(), "2")));
    }
}
