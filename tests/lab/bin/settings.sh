# shellcheck shell=bash disable=SC2034
# What the lab's scripts share. cluster.yaml names the same versions.

bin=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
home=${LAB_HOME:-/var/tmp/nodectl-lab}
net=${LAB_NET:-nodectl} # labs of different names do not see each other

kubernetes_version=${LAB_KUBERNETES:-1.34.3}
etcd_version=3.5.16
coredns_version=1.8.4
containerd_version=1.7.24
containerd_2_version=2.1.4
cni_version=1.5.1

upstream_address=172.30.0.250 # the host of `upstream`

prefix=$home/$kubernetes_version
PATH=$PATH:/usr/sbin:/sbin

die() {
  echo "error: $*" >&2
  exit 1
}

# The image architecture of this machine, as Go spells it.
architecture() {
  case $(uname -m) in
    x86_64) echo amd64 ;;
    aarch64) echo arm64 ;;
    *) die "the lab runs on x86_64 and aarch64, not on $(uname -m)" ;;
  esac
}

# require PROGRAM[=PACKAGE]...: installs the programs that are missing.
require() {
  local wanted missing=()
  for wanted in "$@"; do
    command -v "${wanted%=*}" >/dev/null || missing+=("${wanted#*=}")
  done
  ((${#missing[@]})) || return 0
  if ((EUID)) || ! command -v apt-get >/dev/null; then die "install these packages first: ${missing[*]}"; fi
  echo "installing ${missing[*]}" >&2
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends --no-remove "${missing[@]}" >/dev/null
}

# Prints the path of the program. With the examples, the crates get the features of the tests, and so are built once.
build_nodectl() {
  (cd "$bin/../../.." && cargo build --locked --workspace --bins --examples --message-format=json-render-diagnostics) |
    jq -r 'select(.target.name == "nodectl").executable // empty'
}

# default_images NODECTL VERSION: the images of a cluster that names none of its own.
default_images() {
  unshare --net "$1" --rootfs "$home" config images list --kubernetes-version "$2"
}

# pack_image ROOT NAME CONFIG: prints an image of one layer, as `docker save` would. CONFIG says how it runs, in JSON.
pack_image() (
  work=$(mktemp -d "$home/image.XXXXXX")
  trap 'rm -rf "$work"' EXIT
  tar -C "$1" --numeric-owner --xattrs --xattrs-include=security.capability -cf "$work/layer.tar" .
  cd "$work" || exit
  jq -n --arg arch "$(architecture)" --arg layer "sha256:$(sha256sum <layer.tar | cut -d' ' -f1)" --argjson config "$3" \
    '{architecture: $arch, os: "linux", config: $config, rootfs: {type: "layers", diff_ids: [$layer]}}' >config.json
  jq -n --arg name "$2" '[{Config: "config.json", RepoTags: [$name], Layers: ["layer.tar"]}]' >manifest.json
  tar -c manifest.json config.json layer.tar
)

debian_mirror() {
  awk '$1 == "URIs:" { print $2; exit }' /etc/apt/sources.list.d/debian.sources
}

# copy NAME FILE PATH: through the calling script's own `run`.
copy() {
  local mode
  mode=$(stat -Lc %a "$2")
  run "$1" install -D -m "$mode" /dev/stdin "$3" <"$2"
}

# Prints the usage from the calling script's heading.
usage() {
  sed -n '/^# usage/,/^set/s/^# //p' "$0" >&2
  exit 2
}
