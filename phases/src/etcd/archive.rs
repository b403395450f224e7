//! The file of a snapshot: a plain tar archive, which `tar -x` and `sha256sum -c` open as well.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use nodectl_cluster::bundle::{Digest, Hasher};
use nodectl_cluster::fault::Fault;
use nodectl_cluster::names::NodeName;
use nodectl_cluster::versioned;
use nodectl_host::durable::PRIVATE;
use serde::{Deserialize, Serialize};

use crate::bundle::archive::header;

const FORMAT: u32 = 1;
/// The first member.
const SUMMARY: &str = "snapshot.json";
const FILES: &str = "files";
const DATA: &str = "etcd.db";
/// The last, with the digest of each before it.
const SUMS: &str = "SHA256SUMS";
/// For each member but etcd's data.
pub const MAX_FILE_BYTES: u64 = 4 << 20;
/// For all of them together with tar's headers, whose long names have no limit of their own.
const MAX_HELD_BYTES: u64 = 64 << 20;
const MAX_NAME_BYTES: usize = 4096;
const MAX_DATA_BYTES: u64 = 128 << 30;
/// No setuid, setgid or sticky bit, and not writable by all.
const MODE_BITS: u32 = 0o775;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    pub node: NodeName,
    pub taken: Timestamp,
    /// etcd's, just before. Zero if it is not known.
    #[serde(default)]
    pub revision: i64,
    /// The client URLs of the other members, by their names.
    pub other_members: BTreeMap<String, Vec<String>>,
}

/// All but etcd's data, which is never held in memory.
pub struct Contents {
    pub summary: Summary,
    /// By their paths on the host, each with its mode.
    pub files: BTreeMap<PathBuf, (Vec<u8>, u32)>,
}

pub async fn write(
    file: &File,
    contents: &Contents,
    data: impl AsyncFnOnce(&mut dyn Write) -> Result<()>,
) -> Result<()> {
    let (mut tar, mut sums) = (tar::Builder::new(file), String::new());
    let summary = (versioned::to_json(&contents.summary, FORMAT).into_bytes(), PRIVATE);
    let files = contents.files.iter().map(|(path, file)| (format!("{FILES}{}", path.display()), file));
    for (name, (content, mode)) in [(SUMMARY.into(), &summary)].into_iter().chain(files) {
        tar.append_data(&mut header(tar::EntryType::Regular, *mode, content.len() as u64), &name, &content[..])?;
        sums += &sum(&name, &Digest::of(content));
    }
    let mut heading = header(tar::EntryType::Regular, PRIVATE, 0);
    let mut member = tar.append_writer(&mut heading, DATA)?;
    let mut hashing = Hashing(&mut member, Hasher::default());
    data(&mut hashing).await?;
    sums += &sum(DATA, &hashing.1.digest());
    member.finish()?;
    tar.append_data(&mut header(tar::EntryType::Regular, PRIVATE, sums.len() as u64), SUMS, sums.as_bytes())?;
    Ok(tar.finish()?)
}

/// Checks every byte, and passes etcd's data on to `data`.
pub fn read(file: impl Read, data: impl Write) -> Result<Contents> {
    let allowance = Cell::new(MAX_HELD_BYTES);
    let mut tar = tar::Archive::new(Limited(file, &allowance));
    read_members(&mut tar, data, &allowance)
}

/// The same, and then past tar's padding.
pub fn read_to_end(mut file: impl Read, data: impl Write) -> Result<Contents> {
    let contents = read(&mut file, data)?;
    io::copy(&mut Limited(file, &Cell::new(MAX_FILE_BYTES)), &mut io::sink())
        .map_err(|_| damaged("it goes on after its end"))?;
    Ok(contents)
}

fn read_members(tar: &mut tar::Archive<impl Read>, mut data: impl Write, allowance: &Cell<u64>) -> Result<Contents> {
    let mut entries = tar.entries()?;
    let first = entries.next().and_then(Result::ok).filter(|first| *first.path_bytes() == *SUMMARY.as_bytes());
    let summary = small(first.ok_or_else(foreign)?)?;
    let mut sums = sum(SUMMARY, &Digest::of(&summary));
    let mut contents =
        Contents { summary: versioned::from_json(&summary, FORMAT, "the snapshot")?, files: BTreeMap::new() };
    let mut has_data = false;
    for entry in entries {
        let mut entry = entry.map_err(damaged)?;
        let name = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
        ensure!(name.len() <= MAX_NAME_BYTES, damaged("one of its names is too long"));
        ensure!(entry.header().entry_type().is_file(), damaged(format!("{name:?} is not a plain file")));
        if name == SUMS {
            ensure!(has_data && small(entry)? == sums.as_bytes(), damaged("it does not match its checksums"));
            return Ok(contents);
        } else if name == DATA && !has_data {
            let too_long = damaged(format!("etcd's data is over {} GiB", MAX_DATA_BYTES >> 30));
            ensure!(entry.size() <= MAX_DATA_BYTES, too_long);
            allowance.set(allowance.get() + entry.size());
            let mut hashing = Hashing(&mut data, Hasher::default());
            io::copy(&mut entry, &mut hashing).context("cannot copy etcd's data")?;
            sums += &sum(DATA, &hashing.1.digest());
            has_data = true;
        } else {
            let (path, mode) = (host_path(&name)?, entry.header().mode().map_err(damaged)? & MODE_BITS);
            let content = small(entry)?;
            sums += &sum(&name, &Digest::of(&content));
            contents.files.insert(path, (content, mode));
        }
    }
    Err(damaged("its end is missing").into())
}

fn host_path(name: &str) -> Result<PathBuf, Fault> {
    let beneath = Path::new(name).strip_prefix(FILES).ok();
    let plain = beneath.filter(|path| path.components().all(|part| matches!(part, Component::Normal(_))));
    plain.map(|path| Path::new("/").join(path)).ok_or_else(|| damaged(format!("{name:?} does not belong in it")))
}

fn small(mut entry: tar::Entry<impl Read>) -> Result<Vec<u8>, Fault> {
    if entry.size() > MAX_FILE_BYTES {
        return Err(damaged(format!("one of its files is over {} MiB", MAX_FILE_BYTES >> 20)));
    }
    let mut content = vec![0; entry.size() as usize];
    entry.read_exact(&mut content).map(|()| content).map_err(damaged)
}

fn sum(name: &str, digest: &Digest) -> String {
    format!("{}  {name}\n", digest.hex())
}

fn foreign() -> Fault {
    Fault::new("this is not a snapshot from `nodectl etcd snapshot`")
        .help("unpack it if it was compressed; one of etcd's data alone is for `etcdutl snapshot restore`")
}

fn damaged(why: impl ToString) -> Fault {
    Fault::new("the snapshot is damaged").evidence(vec![why.to_string()]).help("copy it again, or use another")
}

/// Fails when its allowance of bytes is used up.
struct Limited<'a, R>(R, &'a Cell<u64>);

impl<R: Read> Read for Limited<'_, R> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(bytes)?;
        let too_long = || io::Error::other(format!("its files are over {} MiB in all", MAX_HELD_BYTES >> 20));
        self.1.set(self.1.get().checked_sub(count as u64).ok_or_else(too_long)?);
        Ok(count)
    }
}

pub struct Hashing<W>(pub W, pub Hasher);

impl<W: Write> Write for Hashing<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes).inspect(|&count| self.1.update(&bytes[..count]))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FORMAT_1: &[u8] = include_bytes!("../../../testdata/stored/snapshot-format-1.tar");

    fn opened(bytes: &[u8]) -> Result<impl PartialEq + use<>> {
        let mut data = Vec::new();
        let Contents { summary, files } = read(bytes, &mut data)?;
        Ok((versioned::to_json(&summary, FORMAT), files, data))
    }

    #[test]
    fn a_snapshot_in_format_1_opens_whole() {
        let mut data = Vec::new();
        let Contents { summary, files } = read(FORMAT_1, &mut data).unwrap();
        assert_eq!((summary.node.as_str(), summary.other_members.len(), &data[..]), ("cp1", 1, &b"data"[..]));
        assert_eq!(files[Path::new("/etc/kubernetes/pki/ca.crt")], (b"certificate".into(), 0o644));
    }

    #[test]
    fn no_cut_and_no_changed_bit_gives_other_contents() {
        let whole = opened(FORMAT_1).unwrap();
        for at in 0..FORMAT_1.len() {
            let mut changed = FORMAT_1.to_vec();
            changed[at] ^= 1;
            for bytes in [&FORMAT_1[..at], &changed] {
                assert!(opened(bytes).ok().is_none_or(|opened| opened == whole), "at byte {at}");
            }
        }
    }

    /// The sample's summary, and then a header with zeros after it for ever.
    fn endless(name: &str, kind: tar::EntryType, size: u64) -> String {
        let mut next = header(kind, 0o644, size);
        next.set_path(name).unwrap();
        next.set_cksum();
        let before = if name == SUMMARY { &[] } else { &FORMAT_1[..1024] };
        read(before.chain(&next.as_bytes()[..]).chain(io::repeat(0)), io::sink()).err().unwrap().to_string()
    }

    #[test]
    fn nothing_is_read_without_limit() {
        use tar::EntryType::{GNULongName, Regular, Symlink, XHeader};
        for (name, kind, size, cause) in [
            (SUMMARY, Regular, 1 << 40, "over 4 MiB"),
            (SUMS, Regular, 1 << 40, "checksums"),
            ("files/a", Regular, 1 << 40, "over 4 MiB"),
            (DATA, Regular, 1 << 40, "over 128 GiB"),
            ("long", GNULongName, 1 << 40, "over 64 MiB"),
            ("pax", XHeader, 1 << 40, "over 64 MiB"),
            ("files/link", Symlink, 0, "not a plain file"),
        ] {
            let said = endless(name, kind, size);
            assert!(said.contains(cause), "{name}: {said}");
        }
        assert!(read(io::repeat(0), io::sink()).is_err_and(|error| error.to_string().contains("not a snapshot")));
        assert!(read_to_end(FORMAT_1.chain(io::repeat(b'y')), io::sink()).is_err());
    }

    #[test]
    fn a_name_cannot_lead_elsewhere() {
        assert!(["files/../etc/x", "/etc/x", "filesystem/x"].iter().all(|name| host_path(name).is_err()));
    }
}
