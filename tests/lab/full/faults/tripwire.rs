//! Kills a service at an exact step of a pod's start, from within the program that takes the step.

use super::site::Site;
use crate::harness::Pod;

/// A program, what its command line or environment has in that step, and how many such calls come before.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Step(&'static str, &'static str, u8);

pub const COMMAND: Step = Step("runc", "start", 1);
pub const STEPS: [Step; 6] = [
    Step("loopback", "ADD", 0),
    // It is chained after ours, so the pod has its address and its host ports by then.
    Step("tuning", "ADD", 0),
    Step("runc", "create", 0),
    Step("runc", "start", 0),
    Step("runc", "create", 1),
    COMMAND,
];

/// Starts a pod, and returns once the service has had the signal.
pub fn start_and_kill(site: &Site, pod: &Pod, Step(program, word, earlier): Step, service: &str, signal: &str) {
    let (wire, real) = match program {
        "runc" => ("/usr/local/bin/runc".into(), site.node.sh("PATH=/usr/sbin:/usr/bin command -v runc")),
        plugin => {
            site.node.sh(r#"cd /etc/cni/net.d; jq '.plugins[1] = {type: "tuning"}' zz-nodectl.conflist >new; mv new zz-nodectl.conflist"#);
            (format!("/opt/cni/bin/{plugin}"), format!("/opt/lab/cni/{plugin}"))
        }
    };
    // The pause keeps the step under way while the signal takes effect.
    let script = format!(
        r#"#!/bin/sh
        case " $* $CNI_COMMAND " in *" {word} "*)
          echo >> /run/steps
          if [ "$(wc -l < /run/steps)" -gt {earlier} ]; then
            ln -sf {real} {wire}
            kill -{signal} "$(systemctl show -P MainPID {service})" && touch /run/tripped
            sleep 0.3
          fi
        esac
        exec {real} "$@""#
    );
    site.node
        .feed(
            &format!("rm -f /run/steps /run/tripped; install /dev/stdin /root/wire; ln -sf /root/wire {wire}"),
            &script,
        )
        .success();
    site.pods.start(pod);
    site.node.until("test -e /run/tripped");
}
