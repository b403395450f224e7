//! The documents of the OCI image format, as far as bundles use them. Docker's own have the same shape.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Architecture, Digest, Reference};

pub const INDEX: &str = "application/vnd.oci.image.index.v1+json";
pub const MANIFEST: &str = "application/vnd.oci.image.manifest.v1+json";
pub const CONFIG: &str = "application/vnd.oci.image.config.v1+json";
pub const LAYER: &str = "application/vnd.oci.image.layer.v1.tar";
pub const DOCKER_INDEX: &str = "application/vnd.docker.distribution.manifest.list.v2+json";
pub const DOCKER_MANIFEST: &str = "application/vnd.docker.distribution.manifest.v2+json";

/// No index, manifest or image configuration is longer, so one can be held in memory.
pub const MAX_DOCUMENT_BYTES: u64 = 4 << 20;

const CONTAINERD_NAME: &str = "io.containerd.image.name";
const OCI_NAME: &str = "org.opencontainers.image.ref.name";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Descriptor {
    pub media_type: String,
    pub digest: Digest,
    pub size: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub platform: Option<Platform>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub annotations: BTreeMap<String, String>,
}

impl Descriptor {
    pub fn new(media_type: &str, digest: Digest, size: u64) -> Self {
        Self { media_type: media_type.into(), digest, size, platform: None, annotations: BTreeMap::new() }
    }

    /// As an archive's index lists the manifest of the image `name`.
    pub fn named(&self, name: &Reference) -> Self {
        let annotations = [CONTAINERD_NAME, OCI_NAME].map(|key| (key.into(), name.to_string())).into();
        Self { annotations, ..self.clone() }
    }

    pub fn name(&self) -> Option<Reference> {
        self.annotations.get(CONTAINERD_NAME)?.parse().ok()
    }
}

/// An image's configuration has these fields too.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Platform {
    pub os: String,
    pub architecture: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub variant: Option<String>,
}

impl Platform {
    pub fn is(&self, architecture: Architecture) -> bool {
        self.os == "linux" && self.architecture == architecture.as_str()
    }

    pub fn name(&self) -> String {
        format!("{}/{}", self.os, self.architecture)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Index {
    schema_version: u32,
    #[serde(default)]
    media_type: String,
    pub manifests: Vec<Descriptor>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub annotations: BTreeMap<String, String>,
}

impl Index {
    pub fn new(manifests: Vec<Descriptor>) -> Self {
        Self { schema_version: 2, media_type: INDEX.into(), manifests, annotations: BTreeMap::new() }
    }

    /// Of several variants, such as amd64's `v2` and `v3`, the lowest runs on the most machines.
    pub fn manifest_for(&self, architecture: Architecture) -> Option<&Descriptor> {
        let with_platforms = self.manifests.iter().filter_map(|entry| Some((entry, entry.platform.as_ref()?)));
        let suitable = with_platforms.filter(|(_, platform)| platform.is(architecture));
        suitable.min_by_key(|(_, platform)| &platform.variant).map(|(entry, _)| entry)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Manifest {
    schema_version: u32,
    #[serde(default)]
    pub media_type: Option<String>,
    pub config: Descriptor,
    pub layers: Vec<Descriptor>,
}

impl Manifest {
    pub fn new(config: Descriptor, layers: Vec<Descriptor>) -> Self {
        Self { schema_version: 2, media_type: Some(MANIFEST.into()), config, layers }
    }

    pub fn blobs(&self) -> impl Iterator<Item = &Descriptor> {
        [&self.config].into_iter().chain(&self.layers)
    }
}
