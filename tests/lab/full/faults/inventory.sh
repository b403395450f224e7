# shellcheck shell=bash
# Lists what a node holds for pods, a line each: kind|what it belongs to|what it is
set -o pipefail
shopt -s nullglob
ctr() { command ctr -n k8s.io "$@"; }
uid='([0-9a-f]{8}-[0-9a-f-]{27}|[0-9a-f]{32})'

# An alias is another name by which something belongs to a sandbox.
for id in $(ctr containers ls -q); do ctr containers info "$id"; done | jq -r '
  .ID as $id | .Labels["io.cri-containerd.kind"] as $kind
  | (.Extensions["io.cri-containerd.\($kind).metadata"].value | @base64d | fromjson | .Metadata) as $made
  | "\($kind)|\(.Labels["io.kubernetes.pod.uid"])|\($id) \($made.Config.metadata | "\(.name) \(.attempt // 0)")",
    ($made | (.NetNSPath // "" | split("/")[-1] // empty), (.CNIResult.Interfaces // {} | keys[] | select(test("^veth")))
      | "alias|\($id)|\(.)")'
ctr tasks ls | awk 'NR > 1 { print "task|" $1 "|" $3 " " $2 }'
ps -eo args= | sed -nE 's/^[^ ]*containerd-shim.* -id ([0-9a-f]+).*/shim|\1|/p'

# runc mounts its own program for a moment whenever it runs a probe's command.
findmnt -rno TARGET | sed -nE "
  \\#/runc\\.[[:alnum:]]{6}\$#d
  s#^/var/lib/kubelet/pods/([^/]+)/(.*)#mount|\1|\2#p
  s#^/run/containerd/.*/([0-9a-f]{64})/(.*)#mount|\1|\2#p
  s#^(/var)?/run/netns/(.*)#network namespace|\2|#p"
find /sys/fs/cgroup -type d -path '*/kubepods/*' | sed -nE "
  s#.*/pod$uid\$#cgroup|\1|#p
  s#.*/pod$uid/(.+)#cgroup|\2|#p" | sort -u

for file in /var/lib/cni/networks/nodectl/[0-9]*; do echo "address|$(head -n 1 "$file" | tr -d '\r')|${file##*/}"; done
ip -o link show type veth | sed -nE 's/^[0-9]+: (veth[^@:]+).*/veth|\1|/p'
for file in /run/nodectl/pod-network/*.json; do jq -r '.id.containerID as $id | "attachment|\($id)|", (.addresses[] | "alias|\($id)|\(split("/")[0])")' "$file"; done
nft list chain inet nodectl host-ports | sed -nE 's/.* dnat (ip )?to ([0-9.]+):.*/port mapping|\2|/p'

for directory in /var/lib/kubelet/pods/*; do echo "pod directory|${directory##*/}|"; done
for directory in /var/log/pods/*; do echo "log directory|${directory##*_}|"; done
for link in /var/log/containers/*; do link=${link##*-} && echo "log link|${link%.log}|"; done
