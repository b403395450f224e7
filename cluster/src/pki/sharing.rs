//! The files that all control planes share, and how they travel through the cluster encrypted.

use std::str::FromStr;

use aws_lc_rs::aead::{AES_256_GCM, Aad, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};

use super::{Ca, SERVICE_ACCOUNT_KEY, SERVICE_ACCOUNT_PUBLIC_KEY, random};
use crate::config::{ClusterConfiguration, Etcd};
use crate::fault::Fault;

pub struct SharedFile {
    /// Its key in the Secret `kubeadm-certs`.
    pub entry: String,
    pub path: String,
    pub is_private: bool,
    /// The key of an external CA is on no node.
    pub is_optional: bool,
}

pub fn shared_files(cluster: &ClusterConfiguration) -> Vec<SharedFile> {
    let file = |entry: &str, path: String, is_optional| SharedFile {
        entry: entry.replace('/', "-"),
        is_private: !entry.ends_with(".crt"),
        path,
        is_optional,
    };
    let in_pki = |name: &str, is_optional| file(name, cluster.pki_file(name), is_optional);
    let mut files = vec![in_pki(SERVICE_ACCOUNT_KEY, false), in_pki(SERVICE_ACCOUNT_PUBLIC_KEY, false)];
    // Each key comes first: a certificate that a stop left alone would be taken for an external CA.
    for ca in Ca::ALL.into_iter().filter(|ca| ca.belongs_to(cluster)) {
        files.extend([in_pki(&format!("{}.key", ca.stem()), true), in_pki(&format!("{}.crt", ca.stem()), false)]);
    }
    if let Etcd::External(etcd) = &cluster.etcd {
        let named = [
            ("external-etcd-ca.crt", &etcd.ca_file),
            ("external-etcd.key", &etcd.key_file),
            ("external-etcd.crt", &etcd.cert_file),
        ];
        let named = named.into_iter().filter(|(_, path)| !path.is_empty());
        files.extend(named.map(|(entry, path)| file(entry, path.clone(), false)));
    }
    files
}

/// The AES-256 key of the Secret `kubeadm-certs`. Only [`Self::reveal`] and serde give it away.
#[derive(Clone, PartialEq, Eq)]
pub struct CertificateKey([u8; 32]);

impl CertificateKey {
    pub fn generate() -> Result<Self, Fault> {
        random().map(Self)
    }

    pub fn reveal(&self) -> String {
        hex::encode(self.0)
    }

    /// A nonce, and then the ciphertext with its tag.
    pub fn seal(&self, plain: &[u8]) -> Result<Vec<u8>, Fault> {
        let nonce = random::<NONCE_LEN>()?;
        let mut sealed = plain.to_vec();
        let sealing = self.cipher()?.seal_in_place_append_tag(Nonce::from(&nonce), Aad::empty(), &mut sealed);
        sealing.map_err(|_| Fault::new("cannot encrypt the certificates"))?;
        Ok([&nonce, &*sealed].concat())
    }

    pub fn open(&self, sealed: &[u8]) -> Result<Vec<u8>, Fault> {
        let wrong = || {
            Fault::new("the certificate key does not open the uploaded certificates")
                .help("use the key that the latest `nodectl init phase upload-certs --upload-certs` printed")
        };
        let (nonce, rest) = sealed.split_first_chunk::<NONCE_LEN>().ok_or_else(wrong)?;
        let mut rest = rest.to_vec();
        Ok(self.cipher()?.open_in_place(nonce.into(), Aad::empty(), &mut rest).map_err(|_| wrong())?.to_vec())
    }

    fn cipher(&self) -> Result<LessSafeKey, Fault> {
        UnboundKey::new(&AES_256_GCM, &self.0).map(LessSafeKey::new).map_err(|_| Fault::new("AES is not available"))
    }
}

impl FromStr for CertificateKey {
    type Err = Fault;

    fn from_str(text: &str) -> Result<Self, Fault> {
        let bytes = hex::decode(text.trim()).ok().and_then(|bytes| bytes.try_into().ok());
        bytes.map(Self).ok_or_else(|| {
            Fault::new("a certificate key is 64 hexadecimal digits").help("`nodectl certs certificate-key` makes one")
        })
    }
}

debug_as_secret!(CertificateKey);

serde_as_text!(CertificateKey, CertificateKey::reveal);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_same_key_opens_what_was_sealed() {
        let key = CertificateKey::generate().unwrap();
        let sealed = key.seal(b"secret").unwrap();
        assert_eq!(sealed.len(), 12 + 6 + 16);
        assert_eq!(key.reveal().parse::<CertificateKey>().unwrap().open(&sealed).unwrap(), b"secret");
        assert!(CertificateKey::generate().unwrap().open(&sealed).is_err());
        assert!(key.open(&sealed[..5]).is_err());
    }
}
