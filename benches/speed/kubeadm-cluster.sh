#!/usr/bin/env bash
# What an operator would write for kubeadm: one login a host, and every join at once.
#
# usage: kubeadm-cluster.sh CONTROL-PLANE CONTROL-PLANE CONTROL-PLANE WORKER...
set -euo pipefail

on() { ssh -o ControlMaster=auto -o ControlPersist=5 -o 'ControlPath=~/.ssh/%C' "root@$1" "${*:2}"; }
lenient=--ignore-preflight-errors=SystemVerification

first=$1
key=$(openssl rand -hex 32)
sed "/^kind: InitConfiguration/a certificateKey: $key" cluster.yaml |
  on "$first" "cat >cluster.yaml && kubeadm init --config cluster.yaml --upload-certs $lenient"
join="$(on "$first" kubeadm token create --print-join-command) $lenient"

joins=()
for host in "${@:2}"; do
  if ((${#joins[@]} < 2)); then role="--control-plane --certificate-key $key"; else role=; fi
  on "$host" "$join $role" &
  joins+=($!)
done
for one in "${joins[@]}"; do wait "$one"; done
on "$first" 'while kubectl --kubeconfig /etc/kubernetes/admin.conf get nodes | grep -q NotReady; do sleep 0.2; done'
