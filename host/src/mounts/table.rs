//! The kernel's table of this process's mounts.

use std::ffi::OsString;
use std::fs;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

pub struct Table(pub Vec<Mount>);

pub struct Mount {
    id: u64,
    parent: u64,
    device: Vec<u8>,
    /// The directory of its file system that it shows.
    root: PathBuf,
    pub point: PathBuf,
    /// Mounts and unmounts below one member of a group happen below all of them.
    pub peer_group: Option<u64>,
}

impl Table {
    pub fn read() -> Result<Self> {
        Ok(Self::parse(&fs::read("/proc/self/mountinfo").context("cannot read /proc/self/mountinfo")?))
    }

    fn parse(text: &[u8]) -> Self {
        Self(text.split(|&byte| byte == b'\n').filter_map(Mount::parse).collect())
    }

    /// The mount that holds a path in which there is no link.
    pub fn holding(&self, path: &Path) -> Option<&Mount> {
        self.0.iter().filter(|mount| path.starts_with(&mount.point)).max_by_key(|mount| mount.point.as_os_str().len())
    }

    /// Whether it is a peer of a mount elsewhere, as a bind mount is of its source. The copies that appear where one
    /// directory is seen under two names are not elsewhere.
    pub fn is_borrowed(&self, mount: &Mount) -> bool {
        let mut peers =
            self.0.iter().filter(|other| other.peer_group.is_some() && other.peer_group == mount.peer_group);
        peers.any(|peer| self.covered_by(peer) != self.covered_by(mount))
    }

    /// What it is mounted on, as a file system and a path in that.
    fn covered_by(&self, mount: &Mount) -> Option<(&[u8], PathBuf)> {
        let parent = self.0.iter().find(|other| other.id == mount.parent)?;
        Some((&parent.device, parent.root.join(mount.point.strip_prefix(&parent.point).ok()?)))
    }
}

impl Mount {
    fn parse(line: &[u8]) -> Option<Self> {
        let number = |field: &[u8]| str::from_utf8(field).ok()?.parse().ok();
        let mut fields = line.split(|&byte| byte == b' ');
        Some(Self {
            id: number(fields.next()?)?,
            parent: number(fields.next()?)?,
            device: fields.next()?.to_vec(),
            root: unescape(fields.next()?),
            point: unescape(fields.next()?),
            peer_group: fields.take_while(|field| *field != b"-").find_map(|tag| number(tag.strip_prefix(b"shared:")?)),
        })
    }
}

/// The kernel writes blanks and backslashes as octal escapes.
fn unescape(field: &[u8]) -> PathBuf {
    let mut pieces = field.split(|&byte| byte == b'\\');
    let mut path = pieces.next().unwrap_or_default().to_vec();
    for (digits, rest) in pieces.filter_map(|piece| piece.split_at_checked(3)) {
        path.push(digits.iter().fold(0, |byte, digit| byte << 3 | digit & 7));
        path.extend(rest);
    }
    OsString::from_vec(path).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mount_points_are_unescaped() {
        let table = Table::parse(b"1 0 0:1 / / rw - ext4 a rw\n2 1 0:2 / /a\\040b\\134c rw - tmpfs b rw\n");
        let holder = |path| &table.holding(Path::new(path)).unwrap().point;
        assert_eq!([holder("/a"), holder("/a b\\c/d")], [Path::new("/"), Path::new("/a b\\c")]);
    }

    #[test]
    fn a_bind_mount_is_borrowed_and_a_copy_is_not() {
        let table = Table::parse(
            b"1 0 8:1 / / rw shared:1 - ext4 a rw
2 1 8:1 /data/kubelet /var/lib/kubelet rw shared:1 - ext4 a rw
3 2 0:9 / /var/lib/kubelet/secret rw shared:2 - tmpfs tmpfs rw
4 1 0:9 / /data/kubelet/secret rw shared:2 - tmpfs tmpfs rw
5 1 8:2 / /mnt/disk rw shared:3 - ext4 b rw
6 2 8:2 / /var/lib/kubelet/disk rw shared:3 - ext4 b rw
7 2 8:2 / /var/lib/kubelet/follower rw master:3 - ext4 b rw",
        );
        let is_borrowed = |name| table.is_borrowed(table.holding(&Path::new("/var/lib/kubelet").join(name)).unwrap());
        assert_eq!(["secret", "disk", "follower"].map(is_borrowed), [false, true, false]);
    }
}
