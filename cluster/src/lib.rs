//! What a cluster is made of. Everything here takes values and returns values: no files, network or clock.

/// Lets serde read and write a type as the text of its `FromStr` and `Display`. A secret, which has no `Display`,
/// names the function that reveals it.
macro_rules! serde_as_text {
    ($type:ty) => {
        serde_as_text!($type, ToString::to_string);
    };
    ($type:ty, $text:path) => {
        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_str(&$text(self))
            }
        }

        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
            }
        }
    };
}

/// Has `Debug` show only the name of a type that may hold a secret.
macro_rules! debug_as_secret {
    ($type:ty) => {
        impl std::fmt::Debug for $type {
            fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
                formatter.debug_struct(stringify!($type)).finish_non_exhaustive()
            }
        }
    };
}

pub mod access;
pub mod addons;
pub mod api_servers;
pub mod bundle;
pub mod config;
pub mod controllers;
pub mod discovery;
pub mod duration;
pub mod fault;
pub mod images;
pub mod kubeconfig;
pub mod kubelet;
pub mod manifests;
pub mod names;
pub mod node_setup;
pub mod patches;
pub mod paths;
pub mod pki;
pub mod plan;
pub mod pod_network;
pub mod pod_status;
pub mod quantity;
pub mod record;
pub mod redaction;
pub mod releases;
pub mod relocation;
pub mod settings;
pub mod stored;
pub mod token;
pub mod upgrade;
pub mod version;
pub mod versioned;
pub mod virtual_address;
pub mod yaml;
