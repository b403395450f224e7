//! Properties of the parsers that we wrote. The seed is fixed; `PROPTEST_RNG_SEED` picks another.

use std::collections::BTreeMap;
use std::fmt::{Debug, Display};
use std::net::{IpAddr, SocketAddr};
use std::str::FromStr;

use nodectl_cluster::duration::Duration;
use nodectl_cluster::kubelet::flags_file;
use nodectl_cluster::manifests::Component;
use nodectl_cluster::names::{Endpoint, NodeName};
use nodectl_cluster::patches::{Patches, Target};
use nodectl_cluster::quantity::Quantity;
use nodectl_cluster::redaction::without_passwords;
use nodectl_cluster::token::BootstrapToken;
use nodectl_cluster::version::{KubernetesVersion, VersionRequest};
use nodectl_cluster::yaml;
use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

fn seeded() -> ProptestConfig {
    let usual = ProptestConfig::default();
    let rng_seed = if usual.rng_seed == RngSeed::Random { RngSeed::Fixed(1) } else { usual.rng_seed };
    ProptestConfig { rng_seed, cases: 1000, failure_persistence: None, ..usual }
}

/// Text made of a grammar's own pieces, which gets further into a parser than noise does.
fn made_of(pieces: &'static [&str]) -> impl Strategy<Value = String> {
    let piece = prop_oneof![8 => select(pieces).prop_map(String::from), 1 => any::<char>().prop_map(String::from)];
    vec(piece, 0..7).prop_map(|pieces| pieces.concat())
}

/// Whatever is accepted means the same once it has been printed.
fn reads_back<T: FromStr + Display + PartialEq + Debug>(text: &str) -> Result<(), TestCaseError> {
    if let Ok(value) = text.parse::<T>() {
        prop_assert_eq!(value.to_string().parse().ok(), Some(value));
    }
    Ok(())
}

fn documents() -> impl Strategy<Value = Value> {
    const KEYS: &[&str] =
        &["spec", "containers", "env", "name", "$patch", "$retainKeys", "$setElementOrder/env", "op", "path"];
    let scalar = prop_oneof![
        Just(json!(null)),
        Just(json!(1)),
        select(&["a", "delete", "replace", "add", "/spec"][..]).prop_map(Value::from)
    ];
    scalar.prop_recursive(4, 24, 3, |inner| {
        let fields = btree_map(select(KEYS), inner.clone(), 0..4);
        prop_oneof![vec(inner, 0..3).prop_map(Value::from), fields.prop_map(|fields| json!(fields))]
    })
}

fn patched(file: &str, patch: &Value, document: Value) -> Option<Value> {
    let (mut patches, target) = (Patches::default(), Target::Component(Component::Etcd));
    patches.add(target, file, patch.to_string().as_bytes()).ok()?;
    patches.apply(target, document).ok()
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_token_has_one_form_and_no_error_repeats_it(id in "[a-z0-9]{5,7}", dot in "[.:]", secret in "[a-z0-9]{14,16}[a-zA-C]?") {
        let text = format!("{id}{dot}{secret}");
        let is_token = (id.len(), &*dot, secret.len()) == (6, ".", 16) && secret == secret.to_lowercase();
        let parsed = text.parse::<BootstrapToken>();
        let shown = format!("{parsed:?}");
        prop_assert!(!shown.contains(&secret));
        prop_assert_eq!(parsed.ok().map(|token| token.reveal()), is_token.then_some(text));
    }

    #[test]
    fn endpoints(text in made_of(&["a", "B", "-", ".", ":", "::", "[", "]", "1", "6443", "65536", "10.0.0.1", "*.", "/"])) {
        reads_back::<Endpoint>(&text)?;
        reads_back::<NodeName>(&text)?;
    }

    #[test]
    fn any_address_with_a_port_is_an_endpoint(address: IpAddr, port in 1..=u16::MAX) {
        let address = SocketAddr::new(address, port);
        prop_assert_eq!(address.to_string().parse(), Ok(Endpoint::from(address)));
    }

    #[test]
    fn versions(text in made_of(&["v", "1.34.3", "1", ".", "34", "-rc.1", "+abc", "ci/", "stable", "latest", "-", "-1.34"])) {
        reads_back::<KubernetesVersion>(&text)?;
        reads_back::<VersionRequest>(&text)?;
    }

    #[test]
    fn quantities(text in made_of(&["1", "0", "999999999999", ".", "e", "E", "-", "+", "m", "k", "Ki", "Ei", "n"])) {
        reads_back::<Quantity>(&text)?;
    }

    #[test]
    fn durations(text in made_of(&["1", "0", "9999999999", ".", "-", "h", "m", "s", "ms", "µs", "ns"])) {
        reads_back::<Duration>(&text)?;
    }

    #[test]
    fn a_patch_of_any_shape_applies_or_is_refused(document in documents(), patch in documents()) {
        let pod = json!({"kind": "Pod", "spec": document});
        for file in ["etcd.json", "etcd+merge.json"] {
            let result = patched(file, &json!({"spec": patch}), pod.clone());
            prop_assert!(result.is_none_or(|result| result["kind"] == "Pod"));
        }
    }

    #[test]
    fn a_strategic_patch_merges_by_name(old in btree_map("[a-e]", "[0-9]", 0..5), new in btree_map("[a-e]", "[0-9]", 1..5)) {
        let pod = |variables: &BTreeMap<String, String>| {
            let env: Vec<_> = variables.iter().map(|(name, value)| json!({"name": name, "value": value})).collect();
            json!({"spec": {"containers": [{"name": "etcd", "env": env}]}})
        };
        let mut result = patched("etcd.json", &pod(&new), pod(&old)).unwrap();
        result["spec"]["containers"][0]["env"].as_array_mut().unwrap().sort_by_key(|it| it["name"].to_string());
        prop_assert_eq!(result, pod(&old.into_iter().chain(new).collect()));
    }

    #[test]
    fn text_stays_text_in_a_manifest(text in made_of(&["a", " ", "\n", ": ", "- ", "#", "'", "\"", "yes", "0644", "1e3", "~", "---", "&", "{", "\t"])) {
        let document = json!({"command": [text], "labels": {&text: text}});
        prop_assert_eq!(yaml::from_str::<Value>(&yaml::to_string(&document).unwrap()), Ok(document));
    }

    #[test]
    fn a_value_stays_one_flag_or_is_refused(value in made_of(&["a", "=", ",", "-", " ", "\"", "$", "#", "\n"])) {
        let flags = vec![("node-labels".to_owned(), value)];
        if let Ok(text) = flags_file::render(&flags) {
            prop_assert_eq!(flags_file::parse(&text), Ok(flags));
        }
    }

    #[test]
    fn no_password_is_left(before in "[a-z :@]{0,5}", password in "([A-Z@:%]/?){0,5}", after in "( [a-z:@]{0,5})?") {
        let hidden = without_passwords(&format!("{before}http://ada:S{password}@proxy:1{after}"));
        prop_assert_eq!(hidden, format!("{before}http://ada:***@proxy:1{after}"));
    }
}
