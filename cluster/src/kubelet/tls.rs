//! The cipher suites and key exchanges that the node's API may offer, by their numbers in IANA's registries.

use super::Finding;
use super::settings::Source;

/// Those of TLS 1.2 that the agent has. A name may end in `_SHA256` where Go's older one does not.
const SUITES: [(&str, u16); 6] = [
    ("TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256", 0xc02b),
    ("TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384", 0xc02c),
    ("TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256", 0xc02f),
    ("TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384", 0xc030),
    ("TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305", 0xcca8),
    ("TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305", 0xcca9),
];
/// As in Go, these are always offered.
const OF_TLS_13: [&str; 3] = ["TLS_AES_128_GCM_SHA256", "TLS_AES_256_GCM_SHA384", "TLS_CHACHA20_POLY1305_SHA256"];
/// The kubelet's other suites have one of these in their names: they lack forward secrecy or authenticated encryption.
const WEAK: [&str; 3] = ["TLS_RSA_WITH_", "_CBC_SHA", "_RC4_128_SHA"];
/// P-256, P-384, X25519 and X25519MLKEM768.
const GROUPS: [u16; 4] = [23, 24, 29, 4588];

/// `None` for all that the agent has. A weak one is allowed in the list, and is never offered.
pub(super) fn cipher_suites(source: &Source) -> Result<Option<Vec<u16>>, Finding> {
    let Some(names) = source.get::<Vec<String>>("tlsCipherSuites")? else { return Ok(None) };
    let mut numbers = Vec::new();
    for name in &names {
        let strong = SUITES.iter().find(|(known, _)| name == known || name.strip_suffix("_SHA256") == Some(known));
        let is_weak = WEAK.iter().any(|part| name.contains(part));
        if strong.is_none() && !is_weak && !OF_TLS_13.contains(&name.as_str()) {
            return Err(Finding::error("tlsCipherSuites", format!("has {name:?}, which is not a cipher suite")));
        }
        numbers.extend(strong.map(|(_, number)| number));
    }
    Ok(Some(numbers))
}

pub(super) fn contradiction(groups: Option<&[u16]>) -> Option<Finding> {
    let has_none = !groups?.iter().any(|group| GROUPS.contains(group));
    has_none.then(|| Finding::error("tlsCurvePreferences", format!("must have one of {GROUPS:?}")))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::kubelet::Settings;

    #[test]
    fn a_benchmarks_list_gives_its_strong_suites() {
        let names = [
            "TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305",
            "TLS_RSA_WITH_AES_128_GCM_SHA256",
            "TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256",
            "TLS_ECDHE_RSA_WITH_AES_128_CBC_SHA256",
            "TLS_AES_256_GCM_SHA384",
        ];
        let settings = Settings::parse(&json!({"tlsCipherSuites": names})).unwrap();
        assert_eq!(settings.tls_cipher_suites, Some(vec![0xcca8, 0xcca9]));
    }
}
