//! The key of a pod's certificate, and the two ways in which a request shows that the node has it.

use anyhow::{Result, bail};
use aws_lc_rs::digest::{self, Digest};
use aws_lc_rs::rand::SystemRandom;
use aws_lc_rs::signature::{self, EcdsaKeyPair, RsaKeyPair};
use rcgen::{CertificateParams, DistinguishedName, KeyPair, PublicKeyData, RsaKeySize, SigningKey};

pub struct Key(KeyPair);

impl Key {
    /// An RSA key can take seconds.
    pub fn generate(kind: &str) -> Result<Self> {
        Ok(Self(match kind {
            "RSA3072" => KeyPair::generate_rsa_for(&rcgen::PKCS_RSA_SHA256, RsaKeySize::_3072),
            "RSA4096" => KeyPair::generate_rsa_for(&rcgen::PKCS_RSA_SHA256, RsaKeySize::_4096),
            "ECDSAP256" => KeyPair::generate_for(&rcgen::PKCS_ECDSA_P256_SHA256),
            "ECDSAP384" => KeyPair::generate_for(&rcgen::PKCS_ECDSA_P384_SHA384),
            "ECDSAP521" => KeyPair::generate_for(&rcgen::PKCS_ECDSA_P521_SHA256),
            // In the first version of PKCS #8, as not every program reads the second.
            "ED25519" => KeyPair::try_from(signature::Ed25519KeyPair::generate()?.to_pkcs8v1()?.as_ref()),
            other => bail!("the keyType {other:?} is unknown"),
        }?))
    }

    pub fn to_pem(&self) -> String {
        self.0.serialize_pem()
    }

    pub fn public_der(&self) -> Vec<u8> {
        self.0.subject_public_key_info()
    }

    /// A certificate request that holds nothing but the key, in DER.
    pub fn empty_request(&self) -> Result<Vec<u8>> {
        let mut empty = CertificateParams::default();
        empty.distinguished_name = DistinguishedName::new();
        Ok(empty.serialize_request(&self.0)?.der().to_vec())
    }

    /// A signature of the pod's uid. The API wants PSS of RSA, and SHA-256 whatever the curve.
    pub fn prove(&self, uid: &str) -> Result<Vec<u8>> {
        if self.0.algorithm() == &rcgen::PKCS_RSA_SHA256 {
            let key = RsaKeyPair::from_pkcs8(self.0.serialized_der())?;
            let mut proof = vec![0; key.public_modulus_len()];
            key.sign(&signature::RSA_PSS_SHA256, &SystemRandom::new(), uid.as_bytes(), &mut proof)?;
            Ok(proof)
        } else if self.0.algorithm() == &rcgen::PKCS_ECDSA_P384_SHA384 {
            // The library pairs this curve with SHA-384 alone. ECDSA takes a hash as a number, which zeros do not change.
            let padded = [&[0; 16], digest::digest(&digest::SHA256, uid.as_bytes()).as_ref()].concat();
            let key = EcdsaKeyPair::from_pkcs8(&signature::ECDSA_P384_SHA384_ASN1_SIGNING, self.0.serialized_der())?;
            Ok(key.sign_digest(&Digest::import_less_safe(&padded, &digest::SHA384)?)?.as_ref().into())
        } else {
            Ok(self.0.sign(uid.as_bytes())?)
        }
    }
}
