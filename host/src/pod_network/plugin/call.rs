//! One call of a CNI plugin: its environment, and the configuration on its standard input.

use std::io::Read;
use std::path::Path;
use std::{env, io};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::Value;

use super::Code;
use crate::netfilter::Protocol;
use crate::pod_network::{Attachment, AttachmentId, Bandwidth, HostPort, Namespace, PodIdentity};

const MOST_BYTES: u64 = 4 << 20;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Configuration {
    pub cni_version: String,
    #[serde(rename = "type")]
    pub plugin: String,
    pub runtime_config: RuntimeConfig,
    pub prev_result: Value,
    #[serde(rename = "cni.dev/valid-attachments")]
    pub valid_attachments: Option<Vec<AttachmentId>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct RuntimeConfig {
    port_mappings: Option<Vec<PortMapping>>,
    pub bandwidth: Option<Bandwidth>,
}

/// containerd writes the names with capitals.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PortMapping {
    #[serde(alias = "HostPort")]
    host_port: u16,
    #[serde(alias = "ContainerPort")]
    container_port: u16,
    #[serde(default, alias = "Protocol")]
    protocol: Protocol,
    #[serde(default, rename = "hostIP", alias = "HostIP")]
    host_address: String,
}

impl Configuration {
    pub fn read() -> Result<Self> {
        serde_json::from_reader(io::stdin().lock().take(MOST_BYTES)).context(Code::Undecodable)
    }

    pub fn host_ports(&self) -> Result<Vec<HostPort>> {
        let mappings = self.runtime_config.port_mappings.iter().flatten().filter(|mapping| mapping.host_port != 0);
        let parse = |&PortMapping { host_port, container_port, protocol, ref host_address }: &PortMapping| {
            let parsed = (!host_address.is_empty()).then(|| host_address.parse()).transpose();
            let host_address =
                parsed.with_context(|| format!("hostIP is {host_address:?}")).context(Code::InvalidConfiguration)?;
            Ok(HostPort { protocol, host_address, host_port, container_port })
        };
        mappings.map(parse).collect()
    }

    pub fn attachment(&self) -> Result<Attachment> {
        let arguments = env::var("CNI_ARGS").unwrap_or_default();
        let argument = |name: &str| {
            let mut values = arguments.split(';').filter_map(|pair| pair.strip_prefix(name)?.strip_prefix('='));
            values.find(|value| !value.is_empty()).map(String::from)
        };
        let pod = argument("K8S_POD_NAMESPACE").zip(argument("K8S_POD_NAME"));
        let pod = pod.map(|(namespace, name)| PodIdentity { namespace, name, uid: argument("K8S_POD_UID") });
        Ok(Attachment { pod, host_ports: self.host_ports()?, ..Attachment::new(attachment_id()?) })
    }
}

pub fn variable(name: &str) -> Result<String> {
    let value = env::var(name).ok().filter(|value| !value.is_empty());
    value.with_context(|| format!("{name} is not set")).context(Code::InvalidEnvironment)
}

pub fn attachment_id() -> Result<AttachmentId> {
    let name = |name: &str, longest: usize| {
        let value = variable(name)?;
        let is_plain = value.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.-".contains(&byte));
        ensure!(is_plain && value.len() <= longest, "{name} is {value:?}, not up to {longest} letters, digits and _.-");
        Ok(value)
    };
    let id = || Ok(AttachmentId { container: name("CNI_CONTAINERID", 255)?, interface: name("CNI_IFNAME", 15)? });
    id().map_err(
        |error: anyhow::Error| if error.is::<Code>() { error } else { error.context(Code::InvalidEnvironment) },
    )
}

pub fn namespace() -> Result<Namespace> {
    Namespace::open(Path::new(&variable("CNI_NETNS")?))
}
