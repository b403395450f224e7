//! The flags of this run that a command on the next node needs too, as they are typed into a shell.

use std::path::{self, Path};

use nodectl_cluster::config;

use crate::runner::Flag;

/// Flags for the command that is printed as the next step.
#[derive(Clone, Default)]
pub struct Carried {
    /// Each after a space.
    pub flags: String,
    /// What those name, which the next node must have at the same place.
    files: Vec<String>,
}

impl Carried {
    /// For a flag that is on by default.
    pub fn turned_off_unless(mut self, flag: Flag, is_on: bool) -> Self {
        self.flags.extend((!is_on).then(|| format!(" {flag}=false")));
        self
    }

    pub fn bundle(self, path: Option<&Path>) -> Self {
        self.file(Flag::Bundle, path)
    }

    pub fn patches(self, patches: &config::Patches) -> Self {
        self.file(Flag::Patches, patches.directory.as_ref().map(Path::new))
    }

    /// What the next node needs a copy of, if anything.
    pub fn files(&self) -> Option<String> {
        (!self.files.is_empty()).then(|| self.files.join(" and "))
    }

    fn file(mut self, flag: Flag, path: Option<&Path>) -> Self {
        if let Some(path) = path.map(quoted_path) {
            self.flags += &format!(" {flag} {path}");
            self.files.push(path);
        }
        self
    }
}

/// In full, since the command may be run in any directory.
pub fn quoted_path(path: &Path) -> String {
    quoted(&path::absolute(path).unwrap_or_else(|_| path.into()).to_string_lossy())
}

pub fn quoted(word: &str) -> String {
    // Only a NUL cannot be quoted, and no path or argument has one.
    shlex::try_quote(word).unwrap_or_default().into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_stays_one_word_in_any_directory() {
        let hostile = "it's a $(bundle); *.tar";
        let carried = Carried::default()
            .bundle(Some(Path::new(hostile)))
            .turned_off_unless(Flag::EtcdUpgrade, false)
            .turned_off_unless(Flag::CertificateRenewal, true);
        let whole = std::env::current_dir().unwrap().join(hostile);
        assert_eq!(
            shlex::split(&carried.flags).unwrap(),
            ["--bundle", whole.to_str().unwrap(), "--etcd-upgrade=false"]
        );
    }
}
