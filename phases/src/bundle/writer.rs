//! Writes a bundle, a blob at a time.

use std::collections::BTreeSet;
use std::io;
use std::os::unix::fs::FileExt;
use std::path::Path;

use anyhow::Result;
use nodectl_cluster::bundle::oci::Descriptor;
use nodectl_cluster::bundle::{Contents, Digest, Hasher, Reference};
use nodectl_host::durable::{Draft, PUBLIC};

use super::archive::{BLOCK, END, INDEX, LAYOUT, LAYOUT_CONTENT, SEAL, blob_path, heading, member, padding};

pub struct Writer {
    draft: Draft,
    /// Where the last whole member ends.
    length: u64,
    blobs: BTreeSet<Digest>,
    manifests: Vec<Descriptor>,
}

/// A blob on its way in. One that is dropped unfinished is written over by the next.
pub struct Blob<'a> {
    writer: &'a mut Writer,
    hasher: Hasher,
    pub size: u64,
}

impl Writer {
    pub fn create(path: &Path) -> Result<Self> {
        let mut writer = Self { draft: Draft::new(path)?, length: 0, blobs: BTreeSet::new(), manifests: Vec::new() };
        writer.append(&member(LAYOUT, LAYOUT_CONTENT)?)?;
        Ok(writer)
    }

    pub fn has(&self, digest: &Digest) -> bool {
        self.blobs.contains(digest)
    }

    pub fn blob(&mut self) -> Blob<'_> {
        Blob { writer: self, hasher: Hasher::default(), size: 0 }
    }

    pub fn document(&mut self, media_type: &str, content: &[u8]) -> Result<Descriptor> {
        let mut blob = self.blob();
        blob.extend(content)?;
        blob.finish(media_type)
    }

    /// Lists an image whose blobs have all been written.
    pub fn list(&mut self, name: &Reference, manifest: &Descriptor) {
        self.manifests.push(manifest.named(name));
    }

    /// Gives the file its name, and says how long it is.
    pub fn finish(mut self, contents: &Contents) -> Result<u64> {
        let index = serde_json::to_vec(&contents.to_index(std::mem::take(&mut self.manifests))?)?;
        self.append(&member(INDEX, &index)?)?;
        self.append(&member(SEAL, Digest::of(&index).to_string().as_bytes())?)?;
        self.append(&END)?;
        self.draft.file().set_len(self.length).map_err(|error| self.failure(error))?;
        self.draft.commit(PUBLIC)?;
        Ok(self.length)
    }

    fn append(&mut self, bytes: &[u8]) -> Result<()> {
        self.write_at(bytes, 0)?;
        self.length += bytes.len() as u64;
        Ok(())
    }

    /// `offset` counts from the end of the last whole member.
    fn write_at(&self, bytes: &[u8], offset: u64) -> Result<()> {
        self.draft.file().write_all_at(bytes, self.length + offset).map_err(|error| self.failure(error))
    }

    fn failure(&self, error: io::Error) -> anyhow::Error {
        anyhow::Error::new(error).context(format!("cannot write {}", self.draft.path().display()))
    }
}

impl io::Write for Blob<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.extend(bytes).map(|()| bytes.len()).map_err(io::Error::other)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Blob<'_> {
    pub fn extend(&mut self, bytes: &[u8]) -> Result<()> {
        self.writer.write_at(bytes, BLOCK as u64 + self.size)?;
        self.hasher.update(bytes);
        self.size += bytes.len() as u64;
        Ok(())
    }

    /// The header comes last, as it names the digest.
    pub fn finish(self, media_type: &str) -> Result<Descriptor> {
        let Self { writer, hasher, size } = self;
        let digest = hasher.digest();
        if writer.blobs.insert(digest.clone()) {
            writer.append(&heading(&blob_path(&digest), size)?)?;
            writer.length += size;
            writer.append(padding(size))?;
        }
        Ok(Descriptor::new(media_type, digest, size))
    }
}
