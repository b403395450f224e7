//! Private keys.

use std::sync::Arc;

use rcgen::{KeyPair, PublicKeyData, RsaKeySize};
use serde::{Deserialize, Serialize};

use super::{decode_pem, encode_pem};
use crate::fault::Fault;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum KeyAlgorithm {
    #[default]
    #[serde(rename = "RSA-2048")]
    Rsa2048,
    #[serde(rename = "RSA-3072")]
    Rsa3072,
    #[serde(rename = "RSA-4096")]
    Rsa4096,
    #[serde(rename = "ECDSA-P256")]
    EcdsaP256,
    #[serde(rename = "ECDSA-P384")]
    EcdsaP384,
}

#[derive(Clone)]
pub struct Key {
    pub(super) pair: Arc<KeyPair>,
    /// As it was read: PKCS#1, SEC1 or PKCS#8.
    pem: String,
}

impl Key {
    /// An RSA key takes a tenth of a second or more: keep this off an async thread.
    pub fn generate(algorithm: KeyAlgorithm) -> Result<Self, Fault> {
        let rsa = |size| KeyPair::generate_rsa_for(&rcgen::PKCS_RSA_SHA256, size);
        let pair = match algorithm {
            KeyAlgorithm::Rsa2048 => rsa(RsaKeySize::_2048),
            KeyAlgorithm::Rsa3072 => rsa(RsaKeySize::_3072),
            KeyAlgorithm::Rsa4096 => rsa(RsaKeySize::_4096),
            KeyAlgorithm::EcdsaP256 => KeyPair::generate_for(&rcgen::PKCS_ECDSA_P256_SHA256),
            KeyAlgorithm::EcdsaP384 => KeyPair::generate_for(&rcgen::PKCS_ECDSA_P384_SHA384),
        }
        .map_err(|error| Fault::new(format!("cannot generate a key: {error}")))?;
        Ok(Self { pem: pair.serialize_pem(), pair: Arc::new(pair) })
    }

    /// The first private key in `text`, which may hold certificates too.
    pub fn from_pem(text: impl AsRef<[u8]>) -> Result<Self, Fault> {
        let blocks = decode_pem(text.as_ref())?;
        let block = blocks.iter().find(|block| block.tag().ends_with("PRIVATE KEY"));
        let block = block.ok_or_else(|| Fault::new("there is no private key in PEM form"))?;
        if block.tag().starts_with("ENCRYPTED") || block.headers().get("DEK-Info").is_some() {
            return Err(Fault::new("the key is protected by a passphrase").help("`openssl pkey` removes it"));
        }
        let pair = KeyPair::try_from(block.contents())
            .map_err(|_| Fault::new("the key is damaged, or neither ECDSA nor RSA of at least 2048 bits"))?;
        Ok(Self { pair: Arc::new(pair), pem: encode_pem(block.tag(), block.contents()) })
    }

    pub fn to_pem(&self) -> String {
        self.pem.clone()
    }

    pub fn public_pem(&self) -> String {
        encode_pem("PUBLIC KEY", &self.public_der())
    }

    /// Whether one of the public keys in `text` is this key's.
    pub fn is_among_public(&self, text: &[u8]) -> Result<bool, Fault> {
        let own = self.public_der();
        Ok(decode_pem(text)?.iter().any(|block| block.contents() == own))
    }

    pub(super) fn public_der(&self) -> Vec<u8> {
        self.pair.subject_public_key_info()
    }
}

debug_as_secret!(Key);
