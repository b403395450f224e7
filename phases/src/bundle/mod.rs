//! Air-gap bundles: one OCI archive with the images of a cluster. This file opens and checks one.

pub(crate) mod archive;
mod binaries;
pub mod create;
mod load;
mod meter;
pub mod preload;
mod programs;
mod registry;
mod writer;

use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use nodectl_cluster::bundle::oci::{Descriptor, Index, Manifest};
use nodectl_cluster::bundle::{Architecture, Contents, Digest, Hasher, Reference};
use nodectl_cluster::fault::Fault;
use nodectl_host::files::Files;
use tokio::sync::OnceCell;

use self::archive::{Archive, Extent, INDEX, LAYOUT, LAYOUT_CONTENT, SEAL, blob_path, damaged, foreign, unreadable};
use self::meter::Meter;
use crate::request::Options;
use crate::runner::Step;

pub struct Bundle {
    path: PathBuf,
    archive: Archive,
    contents: Contents,
    images: Vec<Image>,
    verified: OnceCell<()>,
}

#[derive(Clone)]
pub struct Image {
    pub name: Reference,
    pub manifest: Descriptor,
    /// The digest of its configuration, by which a runtime knows it.
    id: Digest,
    /// The manifest, the configuration and the layers.
    blobs: BTreeMap<Digest, Extent>,
}

impl Bundle {
    /// Reads the table of contents of a bundle for this machine. Only [`Self::verify`] reads the layers.
    pub fn open(files: &Files, path: &Path) -> Result<Self, Fault> {
        let bundle = Self::open_for_any_machine(files, path)?;
        let (its, ours) = (bundle.contents.architecture, own_architecture()?);
        if its != ours {
            let fault = Fault::new(format!("the bundle is for {its}, and this machine is {ours}"));
            return Err(fault.at(path.display()).help(format!("make one with `nodectl bundle create --arch {ours}`")));
        }
        Ok(bundle)
    }

    /// The one that `--bundle` names, if any.
    pub fn requested(files: &Files, options: &Options) -> Result<Option<Rc<Self>>, Fault> {
        options.bundle.as_ref().map(|path| Self::open(files, path).map(Rc::new)).transpose()
    }

    pub fn open_for_any_machine(files: &Files, path: &Path) -> Result<Self, Fault> {
        let read = || {
            let real = files.resolve_input(path);
            if !real.metadata().map_err(unreadable)?.is_file() {
                return Err(Fault::new("a bundle must be a plain file, as it is read more than once"));
            }
            let archive = Archive::open(File::open(real).map_err(unreadable)?)?;
            let index = read_index(&archive)?;
            let contents = Contents::from_index(&index)?;
            let images = index.manifests.into_iter().map(|it| read_image(&archive, it)).collect::<Result<_, _>>()?;
            Ok(Self { path: path.into(), archive, contents, images, verified: OnceCell::new() })
        };
        read().map_err(|fault: Fault| fault.at(path.display()))
    }

    /// The warning for a run that has a bundle and leaves out the phase that loads it.
    pub fn not_loaded() -> Fault {
        Fault::new("preflight is skipped, so the bundle's images are not loaded")
    }

    pub fn contents(&self) -> &Contents {
        &self.contents
    }

    pub fn images(&self) -> &[Image] {
        &self.images
    }

    /// Checks every blob against its digest, once however often it is called. It changes nothing.
    pub async fn verify(&self, step: &Step) -> Result<(), Fault> {
        let check = async || {
            let mut blobs = blobs_of(&self.images);
            for Descriptor { digest, .. } in self.contents.programs.values() {
                blobs.insert(digest, self.archive.extent(&blob_path(digest))?);
            }
            let mut meter = Meter::new(step, "checking the bundle", blobs.values().map(|blob| blob.size).sum());
            for (digest, extent) in blobs {
                let mut hasher = Hasher::default();
                for chunk in self.archive.chunks(extent) {
                    let chunk = chunk?;
                    hasher.update(&chunk);
                    meter.advance(chunk.len()).await;
                }
                if hasher.digest() != *digest {
                    let owners = self.images.iter().filter(|image| image.blobs.contains_key(digest));
                    let programs = self.contents.programs.iter().filter(|(_, blob)| blob.digest == *digest);
                    let owners =
                        owners.map(|image| image.name.to_string()).chain(programs.map(|(name, _)| name.clone()));
                    let owners: Vec<_> = owners.collect();
                    return Err(damaged(format!("a part of {} does not match {digest}", owners.join(" and "))));
                }
            }
            step.note(format!("the {} images in {} match their digests", self.images.len(), self.path.display()));
            Ok(())
        };
        self.verified.get_or_try_init(check).await.copied().map_err(|fault| fault.at(self.path.display()))
    }
}

fn own_architecture() -> Result<Architecture, Fault> {
    std::env::consts::ARCH.parse()
}

/// A layer that images share counts once.
fn blobs_of<'a>(images: impl IntoIterator<Item = &'a Image>) -> BTreeMap<&'a Digest, Extent> {
    images.into_iter().flat_map(|image| &image.blobs).map(|(digest, extent)| (digest, *extent)).collect()
}

fn read_index(archive: &Archive) -> Result<Index, Fault> {
    let bytes = archive.document(INDEX)?;
    let seal = archive.document(SEAL);
    if seal.as_ref().is_ok_and(|seal| seal != Digest::of(&bytes).to_string().as_bytes()) {
        return Err(damaged(format!("{INDEX} does not match its digest")));
    }
    let index = serde_json::from_slice(&bytes).ok().filter(Contents::are_in).ok_or_else(foreign)?;
    // A later format is named as such, whatever else it has changed.
    Contents::from_index(&index)?;
    seal?;
    if archive.document(LAYOUT)? != LAYOUT_CONTENT {
        return Err(damaged(format!("{LAYOUT} is not as it was written")));
    }
    Ok(index)
}

fn read_image(archive: &Archive, manifest: Descriptor) -> Result<Image, Fault> {
    let name = manifest.name().ok_or_else(|| damaged(format!("the image {} has no name", manifest.digest)))?;
    let bytes = archive.document(&blob_path(&manifest.digest))?;
    let parsed = serde_json::from_slice::<Manifest>(&bytes).ok().filter(|_| Digest::of(&bytes) == manifest.digest);
    let parsed = parsed.ok_or_else(|| damaged(format!("the manifest of {name} does not match {}", manifest.digest)))?;
    let locate = |blob: &Descriptor| Ok((blob.digest.clone(), archive.extent(&blob_path(&blob.digest))?));
    let blobs = parsed.blobs().chain([&manifest]).map(locate).collect::<Result<_, Fault>>()?;
    Ok(Image { name, manifest, id: parsed.config.digest, blobs })
}
