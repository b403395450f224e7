//! Takes a pod's volumes away.

use anyhow::Result;
use nodectl_host::files::names_in;

use super::{Volumes, directory, sub_paths_directory};
use crate::csi;
use crate::discard::discard;
use crate::pod::Pod;

impl Volumes {
    /// Goes by the disk alone, since the pod may have been deleted while the agent was away.
    pub async fn release(&self, pod: &Pod) -> Result<()> {
        discard(sub_paths_directory(pod)).await?;
        // These first, so that an eviction frees the disk while a driver is away. The last step tells what is left.
        for kind in names_in(&directory(pod))?.into_iter().filter(|kind| kind != csi::PLUGIN) {
            discard(directory(pod).join(kind)).await.ok();
        }
        Box::pin(csi::unpublish_all(&self.csi, pod)).await?;
        discard(directory(pod)).await
    }
}
