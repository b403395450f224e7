//! The limits of the annotations `kubernetes.io/ingress-bandwidth` and `egress-bandwidth`.

use anyhow::{Context, Result};
use futures::StreamExt;
use rtnetlink::packet_core::{DefaultNla, NLM_F_ACK, NLM_F_CREATE, NLM_F_REQUEST, NetlinkMessage, NetlinkPayload};
use rtnetlink::packet_route::RouteNetlinkMessage;
use rtnetlink::packet_route::tc::{TcAttribute, TcHandle, TcMessage, TcOption};
use serde::Deserialize;

use super::Netlink;
use super::links::Ends;

const PARAMETERS: u16 = 1;
const RATE: u16 = 4;
const BURST: u16 = 6;
const ETHERNET: u8 = 1;
/// Runtimes ask for half a gigabyte, which would let minutes of traffic pass unshaped. So a burst is a tenth of a
/// second's worth, and no less than the largest packet.
const BURSTS_A_SECOND: u64 = 10;
const LEAST_BURST_BYTES: u64 = 64 << 10;

/// In bits a second, with 0 for no limit. containerd writes the names with capitals.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Bandwidth {
    #[serde(alias = "IngressRate")]
    ingress_rate: u64,
    #[serde(alias = "EgressRate")]
    egress_rate: u64,
}

impl Bandwidth {
    /// Each end of the pair holds back what it sends.
    pub(super) async fn apply(self, [host, inside]: [&Netlink; 2], ends: &Ends) -> Result<()> {
        limit(host, ends.on_host, self.ingress_rate).await.context("cannot limit the pod's ingress")?;
        limit(inside, ends.in_pod, self.egress_rate).await.context("cannot limit the pod's egress")
    }
}

async fn limit(netlink: &Netlink, link: u32, bits_a_second: u64) -> Result<()> {
    if bits_a_second == 0 {
        return Ok(());
    }
    let (rate, narrow) = (bits_a_second.div_ceil(8), |bytes| u32::try_from(bytes).unwrap_or(u32::MAX));
    let burst = (rate / BURSTS_A_SECOND).max(LEAST_BURST_BYTES);
    // A `tc_tbf_qopt`: the rate, no peak rate, and the length of the queue.
    let mut parameters = vec![0; 36];
    parameters[1] = ETHERNET;
    parameters[8..12].copy_from_slice(&narrow(rate).to_ne_bytes());
    parameters[24..28].copy_from_slice(&narrow(2 * burst).to_ne_bytes());
    let options =
        [(PARAMETERS, parameters), (RATE, rate.to_ne_bytes().into()), (BURST, narrow(burst).to_ne_bytes().into())];
    let options = options.map(|(kind, value)| TcOption::Other(DefaultNla::new(kind, value)));

    let mut queue = TcMessage::with_index(link.cast_signed());
    queue.header.parent = TcHandle::ROOT;
    queue.attributes = vec![TcAttribute::Kind("tbf".into()), TcAttribute::Options(options.into())];
    let mut request = NetlinkMessage::from(RouteNetlinkMessage::NewQueueDiscipline(queue));
    request.header.flags = NLM_F_REQUEST | NLM_F_ACK | NLM_F_CREATE;
    match netlink.handle.clone().request(request)?.next().await.map(|answer| answer.payload) {
        Some(NetlinkPayload::Error(error)) if error.code.is_some() => Err(error.to_io().into()),
        _ => Ok(()),
    }
}
