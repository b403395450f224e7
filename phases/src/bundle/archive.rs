//! Reads the tar file of an OCI image layout, in place.

use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;

use nodectl_cluster::bundle::Digest;
use nodectl_cluster::bundle::oci::MAX_DOCUMENT_BYTES;
use nodectl_cluster::fault::Fault;

pub const LAYOUT: &str = "oci-layout";
pub const LAYOUT_CONTENT: &[u8] = br#"{"imageLayoutVersion":"1.0.0"}"#;
pub const INDEX: &str = "index.json";
/// The digest of the index, which holds those of all else. It is the last member.
pub const SEAL: &str = "index.json.digest";

pub const BLOCK: usize = 512;
/// What ends a tar file.
pub const END: [u8; 2 * BLOCK] = [0; 2 * BLOCK];
/// How much of a file is in memory at a time.
pub const CHUNK: usize = 256 << 10;

pub fn blob_path(digest: &Digest) -> String {
    format!("blobs/sha256/{}", digest.hex())
}

/// With no owner or time, so that the same images give the same bytes.
pub fn header(kind: tar::EntryType, mode: u32, size: u64) -> tar::Header {
    let mut header = tar::Header::new_gnu();
    header.set_entry_type(kind);
    header.set_mode(mode);
    header.set_size(size);
    header.set_uid(0);
    header.set_gid(0);
    header.set_mtime(0);
    header
}

/// What comes before a member's content.
pub fn heading(name: &str, size: u64) -> io::Result<[u8; BLOCK]> {
    let mut header = header(tar::EntryType::Regular, 0o644, size);
    header.set_path(name)?;
    header.set_cksum();
    Ok(*header.as_bytes())
}

/// What comes after it.
pub fn padding(size: u64) -> &'static [u8] {
    &END[..(size.next_multiple_of(BLOCK as u64) - size) as usize]
}

/// A whole member.
pub fn member(name: &str, content: &[u8]) -> io::Result<Vec<u8>> {
    let size = content.len() as u64;
    Ok([&heading(name, size)?, content, padding(size)].concat())
}

/// Where a member's content lies.
#[derive(Clone, Copy)]
pub struct Extent {
    start: u64,
    pub size: u64,
}

pub struct Archive {
    file: File,
    members: BTreeMap<String, Extent>,
}

impl Archive {
    /// Reads only the members' headers.
    pub fn open(file: File) -> Result<Self, Fault> {
        let length = file.metadata().map_err(unreadable)?.len();
        let (mut members, mut end) = (BTreeMap::new(), 0);
        let mut tar = tar::Archive::new(&file);
        for entry in tar.entries_with_seek().map_err(unreadable)?.raw(true) {
            let entry = match entry {
                Ok(entry) => entry,
                Err(error) if error.raw_os_error().is_some() => return Err(unreadable(error)),
                Err(_) if end == 0 => return Err(foreign()),
                Err(_) if end + BLOCK as u64 > length => return Err(truncated(length)),
                Err(_) => return Err(damaged(format!("there is no tar header at byte {end}"))),
            };
            let extent = Extent { start: entry.raw_file_position(), size: entry.size() };
            if extent.size > length.saturating_sub(extent.start) {
                return Err(truncated(length));
            }
            end = (extent.start + extent.size).next_multiple_of(BLOCK as u64);
            members.insert(String::from_utf8_lossy(&entry.path_bytes()).into_owned(), extent);
        }
        match members.contains_key(LAYOUT) {
            false => Err(foreign()),
            true if end + END.len() as u64 > length => Err(truncated(length)),
            true => Ok(Self { file, members }),
        }
    }

    pub fn extent(&self, name: &str) -> Result<Extent, Fault> {
        self.members.get(name).copied().ok_or_else(|| damaged(format!("{name} is missing")))
    }

    /// A member that is small enough to hold.
    pub fn document(&self, name: &str) -> Result<Vec<u8>, Fault> {
        let extent = self.extent(name)?;
        if extent.size > MAX_DOCUMENT_BYTES {
            return Err(damaged(format!("{name} is too long")));
        }
        let mut content = vec![0; extent.size as usize];
        self.file.read_exact_at(&mut content, extent.start).map_err(unreadable)?;
        Ok(content)
    }

    pub fn chunks(&self, Extent { start, size }: Extent) -> impl Iterator<Item = Result<Vec<u8>, Fault>> {
        (0..size).step_by(CHUNK).map(move |offset| {
            let mut chunk = vec![0; (size - offset).min(CHUNK as u64) as usize];
            self.file.read_exact_at(&mut chunk, start + offset).map(|()| chunk).map_err(unreadable)
        })
    }
}

pub fn unreadable(error: io::Error) -> Fault {
    Fault::new(format!("cannot read the bundle: {error}"))
}

pub fn foreign() -> Fault {
    Fault::new("this is not a bundle").help("make one with `nodectl bundle create`; unpack it if it was compressed")
}

pub fn damaged(why: impl Into<String>) -> Fault {
    Fault::new("the bundle is damaged").evidence(vec![why.into()]).help("copy it again, or make it again")
}

fn truncated(length: u64) -> Fault {
    Fault::new(format!("the bundle is truncated: it breaks off after {length} bytes"))
        .help("copy it again, and see that the disk has room for it")
}
