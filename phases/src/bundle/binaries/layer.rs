//! The files of an image that is built here.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use nodectl_cluster::bundle::oci::{self, Descriptor};
use tar::EntryType;

use super::program::{self, Program};
use crate::bundle::archive::header;
use crate::bundle::meter::Meter;
use crate::bundle::writer::Writer;

pub const PROGRAMS: &str = "/usr/local/bin";
/// One place for all, since where a loader looks by itself differs between distributions.
pub const LIBRARIES: &str = "/usr/local/lib";

#[derive(Clone)]
enum Node {
    File { source: PathBuf, mode: u32 },
    Link(PathBuf),
}

#[derive(Clone, Default)]
pub struct Layer {
    nodes: BTreeMap<PathBuf, Node>,
}

impl Layer {
    /// With its loader and libraries. It gives the libraries' places on this machine, by name.
    pub async fn add_program(&mut self, program: &Program) -> Result<BTreeMap<String, PathBuf>> {
        self.add_file(format!("{PROGRAMS}/{}", program.name), &program.path, 0o755);
        let Some(loader) = &program.loader else { return Ok(BTreeMap::new()) };
        self.add_file(loader, loader, 0o755);
        self.add_libraries_of(&[&program.path]).await
    }

    pub async fn add_libraries_of(&mut self, files: &[&Path]) -> Result<BTreeMap<String, PathBuf>> {
        let libraries = program::libraries(files).await?;
        libraries.iter().for_each(|(name, source)| self.add_file(format!("{LIBRARIES}/{name}"), source, 0o755));
        Ok(libraries)
    }

    pub fn add_file(&mut self, path: impl Into<PathBuf>, source: impl Into<PathBuf>, mode: u32) {
        self.nodes.insert(path.into(), Node::File { source: source.into(), mode });
    }

    pub fn add_link(&mut self, path: impl Into<PathBuf>, target: impl Into<PathBuf>) {
        self.nodes.insert(path.into(), Node::Link(target.into()));
    }

    pub fn size(&self) -> u64 {
        let size = |node: &Node| match node {
            Node::File { source, .. } => source.metadata().map_or(0, |found| found.len()),
            Node::Link(_) => 0,
        };
        self.nodes.values().map(size).sum()
    }

    pub async fn write(&self, writer: &mut Writer, meter: &mut Meter<'_>) -> Result<Descriptor> {
        let relative = |path: &Path| path.strip_prefix("/").unwrap_or(path).to_owned();
        let mut tar = tar::Builder::new(writer.blob());
        let parents: BTreeSet<_> = self.nodes.keys().flat_map(|path| path.ancestors().skip(1)).map(relative).collect();
        for directory in parents.iter().filter(|directory| directory.file_name().is_some()) {
            tar.append_data(&mut header(EntryType::Directory, 0o755, 0), directory, io::empty())?;
        }
        tar.append_data(&mut header(EntryType::Directory, 0o1777, 0), "tmp", io::empty())?;
        for (path, node) in &self.nodes {
            match node {
                Node::Link(target) => {
                    tar.append_link(&mut header(EntryType::Symlink, 0o777, 0), relative(path), target)?
                }
                Node::File { source, mode } => {
                    let copy = File::open(source).and_then(|file| {
                        let size = file.metadata()?.len();
                        tar.append_data(&mut header(EntryType::Regular, *mode, size), relative(path), file)
                            .map(|()| size)
                    });
                    meter.advance(copy.with_context(|| format!("cannot pack {}", source.display()))? as usize).await;
                }
            }
        }
        tar.into_inner()?.finish(oci::LAYER)
    }
}
