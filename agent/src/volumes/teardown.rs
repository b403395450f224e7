//! Takes a pod's volumes away.

use anyhow::Result;
use nodectl_host::files::names_in;
use tokio::time::Instant;

use super::{Volumes, directory, sub_paths_directory, tally};
use crate::csi;
use crate::discard::discard;
use crate::metrics::count_volume_operation;
use crate::pod::Pod;

impl Volumes {
    /// Goes by the disk alone, since the pod may have been deleted while the agent was away.
    pub async fn release(&self, pod: &Pod) -> Result<()> {
        discard(sub_paths_directory(pod)).await?;
        // These first, so that an eviction frees the disk while a driver is away. The last step tells what is left.
        for kind in names_in(&directory(pod))?.into_iter().filter(|kind| kind != csi::PLUGIN) {
            unmount(&kind, discard(directory(pod).join(&kind))).await.ok();
        }
        let (has_any, unpublish) =
            (directory(pod).join(csi::PLUGIN).exists(), Box::pin(csi::unpublish_all(&self.csi, pod)));
        if has_any {
            unmount(csi::PLUGIN, unpublish).await?
        } else {
            unpublish.await?
        }
        discard(directory(pod)).await
    }
}

/// Times the work on all of a pod's volumes of one kind.
async fn unmount(kind: &str, work: impl Future<Output = Result<()>>) -> Result<()> {
    let (began, outcome) = (Instant::now(), work.await);
    count_volume_operation("volume_unmount", &tally::of_directory(kind), began.elapsed(), outcome.is_err());
    outcome
}
