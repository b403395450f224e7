//! ClusterTrustBundles, and certificates for pods. The test is their signer.

use serde_json::{Value, json};

use super::modern;
use crate::full::worker::Worker;
use crate::harness::{KUBECTL, eventually, is_ready};
use crate::volumes::await_event;

const SIGNER: &str = "example.test/signer";

fn projected(sources: Value) -> Value {
    json!({"projected": {"sources": sources}})
}

/// Makes `/root/NAME.crt` and its key on the control plane, and gives the certificate.
fn authority(worker: &Worker, name: &str) -> String {
    let key = "-newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc";
    worker
        .cluster
        .control
        .sh(&format!("cd /root; openssl req -x509 {key} -subj /CN={name} -keyout {name}.key | tee {name}.crt"))
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn trust_bundles_are_chosen_by_name_or_by_signer_and_follow_their_objects() {
    let worker = modern("bundles");
    let [old, new] = ["old", "new"].map(|name| authority(&worker, name));
    let bundle = |name: &str, anchors: &str, live: &str| {
        let metadata = json!({"name": format!("example.test:signer:{name}"), "labels": {"live": live}});
        let spec = json!({"signerName": SIGNER, "trustBundle": anchors});
        worker.namespace.apply(&json!({"apiVersion": "certificates.k8s.io/v1beta1", "kind": "ClusterTrustBundle", "metadata": metadata, "spec": spec}));
    };
    bundle("one", &format!("a remark\n{old}\n"), "yes");
    bundle("again", &old, "yes");
    bundle("idle", &new, "no");
    let sources = json!([
        {"clusterTrustBundle": {"path": "named", "name": "example.test:signer:idle"}},
        {"clusterTrustBundle": {"path": "live", "signerName": SIGNER, "labelSelector": {"matchLabels": {"live": "yes"}}}},
        {"clusterTrustBundle": {"path": "absent", "name": "absent", "optional": true}},
    ]);
    // The restart empties the kubelet's cache, which takes no selector and an empty one for the same.
    let unselected = json!([{"clusterTrustBundle": {"path": "none", "signerName": SIGNER, "optional": true}}]);
    let counter = worker.pod("unselected", "grep -c BEGIN /v/none").volume("v", projected(unselected));
    assert_eq!(worker.namespace.output(&counter), "0");
    worker.while_agent_is_down(|| {});
    let of_signer = |path, selector| json!({"clusterTrustBundle": {"path": path, "signerName": SIGNER, "labelSelector": selector, "optional": true}});
    let more = json!([of_signer("all", json!({})), of_signer("unmatched", json!({"matchLabels": {"a": "b"}}))]);
    worker
        .namespace
        .running(&worker.pod("p", "sleep 600").volume("v", projected(sources)).volume("w", projected(more)));
    assert_eq!(worker.exec("p", "cd /w; echo $(grep -c BEGIN all unmatched)"), "all:2 unmatched:0");
    assert_eq!(["named", "live", "absent"].map(|file| worker.exec("p", &format!("cat /v/{file}"))), [&*new, &*old, ""]);
    worker.cluster.kubectl("label clustertrustbundle example.test:signer:idle --overwrite live=yes");
    eventually(
        "both are trusted",
        || worker.exec("p", "cat /v/live"),
        |live| live.contains(&old) && live.contains(&new),
    );

    let lacking =
        json!([{"clusterTrustBundle": {"path": "a", "signerName": "example.test/other", "labelSelector": {}}}]);
    worker.namespace.start(&worker.pod("lacking", "true").volume("v", projected(lacking)));
    await_event(&worker.namespace, "lacking", "FailedMount", "matched zero ClusterTrustBundles");
    let unnamed = json!([{"clusterTrustBundle": {"path": "a", "name": "absent"}}]);
    worker.namespace.start(&worker.pod("unnamed", "true").volume("v", projected(unnamed)));
    await_event(&worker.namespace, "unnamed", "FailedMount", "not found");

    let many: Vec<_> = (0..110).map(|number| {
        let spec = json!({"signerName": "example.test/many", "trustBundle": old});
        json!({"apiVersion": "certificates.k8s.io/v1beta1", "kind": "ClusterTrustBundle", "metadata": {"name": format!("example.test:many:{number}")}, "spec": spec})
    }).collect();
    worker.namespace.apply(&json!({"apiVersion": "v1", "kind": "List", "items": many}));
    let each = (0..110)
        .map(|it| json!({"clusterTrustBundle": {"path": it.to_string(), "name": format!("example.test:many:{it}")}}));
    assert_eq!(
        worker.namespace.output(&worker.pod("many", "cat /v/* | grep -c BEGIN").volume("v", projected(each.collect()))),
        "110"
    );
}

/// The requests of a pod, once there are so many. The API server has checked that the node has the key of each.
fn requests(worker: &Worker, pod: &str, count: usize) -> Vec<Value> {
    let own = format!("podcertificaterequests --field-selector spec.podName={pod}");
    let list = worker.namespace.wait(&own, |list| list["items"].as_array().is_some_and(|items| items.len() == count));
    list["items"].as_array().cloned().unwrap_or_default()
}

fn answer(worker: &Worker, request: &Value, condition: &str, mut status: Value) {
    let time = &request["metadata"]["creationTimestamp"];
    status["conditions"] =
        json!([{"type": condition, "status": "True", "reason": "Tested", "message": "so", "lastTransitionTime": time}]);
    let (namespace, name) = (&worker.host.name, request["metadata"]["name"].as_str().expect("a name"));
    let patch =
        format!("{KUBECTL} -n {namespace} patch podcertificaterequest {name} --subresource status --type merge");
    worker
        .cluster
        .control
        .feed(&format!("{patch} --patch-file /dev/stdin"), &json!({"status": status}).to_string())
        .success();
}

fn issue(worker: &Worker, request: &Value) {
    let sign = r#"cd $(mktemp -d); base64 -d | openssl pkey -pubin -inform der >key
        openssl x509 -new -subj /CN=pod -force_pubkey key -CA /root/pods.crt -CAkey /root/pods.key -days 1 >crt
        at() { date -u +%FT%TZ -d "$(openssl x509 -in crt -noout -$1 | cut -d= -f2) $2"; }
        echo $(at startdate) $(at startdate '+ 1 hour') $(at enddate); cat crt"#;
    let made = worker.cluster.control.feed(sign, request["spec"]["pkixPublicKey"].as_str().expect("a key")).success();
    let (times, chain) = made.split_once('\n').expect("times, and a certificate");
    let times: Vec<_> = times.split(' ').collect();
    let status =
        json!({"notBefore": times[0], "beginRefreshAt": times[1], "notAfter": times[2], "certificateChain": chain});
    answer(worker, request, "Issued", status);
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn a_pod_gets_a_key_of_each_type_with_its_certificate_unless_the_signer_says_no() {
    let (worker, kinds) = (modern("certificates"), ["ECDSAP256", "ECDSAP384", "ECDSAP521", "ED25519", "RSA3072"]);
    authority(&worker, "pods");
    let source =
        |kind: &&str| json!({"podCertificate": {"signerName": SIGNER, "keyType": kind, "credentialBundlePath": kind}});
    let apart = json!({"podCertificate": {"signerName": SIGNER, "keyType": "ED25519", "maxExpirationSeconds": 90000, "keyPath": "key", "certificateChainPath": "chain"}});
    let sources = kinds.iter().map(source).chain([apart]).collect();
    worker.namespace.start(&worker.pod("p", "sleep 600").volume("v", projected(sources)));
    let all = requests(&worker, "p", 6);
    let asking_for = |seconds| all.iter().filter(|request| request["spec"]["maxExpirationSeconds"] == seconds).count();
    assert_eq!([asking_for(86_400), asking_for(90_000)], [5, 1]);
    all.iter().for_each(|request| issue(&worker, request));
    worker.namespace.wait("pod/p", is_ready);
    let compare = "cd $(mktemp -d); cat >both; head -1 both; cmp <(openssl pkey -in both -pubout) <(openssl x509 -in both -noout -pubkey)";
    for files in kinds.into_iter().chain(["key chain"]) {
        let both = worker.exec("p", &format!("cd /v; cat {files}"));
        assert_eq!(worker.cluster.control.feed(compare, &both).success(), "-----BEGIN PRIVATE KEY-----", "{files}");
    }

    worker.namespace.start(&worker.pod("unwelcome", "true").volume("v", projected(json!([source(&"ED25519")]))));
    answer(&worker, &requests(&worker, "unwelcome", 1)[0], "Denied", json!({}));
    await_event(&worker.namespace, "unwelcome", "FailedMount", "permanently denied");
}
