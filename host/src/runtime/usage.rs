//! What containers and images use.

use super::{Result, Runtime, cri};

impl Runtime {
    pub async fn container_stats(&self) -> Result<Vec<cri::ContainerStats>> {
        Ok(self.call("list_container_stats", self.service().list_container_stats(cri::Nothing {})).await?.stats)
    }

    pub async fn file_systems(&self) -> Result<cri::ImageFsInfoResponse> {
        self.call("image_fs_info", self.images().image_fs_info(cri::Nothing {})).await
    }
}
