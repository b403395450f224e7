//! What containers and images use.

use super::{Result, Runtime, cri};

impl Runtime {
    pub async fn container_stats(&self) -> Result<Vec<cri::ContainerStats>> {
        Ok(self.call(self.service().list_container_stats(cri::Nothing {})).await?.stats)
    }

    pub async fn file_systems(&self) -> Result<cri::ImageFsInfoResponse> {
        self.call(self.images().image_fs_info(cri::Nothing {})).await
    }
}
