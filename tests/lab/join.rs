//! `nodectl join`.

use crate::harness::shared;

/// The command, with the last character of a flag's value changed.
fn with_wrong(flag: &str, command: &str) -> String {
    let value = command.split_whitespace().skip_while(|&word| word != flag).nth(1).expect("the flag has a value");
    let (kept, last) = value.split_at(value.len() - 1);
    command.replace(value, &format!("{kept}{}", if last == "0" { "1" } else { "0" }))
}

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn a_wrong_pin_or_token_is_refused_and_leaves_no_credentials() {
    let shared = shared();
    let stranger = shared.lab.host("stranger", 9, &[]);
    let join = shared.cluster.join_command();
    for (flag, cause) in [("--discovery-token-ca-cert-hash", "sha256:"), ("--token", "token")] {
        stranger.run(&with_wrong(flag, &join)).refusal(&[cause]);
        assert!(!stranger.has("/etc/kubernetes/pki/ca.crt") && !stranger.has("/etc/kubernetes/bootstrap-kubelet.conf"));
        assert_eq!(stranger.agents(), "");
    }
    assert!(shared.cluster.get("node/stranger").is_null());
}

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn a_joined_node_has_its_own_identity_and_no_token() {
    let worker = &shared().near;
    let user = worker
        .sh("kubectl --kubeconfig /etc/kubernetes/kubelet.conf auth whoami -o jsonpath={.status.userInfo.username}");
    assert_eq!(user, "system:node:w1");
    assert!(!worker.has("/etc/kubernetes/bootstrap-kubelet.conf"));
}

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn files_that_could_never_work_are_refused_whatever_is_ignored() {
    let shared = shared();
    let misfit = shared.lab.host("misfit", 19, &[]);
    let join = format!("{} --ignore-preflight-errors=all", shared.cluster.join_command());
    let of_another_node =
        shared.cluster.control.sh("nodectl kubeconfig user --client-name system:node:other --org system:nodes");

    misfit.write("/etc/kubernetes/kubelet.conf", &of_another_node);
    misfit.run(&join).refusal(&["kubelet.conf has the subject", "system:node:misfit"]);

    misfit.sh("rm /etc/kubernetes/kubelet.conf; nodectl init phase certs ca");
    misfit.run(&join).refusal(&["ca.crt is of another cluster"]);

    misfit.write("/root/plain.conf", &of_another_node.replace("https://", "http://"));
    misfit.run("nodectl join --discovery-file /root/plain.conf").refusal(&["could pose as the cluster"]);
    assert_eq!(misfit.agents(), "");
}
