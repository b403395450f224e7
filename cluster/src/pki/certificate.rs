//! X.509 certificates, and the pins by which a joining node knows its cluster's.

use std::collections::BTreeSet;
use std::fmt;
use std::net::IpAddr;
use std::str::FromStr;

use aws_lc_rs::digest::{SHA256, digest};
use jiff::{SignedDuration, Timestamp};
use x509_parser::prelude::{
    ASN1Time, AttributeTypeAndValue, FromDer, GeneralName, ParsedExtension, X509Certificate, X509CertificationRequest,
    X509Error, X509Name,
};

use super::authority::BACKDATING;
use super::{Key, Profile, Subject, Usage, decode_pem, encode_pem};
use crate::fault::Fault;
use crate::names::Host;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Certificate {
    der: Vec<u8>,
    profile: Profile,
    not_before: Timestamp,
    not_after: Timestamp,
    is_authority: bool,
    public_key: Vec<u8>,
    pub(super) subject_der: Vec<u8>,
    pub(super) key_identifier: Option<Vec<u8>>,
}

impl Certificate {
    pub fn from_der(der: &[u8]) -> Result<Self, Fault> {
        Self::parse(der).map_err(|error| Fault::new(format!("the certificate is damaged: {error}")))
    }

    /// The first certificate in `text`, which may hold others and a key too.
    pub fn from_pem(text: impl AsRef<[u8]>) -> Result<Self, Fault> {
        Self::all_from_pem(text).map(|mut all| all.swap_remove(0))
    }

    /// Every certificate in `text`, in order: at least one.
    pub fn all_from_pem(text: impl AsRef<[u8]>) -> Result<Vec<Self>, Fault> {
        let mut blocks = decode_pem(text.as_ref())?;
        blocks.retain(|block| block.tag() == "CERTIFICATE");
        if blocks.is_empty() {
            return Err(Fault::new("there is no certificate in PEM form"));
        }
        blocks.iter().map(|block| Self::from_der(block.contents())).collect()
    }

    pub fn der(&self) -> &[u8] {
        &self.der
    }

    pub fn to_pem(&self) -> String {
        encode_pem("CERTIFICATE", &self.der)
    }

    pub fn all_to_pem(certificates: &[Self]) -> String {
        certificates.iter().map(Self::to_pem).collect()
    }

    pub fn profile(&self) -> &Profile {
        &self.profile
    }

    pub fn subject(&self) -> &Subject {
        &self.profile.subject
    }

    pub fn not_before(&self) -> Timestamp {
        self.not_before
    }

    pub fn not_after(&self) -> Timestamp {
        self.not_after
    }

    /// For how long it was issued.
    pub fn period(&self) -> SignedDuration {
        (self.not_after.duration_since(self.not_before) - BACKDATING).max(SignedDuration::from_mins(1))
    }

    pub fn is_authority(&self) -> bool {
        self.is_authority
    }

    pub fn matches(&self, key: &Key) -> bool {
        self.public_key == key.public_der()
    }

    pub fn pin(&self) -> Pin {
        Pin(hex::encode(digest(&SHA256, &self.public_key)))
    }

    /// Why the certificate is not valid at `now`, if it is not.
    pub fn lapse(&self, now: Timestamp) -> Option<String> {
        if now > self.not_after {
            Some(format!("expired at {}", self.not_after))
        } else {
            (now < self.not_before).then(|| format!("is not valid before {}", self.not_before))
        }
    }

    /// Whether one of `trusted` signed this certificate, directly or through `intermediates` in order.
    pub fn chains_to(&self, trusted: &[Self], intermediates: &[Self]) -> bool {
        trusted.iter().any(|authority| authority.signed(self))
            || intermediates
                .split_first()
                .is_some_and(|(next, rest)| next.signed(self) && next.chains_to(trusted, rest))
    }

    fn signed(&self, other: &Self) -> bool {
        let (Ok((_, issuer)), Ok((_, issued))) =
            (X509Certificate::from_der(&self.der), X509Certificate::from_der(&other.der))
        else {
            return false;
        };
        self.is_authority
            && issued.issuer().as_raw() == self.subject_der
            && issued.verify_signature(Some(issuer.public_key())).is_ok()
    }

    fn parse(der: &[u8]) -> Result<Self, X509Error> {
        let (_, parsed) = X509Certificate::from_der(der)?;
        let time = |time: ASN1Time| Timestamp::from_second(time.timestamp()).unwrap_or(Timestamp::MAX);
        Ok(Self {
            der: der.into(),
            profile: profile(parsed.subject(), parsed.iter_extensions().map(|extension| extension.parsed_extension())),
            not_before: time(parsed.validity().not_before),
            not_after: time(parsed.validity().not_after),
            is_authority: parsed.is_ca(),
            public_key: parsed.public_key().raw.into(),
            subject_der: parsed.subject().as_raw().into(),
            key_identifier: parsed.iter_extensions().find_map(|extension| match extension.parsed_extension() {
                ParsedExtension::SubjectKeyIdentifier(identifier) => Some(identifier.0.into()),
                _ => None,
            }),
        })
    }
}

/// What a certificate signing request in PEM asks for.
pub fn requested(text: &[u8]) -> Result<Profile, Fault> {
    let blocks = decode_pem(text)?;
    let parsed = blocks.first().and_then(|block| X509CertificationRequest::from_der(block.contents()).ok());
    let (_, request) = parsed.ok_or_else(|| Fault::new("there is no certificate request in PEM form"))?;
    Ok(profile(&request.certification_request_info.subject, request.requested_extensions().into_iter().flatten()))
}

fn profile<'a>(name: &X509Name, extensions: impl Iterator<Item = &'a ParsedExtension<'a>>) -> Profile {
    let text = |part: &AttributeTypeAndValue| part.as_str().ok().map(String::from);
    let subject = Subject {
        common_name: name.iter_common_name().filter_map(text).last().unwrap_or_default(),
        organizations: name.iter_organization().filter_map(text).collect(),
    };
    // Unless an extension says otherwise, a certificate is good for any use.
    let mut profile = Profile { subject, usages: vec![Usage::Server, Usage::Client], hosts: BTreeSet::new() };
    for extension in extensions {
        match extension {
            ParsedExtension::SubjectAlternativeName(names) => {
                profile.hosts.extend(names.general_names.iter().filter_map(host))
            }
            ParsedExtension::ExtendedKeyUsage(allowed) if !allowed.any => profile.usages.retain(|usage| match usage {
                Usage::Server => allowed.server_auth,
                Usage::Client => allowed.client_auth,
            }),
            _ => {}
        }
    }
    profile
}

fn host(name: &GeneralName) -> Option<Host> {
    match *name {
        GeneralName::DNSName(name) => Some(Host::Name(name.to_lowercase())),
        GeneralName::IPAddress(bytes) => {
            let v4 = <[u8; 4]>::try_from(bytes).map(IpAddr::from);
            v4.or_else(|_| <[u8; 16]>::try_from(bytes).map(IpAddr::from)).ok().map(Host::Address)
        }
        _ => None,
    }
}

/// `sha256:` and the hash of a CA's public key.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pin(String);

impl FromStr for Pin {
    type Err = Fault;

    fn from_str(text: &str) -> Result<Self, Fault> {
        match text.trim().to_lowercase().strip_prefix("sha256:") {
            Some(hash) if hex::decode(hash).is_ok_and(|bytes| bytes.len() == 32) => Ok(Self(hash.into())),
            _ => Err(Fault::new("a CA pin is sha256: and 64 hexadecimal digits")
                .help("`nodectl token create --print-join-command` on a control plane prints it")),
        }
    }
}

impl fmt::Display for Pin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "sha256:{}", self.0)
    }
}

serde_as_text!(Pin);
