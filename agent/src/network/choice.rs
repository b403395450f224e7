//! What the cluster says of its pod network: whether it wants ours, and how.

use std::collections::BTreeMap;
use std::net::IpAddr;

use ipnet::IpNet;
use nodectl_cluster::access::SYSTEM_NAMESPACE;
use nodectl_cluster::pod_network::Tuning;
use nodectl_cluster::stored::POD_NETWORK;
use tokio::sync::watch;
use tracing::warn;

use crate::cluster_settings::Keys;
use crate::waiting::{changed, found};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Choice {
    Builtin(Builtin),
    None,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Builtin {
    pub pod_subnets: Vec<IpNet>,
    /// That of the API's Service, where kube-proxy is to translate it.
    pub api_service: Option<IpAddr>,
    pub tuning: Tuning,
}

/// Never ends.
pub(super) async fn follow(mut keys: watch::Receiver<Keys>, known: watch::Sender<Option<Choice>>) {
    loop {
        match found(&mut keys, |keys| keys.as_ref().map(choice)).await {
            Ok(choice) => drop(known.send_replace(Some(choice))),
            Err(mistake) => {
                let name = POD_NETWORK.config_map;
                warn!("the pod network stays as it is: in the ConfigMap {SYSTEM_NAMESPACE}/{name}, {mistake}");
            }
        }
        changed(&mut keys).await;
    }
}

/// A mistyped value is no reason to take every pod's network away, so it is an error and not `none`.
fn choice(data: &BTreeMap<String, String>) -> Result<Choice, String> {
    match data.get(POD_NETWORK.key).map(|value| value.trim()) {
        None | Some("none") => Ok(Choice::None),
        Some("builtin") => {
            let address =
                |text: &String| text.trim().parse().map_err(|_| format!("apiService is {text:?}, not an address"));
            let api_service = data.get("apiService").map(address).transpose()?;
            let tuning = Tuning::of(data).map_err(|fault| fault.to_string())?;
            let text = data.get("podSubnet").map_or("", String::as_str);
            let subnets: Result<Vec<IpNet>, _> = text.split(',').map(|subnet| subnet.trim().parse()).collect();
            match subnets.as_deref() {
                Ok(subnets @ ([_] | [IpNet::V4(_), IpNet::V6(_)] | [IpNet::V6(_), IpNet::V4(_)])) => {
                    let pod_subnets = subnets.iter().map(IpNet::trunc).collect();
                    Ok(Choice::Builtin(Builtin { pod_subnets, api_service, tuning }))
                }
                _ => Err(format!("podSubnet is {text:?}, not a CIDR or one of each family")),
            }
        }
        Some(other) => Err(format!("podNetwork is {other:?}, not builtin or none")),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn choice_of(data: serde_json::Value) -> Result<Choice, String> {
        choice(&serde_json::from_value(data).unwrap())
    }

    #[test]
    fn the_choice_is_none_unless_it_is_made() {
        assert_eq!(choice_of(json!({})), Ok(Choice::None));
        assert_eq!(choice_of(json!({ "podNetwork": "none", "podSubnet": "" })), Ok(Choice::None));
        let pod_subnets = vec!["10.244.0.0/16".parse().unwrap(), "fd44::/48".parse().unwrap()];
        let builtin = json!({ "podNetwork": "builtin", "podSubnet": "10.244.0.1/16, fd44::/48" });
        let expected = Builtin { pod_subnets, api_service: None, tuning: Tuning::default() };
        assert_eq!(choice_of(builtin), Ok(Choice::Builtin(expected)));
    }

    #[test]
    fn a_mistake_is_named() {
        assert!(choice_of(json!({ "podNetwork": "built-in" })).unwrap_err().contains("\"built-in\""));
        for subnet in ["", "10.244.0.0", "10.1.0.0/16,10.2.0.0/16", "10.1.0.0/16 -j DROP"] {
            let mistake = choice_of(json!({ "podNetwork": "builtin", "podSubnet": subnet })).unwrap_err();
            assert!(mistake.starts_with("podSubnet"), "{mistake}");
        }
    }
}
