//! Extended resources, and processors of a container's own.

use serde_json::json;

use super::limits;
use super::peer::pod_resources;
use crate::full::worker::Worker;
use crate::harness::eventually;

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn an_extended_resource_is_counted_until_it_is_withdrawn() {
    let (worker, dongle) = (Worker::new("extended"), "example.test/dongle");
    let set = |amount| {
        let patch = json!({"status": {"capacity": {dongle: amount}}});
        worker.cluster.kubectl(&format!("patch node/extended --subresource status --type merge -p '{patch}'"));
    };
    let user = |name, resource: &str| worker.pod(name, "sleep 600").container(limits(json!({resource: 2})));
    set(Some("3"));
    worker.await_resource(dongle, "3", "3");
    worker.namespace.running(&user("first", dongle));
    worker.namespace.running(&user("elsewhere", "example.test/of-the-cluster"));
    worker.while_agent_is_down(|| {});
    worker.assert_rejects(&user("second", dongle), &format!("OutOf{dongle}"), "requested: 2, used: 2, capacity: 3");
    let pages = worker.pod("pages", "true").container(limits(json!({"hugepages-16Mi": "16Mi", "memory": "16Mi"})));
    worker.assert_rejects(&pages, "OutOfhugepages-16Mi", "capacity: 0");
    set(None);
    worker.status(|status| status["capacity"][dongle].is_null() && status["allocatable"][dongle].is_null());
    worker.assert_running(&["first"]);
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn a_whole_processor_is_one_containers_alone_for_as_long_as_its_pod_lasts() {
    let worker = Worker::new("static-cpus");
    let count: u32 = worker.host.sh("getconf _NPROCESSORS_ONLN").parse().unwrap();
    let (last, all) = ((count - 1).to_string(), format!("0-{}", count - 1));
    let others = if count == 2 { "0".into() } else { format!("0-{}", count - 2) };
    worker.reconfigure(
        &json!({"cpuManagerPolicy": "static", "reservedSystemCPUs": others, "cpuManagerReconcilePeriod": "1s"}),
    );
    worker.await_resource("cpu", &count.to_string(), "1");
    let await_cpus = |pod: &str, expected: &str| {
        let read = || worker.exec(pod, "grep Cpus_allowed_list /proc/1/status | cut -f2");
        eventually(&format!("{pod} has the processors {expected}"), read, |cpus| cpus == expected);
    };
    let whole = |name| worker.pod(name, "sleep 600").container(limits(json!({"cpu": 1, "memory": "32Mi"})));
    worker.namespace.running(&worker.pod("shared", "sleep 600"));
    await_cpus("shared", &all);
    worker.namespace.running(&whole("alone"));
    await_cpus("alone", &last);
    await_cpus("shared", &others);
    assert_eq!(worker.exec("alone", "cd /sys/fs/cgroup; cat cpu/cpu.cfs_quota_us || sed s/max.*/-1/ cpu.max"), "-1");
    assert_eq!(pod_resources(&worker.host, "allocatable")["cpuIds"], json!([last]));

    worker.while_agent_is_down(|| {});
    worker.assert_rejects(&whole("second"), "UnexpectedAdmissionError", "requested=1, available=0");
    assert_eq!(
        pod_resources(&worker.host, "get static-cpus alone")["podResources"]["containers"][0]["cpuIds"],
        json!([last])
    );
    let resize = json!({"spec": {"containers": [{"name": "main", "resources": {"requests": {"cpu": "500m"}, "limits": {"cpu": "500m"}}}]}});
    worker.namespace.kubectl(&format!("patch pod/alone --subresource resize -p '{resize}'"));
    worker.namespace.wait("pod/alone", |pod| pod["status"]["conditions"].to_string().contains("alongside CPU Manager"));
    worker.namespace.kubectl("delete pod alone");
    await_cpus("shared", &all);
}
