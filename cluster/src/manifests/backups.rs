//! The copies that editors, `patch` and package managers leave beside a file.

use std::path::Path;

const EXTENSIONS: [&str; 18] = [
    "bak",
    "backup",
    "old",
    "orig",
    "rej",
    "save",
    "swn",
    "swo",
    "swp",
    "swx",
    "tmp",
    "dpkg-dist",
    "dpkg-new",
    "dpkg-old",
    "dpkg-tmp",
    "rpmnew",
    "rpmorig",
    "rpmsave",
];

pub fn is_backup(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    name.ends_with('~')
        || (name.starts_with('#') && name.ends_with('#'))
        || file
            .extension()
            .is_some_and(|extension| EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_ends_of_a_name_make_a_backup() {
        for name in ["a.yaml~", "a.yaml.~1~", "#a.yaml#", ".a.yaml.swp", "a.BAK", "a.yaml.orig", "a.yaml.rpmsave"] {
            assert!(is_backup(Path::new(name)), "{name}");
        }
        for name in ["a.yaml", "a", "backup", "etcd-backup.yaml", "a.bak.yaml", "#1.yaml", "x.old/a.json"] {
            assert!(!is_backup(Path::new(name)), "{name}");
        }
    }
}
