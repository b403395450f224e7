//! What a file or an output says, without what is chance: layout, key material, serial numbers and the time of day.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use jiff::Timestamp;
use nodectl_cluster::pki::Key;
use nodectl_cluster::yaml;
use serde_json::{Value, json};
use x509_parser::pem::Pem;
use x509_parser::prelude::*;

use crate::harness::Host;

/// Every file and directory at or beneath `paths`, by its path.
pub fn of_files(host: &Host, paths: &str) -> Value {
    let listing = host.sh(&format!(r"find {paths} -printf '\0%p %m\n' -type f -exec cat {{}} \;"));
    let entry = |entry: &str| {
        let (heading, content) = entry.split_once('\n').unwrap_or((entry, ""));
        let (path, mode) = heading.split_once(' ').expect("a path and a mode");
        (path.to_owned(), json!({"mode": mode, "content": of_text(content)}))
    };
    listing.split('\0').skip(1).map(entry).collect()
}

pub fn of_text(text: &str) -> Value {
    if text.starts_with("-----BEGIN") {
        return one_or_all(Pem::iter_from_buffer(text.as_bytes()).map(|block| of_pem(&block.expect("PEM"), text)));
    }
    if let Some(words) = text.trim().strip_prefix("KUBELET_KUBEADM_ARGS=") {
        return of_command(words.trim_matches('"').split_whitespace());
    }
    one_or_all(documents(text).into_iter().map(of_document))
}

#[track_caller]
pub fn documents(text: &str) -> Vec<Value> {
    yaml::documents(text).unwrap_or_else(|fault| panic!("{fault} in:\n{text}"))
}

/// Opens up what a document holds as text: command lines, further documents and credentials.
pub fn of_document(document: Value) -> Value {
    let field = |(key, value): (String, Value)| {
        let value = match (key.as_str(), value) {
            ("command", Value::Array(words)) => of_command(words.iter().filter_map(Value::as_str)),
            ("extraArgs" | "kubeletExtraArgs", Value::Array(mut flags)) => {
                flags.sort_by_key(|flag| flag["name"].to_string());
                flags.into()
            }
            ("fieldRef", field) => json!([field["apiVersion"].as_str().unwrap_or("v1"), field["fieldPath"]]),
            ("env", Value::Array(variables)) => {
                let name = |variable: &Value| variable["name"].as_str().unwrap_or_default().to_owned();
                let order: Value = variables.iter().map(name).collect();
                let values: Value = variables.into_iter().map(|it| (name(&it), of_document(it))).collect();
                json!({"order": order, "values": values})
            }
            ("certificate-authority-data" | "client-certificate-data" | "client-key-data", Value::String(data)) => {
                of_text(&String::from_utf8_lossy(&BASE64_STANDARD.decode(data).expect("base64")))
            }
            (_, Value::String(text)) if text.starts_with("-----BEGIN") => of_text(&text),
            (_, Value::String(text)) if text.lines().any(|line| line.starts_with("apiVersion: ")) => of_text(&text),
            (_, value) => of_document(value),
        };
        (key, value)
    };
    match document {
        Value::Object(fields) => fields.into_iter().filter(|(key, value)| !is_implied(key, value)).map(field).collect(),
        Value::Array(entries) => entries.into_iter().map(of_document).collect(),
        scalar => scalar,
    }
}

/// Whether the API reads the same without this field.
fn is_implied(key: &str, value: &Value) -> bool {
    match key {
        "status" => *value == json!({}),
        "contexts" | "users" => *value == json!([]),
        "readOnly" => value == false,
        "type" => value == "",
        "resourceVersion" => value == "0",
        "apiGroup" => value == "rbac.authorization.k8s.io",
        _ => false,
    }
}

/// Each word with its values. Only the order among the values of one flag matters.
fn of_command<'a>(words: impl Iterator<Item = &'a str>) -> Value {
    let mut flags = BTreeMap::<_, Vec<_>>::new();
    for (flag, value) in words.map(|word| word.split_once('=').unwrap_or((word, ""))) {
        flags.entry(flag).or_default().push(value);
    }
    json!(flags)
}

fn of_pem(block: &Pem, text: &str) -> Value {
    match block.label.as_str() {
        "CERTIFICATE" => {
            let certificate = block.parse_x509().expect("a certificate");
            let (validity, now) = (certificate.validity(), Timestamp::now().as_second());
            let from_now = |time: ASN1Time, unit: f64| ((time.timestamp() - now) as f64 / unit).round() as i64;
            json!({
                "subject": of_name(certificate.subject()),
                "issuer": of_name(certificate.issuer()),
                "key": of_public_key(certificate.public_key()),
                "signature": certificate.signature_algorithm.algorithm.to_id_string(),
                "backdated": validity.not_before.timestamp() <= now - 300,
                "hours": [from_now(validity.not_before, 3600.0), from_now(validity.not_after, 3600.0)],
                "extensions": of_extensions(certificate.extensions().iter().map(X509Extension::parsed_extension)),
            })
        }
        "CERTIFICATE REQUEST" => {
            let (_, request) = X509CertificationRequest::from_der(&block.contents).expect("a request");
            json!({
                "subject": of_name(&request.certification_request_info.subject),
                "key": of_public_key(&request.certification_request_info.subject_pki),
                "extensions": of_extensions(request.requested_extensions().into_iter().flatten()),
            })
        }
        "PUBLIC KEY" => of_public_key(&SubjectPublicKeyInfo::from_der(&block.contents).expect("a public key").1),
        label => json!({"format": label, "key": of_text(&Key::from_pem(text).expect("a private key").public_pem())}),
    }
}

fn of_name(name: &X509Name) -> Value {
    let part = |part: &AttributeTypeAndValue| format!("{}={}", part.attr_type(), part.as_str().expect("text"));
    sorted(name.iter_attributes().map(part))
}

fn of_public_key(key: &SubjectPublicKeyInfo) -> Value {
    json!(format!("{} of {} bits", key.algorithm.algorithm, key.parsed().expect("a known key").key_size()))
}

fn of_extensions<'a>(extensions: impl Iterator<Item = &'a ParsedExtension<'a>>) -> Value {
    let extension = |extension: &ParsedExtension| match extension {
        ParsedExtension::SubjectAlternativeName(names) => {
            ("names", sorted(names.general_names.iter().map(ToString::to_string)))
        }
        ParsedExtension::KeyUsage(usage) => ("keyUsage", json!(usage.to_string())),
        ParsedExtension::ExtendedKeyUsage(usage) => ("extendedKeyUsage", json!(format!("{usage:?}"))),
        ParsedExtension::BasicConstraints(limits) => ("constraints", json!([limits.ca, limits.path_len_constraint])),
        ParsedExtension::SubjectKeyIdentifier(_) => ("subjectKeyId", json!(true)),
        ParsedExtension::AuthorityKeyIdentifier(_) => ("authorityKeyId", json!(true)),
        other => panic!("an extension that neither tool is known to write: {other:?}"),
    };
    extensions.map(extension).collect()
}

fn sorted(texts: impl Iterator<Item = String>) -> Value {
    let mut texts: Vec<_> = texts.collect();
    texts.sort();
    texts.into()
}

fn one_or_all(values: impl Iterator<Item = Value>) -> Value {
    <[Value; 1]>::try_from(values.collect::<Vec<_>>()).map_or_else(Value::from, |[only]| only)
}

/// Objects by kind and name, since their order does not matter.
pub fn by_name(objects: impl IntoIterator<Item = Value>) -> Value {
    let entry = |object: Value| {
        let words = [&object["kind"], &object["metadata"]["namespace"], &object["metadata"]["name"]];
        (words.into_iter().filter_map(Value::as_str).collect::<Vec<_>>().join("/"), of_document(object))
    };
    objects.into_iter().map(entry).collect()
}
