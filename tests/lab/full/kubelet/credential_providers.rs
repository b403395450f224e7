//! A registry's login comes from a program, as in every cloud.

use serde_json::{Value, json};

use crate::full::worker::{Worker, has_stock_kubelet};
use crate::harness::KUBECTL;
use crate::images::{ON_LOOPBACK, password_setting, start_registry};

/// It notes each request, and gives the password in its variable.
const PROVIDER: &str = r#"#!/bin/sh
{ tr -d '\n'; echo; } >>/root/$1.requests
[ ! -e /root/broken ] || { echo out of order >&2; exit 1; }
echo '{"apiVersion": "credentialprovider.kubelet.k8s.io/v1", "kind": "CredentialProviderResponse", "cacheKeyType": "Image",
  "auth": {"localhost:5000": {"username": "ada", "password": "'$PASSWORD'"}}}'
"#;

fn provider(name: &str, token: Value) -> Value {
    json!({
        "name": name, "matchImages": [format!("localhost:5000/{name}")], "defaultCacheDuration": "1h", "args": [name],
        "apiVersion": "credentialprovider.kubelet.k8s.io/v1", "env": [{"name": "PASSWORD", "value": "sesame"}],
        "tokenAttributes": token,
    })
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn a_provider_is_asked_once_for_an_image_and_can_be_given_the_pods_token() {
    let flags = "--image-credential-provider-config=/etc/providers --image-credential-provider-bin-dir=/opt/providers \
                 --feature-gates=KubeletEnsureSecretPulledImages=true";
    let worker = Worker::with_flags("provided", flags, |host| {
        let token = json!({
            "serviceAccountTokenAudience": "registry.test", "cacheType": "ServiceAccount", "requireServiceAccount": true,
            "requiredServiceAccountAnnotationKeys": ["example.test/role"],
        });
        for (name, token) in [("node", Value::Null), ("team", token)] {
            let file = json!({"apiVersion": "kubelet.config.k8s.io/v1", "kind": "CredentialProviderConfig", "providers": [provider(name, token)]});
            host.write(&format!("/etc/providers/{name}.json"), &file.to_string());
            host.write(&format!("/opt/providers/{name}"), PROVIDER);
        }
        host.sh("chmod +x /opt/providers/*");
    });
    let (host, namespace) = (&worker.host, &worker.namespace);
    start_registry(host, &format!("{ON_LOOPBACK}\n{}", password_setting(host)));
    for name in ["node", "team"] {
        worker.add_image(name, 1);
        host.until(&format!(
            "ctr -n k8s.io images push --plain-http --user ada:sesame localhost:5000/{name}:1 example.test/{name}:1"
        ));
        host.sh(&format!("ctr -n k8s.io images rm --sync $(ctr -n k8s.io images ls | grep $(ctr -n k8s.io images ls | awk '/test.{name}/ {{ print $3 }}') | cut -d' ' -f1)"));
    }
    let start = |pod, image: &str, policy, account| {
        let container = json!({"image": format!("localhost:5000/{image}:1"), "imagePullPolicy": policy});
        namespace.start(&worker.pod(pod, "true").container(container).spec(json!({"serviceAccountName": account})));
    };
    let requests = |name| {
        host.sh(&format!("cat /root/{name}.requests"))
            .lines()
            .map(|it| serde_json::from_str(it).unwrap())
            .collect::<Vec<Value>>()
    };
    let pulled = ["Pulled: Successfully pulled"];

    host.sh("touch /root/broken");
    start("first", "node", "Always", "default");
    namespace.events(
        "first",
        if has_stock_kubelet() {
            &["Failed"]
        } else {
            &["CredentialProviderFailed: The credential provider \"node\" gave no login"]
        },
    );
    host.sh("journalctl -u kubelet | grep 'out of order'; rm /root/broken");
    namespace.events("first", &pulled);
    let asked = requests("node");
    start("second", "node", "Always", "default");
    namespace.events("second", &pulled);
    assert_eq!((requests("node").len(), &asked[0]["image"]), (asked.len(), &json!("localhost:5000/node")));

    let rule =
        json!({"verbs": ["request-serviceaccounts-token-audience"], "apiGroups": [""], "resources": ["registry.test"]});
    namespace.apply(&json!({"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "ClusterRole", "metadata": {"name": "audience"}, "rules": [rule]}));
    namespace.kubectl("create clusterrolebinding audience --clusterrole audience --group system:nodes");
    namespace.kubectl("create serviceaccount member");
    namespace.kubectl("annotate serviceaccount member example.test/role=reader example.test/private=1");
    start("member", "team", "IfNotPresent", "member");
    namespace.events("member", &pulled);
    let request = requests("team").remove(0);
    assert_eq!(request["serviceAccountAnnotations"], json!({"example.test/role": "reader"}));
    let review = json!({"apiVersion": "authentication.k8s.io/v1", "kind": "TokenReview", "spec": {"token": request["serviceAccountToken"], "audiences": ["registry.test"]}});
    let user = worker
        .cluster
        .control
        .feed(&format!("{} create -f - -o jsonpath={{.status.user.username}}", KUBECTL), &review.to_string());
    assert_eq!(user.success(), "system:serviceaccount:provided:member");
    start("colleague", "team", "Never", "member");
    namespace.events("colleague", &["Pulled: Container image"]);
    start("stranger", "team", "IfNotPresent", "default");
    namespace.events("stranger", &["Failed: Failed to pull image"]);
}
