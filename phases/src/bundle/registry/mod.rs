//! Copies images from registries, checking each part against its digest.

mod challenge;
mod connection;
mod logins;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use nodectl_cluster::bundle::oci::{self, Descriptor, Index, Manifest, Platform};
use nodectl_cluster::bundle::{Architecture, Digest, Reference};
use nodectl_cluster::fault::{Fault, Faults};
use nodectl_host::files::Files;
use tokio::time::sleep;

use self::connection::{Connection, Failure};
use super::meter::{self, Meter};
use super::writer::Writer;
use crate::runner::Step;

const TRIES: u32 = 3;

/// How registries are reached, where that is not by HTTPS under the system's CAs.
#[derive(Default)]
pub struct Access {
    /// Each as `HOST[:PORT]`.
    pub plain_http: Vec<String>,
    pub ca_files: Vec<PathBuf>,
}

pub struct Registries {
    connection: Connection,
}

/// An image that a registry has, for one architecture.
pub struct Remote {
    name: Reference,
    manifest: Manifest,
    /// The manifest as the registry has it, which keeps its digest.
    bytes: Vec<u8>,
}

impl Registries {
    pub fn new(files: &Files, access: &Access) -> Result<Self> {
        Ok(Self { connection: Connection::new(files, access)? })
    }

    pub async fn look_up_all(
        &mut self,
        names: &[Reference],
        architecture: Architecture,
        step: &Step,
    ) -> Result<Vec<Remote>, Faults> {
        let (mut found, mut faults) = (Vec::new(), Faults::default());
        for name in names {
            found.extend(faults.keep(self.look_up(name, architecture, step).await));
        }
        faults.into_result().map(|()| found)
    }

    pub async fn look_up(
        &mut self,
        name: &Reference,
        architecture: Architecture,
        step: &Step,
    ) -> Result<Remote, Fault> {
        step.waiting(format!("looking up {name}"));
        let lacking = |mut platforms: Vec<String>| {
            platforms.retain(|platform| !platform.starts_with("unknown"));
            platforms.dedup();
            Fault::new(format!("{name} is not built for linux/{architecture}"))
                .evidence(vec![format!("the registry has it for {}", platforms.join(", "))])
                .help("choose another image, or another architecture with --arch")
        };
        let mut bytes = self.document(name, &format!("manifests/{}", name.target), name.digest()).await?;
        if let Ok(index) = serde_json::from_slice::<Index>(&bytes) {
            let platforms = || index.manifests.iter().flat_map(|entry| &entry.platform).map(Platform::name).collect();
            let digest = &index.manifest_for(architecture).ok_or_else(|| lacking(platforms()))?.digest;
            bytes = self.document(name, &format!("manifests/{digest}"), Some(digest)).await?;
        }
        let no_image =
            |error| Fault::new(format!("{name} is not an image in OCI's or Docker's present format: {error}"));
        let manifest: Manifest = serde_json::from_slice(&bytes).map_err(no_image)?;
        let digest = &manifest.config.digest;
        let config = self.document(name, &format!("blobs/{digest}"), Some(digest)).await?;
        let platform: Platform = serde_json::from_slice(&config).map_err(no_image)?;
        if !platform.is(architecture) {
            return Err(lacking(vec![platform.name()]));
        }
        Ok(Remote { name: name.clone(), manifest, bytes })
    }

    pub async fn copy(&mut self, images: &[Remote], writer: &mut Writer, step: &Step) -> Result<()> {
        let blobs = images.iter().flat_map(|image| image.manifest.blobs());
        let sizes: BTreeMap<_, _> = blobs.map(|blob| (&blob.digest, blob.size)).collect();
        let mut meter = Meter::new(step, "downloading", total(sizes.into_values()));
        for Remote { name, manifest, bytes } in images {
            for blob in manifest.blobs() {
                let before = meter.done;
                let download = async || {
                    meter.done = before;
                    self.download(name, blob, writer, &mut meter).await
                };
                retry(download).await?;
            }
            let written = writer.document(manifest.media_type.as_deref().unwrap_or(oci::MANIFEST), bytes)?;
            writer.list(name, &written);
            let size = meter::size(total(manifest.blobs().map(|blob| blob.size)));
            step.note(format!("copied {name} ({size})"));
        }
        Ok(())
    }

    /// Where no digest is known beforehand, the one that the registry claims must hold.
    async fn document(&mut self, name: &Reference, path: &str, digest: Option<&Digest>) -> Result<Vec<u8>, Fault> {
        retry(async || {
            let mut response = self.connection.get(name, path).await?;
            let claimed = response.headers().get("docker-content-digest");
            let expected = digest.cloned().or_else(|| claimed?.to_str().ok()?.parse().ok());
            let mut bytes = Vec::new();
            while let Some(chunk) = response.chunk().await.map_err(|error| Failure::broken(name, error))? {
                bytes.extend(chunk);
                if bytes.len() as u64 > oci::MAX_DOCUMENT_BYTES {
                    return Err(Fault::new(format!("the registry's description of {name} is longer than 4 MiB")).into());
                }
            }
            match expected {
                Some(expected) if expected != Digest::of(&bytes) => Err(mismatch(name, &expected)),
                _ => Ok(bytes),
            }
        })
        .await
    }

    async fn download(
        &mut self,
        name: &Reference,
        wanted: &Descriptor,
        writer: &mut Writer,
        meter: &mut Meter<'_>,
    ) -> Result<(), Failure> {
        if writer.has(&wanted.digest) {
            return Ok(());
        }
        let unwritable = |error: anyhow::Error| Fault::new(format!("{error:#}"));
        let mut response = self.connection.get(name, &format!("blobs/{}", wanted.digest)).await?;
        let mut blob = writer.blob();
        while let Some(chunk) = response.chunk().await.map_err(|error| Failure::broken(name, error))? {
            blob.extend(&chunk).map_err(unwritable)?;
            if blob.size > wanted.size {
                return Err(mismatch(name, &wanted.digest));
            }
            meter.advance(chunk.len()).await;
        }
        let written = blob.finish(&wanted.media_type).map_err(unwritable)?;
        let is_whole = written.digest == wanted.digest && written.size == wanted.size;
        if is_whole { Ok(()) } else { Err(mismatch(name, &wanted.digest)) }
    }
}

/// The sizes are the registry's word, and may be anything.
fn total(sizes: impl Iterator<Item = u64>) -> u64 {
    sizes.fold(0, u64::saturating_add)
}

async fn retry<T>(mut attempt: impl AsyncFnMut() -> Result<T, Failure>) -> Result<T, Fault> {
    let mut tries = 1;
    loop {
        match attempt().await {
            Ok(done) => return Ok(done),
            Err(Failure::Passing(_, pause)) if tries < TRIES => {
                sleep(pause.max(Duration::from_secs(tries.into()))).await
            }
            Err(Failure::Passing(fault, _) | Failure::Lasting(fault)) => return Err(fault),
        }
        tries += 1;
    }
}

fn mismatch(name: &Reference, digest: &Digest) -> Failure {
    Fault::new(format!("what the registry sent for {name} does not match {digest}"))
        .help("the registry's copy is damaged, or a proxy changes it: push the image again, or use another registry")
        .into()
}
