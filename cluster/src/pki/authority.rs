//! Signing: certificates, and requests for them.

use jiff::{SignedDuration, Timestamp};
use rcgen::{
    BasicConstraints, CertificateParams, ExtendedKeyUsagePurpose, IsCa, Issuer, KeyIdMethod, KeyUsagePurpose, SanType,
};
use time::OffsetDateTime;

use super::distinguished_name::{self as name, CERTIFICATE_ISSUER, CERTIFICATE_SUBJECT, REQUEST_SUBJECT};
use super::{Certificate, Key, Profile, Subject, Usage, encode_pem, random};
use crate::duration::Duration;
use crate::fault::Fault;
use crate::names::Host;

/// How far Kubernetes' signers and ours date a certificate back.
pub(super) const BACKDATING: SignedDuration = SignedDuration::from_mins(5);

#[derive(Clone, Copy, Debug)]
pub struct Validity {
    not_before: Timestamp,
    not_after: Timestamp,
}

impl Validity {
    /// From a little before `now`, for the sake of machines whose clocks are behind.
    pub fn starting(now: Timestamp, period: Duration) -> Self {
        Self {
            not_before: now.checked_sub(BACKDATING).unwrap_or(now),
            not_after: now.checked_add(period.0).unwrap_or(Timestamp::MAX),
        }
    }
}

/// A CA whose key is at hand.
#[derive(Clone, Debug)]
pub struct Authority {
    certificate: Certificate,
    key: Key,
}

impl Authority {
    pub fn new(certificate: Certificate, key: Key) -> Result<Self, Fault> {
        if !certificate.is_authority() {
            return Err(Fault::new("the certificate is not that of a CA"));
        }
        if !certificate.matches(&key) {
            return Err(Fault::new("the CA's key does not belong to its certificate"));
        }
        Ok(Self { certificate, key })
    }

    /// A new, self-signed CA.
    pub fn create(common_name: &str, key: Key, validity: Validity) -> Result<Self, Fault> {
        let hosts = common_name.parse().into_iter().collect();
        let profile = Profile { subject: Subject::new(common_name, &[]), usages: Vec::new(), hosts };
        let mut parameters = dated(&profile, validity)?;
        parameters.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        parameters.key_usages.push(KeyUsagePurpose::KeyCertSign);
        let draft = parameters.self_signed(&*key.pair).map_err(unsignable)?;
        let subject = name::encode(&profile.subject);
        let names = [(CERTIFICATE_ISSUER, &*subject), (CERTIFICATE_SUBJECT, &*subject)];
        let certificate = Certificate::from_der(&name::replace(draft.der(), &names, &key).map_err(unsignable)?)?;
        Ok(Self { certificate, key })
    }

    pub fn certificate(&self) -> &Certificate {
        &self.certificate
    }

    pub fn key(&self) -> &Key {
        &self.key
    }

    /// A certificate for the holder of `key`.
    pub fn issue(&self, profile: &Profile, key: &Key, validity: Validity) -> Result<Certificate, Fault> {
        let mut parameters = dated(profile, validity)?;
        parameters.is_ca = IsCa::ExplicitNoCa;
        let mut issuer = CertificateParams::default();
        if let Some(identifier) = &self.certificate.key_identifier {
            issuer.key_identifier_method = KeyIdMethod::PreSpecified(identifier.clone());
            parameters.use_authority_key_identifier_extension = true;
        }
        let draft = parameters.signed_by(&*key.pair, &Issuer::new(issuer, &*self.key.pair)).map_err(unsignable)?;
        let subject = name::encode(&profile.subject);
        let names = [(CERTIFICATE_ISSUER, &*self.certificate.subject_der), (CERTIFICATE_SUBJECT, &*subject)];
        Certificate::from_der(&name::replace(draft.der(), &names, &self.key).map_err(unsignable)?)
    }
}

/// A certificate signing request, as PEM.
pub fn request(profile: &Profile, key: &Key) -> Result<String, Fault> {
    let draft = undated(profile)?.serialize_request(&*key.pair).map_err(unsignable)?;
    let der = name::replace(draft.der(), &[(REQUEST_SUBJECT, &name::encode(&profile.subject))], key);
    Ok(encode_pem("CERTIFICATE REQUEST", &der.map_err(unsignable)?))
}

fn undated(profile: &Profile) -> Result<CertificateParams, Fault> {
    let alternative_name = |host: &Host| match host {
        Host::Name(name) => name.as_str().try_into().map(SanType::DnsName).map_err(unsignable),
        Host::Address(address) => Ok(SanType::IpAddress(*address)),
    };
    let purpose = |usage: &Usage| match usage {
        Usage::Server => ExtendedKeyUsagePurpose::ServerAuth,
        Usage::Client => ExtendedKeyUsagePurpose::ClientAuth,
    };
    let mut parameters = CertificateParams::default();
    parameters.subject_alt_names = profile.hosts.iter().map(alternative_name).collect::<Result<_, _>>()?;
    parameters.key_usages = vec![KeyUsagePurpose::DigitalSignature, KeyUsagePurpose::KeyEncipherment];
    parameters.extended_key_usages = profile.usages.iter().map(purpose).collect();
    Ok(parameters)
}

fn dated(profile: &Profile, validity: Validity) -> Result<CertificateParams, Fault> {
    let date = |time: Timestamp| OffsetDateTime::from_unix_timestamp(time.as_second()).map_err(unsignable);
    let mut parameters = undated(profile)?;
    parameters.not_before = date(validity.not_before)?;
    parameters.not_after = date(validity.not_after)?;
    // rcgen would derive it from the key, which a renewed certificate shares with the old one.
    parameters.serial_number = Some(random::<16>()?.to_vec().into());
    Ok(parameters)
}

fn unsignable(error: impl std::error::Error) -> Fault {
    Fault::new(format!("cannot sign: {error}"))
}

#[cfg(test)]
mod tests {
    use x509_parser::prelude::{FromDer, X509CertificationRequest};

    use super::*;
    use crate::pki::KeyAlgorithm;

    fn key() -> Key {
        Key::generate(KeyAlgorithm::EcdsaP256).unwrap()
    }

    fn year() -> Validity {
        Validity::starting("2030-01-01T00:00:00Z".parse().unwrap(), Duration::hours(8760))
    }

    #[test]
    fn an_issued_certificate_says_what_was_asked() {
        for algorithm in [KeyAlgorithm::Rsa2048, KeyAlgorithm::EcdsaP384] {
            let authority = Authority::create("ca", Key::generate(algorithm).unwrap(), year()).unwrap();
            let hosts = ["a.example", "*.b.example", "192.0.2.1", "2001:db8::1"].map(|host| host.parse().unwrap());
            let profile = Profile::server(Subject::new("web", &["one", "two", "three"]), hosts);
            let holder = Key::from_pem(key().to_pem()).unwrap();
            let issued = Certificate::from_pem(authority.issue(&profile, &holder, year()).unwrap().to_pem()).unwrap();
            assert_eq!(issued.profile(), &profile);
            assert_eq!(issued.not_before().to_string(), "2029-12-31T23:55:00Z");
            assert_eq!(issued.not_after().to_string(), "2031-01-01T00:00:00Z");
            assert!(issued.matches(&holder) && !issued.matches(authority.key()));
            assert!(issued.chains_to(&[authority.certificate], &[]));
        }
    }

    #[test]
    fn a_namesake_of_the_authority_is_not_trusted() {
        let [real, namesake] = [(); 2].map(|()| Authority::create("ca", key(), year()).unwrap());
        let issued = namesake.issue(&Profile::client(Subject::new("user", &[])), &key(), year()).unwrap();
        assert!(!issued.chains_to(std::slice::from_ref(real.certificate()), &[namesake.certificate]));
        assert!(Authority::new(real.certificate, namesake.key).is_err());
    }

    #[test]
    fn a_request_keeps_every_group_and_proves_its_key() {
        let text = request(&Profile::client(Subject::new("user", &["a", "b"])), &key()).unwrap();
        assert_eq!(crate::pki::requested(text.as_bytes()), Ok(Profile::client(Subject::new("user", &["a", "b"]))));
        let block = pem::parse(text).unwrap();
        let (_, parsed) = X509CertificationRequest::from_der(block.contents()).unwrap();
        assert_eq!(parsed.certification_request_info.subject.to_string(), "O=a, O=b, CN=user");
        parsed.verify_signature().unwrap();
    }

    #[test]
    fn shortfalls_name_all_that_is_missing() {
        let authority = Authority::create("ca", key(), year()).unwrap();
        let served = Profile::server(Subject::new("web", &[]), ["*.example".parse().unwrap()]);
        let issued = authority.issue(&served, &key(), year()).unwrap();
        let wanted = Profile {
            hosts: ["a.example", "a.b.example"].map(|host| host.parse().unwrap()).into(),
            ..Profile::client(Subject::new("user", &["group"]))
        };
        let expected = [
            "has the subject CN=web where O=group, CN=user is needed",
            "lacks the usage clientAuth",
            "is not valid for a.b.example",
        ];
        assert_eq!(wanted.shortfalls(&issued), expected);
    }
}
