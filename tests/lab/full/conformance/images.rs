//! An image that is changed in place, and one that names its user.

use serde_json::{Value, json};

use super::{POLITE, container, exec, is_in, pod, status_of};
use crate::harness::{is_ready, shared};

const POLICIES: [&str; 3] = ["Always", "OnFailure", "Never"];

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn a_new_image_is_taken_whatever_the_container_is_doing() {
    let (namespace, node) = (shared().namespace("new-images"), &shared().near);
    // busybox, as the user 7.
    node.sh(r#"cd $(mktemp -d); tar -xf /opt/lab/busybox.tar; sed -i 's|busybox:lab|localhost/seven:1|' manifest.json
               sed -i 's|"config": *{|&"User": "7",|' config.json; tar -c * | ctr -n k8s.io images import -"#);
    let change = |name: &str| namespace.kubectl(&format!("set image pod/{name} main=localhost/seven:1"));
    let await_change = |name: &str| {
        let has_it = |pod: &Value| is_ready(pod) && status_of(pod, "main")["image"] == "localhost/seven:1";
        status_of(&namespace.wait(&format!("pod/{name}"), has_it), "main")["restartCount"].as_u64()
    };
    let with_policy = |name: &str, policy: &str| pod(name, POLITE).spec(json!({"restartPolicy": policy}));
    for policy in POLICIES {
        let name = format!("early-{}", policy.to_lowercase());
        let holder = container("holder", "until [ -e /tmp/go ]; do sleep 0.3; done", json!({}));
        namespace.start(&with_policy(&name, policy).spec(json!({"initContainers": [holder]})));
        namespace.wait(&format!("pod/{name}"), |pod| is_in("running", pod, "holder"));
        change(&name);
        assert!(is_in("waiting", &namespace.get(&format!("pod/{name}")), "main"));
        namespace.kubectl(&format!("exec {name} -c holder -- touch /tmp/go || true"));
        assert_eq!(await_change(&name), Some(0));
    }
    for (name, policy) in [("always", "Always"), ("never", "Never")] {
        namespace.running(&with_policy(name, policy));
        change(name);
        assert_eq!(await_change(name), Some(1));
    }
    for (probe, policy) in
        ["livenessProbe", "startupProbe"].into_iter().flat_map(|it| [(it, "Always"), (it, "OnFailure")])
    {
        let (name, mut picky) = (format!("{probe}-{policy}").to_lowercase(), exec("[ $(id -u) = 7 ]"));
        (picky["periodSeconds"], picky["timeoutSeconds"], picky["failureThreshold"]) = (1.into(), 30.into(), 1.into());
        namespace.start(&with_policy(&name, policy).container(json!({probe: picky, "command": ["sleep", "600"]})));
        namespace.wait(&format!("pod/{name}"), |pod| status_of(pod, "main")["restartCount"].as_u64() > Some(0));
        change(&name);
        assert!(await_change(&name) > Some(1));
    }
    let careful = json!({"image": "localhost/seven:1", "securityContext": {"runAsNonRoot": true}});
    assert_eq!(namespace.output(&pod("non-root", "id -u").container(careful)), "7");
}
