//! Subjects and issuers that rcgen cannot write.
//!
//! rcgen keeps one value of each attribute, but a user may be in several groups (`O=`) and a company's CA may repeat
//! `OU=` or `DC=`. So rcgen lays out the structure, and the names are then put in as DER and signed again.

use rcgen::SigningKey;
use yasna::models::ObjectIdentifier;

use super::{Key, Subject};

/// Positions in a `TBSCertificate` (RFC 5280) and a `CertificationRequestInfo` (RFC 2986).
pub const CERTIFICATE_ISSUER: usize = 3;
pub const CERTIFICATE_SUBJECT: usize = 5;
pub const REQUEST_SUBJECT: usize = 1;

const COMMON_NAME: [u64; 4] = [2, 5, 4, 3];
const ORGANIZATION: [u64; 4] = [2, 5, 4, 10];

pub fn encode(subject: &Subject) -> Vec<u8> {
    let organizations = subject.organizations.iter().map(|name| (ORGANIZATION, name));
    yasna::construct_der(|writer| {
        writer.write_sequence(|parts| {
            for (kind, value) in organizations.chain([(COMMON_NAME, &subject.common_name)]) {
                parts.next().write_set(|part| {
                    part.next().write_sequence(|attribute| {
                        attribute.next().write_oid(&ObjectIdentifier::from_slice(&kind));
                        attribute.next().write_utf8_string(value);
                    });
                });
            }
        });
    })
}

/// The certificate or request `signed`, with these names at these positions and a new signature.
pub fn replace(signed: &[u8], names: &[(usize, &[u8])], signer: &Key) -> Result<Vec<u8>, rcgen::Error> {
    let Ok([content, algorithm, _]) = <[Vec<u8>; 3]>::try_from(elements(signed)?) else {
        return Err(rcgen::Error::CouldNotParseCertificate);
    };
    let mut fields = elements(&content)?;
    for &(position, name) in names {
        *fields.get_mut(position).ok_or(rcgen::Error::CouldNotParseCertificate)? = name.into();
    }
    let content = sequence(&fields);
    let signature = signer.pair.sign(&content)?;
    let signature = yasna::construct_der(|writer| writer.write_bitvec_bytes(&signature, signature.len() * 8));
    Ok(sequence(&[content, algorithm, signature]))
}

fn elements(sequence: &[u8]) -> Result<Vec<Vec<u8>>, rcgen::Error> {
    yasna::parse_der(sequence, |reader| reader.collect_sequence_of(|element| element.read_der()))
        .map_err(|_| rcgen::Error::CouldNotParseCertificate)
}

fn sequence(elements: &[Vec<u8>]) -> Vec<u8> {
    yasna::construct_der(|writer| {
        writer.write_sequence(|sequence| elements.iter().for_each(|element| sequence.next().write_der(element)));
    })
}
