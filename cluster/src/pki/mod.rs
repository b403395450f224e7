//! Keys, certificates and the authorities that sign them.

pub mod approval;
mod authority;
mod catalog;
mod certificate;
mod distinguished_name;
mod key;
mod profile;
mod sharing;

pub use authority::{Authority, Validity, request};
pub use catalog::{Ca, Identity, Issued, Leaf, SERVICE_ACCOUNT_KEY, SERVICE_ACCOUNT_PUBLIC_KEY};
pub use certificate::{Certificate, Pin, requested};
pub use key::{Key, KeyAlgorithm};
pub use profile::{Profile, Subject, Usage};
pub use sharing::{CertificateKey, SharedFile, shared_files};

use crate::fault::Fault;

/// Bytes from the system's secure generator.
pub fn random<const N: usize>() -> Result<[u8; N], Fault> {
    let mut bytes = [0; N];
    aws_lc_rs::rand::fill(&mut bytes).map_err(|_| Fault::new("the system has no random numbers to give"))?;
    Ok(bytes)
}

fn encode_pem(tag: &str, der: &[u8]) -> String {
    pem::encode_config(&pem::Pem::new(tag, der), pem::EncodeConfig::new().set_line_ending(pem::LineEnding::LF))
}

fn decode_pem(text: &[u8]) -> Result<Vec<pem::Pem>, Fault> {
    pem::parse_many(text).map_err(|error| Fault::new(format!("the PEM text is damaged: {error}")))
}
