//! nodectl as a CNI plugin, and as the `loopback` plugin of a host that has none.

mod call;

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow, ensure};
use serde_json::{Value, json};

use self::call::{Configuration, attachment_id, namespace, variable};
use super::clearance::Withheld;
use super::{Attachment, AttachmentId, Layout, Netlink, firewall, gateway, links, translation};

const VERSIONS: [&str; 5] = ["0.3.0", "0.3.1", "0.4.0", "1.0.0", "1.1.0"];
const NEWEST: &str = "1.1.0";

/// The errors that the specification has a number for.
#[derive(Clone, Copy, Debug, thiserror::Error)]
enum Code {
    #[error("incompatible CNI version")]
    IncompatibleVersion = 1,
    #[error("invalid environment")]
    InvalidEnvironment = 4,
    #[error("cannot decode the configuration")]
    Undecodable = 6,
    #[error("invalid configuration")]
    InvalidConfiguration = 7,
    #[error("the plugin is not available")]
    Unavailable = 50,
}

const TRY_AGAIN: u16 = 11;
const OTHER_ERROR: u16 = 999;

/// Serves the one call that this process was started for.
pub fn main() -> ExitCode {
    let mut version = NEWEST.to_owned();
    let outcome = variable("CNI_COMMAND").and_then(|command| {
        if command == "VERSION" {
            return Ok(Some(json!({"supportedVersions": VERSIONS})));
        }
        let configuration = Configuration::read()?;
        if !VERSIONS.contains(&configuration.cni_version.as_str()) {
            let told = anyhow!("{:?} is none of {}", configuration.cni_version, VERSIONS.join(", "));
            return Err(told.context(Code::IncompatibleVersion));
        }
        version.clone_from(&configuration.cni_version);
        tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(serve(&command, configuration))
    });
    let (answer, exit) = match outcome {
        Ok(answer) => (answer, ExitCode::SUCCESS),
        Err(error) => {
            let other = if error.is::<Withheld>() { TRY_AGAIN } else { OTHER_ERROR };
            let code = error.downcast_ref::<Code>().map_or(other, |&code| code as u16);
            (Some(json!({"code": code, "msg": format!("{error:#}")})), ExitCode::FAILURE)
        }
    };
    let Some(mut answer) = answer else { return exit };
    answer["cniVersion"] = version.into();
    writeln!(io::stdout(), "{answer}").map_or(ExitCode::FAILURE, |()| exit)
}

async fn serve(command: &str, configuration: Configuration) -> Result<Option<Value>> {
    match (configuration.plugin == "loopback", command) {
        (true, "ADD") => return add_loopback(configuration).await.map(Some),
        (true, "CHECK" | "DEL" | "GC" | "STATUS") => {}
        (_, "ADD") => return add(configuration).await.map(Some),
        (_, "CHECK") => check().await?,
        (_, "DEL") => delete(&configuration).await?,
        (_, "GC") => collect_garbage(configuration.valid_attachments).await?,
        (_, "STATUS") => Layout::read().map(drop).context(Code::Unavailable)?,
        _ => return Err(anyhow!("CNI_COMMAND is {command:?}").context(Code::InvalidEnvironment)),
    }
    Ok(None)
}

async fn add(configuration: Configuration) -> Result<Value> {
    let (wanted, namespace, layout) = (configuration.attachment()?, namespace()?, Layout::read()?);
    let bandwidth = configuration.runtime_config.bandwidth.unwrap_or_default();
    let Attachment { id, addresses, .. } = wanted.attach(&namespace, bandwidth, &layout).await?;

    let mut result = Report::after(configuration);
    let hardware = links::hardware_address(&addresses).map(|octet| format!("{octet:02x}")).join(":");
    result.push("interfaces", json!({"name": id.link_on_host()}));
    let link =
        result.push("interfaces", json!({"name": id.interface, "mac": hardware, "sandbox": variable("CNI_NETNS")?}));
    for address in addresses {
        result.address(
            address.addr().is_ipv4(),
            json!({"address": address, "gateway": gateway(address), "interface": link}),
        );
        let everywhere = if address.addr().is_ipv4() { "0.0.0.0/0" } else { "::/0" };
        result.push("routes", json!({"dst": everywhere, "gw": gateway(address)}));
    }
    Ok(result.document)
}

async fn add_loopback(configuration: Configuration) -> Result<Value> {
    links::raise_loopback(&namespace()?.within(Netlink::connect)?).await?;
    let mut result = Report::after(configuration);
    let link = result.push("interfaces", json!({"name": "lo", "sandbox": variable("CNI_NETNS")?}));
    result.address(true, json!({"address": "127.0.0.1/8", "interface": link}));
    Ok(result.document)
}

async fn check() -> Result<()> {
    let (id, inside) = (attachment_id()?, namespace()?.within(Netlink::connect)?);
    ensure!(AttachmentId::all()?.contains(&id), "{} holds no address as {}", id.container, id.interface);
    let Some(attachment) = id.record()? else {
        // The standard plugins attached it.
        return inside
            .link(&id.interface)
            .await?
            .map(drop)
            .with_context(|| format!("there is no link {}", id.interface));
    };
    links::check([&Netlink::connect()?, &inside], &attachment).await?;
    let has_host_ports = attachment.host_ports.is_empty() || translation::is_in_force(&Layout::read()?)?;
    ensure!(has_host_ports, "the rules for the pod's host ports are gone");
    Ok(())
}

async fn delete(configuration: &Configuration) -> Result<()> {
    let id = attachment_id()?;
    // What the standard plugins attached has a link of another name, and its host ports in iptables.
    if id.record().is_ok_and(|record| record.is_none()) && AttachmentId::all()?.contains(&id) {
        if let Ok(inside) = namespace().and_then(|namespace| namespace.within(Netlink::connect)) {
            inside.remove_link(&id.interface).await?;
        }
        if configuration.host_ports().is_ok_and(|ports| !ports.is_empty()) {
            firewall::remove_host_ports(&id.container).await?;
        }
    }
    id.detach().await
}

async fn collect_garbage(valid: Option<Vec<AttachmentId>>) -> Result<()> {
    // With no list, all would count as garbage.
    let Some(valid) = valid else { return Ok(()) };
    let mut outcome = Ok(());
    for id in AttachmentId::all()?.into_iter().filter(|id| !valid.contains(id)) {
        outcome = outcome.and(super::detach_abandoned(&id).await);
    }
    outcome
}

/// The result of ADD, which continues that of the plugins before us.
struct Report {
    document: Value,
    names_families: bool,
}

impl Report {
    fn after(Configuration { prev_result, cni_version, .. }: Configuration) -> Self {
        let document = if prev_result.is_object() { prev_result } else { json!({}) };
        Self { document, names_families: cni_version.starts_with("0.") }
    }

    /// Gives the item's place in the list.
    fn push(&mut self, list: &str, item: Value) -> usize {
        let mut items = self.document[list].as_array().cloned().unwrap_or_default();
        items.push(item);
        let place = items.len() - 1;
        self.document[list] = items.into();
        place
    }

    fn address(&mut self, is_ipv4: bool, mut entry: Value) {
        if self.names_families {
            entry["version"] = if is_ipv4 { "4" } else { "6" }.into();
        }
        self.push("ips", entry);
    }
}
