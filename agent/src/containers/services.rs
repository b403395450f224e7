//! Service links: the variables that tell a container of the API server, and of the Services in its namespace.

use std::collections::BTreeMap;
use std::net::{IpAddr, SocketAddr};
use std::time::Duration;

use anyhow::{Context, Result};
use futures::StreamExt;
use k8s_openapi::api::core::v1::Service;
use tokio::sync::watch;
use tokio::time::timeout;

use crate::api::{Api, Change};
use crate::pod::{Pod, PodSource};

const FIRST_LIST_TIMEOUT: Duration = Duration::from_secs(10);

/// By namespace and name.
pub type Services = BTreeMap<(String, String), Link>;

/// All that is kept of a Service.
pub struct Link {
    address: IpAddr,
    ports: Vec<Port>,
}

struct Port {
    name: Option<String>,
    protocol: String,
    number: u16,
}

pub async fn follow_services(api: Api, known: watch::Sender<Services>) {
    let key = |service: &Service| {
        (service.metadata.namespace.clone().unwrap_or_default(), service.metadata.name.clone().unwrap_or_default())
    };
    let entry = |service: Service| Some((key(&service), Link::of(service)?));
    let mut changes = api.follow(kube::Api::<Service>::all, "spec.clusterIP!=None".into());
    while let Some(change) = changes.next().await {
        known.send_modify(|services| match change {
            Change::Listed(all) => *services = all.into_iter().filter_map(entry).collect(),
            Change::Deleted(service) => drop(services.remove(&key(&service))),
            Change::Applied(service) => {
                services.remove(&key(&service));
                services.extend(entry(service));
            }
        });
    }
}

/// A pod from the API waits until the API server's own Service is known, which in-cluster clients cannot do without.
pub async fn links(mut services: watch::Receiver<Services>, pod: &Pod) -> Result<Vec<(String, String)>> {
    let api_server = ("default".to_owned(), "kubernetes".to_owned());

    let known = services.wait_for(|services| pod.source == PodSource::File || services.contains_key(&api_server));
    let services =
        timeout(FIRST_LIST_TIMEOUT, known).await.context("services have not yet been read at least once")??;
    let wants_links = pod.spec.enable_service_links != Some(false);
    let neighbours = services.iter().filter(|((namespace, _), _)| wants_links && *namespace == pod.namespace);
    let linked = services.get_key_value(&api_server).into_iter().chain(neighbours);
    Ok(linked.flat_map(|((_, name), link)| link.variables(name)).collect())
}

impl Link {
    fn of(service: Service) -> Option<Self> {
        let spec = service.spec?;
        let ports = spec.ports?.into_iter().filter_map(|port| {
            let (name, protocol) =
                (port.name.filter(|name| !name.is_empty()), port.protocol.unwrap_or_else(|| "TCP".into()));
            Some(Port { name, protocol, number: port.port.try_into().ok()? })
        });
        Some(Self { address: spec.cluster_ip?.parse().ok()?, ports: ports.collect() })
    }

    fn variables(&self, service: &str) -> Vec<(String, String)> {
        let shouted = |name: &str| name.to_uppercase().replace('-', "_");
        let mut variables = vec![("SERVICE_HOST".to_owned(), self.address.to_string())];
        for (index, Port { name, protocol, number }) in self.ports.iter().enumerate() {
            let url = format!("{}://{}", protocol.to_lowercase(), SocketAddr::new(self.address, *number));
            if index == 0 {
                variables.extend([("SERVICE_PORT".into(), number.to_string()), ("PORT".into(), url.clone())]);
            }
            variables.extend(name.iter().map(|name| (format!("SERVICE_PORT_{}", shouted(name)), number.to_string())));
            let parts = [
                ("", url),
                ("_PROTO", protocol.to_lowercase()),
                ("_PORT", number.to_string()),
                ("_ADDR", self.address.to_string()),
            ];
            variables.extend(parts.map(|(part, value)| (format!("PORT_{number}_{protocol}{part}"), value)));
        }
        variables.into_iter().map(|(name, value)| (format!("{}_{name}", shouted(service)), value)).collect()
    }
}

#[cfg(test)]
pub fn only_api_service() -> Services {
    [(("default".into(), "kubernetes".into()), Link { address: [10, 96, 0, 1].into(), ports: Vec::new() })].into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_service_gives_the_docker_style_variables_too() {
        let port = serde_json::json!({"name": "a-b", "port": 53, "protocol": "UDP"});
        let service = serde_json::json!({"spec": {"clusterIP": "fd00::1", "ports": [port]}});
        let variables = Link::of(serde_json::from_value(service).unwrap()).unwrap().variables("my-dns");
        let lines: Vec<_> = variables.iter().map(|(name, value)| format!("{name}={value}")).collect();
        let expected = [
            "MY_DNS_SERVICE_HOST=fd00::1",
            "MY_DNS_SERVICE_PORT=53",
            "MY_DNS_PORT=udp://[fd00::1]:53",
            "MY_DNS_SERVICE_PORT_A_B=53",
            "MY_DNS_PORT_53_UDP=udp://[fd00::1]:53",
            "MY_DNS_PORT_53_UDP_PROTO=udp",
            "MY_DNS_PORT_53_UDP_PORT=53",
            "MY_DNS_PORT_53_UDP_ADDR=fd00::1",
        ];
        assert_eq!(lines, expected);
    }
}
