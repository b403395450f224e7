//! Calls the API's Service, and asks the cluster's DNS for that Service's name.

use std::net::{IpAddr, SocketAddr};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use ipnet::IpNet;
use nodectl_cluster::fault::Fault;
use tokio::net::{TcpSocket, UdpSocket};
use tokio::time::timeout;

use super::Trial;
use crate::doctor::{LocalNode, Seen};
use crate::setup::agent;

const ANSWER_LIMIT: Duration = Duration::from_secs(5);
const DNS_TRIES: u32 = 5;
/// A query with one question, that wishes for recursion.
const DNS_HEADER: [u8; 12] = [0x6e, 0x63, 1, 0, 0, 1, 0, 0, 0, 0, 0, 0];

pub async fn reach_api(trial: &Trial) -> Result<Seen> {
    let Some(address) = trial.layout.api_service else { return Ok(Seen::Not("the cluster has no kube-proxy")) };
    let socket =
        trial.namespace.within(|| Ok(if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?))?;
    let called = timeout(ANSWER_LIMIT, socket.connect(SocketAddr::new(address, 443))).await;
    let what = format!("the Service kubernetes at {address}, TCP port 443");
    match called.map_err(std::io::Error::from).flatten() {
        Ok(_) => Ok(Seen::Well(format!("a pod reaches {what}"))),
        Err(error) => Err(Fault::new(format!("a pod cannot reach {what}: {error}"))
            .help("see that kube-proxy runs on this node, and that the API servers' port is open to pods")
            .into()),
    }
}

pub async fn resolve(trial: &Trial, local_node: &LocalNode) -> Result<Seen> {
    let Some((server, domain)) = agent::written_dns(&local_node.environment.files)? else {
        return Ok(Seen::Not("the agent has no clusterDNS"));
    };
    let name = format!("kubernetes.default.svc.{}", domain.trim_end_matches('.'));
    let what = format!("{name} from {server}, UDP port 53");
    match ask(trial, server, &name).await {
        Ok(()) => Ok(Seen::Well(format!("a pod gets {what}"))),
        Err(error) => Err(Fault::new(format!("a pod cannot get {what}: {error:#}"))
            .help("see that CoreDNS's pods are Ready, and that their nodes can be reached")
            .into()),
    }
}

async fn ask(trial: &Trial, server: IpAddr, name: &str) -> Result<()> {
    let own = trial.attachment.addresses.iter().map(IpNet::addr).find(|own| own.is_ipv4() == server.is_ipv4());
    let own = own.context("pods have no address of that family")?;
    let socket = trial.namespace.within(|| Ok(std::net::UdpSocket::bind((own, 0))?))?;
    socket.set_nonblocking(true)?;
    let socket = UdpSocket::from_std(socket)?;
    socket.connect((server, 53)).await?;
    let labels = name.split('.').flat_map(|label| [label.len() as u8].into_iter().chain(label.bytes()));
    // The record is an A or an AAAA, of the Internet.
    let query: Vec<u8> =
        DNS_HEADER.into_iter().chain(labels).chain([0, 0, if server.is_ipv4() { 1 } else { 28 }, 0, 1]).collect();
    let mut answer = [0; 512];
    for _ in 0..DNS_TRIES {
        socket.send(&query).await?;
        if let Ok(received) = timeout(ANSWER_LIMIT / DNS_TRIES, socket.recv(&mut answer)).await {
            received?;
            let (code, records) = (answer[3] & 0xf, u16::from_be_bytes([answer[6], answer[7]]));
            ensure!(records > 0, "the answer has no address, and the response code {code}");
            return Ok(());
        }
    }
    bail!("there is no answer")
}
