//! The agent's API on port 10250: streams, logs, statistics, and who may have which.

use serde_json::{Value, json};

use crate::harness::{KUBECTL, Namespace, Pod, eventually, shared};
use crate::volumes::{claim_spec, local, make_claim, make_volume};

/// The API server's own credentials.
const CURL: &str = "curl -ks --cert /etc/kubernetes/pki/apiserver-kubelet-client.crt \
                    --key /etc/kubernetes/pki/apiserver-kubelet-client.key";

/// kubectl over WebSocket, and over SPDY.
fn both_kubectls(namespace: &str) -> [String; 2] {
    [true, false].map(|on| {
        format!(
            "env KUBECTL_REMOTE_COMMAND_WEBSOCKETS={on} KUBECTL_PORT_FORWARD_WEBSOCKETS={on} {KUBECTL} -n {namespace}"
        )
    })
}

fn url(path: &str) -> String {
    format!("'https://{}:10250{path}'", shared().near.address)
}

fn fetch(path: &str) -> String {
    shared().cluster.control.sh(&format!("{CURL} --fail-with-body {}", url(path)))
}

fn status(curl: &str, path: &str) -> String {
    shared().cluster.control.run(&format!("{curl} -o /dev/null -w %{{http_code}} {}", url(path))).stdout
}

fn named<'a>(list: &'a Value, pointer: &str, name: &str) -> &'a Value {
    let mut items = list.as_array().into_iter().flatten();
    items.find(|item| item.pointer(pointer).is_some_and(|found| found == name)).unwrap_or(&Value::Null)
}

/// The claim `data`, on a local PersistentVolume that is a file system of its own.
fn provide_claim(namespace: &Namespace) {
    shared().near.sh("mkdir -p /var/lib/usage; mount -t tmpfs -o size=20m tmpfs /var/lib/usage");
    make_volume(namespace, "usage", local("/var/lib/usage", "w1"));
    make_claim(namespace, "data", claim_spec("usage"));
}

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn exec_cp_and_port_forward_work_over_both_protocols() {
    let (namespace, control) = (shared().namespace("streams"), &shared().cluster.control);
    namespace.running(&Pod::server("p").on("w1"));
    for kubectl in both_kubectls("streams") {
        let ended = control.feed(&format!("{kubectl} exec -i p -- sh -c 'tr a-z A-Z; echo oh >&2; exit 7'"), "a b");
        assert_eq!((ended.code, &*ended.stdout), (Some(7), "A B"), "{ended:?}");
        assert!(ended.stderr.starts_with("oh\n"), "{ended:?}");

        let on_terminal = format!("script -qec \"{kubectl} exec -it p -- sh -c 'tty; exit 3'\" /dev/null");
        let ended = control.run(&on_terminal);
        assert!(ended.code == Some(3) && ended.stdout.contains("/dev/pts/"), "{ended:?}");

        control.sh(&format!(
            "cd $(mktemp -d); head -c 3000000 /dev/urandom > sent
             {kubectl} cp sent p:/tmp/copy; {kubectl} cp p:/tmp/copy returned; cmp sent returned
             {kubectl} port-forward p :80 > said 2>&1 & trap \"kill $!\" EXIT
             until port=$(grep -oP '127.0.0.1:\\K\\d+' said); do kill -0 $!; sleep 0.1; done
             curl -sf http://127.0.0.1:$port/copy | cmp sent"
        ));
        control.run(&format!("{kubectl} exec p -- absent")).refusal(&["executable file not found"]);
    }
}

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn attach_reaches_the_main_process_with_or_without_a_terminal() {
    let (namespace, control) = (shared().namespace("attach"), &shared().cluster.control);
    for (index, kubectl) in both_kubectls("attach").iter().enumerate() {
        let pod = |name: &str, tty: bool| {
            let script = "until [ \"$line\" ]; do read line; done; echo got $line; tty";
            // Without stdinOnce, containerd ends the output as soon as the client's input ends.
            let streams = json!({ "stdin": true, "stdinOnce": true, "tty": tty });
            namespace.running(&Pod::new(name, script).container(streams).on("w1"));
        };
        pod(&format!("plain{index}"), false);
        let output = control.feed(&format!("{kubectl} attach -qi plain{index}"), "this\n").success();
        assert_eq!(output, "got this\nnot a tty");

        pod(&format!("terminal{index}"), true);
        let attach = format!("script -qec '{kubectl} attach -qit terminal{index}' /dev/null");
        let output = control.feed(&attach, "that\n").success();
        assert!(output.contains("got that") && output.contains("/dev/pts/"), "{output}");
    }
}

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn an_ephemeral_container_has_logs_exec_and_attach() {
    let (namespace, control) = (shared().namespace("debugging"), &shared().cluster.control);
    namespace.running(&Pod::new("p", "sleep 600").on("w1"));
    let script = "touch /tmp/own; read line; echo got $line";
    namespace.kubectl(&format!(
        "debug p -i --attach=false --profile general --image docker.io/library/busybox:lab -c extra -- sh -c '{script}'"
    ));
    let kubectl = format!("{KUBECTL} -n debugging");
    control.until(&format!("{kubectl} exec p -c extra -- test -e /tmp/own"));
    control.feed(&format!("{kubectl} attach -qi p -c extra"), "this\n").success();
    control.until(&format!("{kubectl} logs p -c extra | grep -x 'got this'"));
}

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn each_right_opens_its_own_paths_and_reading_opens_no_stream() {
    let namespace = shared().namespace("rights");
    namespace.running(&Pod::new("p", "sleep 600").on("w1"));
    let holder = |verb: &str, subresource: &str| {
        let name = format!("rights-{verb}-{subresource}");
        namespace.kubectl(&format!("create serviceaccount {name}"));
        namespace.kubectl(&format!("create clusterrole {name} --verb={verb} --resource=nodes/{subresource}"));
        namespace
            .kubectl(&format!("create clusterrolebinding {name} --clusterrole={name} --serviceaccount=rights:{name}"));
        format!("curl -ks -H 'Authorization: Bearer {}'", namespace.kubectl(&format!("create token {name}")))
    };
    let paths = ["/metrics/resource", "/stats/summary", "/configz", "/pods", "/containerLogs/rights/p/main"];
    let reader = holder("get", "proxy");
    for (curl, expected) in [
        ("curl -ks", ["401"; 5]),
        (&holder("get", "metrics"), ["200", "403", "403", "403", "403"]),
        (&holder("get", "stats"), ["403", "200", "403", "403", "403"]),
        (&holder("get", "configz"), ["403", "403", "200", "403", "403"]),
        (&reader, ["403", "403", "200", "200", "200"]),
    ] {
        assert_eq!(paths.map(|path| status(curl, path)), expected);
    }

    let websocket = "-H 'Connection: Upgrade' -H 'Upgrade: websocket' -H 'Sec-WebSocket-Version: 13' \
                     -H 'Sec-WebSocket-Key: MDEyMzQ1Njc4OWFiY2RlZg==' -H 'Sec-WebSocket-Protocol: v4.channel.k8s.io'";
    let exec = "/exec/rights/p/main?output=1&command=true";
    for path in [exec, "/attach/rights/p/main?output=1", "/portForward/rights/p?port=80"] {
        assert_eq!(status(&format!("{reader} {websocket}"), path), "403", "{path}");
    }
    assert_eq!(status(&format!("{} {websocket}", holder("create", "proxy")), exec), "101");
}

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn requests_are_bounded_and_stalled_clients_hold_up_nobody() {
    let with_header = |bytes| format!("{CURL} -H \"Large: $(head -c {bytes} /dev/zero | tr '\\0' x)\"");
    assert_eq!(status(&with_header(60_000), "/healthz"), "200");
    // The agent may hang up while curl is still sending.
    let refused = status(&with_header(70_000), "/healthz");
    assert!(["431", "000"].contains(&&*refused), "{refused}");
    assert_eq!(status(&format!("{CURL} -X POST -H 'Content-Length: 70000'"), "/stats/summary"), "413");
    assert_eq!(status(CURL, "/runningpods/"), "501");

    let stall = format!("for _ in $(seq 200); do exec {{held}}<>/dev/tcp/{}/10250; done", shared().near.address);
    assert_eq!(status(&format!("{stall}; {CURL}"), "/healthz"), "200");
}

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn a_follower_sees_every_line_across_rotations() {
    let (shared, namespace) = (shared(), shared().namespace("rotation"));
    let count = "i=0; until [ -e /tmp/stop ]; do i=$((i+1)); echo $i; sleep 0.01; done; echo end $i >&2";
    let status = namespace.running(&Pod::new("p", count).on("w1"));
    let id = status["containerStatuses"][0]["containerID"].as_str().unwrap().trim_start_matches("containerd://");
    let control = &shared.cluster.control;
    control.sh(&format!("({KUBECTL} -n rotation logs -f p; touch /tmp/followed.done) > /tmp/followed 2>&1 &"));
    control.until("test -s /tmp/followed");

    let directory = "cd /var/log/pods/rotation_p_*/main";
    for second in 1..=3 {
        shared.near.until(&format!("{directory}; test -s 0.log"));
        shared.near.sh(&format!("{directory}; mv 0.log 0.log.20260101-00000{second}"));
        assert_ne!(namespace.kubectl("logs p --tail=1"), "", "the renamed file is read until there is a new one");
        // One gRPC message of 66 bytes, whose first field is the id.
        shared.near.sh(&format!(
            "printf '\\0\\0\\0\\0\\x42\\x0a\\x40%s' {id} | curl -sf --http2-prior-knowledge --data-binary @- -o /dev/null \
             -H 'Content-Type: application/grpc' --unix-socket /run/containerd/containerd.sock \
             http://localhost/runtime.v1.RuntimeService/ReopenContainerLog; {directory}; test -e 0.log"
        ));
    }
    namespace.kubectl("exec p -- sh -c '(sleep 0.2; touch /tmp/stop) >/dev/null 2>&1 &'");
    let followed = control.until("test -e /tmp/followed.done; cat /tmp/followed");

    let end = fetch("/containerLogs/rotation/p/main?stream=Stderr");
    let last: u32 = end.trim_start_matches("end ").parse().unwrap();
    let numbers: Vec<u32> = followed.lines().filter(|&line| line != end).map(|line| line.parse().unwrap()).collect();
    assert_eq!(numbers, Vec::from_iter(1..=last));
    assert!(followed.contains(&end));
}

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn statistics_show_what_a_pod_uses() {
    const MEGABYTE: u64 = 1 << 20;
    let namespace = shared().namespace("usage");
    provide_claim(&namespace);
    let fill = "fill() { head -c $(($1 << 20)) /dev/urandom > $2; }; fill 1 /disk/f; fill 2 /memory/f; fill 3 /tmp/f
                fill 5 /claimed/f; ln -s /usr /disk/link; seq 20000; touch /tmp/full; sleep 600";
    let pod = Pod::new("p", fill)
        .container(json!({
            "resources": { "limits": { "memory": "64Mi" } },
            "readinessProbe": { "exec": { "command": ["test", "-e", "/tmp/full"] }, "periodSeconds": 1 },
        }))
        .volume("claimed", json!({ "persistentVolumeClaim": { "claimName": "data" } }))
        .volume("disk", json!({ "emptyDir": {} }))
        .volume("memory", json!({ "emptyDir": { "medium": "Memory" } }));
    namespace.running(&pod.on("w1"));

    let megabytes = |disk: &Value| disk["usedBytes"].as_u64().map(|bytes| bytes / MEGABYTE);
    let own = |summary: &Value| named(&summary["pods"], "/podRef/namespace", "usage").clone();
    let summary = eventually(
        "the runtime and the agent have measured the disks",
        || serde_json::from_str::<Value>(&fetch("/stats/summary")).unwrap(),
        |summary| {
            let pod = own(summary);
            let volumes = ["disk", "memory", "claimed"].map(|name| megabytes(named(&pod["volume"], "/name", name)));
            megabytes(&pod["containers"][0]["rootfs"]) == Some(3) && volumes == [Some(1), Some(2), Some(5)]
        },
    );
    let (node, pod) = (&summary["node"], own(&summary));
    let container = &pod["containers"][0];
    assert_eq!(node["nodeName"], "w1");
    assert!(container["logs"]["usedBytes"].as_u64() > Some(MEGABYTE / 2), "{container}");
    assert_eq!(megabytes(&pod["ephemeral-storage"]), Some(4), "{pod}");
    assert_eq!(pod["network"]["name"], "eth0");
    assert!(pod["process_stats"]["process_count"].as_u64() > Some(0), "{pod}");
    let memory = |owner: &Value, figure: &str| owner["memory"][figure].as_u64().unwrap();
    assert_eq!(memory(container, "workingSetBytes") + memory(container, "availableBytes"), 64 * MEGABYTE);
    for owner in [node, &pod, container] {
        assert!(memory(owner, "workingSetBytes") >= 2 * MEGABYTE, "{owner}");
        assert!(owner["cpu"]["usageNanoCores"].is_u64(), "{owner}");
    }
    for disk in [&node["fs"], &node["runtime"]["imageFs"]] {
        assert!(megabytes(disk) > Some(0), "{node}");
    }

    // metrics-server drops a sample that has no time.
    let (resources, labels) = (fetch("/metrics/resource"), r#"{container="main",namespace="usage",pod="p"}"#);
    for (owner, labels) in [("node", ""), ("pod", r#"{namespace="usage",pod="p"}"#), ("container", labels)] {
        for figure in ["cpu_usage_seconds_total", "memory_working_set_bytes"] {
            let series = format!("{owner}_{figure}{labels} ");
            let sample = resources.lines().find_map(|line| line.strip_prefix(&series)?.split_once(' '));
            let (value, milliseconds) = sample.unwrap_or_else(|| panic!("no {series} in {resources}"));
            assert!(value.parse::<f64>().unwrap() > 0.0 && milliseconds.len() == 13, "{series}: {sample:?}");
        }
    }
    assert!(resources.contains(&format!("container_start_time_seconds{labels} ")), "{resources}");
    assert!(resources.ends_with("resource_scrape_error 0"), "{resources}");

    let metrics = fetch("/metrics");
    for series in [
        r#"kubelet_node_name{node="w1"} 1"#,
        r#"kubelet_container_log_filesystem_used_bytes{container="main",namespace="usage",pod="p","#,
        r#"kubelet_http_requests_total{long_running="false",method="GET",path="stats",server_type="readwrite"}"#,
        r#"kubelet_volume_stats_capacity_bytes{namespace="usage",persistentvolumeclaim="data"} 20971520"#,
        "kubelet_running_pods ",
        "process_resident_memory_bytes ",
    ] {
        assert!(metrics.lines().any(|line| line.starts_with(series)), "no {series} in {metrics}");
    }
}
