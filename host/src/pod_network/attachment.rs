//! A sandbox on the network. Its record is in `/run`, since it means nothing after a reboot.

use std::net::IpAddr;
use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result, ensure};
use ipnet::IpNet;
use nodectl_cluster::settings::short_hash;
use nodectl_cluster::versioned;
use serde::{Deserialize, Serialize};

use super::cni::addresses::Store;
use super::{Bandwidth, Layout, Namespace, Netlink, RUN_DIR, clearance, links, translation};
use crate::files::names_in;
use crate::netfilter::Protocol;

const FORMAT: u32 = 1;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct AttachmentId {
    #[serde(rename = "containerID")]
    pub container: String,
    #[serde(rename = "ifname")]
    pub interface: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Attachment {
    pub id: AttachmentId,
    /// None for a container that is no pod's.
    pub pod: Option<PodIdentity>,
    pub addresses: Vec<IpNet>,
    pub host_ports: Vec<HostPort>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PodIdentity {
    pub namespace: String,
    pub name: String,
    pub uid: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct HostPort {
    pub protocol: Protocol,
    /// None for all of the host's addresses, and an unspecified one for all of its family.
    #[serde(rename = "hostIP")]
    pub host_address: Option<IpAddr>,
    pub host_port: u16,
    pub container_port: u16,
}

impl Attachment {
    /// One that is yet to be attached, and to get its addresses.
    pub fn new(id: AttachmentId) -> Self {
        Self { id, pod: None, addresses: Vec::new(), host_ports: Vec::new() }
    }

    /// What the plugin and the agent call it. With other addresses it is another.
    pub fn name(&self) -> String {
        self.addresses.iter().fold(self.id.link_on_host(), |name, address| format!("{name} {}", address.addr()))
    }

    pub fn all() -> Result<Vec<Self>> {
        let names = names_in(Path::new(RUN_DIR))?.into_iter().filter(|name| name.ends_with(".json"));
        names.filter_map(|name| Self::read(&Path::new(RUN_DIR).join(name)).transpose()).collect()
    }

    /// If it fails, it leaves nothing. If it is killed, [`AttachmentId::detach`] finds all that it left.
    pub async fn attach(mut self, namespace: &Namespace, bandwidth: Bandwidth, layout: &Layout) -> Result<Self> {
        let (host, inside) = (Netlink::connect()?, namespace.within(Netlink::connect)?);
        let id = self.id.clone();
        ensure!(inside.link(&id.interface).await?.is_none(), "the pod has a link {} already", id.interface);
        ensure!(!id.is_connected(&host).await?, "{} is attached as {} already", id.container, id.interface);
        let attach = async {
            self.addresses = Store::lock()?.reserve(&id, &layout.pod_cidrs)?;
            self.write()?;
            clearance::obtain(&self).await?;
            let ends = links::connect([&host, &inside], namespace, &self, layout).await?;
            bandwidth.apply([&host, &inside], &ends).await?;
            translation::open_host_ports(&self, layout)
        };
        if let Err(error) = attach.await {
            // The runtime calls DEL too, and the first error is the one to tell.
            id.detach().await.ok();
            return Err(error);
        }
        Ok(self)
    }

    fn read(path: &Path) -> Result<Option<Self>> {
        match fs::read(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            bytes => {
                let bytes = bytes.with_context(|| format!("cannot read {}", path.display()))?;
                Ok(Some(versioned::from_json(&bytes, FORMAT, &path.display().to_string())?))
            }
        }
    }

    fn write(&self) -> Result<()> {
        let (path, draft) = (self.id.file("json"), self.id.file("draft"));
        let written = fs::create_dir_all(RUN_DIR)
            .and_then(|()| fs::write(&draft, versioned::to_json(self, FORMAT)))
            .and_then(|()| fs::rename(&draft, &path));
        written.with_context(|| format!("cannot write {}", path.display()))
    }
}

impl AttachmentId {
    /// All that hold an address, also from before a reboot or from the standard plugins.
    pub fn all() -> Result<Vec<Self>> {
        let holders = Store::lock_if_present()?.map(|store| store.holders()).transpose()?.unwrap_or_default();
        let mut all: Vec<_> = holders.into_iter().map(|(_, id)| id).collect();
        all.sort_unstable();
        all.dedup();
        Ok(all)
    }

    pub fn record(&self) -> Result<Option<Attachment>> {
        Attachment::read(&self.file("json"))
    }

    pub fn link_on_host(&self) -> String {
        format!("veth{:.11}", short_hash(&format!("{}/{}", self.container, self.interface)))
    }

    pub async fn is_connected(&self, host: &Netlink) -> Result<bool> {
        Ok(host.link(&self.link_on_host()).await?.is_some())
    }

    /// The addresses go last, so that none is handed out while a link or a rule still has it.
    pub async fn detach(&self) -> Result<()> {
        Netlink::connect()?.remove_link(&self.link_on_host()).await?;
        let Some(store) = Store::lock_if_present()? else { return Ok(()) };
        let has_host_ports = self.record().is_ok_and(|record| record.is_some_and(|it| !it.host_ports.is_empty()));
        if has_host_ports {
            let mut others = Attachment::all()?;
            others.retain(|other| other.id != *self);
            translation::write(&Layout::read()?, &others)?;
        }
        for path in [self.file("json"), self.file("draft")].iter().filter(|path| path.exists()) {
            fs::remove_file(path).with_context(|| format!("cannot delete {}", path.display()))?;
        }
        store.release(|_, holder| holder == self)
    }

    fn file(&self, extension: &str) -> PathBuf {
        Path::new(RUN_DIR).join(self.link_on_host()).with_extension(extension)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_record_in_format_1_opens_whole_and_its_link_is_found_again() {
        let sample = include_str!("../../../testdata/stored/attachment-format-1.json");
        let attachment: Attachment = versioned::from_json(sample.as_bytes(), FORMAT, "the sample").unwrap();
        assert_eq!(versioned::to_json(&attachment, FORMAT), sample);
        // `printf 4f6c1e0b/eth0 | sha256sum` begins so.
        assert_eq!(attachment.id.link_on_host(), "veth4eade6de6d3");
    }
}
