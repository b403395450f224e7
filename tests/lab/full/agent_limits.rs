//! Pods, and other machines, that ask too much of an agent.

use serde_json::{Value, json};

use crate::harness::{Cluster, KUBECTL, Lab, Outcome, Pod, eventually, shared};

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn a_pod_that_multiplies_a_value_fails_alone() {
    let (namespace, node) = (shared().namespace("multiplying"), &shared().near);
    let agent = node.agents();
    let double = |n: u32| json!({"name": format!("V{n}"), "value": format!("$(V{0})$(V{0})", n - 1)});
    let doubling: Value =
        [json!({"name": "V0", "value": "x".repeat(1000)})].into_iter().chain((1..60).map(double)).collect();
    namespace.start(&Pod::new("doubling", "true").on("w1").container(json!({"env": doubling})));
    let waiting = |pod: &Value| pod["status"]["containerStatuses"][0]["state"]["waiting"].to_string();
    namespace
        .wait("pod/doubling", |pod| ["CreateContainerConfigError", "4 MiB"].iter().all(|it| waiting(pod).contains(it)));

    let control = &shared().cluster.control;
    control.sh("head -c 500000 /dev/zero >/root/large");
    namespace.kubectl("create configmap large --from-file /root/large");
    let items: Value = (0..5000).map(|n| json!({"key": "large", "path": format!("copy{n}")})).collect();
    namespace.start(
        &Pod::new("copying", "true").on("w1").volume("v", json!({"configMap": {"name": "large", "items": items}})),
    );
    let events = || namespace.kubectl("get events --field-selector involvedObject.name=copying");
    eventually("the volume is refused", events, |told| told.contains("more than 64 MiB"));

    assert_eq!(namespace.output(&Pod::new("modest", "echo hello").on("w1")), "hello");
    assert_eq!(node.agents(), agent);
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn a_mount_that_hangs_holds_up_only_the_pods_that_use_it() {
    let (namespace, node) = (shared().namespace("hanging"), &shared().near);
    // A FUSE file system whose server never answers.
    let server = node.sh("mkdir /srv/hung; [[ -e /dev/fuse ]] || mknod /dev/fuse c 10 229; exec 3<>/dev/fuse
         mount -i -t fuse -o fd=3,rootmode=40000,user_id=0,group_id=0 hung /srv/hung
         sleep 600 &>/dev/null & echo $!");
    let pod = |name: &str, path: &str| {
        Pod::new(name, "echo hello").on("w1").volume("v", json!({"hostPath": {"path": path, "type": "Directory"}}))
    };
    // They are more than the agent has threads for its tasks.
    let stuck = ["a", "b", "c", "d"];
    stuck.iter().for_each(|name| namespace.start(&pod(name, "/srv/hung/data")));
    assert_eq!(namespace.output(&pod("free", "/etc")), "hello");
    assert!(stuck.iter().all(|name| namespace.get(&format!("pod/{name}"))["status"]["phase"] == "Pending"));

    node.sh(&format!("umount --lazy --no-canonicalize /srv/hung; mkdir /srv/hung/data; kill {server}"));
    for name in stuck {
        namespace.wait(&format!("pod/{name}"), |pod| pod["status"]["phase"] == "Succeeded");
    }
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn a_name_leads_to_the_pod_that_has_it_now() {
    let namespace = shared().namespace("reborn");
    for round in 0..8 {
        let lingering = json!({"terminationGracePeriodSeconds": 30});
        let pod =
            |says: &str| Pod::new(&format!("p{round}"), &format!("echo {says} | tee /tmp/who; sleep 600")).on("w1");
        // In one second, as creation times tell no finer.
        let script = format!(
            "k='{KUBECTL} -n reborn'; $k create --validate=false -f - <<<'{}'; sleep 0.5
             $k delete pod p{round} --force; $k create --validate=false -f - <<<'{}'",
            pod("old").spec(lingering).manifest(),
            pod("new").manifest()
        );
        shared().cluster.control.sh(&script);
        namespace.kubectl(&format!("wait --for condition=Ready --timeout 3m pod/p{round}"));
        let log = eventually("it has spoken", || namespace.kubectl(&format!("logs p{round}")), |log| !log.is_empty());
        assert_eq!((log, namespace.kubectl(&format!("exec p{round} -- cat /tmp/who"))), ("new".into(), "new".into()));
    }
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn of_two_machines_with_one_name_one_runs_its_pods() {
    let lab = Lab::new();
    let cluster = Cluster::init(&lab.host("cp1", 1, &[]));
    let rivals = [("a", 2), ("b", 3)].map(|(name, number)| lab.host(name, number, &[]));
    let join = format!("{} --node-name same", cluster.join_command());
    let outcomes: Vec<Outcome> = std::thread::scope(|scope| {
        let joins = rivals.each_ref().map(|host| scope.spawn(|| host.run(&join)));
        joins.into_iter().map(|join| join.join().unwrap()).collect()
    });
    let joined: Vec<_> = outcomes.iter().map(Outcome::succeeded).collect();
    assert_eq!(joined.iter().filter(|joined| **joined).count(), 1, "{outcomes:?}");
    let [winner, loser] = if joined[0] { [&rivals[0], &rivals[1]] } else { [&rivals[1], &rivals[0]] };
    assert!(outcomes.iter().any(|outcome| outcome.stderr.contains("--node-name")), "{outcomes:?}");

    // A clone has the node's very credentials, and no `join` to refuse it.
    loser.sh("nodectl reset --force");
    winner.copy("/", "etc/kubernetes var/lib/nodectl var/lib/kubelet/{pki,*.yaml,*.env}", loser, "/");
    loser.sh("setsid nodectl agent >/var/log/clone.log 2>&1 </dev/null &");
    let namespace = cluster.namespace("once");
    let marking = Pod::new("p", "touch /host/ran").on("same").volume("host", json!({"hostPath": {"path": "/root"}}));
    assert_eq!(namespace.ended(&marking)["phase"], "Succeeded");
    loser.until("grep 'another machine runs the Node same' /var/log/clone.log");
    assert!(loser.run("nodectl doctor").stdout.contains("another machine runs the Node same"));
    assert_eq!((winner.has("/root/ran"), loser.has("/root/ran"), loser.containers()), (true, false, String::new()));
    assert_eq!(cluster.get("node/same")["status"]["addresses"][0]["address"], winner.address.to_string());
}
