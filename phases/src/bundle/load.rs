//! Puts a bundle's images into containerd.

use std::time::Duration;

use anyhow::Result;
use nodectl_cluster::bundle::Reference;
use nodectl_cluster::bundle::oci::Index;
use nodectl_cluster::config::RuntimeSocket;
use nodectl_cluster::fault::Fault;
use nodectl_host::runtime::ctr::Ctr;
use tokio::io::AsyncWriteExt;
use tokio::process::ChildStdin;

use super::archive::{END, INDEX, LAYOUT, LAYOUT_CONTENT, blob_path, heading, member, padding};
use super::meter::Meter;
use super::{Bundle, Image, blobs_of};
use crate::preflight::Checks;
use crate::preflight::runtime::RuntimeInfo;
use crate::runner::Step;
use crate::waiting::{Poll, until};

/// CRI hears of an import through an event.
const NOTICE_LIMIT: Duration = Duration::from_secs(60);

impl Bundle {
    /// Sees that the runtime has `needed`, its sandbox image, and whatever else here any node may run. It loads
    /// nothing once a check has failed.
    pub(crate) async fn provide(
        &self,
        checks: &mut Checks<'_>,
        runtime_info: &RuntimeInfo,
        socket: &RuntimeSocket,
        needed: &[String],
    ) -> Result<()> {
        let step = checks.step();
        self.verify(step).await?;
        let client = client(runtime_info, socket).await?.map_err(|fault| checks.refuse("Bundle", fault));
        let stand_in = self.stand_in_for_sandbox(checks, runtime_info, socket).await?;
        for image in needed.iter().filter(|&image| Some(image) != runtime_info.settings.sandbox_image.as_ref()) {
            if !self.contents.has(image) && !runtime_info.runtime.has_image(image).await? {
                checks.fail("ImagePull", self.contents.lacks(image));
            }
        }
        let Some(client) = client.ok().filter(|_| !checks.has_failed()) else { return Ok(()) };

        let needed: Vec<Reference> = needed.iter().filter_map(|image| image.parse().ok()).collect();
        let is_wanted =
            |image: &&Image| needed.contains(&image.name) || !self.contents.is_of_control_plane(&image.name);
        let wanted: Vec<_> = self.images.iter().filter(is_wanted).chain(&stand_in).collect();
        let absent = absent(runtime_info, &wanted).await?;
        if !absent.is_empty() {
            let feed = async |input| self.feed(&absent, input, step).await;
            client.import(runtime_info.settings.snapshotter.as_deref(), feed).await?;
            wait_until_known(runtime_info, &absent).await?;
        }
        // Also those that were here: no registry could bring them back either.
        for image in wanted {
            client.pin(&image.name.to_string()).await?;
        }
        absent.iter().for_each(|image| step.note(format!("loaded {}", image.name)));
        if let Some(Image { name, .. }) = &stand_in {
            step.notice(format!(
                "containerd asks for {name}, so the bundle's {} has that name too",
                self.contents.pause
            ));
        }
        Ok(())
    }

    /// containerd's default sandbox image is seldom the release's. One version of pause does the work of another.
    async fn stand_in_for_sandbox(
        &self,
        checks: &mut Checks<'_>,
        runtime_info: &RuntimeInfo,
        socket: &RuntimeSocket,
    ) -> Result<Option<Image>> {
        let pause = &self.contents.pause;
        let Some(wanted) = runtime_info.configured_sandbox_image(socket).await else {
            let fault = Fault::new("the runtime does not say which sandbox image it uses");
            checks.warn(
                "Bundle",
                fault.help(format!("no pod starts unless that is one of the bundle's, such as {pause}")),
            );
            return Ok(None);
        };
        if self.contents.has(&wanted) || runtime_info.runtime.has_image(&wanted).await? {
            return Ok(None);
        }
        let name =
            wanted.parse().ok().filter(|name: &Reference| name.base_name() == "pause" && name.digest().is_none());
        let stand_in = name.zip(self.images.iter().find(|image| image.name == *pause));
        if stand_in.is_none() {
            let fault =
                Fault::new(format!("neither the bundle nor this host has the runtime's sandbox image {wanted}"));
            let help = format!("make the bundle with `--sandbox-image {wanted}`, or configure the runtime for {pause}");
            checks.fail("ImagePull", fault.help(help));
        }
        Ok(stand_in.map(|(name, pause)| Image { name, ..pause.clone() }))
    }

    /// Writes an archive of just these images.
    async fn feed(&self, images: &[&Image], mut input: ChildStdin, step: &Step) -> Result<()> {
        let index = Index::new(images.iter().map(|image| image.manifest.named(&image.name)).collect());
        input.write_all(&member(LAYOUT, LAYOUT_CONTENT)?).await?;
        let blobs = blobs_of(images.iter().copied());
        let mut meter = Meter::new(step, "loading the bundle", blobs.values().map(|blob| blob.size).sum());
        for (digest, extent) in blobs {
            input.write_all(&heading(&blob_path(digest), extent.size)?).await?;
            for chunk in self.archive.chunks(extent) {
                let chunk = chunk.map_err(|fault| fault.at(self.path.display()))?;
                input.write_all(&chunk).await?;
                meter.advance(chunk.len()).await;
            }
            input.write_all(padding(extent.size)).await?;
        }
        // Last, so that a stream that breaks off names no image.
        input.write_all(&member(INDEX, &serde_json::to_vec(&index)?)?).await?;
        input.write_all(&END).await?;
        step.note("containerd is unpacking the images");
        Ok(())
    }
}

async fn client(runtime_info: &RuntimeInfo, socket: &RuntimeSocket) -> Result<Result<Ctr, Fault>> {
    let name = runtime_info.runtime.version().await?.runtime_name;
    if name != "containerd" {
        let help = "a bundle is an OCI archive: import it with that runtime's own tools, and leave out --bundle";
        return Ok(Err(Fault::new(format!("a bundle can be loaded only into containerd, not {name}")).help(help)));
    }
    Ok(Ctr::find(socket))
}

/// Those that the runtime lacks, or has with other content.
async fn absent<'a>(runtime_info: &RuntimeInfo, images: &[&'a Image]) -> Result<Vec<&'a Image>> {
    let mut absent = Vec::new();
    for &image in images {
        if runtime_info
            .runtime
            .image(&image.name.to_string())
            .await?
            .is_none_or(|found| found.id != image.id.to_string())
        {
            absent.push(image);
        }
    }
    Ok(absent)
}

async fn wait_until_known(runtime_info: &RuntimeInfo, images: &[&Image]) -> Result<()> {
    let look = async || {
        Ok(absent(runtime_info, images)
            .await?
            .first()
            .map_or(Poll::Done(()), |image| Poll::NotYet(image.name.to_string())))
    };
    Ok(until(NOTICE_LIMIT, look).await?.map_err(|image| {
        Fault::new(format!("containerd has imported {image}, but does not offer it through CRI"))
            .help("containerd's log may say why")
    })?)
}
