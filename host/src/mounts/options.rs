//! The options that a bind mount can have of its own. All others belong to the file system beneath it.

use rustix::fs::StatVfsMountFlags;
use rustix::mount::MountFlags;

/// statvfs(3)'s `ST_NOSYMFOLLOW`, for which rustix has no name.
const NO_SYMLINK_FOLLOWING: StatVfsMountFlags = StatVfsMountFlags::from_bits_retain(0x2000);

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Options {
    set: MountFlags,
    cleared: MountFlags,
}

impl Options {
    /// Those of the source.
    pub const INHERITED: Self = Self { set: MountFlags::empty(), cleared: MountFlags::empty() };

    /// Reads lists as mount(8) takes them. The error is the first word that is not a bind mount's option.
    pub fn parse(lists: &[String]) -> Result<Self, &str> {
        let mut options = Self::INHERITED;
        for word in lists.iter().flat_map(|list| list.split(',')) {
            let (flag, is_set) = match word {
                "ro" | "rw" => (MountFlags::RDONLY, word == "ro"),
                "nosuid" | "suid" => (MountFlags::NOSUID, word == "nosuid"),
                "nodev" | "dev" => (MountFlags::NODEV, word == "nodev"),
                "noexec" | "exec" => (MountFlags::NOEXEC, word == "noexec"),
                "nosymfollow" | "symfollow" => (MountFlags::NOSYMFOLLOW, word == "nosymfollow"),
                "noatime" | "atime" => (MountFlags::NOATIME, word == "noatime"),
                "nodiratime" | "diratime" => (MountFlags::NODIRATIME, word == "nodiratime"),
                "relatime" | "norelatime" => (MountFlags::RELATIME, word == "relatime"),
                "strictatime" | "nostrictatime" => (MountFlags::STRICTATIME, word == "strictatime"),
                // These ask for nothing that is not so already.
                "" | "bind" | "defaults" => continue,
                other => return Err(other),
            };
            options.set.set(flag, is_set);
            options.cleared.set(flag, !is_set);
        }
        Ok(options)
    }

    pub fn read_only_if(mut self, is_read_only: bool) -> Self {
        if is_read_only {
            self.set.insert(MountFlags::RDONLY);
        }
        self
    }

    pub fn is_read_only(self) -> bool {
        self.set.contains(MountFlags::RDONLY)
    }

    /// A remount drops the restrictions that it does not repeat. Nothing makes a read-only source writable.
    pub(super) fn over(self, source: StatVfsMountFlags) -> MountFlags {
        let restrictions = [
            (StatVfsMountFlags::RDONLY, MountFlags::RDONLY),
            (StatVfsMountFlags::NOSUID, MountFlags::NOSUID),
            (StatVfsMountFlags::NODEV, MountFlags::NODEV),
            (StatVfsMountFlags::NOEXEC, MountFlags::NOEXEC),
            (NO_SYMLINK_FOLLOWING, MountFlags::NOSYMFOLLOW),
        ];
        let inherited: MountFlags =
            restrictions.into_iter().filter(|(shown, _)| source.contains(*shown)).map(|(_, flag)| flag).collect();
        (inherited - (self.cleared - MountFlags::RDONLY)) | self.set
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn options_change_the_sources_but_never_make_it_writable() {
        let source = StatVfsMountFlags::RDONLY | StatVfsMountFlags::NODEV | StatVfsMountFlags::NOEXEC;
        let flags = Options::parse(&["rw,noexec,exec".into(), "nosuid".into()]).unwrap().over(source);
        assert_eq!(flags, MountFlags::RDONLY | MountFlags::NODEV | MountFlags::NOSUID);
        assert_eq!(Options::parse(&["ro,discard".into()]), Err("discard"));
    }
}
