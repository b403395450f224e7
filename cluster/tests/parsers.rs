//! Properties of the parsers that we wrote. The seed is fixed; `PROPTEST_RNG_SEED` picks another.

use std::cell::Cell;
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
use proptest::option;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{RngSeed, TestRunner};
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

/// Runs a property that says whether its input was accepted. It proves little unless both outcomes are common.
#[track_caller]
fn on_both_sides<S: Strategy>(inputs: S, property: impl Fn(S::Value) -> Result<bool, TestCaseError>) {
    let accepted = Cell::new(0);
    let count = |input| property(input).map(|is_accepted| accepted.set(accepted.get() + u32::from(is_accepted)));
    TestRunner::new(seeded()).run(&inputs, count).unwrap_or_else(|error| panic!("{error}"));
    let percent = accepted.get() * 100 / seeded().cases;
    assert!((30..=90).contains(&percent), "{percent}% of the inputs were accepted");
}

/// Text that `grammar` describes, and half of the time that text with a slip of the hand, which is then told.
fn nearly(grammar: &'static str, slips: &'static [&str]) -> impl Strategy<Value = (String, bool)> {
    (grammar, option::of((any::<Index>(), 0..3_usize, made_of(slips)))).prop_map(|(text, slip)| {
        let mut characters: Vec<_> = text.chars().collect();
        if let Some((place, lost, put)) = &slip {
            let start = place.index(characters.len() + 1);
            characters.splice(start..characters.len().min(start + lost), put.chars());
        }
        (characters.into_iter().collect(), slip.is_some())
    })
}

/// All of the grammar is accepted, and whatever is accepted means the same once it has been printed.
#[track_caller]
fn reads_back<T: FromStr + Display + PartialEq + Debug>(grammar: &'static str, slips: &'static [&str]) {
    on_both_sides(nearly(grammar, slips), |(text, has_slip)| {
        let Ok(value) = text.parse::<T>() else {
            prop_assert!(has_slip, "{text:?} was refused");
            return Ok(false);
        };
        prop_assert_eq!(value.to_string().parse().ok(), Some(value));
        Ok(true)
    });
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

#[test]
fn a_token_has_one_form_and_no_error_repeats_it() {
    on_both_sides(nearly(r"[a-z0-9]{6}\.[a-z0-9]{16}", &["a", "A", "0", ".", ":"]), |(text, _)| {
        let is_plain =
            |part: &str, length| part.len() == length && part.bytes().all(|it| matches!(it, b'a'..=b'z' | b'0'..=b'9'));
        let is_token = text.split_once('.').is_some_and(|(id, secret)| is_plain(id, 6) && is_plain(secret, 16));
        let parsed = text.parse::<BootstrapToken>();
        let (shown, secret) = (format!("{parsed:?}"), &text[text.floor_char_boundary(text.len() - 12)..]);
        prop_assert!(!shown.contains(secret));
        prop_assert_eq!(parsed.ok().map(|token| token.reveal()), is_token.then_some(text));
        Ok(is_token)
    });
}

#[test]
fn endpoints_and_node_names() {
    let slips = &["a", "B", "-", ".", ":", "::", "[", "]", "1", "65536", "*.", "/"];
    reads_back::<NodeName>(r"([a-z0-9]([a-z0-9-]{0,5}[a-z0-9])?\.){0,2}[a-z]{1,6}", slips);
    reads_back::<Endpoint>(r"(([a-z0-9]{1,5}\.){0,2}[a-z]{1,6}|10(\.[1-9][0-9]?){3})(:[1-9][0-9]{0,3})?", slips);
    reads_back::<Endpoint>(r"\[fd[0-9a-f]{2}::[0-9a-f]{1,4}\]:[1-9][0-9]{0,3}", slips);
}

#[test]
fn versions() {
    let slips = &["v", "1", ".", "34", "-rc.1", "+abc", "ci/", "stable", "-"];
    reads_back::<KubernetesVersion>(r"v?1\.3[0-9]\.(0|[1-9][0-9]?)(-(alpha|beta|rc)\.[0-9])?(\+[0-9a-f]{7})?", slips);
    reads_back::<VersionRequest>(r"(ci/)?(v?1\.3[0-9]\.[0-9]|(stable|latest)(-1(\.3[0-9])?)?)", slips);
}

#[test]
fn quantities() {
    let slips = &["1", "0", "999999999999", ".", "e", "E", "-", "+", "m", "k", "Ki", "Ei", "n"];
    reads_back::<Quantity>(r"\+?[0-9]{1,6}(\.[0-9]{1,3})?([mkMG]|[KMG]i|e[0-6])?", slips);
}

#[test]
fn durations() {
    let slips = &["1", "0", "9999999999", ".", "-", "h", "m", "s", "ms", "µs", "ns"];
    reads_back::<Duration>(r"([0-9]{1,3}(\.[0-9]{1,2})?(h|m|s|ms|µs|ns)){1,3}", slips);
}

#[test]
fn a_patch_of_any_shape_applies_or_is_refused() {
    on_both_sides((documents(), documents()), |(document, patch)| {
        let pod = json!({"kind": "Pod", "spec": document});
        let results = ["etcd.json", "etcd+merge.json"].map(|file| patched(file, &json!({"spec": patch}), pod.clone()));
        prop_assert!(results.iter().flatten().all(|result| result["kind"] == "Pod"));
        Ok(results.iter().all(Option::is_some))
    });
}

#[test]
fn a_value_stays_one_flag_or_is_refused() {
    on_both_sides(
        nearly("[a-z./]{1,5}=[a-z-]{0,5}(,[a-z]=[a-z])?", &["=", ",", " ", "\"", "$", "#", "\n"]),
        |(value, _)| {
            let flags = vec![("node-labels".to_owned(), value)];
            let Ok(text) = flags_file::render(&flags) else { return Ok(false) };
            prop_assert_eq!(flags_file::parse(&text), Ok(flags));
            Ok(true)
        },
    );
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_address_with_a_port_is_an_endpoint(address: IpAddr, port in 1..=u16::MAX) {
        let address = SocketAddr::new(address, port);
        prop_assert_eq!(address.to_string().parse(), Ok(Endpoint::from(address)));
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
    fn no_password_is_left(before in "[a-z :@]{0,5}", password in "([A-Z@:%]/?){0,5}", after in "( [a-z:@]{0,5})?") {
        let hidden = without_passwords(&format!("{before}http://ada:S{password}@proxy:1{after}"));
        prop_assert_eq!(hidden, format!("{before}http://ada:***@proxy:1{after}"));
    }
}
