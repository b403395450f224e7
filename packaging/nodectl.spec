# scripts/package lays the files out, and they stay as they are. RHEL 8's rpm can read this payload.
%global __os_install_post %{nil}
%global _build_id_links none
%global _binary_payload w6.gzdio

Name: nodectl
Version: @VERSION@
Release: 1
Summary: Turns Linux machines into an upstream Kubernetes cluster
License: Apache-2.0
AutoReqProv: no
Requires: glibc >= @GLIBC@, libgcc
Recommends: (containerd or containerd.io), iptables, ca-certificates

%description
nodectl takes kubeadm's commands, flags and configuration files. It is also
the node's agent, in place of the kubelet, and brings a pod network.

%install
cp -a "%{tree}" "%{buildroot}/usr"

%post -f %{scripts}/after-upgrade

%preun -f %{scripts}/before-removal

%files
/usr/bin/nodectl
/usr/share/bash-completion/completions/nodectl
/usr/share/fish/vendor_completions.d/nodectl.fish
/usr/share/man/man1/*
/usr/share/zsh/site-functions/_nodectl
%doc /usr/share/doc/nodectl
