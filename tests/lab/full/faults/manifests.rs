//! What lands in the directory of static pods by accident.

use serde_json::Value;

use super::site::{IDLE, MANIFESTS, always, counted, unharmed_by};
use crate::harness::is_ready;

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn a_broken_manifest_leaves_its_pod_running() {
    unharmed_by(|site| {
        let (path, before) = (format!("{MANIFESTS}/static.yaml"), site.at_rest());
        let good = site.node.sh(&format!("cat {path}"));
        for (text, why) in [
            (good[..good.len() / 2].to_owned(), "line 1"),
            (String::new(), "not a v1 Pod"),
            (good.replace(r#""Always""#, r#""Allways""#), r#""Allways" is not a restartPolicy"#),
        ] {
            site.node.write(&path, &text);
            site.logs(&[&path, "default/static-w1 stays as it is", why]);
        }
        site.is_as(&before);

        // The next agent cannot tell what the file once described. That must not keep it from other static pods.
        site.kill("nodectl-agent", "KILL");
        site.logs(&[&path, "is not a restartPolicy"]);
        site.node.write(&format!("{MANIFESTS}/other.yaml"), &counted("other", IDLE).manifest());
        site.cluster.wait("pod/other-w1", is_ready);
        site.node.sh(&format!("rm {MANIFESTS}/other.yaml"));
        site.cluster.wait("pod/other-w1", Value::is_null);
        site.is_as(&before);

        site.node.write(&path, &good);
    });
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn a_backup_neither_replaces_a_pod_nor_starts_one() {
    unharmed_by(|site| {
        let (before, stale) = (site.at_rest(), always(counted("static", "sleep 1000")).manifest());
        let backups =
            ["static.yaml~", ".static.yaml.swp", "static.yaml.swp", "static.bak", "#static.yaml#", "static.orig"];
        for name in backups {
            site.node.write(&format!("{MANIFESTS}/{name}"), if name.ends_with("swp") { "b0VIM 9.1\0" } else { &stale });
        }
        site.node.write(&format!("{MANIFESTS}/retired.yaml.bak"), &counted("retired", IDLE).manifest());
        site.node.write(&format!("{MANIFESTS}/static2.yaml"), &stale);
        let is_explained = || {
            for name in backups.into_iter().chain(["retired.yaml.bak"]) {
                site.logs(&[&format!("ignoring {MANIFESTS}/{name}: its name is that of a backup")]);
            }
            site.logs(&["static2.yaml", "static.yaml describes default/static-w1 too"]);
        };
        is_explained();
        site.is_as(&before);

        site.kill("nodectl-agent", "TERM");
        is_explained();
        site.is_as(&before);
        site.node.sh(&format!("find {MANIFESTS} -type f ! -name static.yaml -delete"));

        // The kubelet runs such a file, so a node may depend on one.
        site.without_agent(|| drop(site.node.sh(&format!("mv {MANIFESTS}/static.yaml{{,.old}}"))));
        site.logs(&["static.yaml.old has the name of a backup, but its pod runs already and stays"]);
        site.is_as(&before);
        site.node.sh(&format!("mv {MANIFESTS}/static.yaml{{.old,}}"));
    });
}
