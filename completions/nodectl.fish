# Print an optspec for argparse to handle cmd's options that are independent of any subcommand.
function __fish_nodectl_global_optspecs
    string join \n rootfs= v/v= json-lines h/help V/version
end

function __fish_nodectl_needs_command
    # Figure out if the current invocation already has a command.
    set -l cmd (commandline -opc)
    set -e cmd[1]
    argparse -s (__fish_nodectl_global_optspecs) -- $cmd 2>/dev/null
    or return
    if set -q argv[1]
        # Also print the command, so this can be used to figure out what it is.
        echo $argv[1]
        return 1
    end
    return 0
end

function __fish_nodectl_using_subcommand
    set -l cmd (__fish_nodectl_needs_command)
    test -z "$cmd"
    and return 1
    contains -- $cmd[1] $argv
end

complete -c nodectl -n "__fish_nodectl_needs_command" -l rootfs -d 'Put every host path under DIR; for the phases that only write files' -r -F
complete -c nodectl -n "__fish_nodectl_needs_command" -s v -l v -d 'Say more: 1 adds the time of each phase and a timeline, 5 and above all there is' -r
complete -c nodectl -n "__fish_nodectl_needs_command" -l json-lines -d 'Report to `nodectl cluster`, which has started this command over ssh'
complete -c nodectl -n "__fish_nodectl_needs_command" -s h -l help -d 'Print help'
complete -c nodectl -n "__fish_nodectl_needs_command" -s V -l version -d 'Print version'
complete -c nodectl -n "__fish_nodectl_needs_command" -f -a "init" -d 'Make this machine the first control plane of a new cluster'
complete -c nodectl -n "__fish_nodectl_needs_command" -f -a "join" -d 'Make this machine a worker or a further control plane of a cluster'
complete -c nodectl -n "__fish_nodectl_needs_command" -f -a "cluster" -d 'Run a whole cluster from one file, over ssh'
complete -c nodectl -n "__fish_nodectl_needs_command" -f -a "upgrade" -d 'Move a cluster to another version of Kubernetes'
complete -c nodectl -n "__fish_nodectl_needs_command" -f -a "move" -d 'Give this node a new address, or point it at the cluster\'s'
complete -c nodectl -n "__fish_nodectl_needs_command" -f -a "reset" -d 'Undo init or join on this machine'
complete -c nodectl -n "__fish_nodectl_needs_command" -f -a "doctor" -d 'Examine this node, and say how to mend each fault; it changes nothing'
complete -c nodectl -n "__fish_nodectl_needs_command" -f -a "etcd" -d 'Look after etcd\'s members, and save or restore the cluster'
complete -c nodectl -n "__fish_nodectl_needs_command" -f -a "token" -d 'Manage the tokens with which nodes join'
complete -c nodectl -n "__fish_nodectl_needs_command" -f -a "certs" -d 'Check and renew a node\'s certificates, or have an external CA sign them'
complete -c nodectl -n "__fish_nodectl_needs_command" -f -a "certificates" -d 'Check and renew a node\'s certificates, or have an external CA sign them'
complete -c nodectl -n "__fish_nodectl_needs_command" -f -a "kubeconfig" -d 'Make kubeconfigs for more users'
complete -c nodectl -n "__fish_nodectl_needs_command" -f -a "config" -d 'Change a running cluster\'s settings; print, check and convert configuration files'
complete -c nodectl -n "__fish_nodectl_needs_command" -f -a "bundle" -d 'Carry a cluster\'s images to machines that reach no registry'
complete -c nodectl -n "__fish_nodectl_needs_command" -f -a "agent" -d 'Run the node agent; init and join start it as a service'
complete -c nodectl -n "__fish_nodectl_needs_command" -f -a "completion" -d 'Print the script with which a shell completes nodectl\'s commands'
complete -c nodectl -n "__fish_nodectl_needs_command" -f -a "version" -d 'Print nodectl\'s version, and the versions of Kubernetes that it supports'
complete -c nodectl -n "__fish_nodectl_needs_command" -f -a "answer" -d 'Answer a call of `nodectl cluster` on standard input'
complete -c nodectl -n "__fish_nodectl_needs_command" -f -a "man-pages" -d 'Write a man page for each command, for a package to carry'
complete -c nodectl -n "__fish_nodectl_needs_command" -f -a "reference" -d 'Print the manual\'s page on commands'
complete -c nodectl -n "__fish_nodectl_needs_command" -f -a "supervise" -d 'Keep a program running, on a host without systemd'
complete -c nodectl -n "__fish_nodectl_needs_command" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c nodectl -n "__fish_nodectl_using_subcommand init; and not __fish_seen_subcommand_from phase" -l config -d 'A kubeadm configuration; flags win over it' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand init; and not __fish_seen_subcommand_from phase" -l allow-unknown-fields -d 'Only warn of a field in --config that nodectl does not know' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand init; and not __fish_seen_subcommand_from phase" -l dry-run -d 'Change nothing, and say what would be done' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand init; and not __fish_seen_subcommand_from phase" -l skip-phases -d 'Phases to leave out, such as addon/kube-proxy' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand init; and not __fish_seen_subcommand_from phase" -l ignore-preflight-errors -d 'Checks whose failure is only a warning, such as NumCPU, or all' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand init; and not __fish_seen_subcommand_from phase" -l force-conflicts -d 'Overwrite a setting that was edited in the cluster, or on this node, since the last run' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand init; and not __fish_seen_subcommand_from phase" -l approve-serving-certificates -d 'Have the control planes approve each node\'s serving certificate, after checks' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand init; and not __fish_seen_subcommand_from phase" -l network-policy -d 'Have the built-in network enforce NetworkPolicy, as a new cluster\'s does; =false turns that off' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand init; and not __fish_seen_subcommand_from phase" -l pod-network-paths -d 'How the built-in network reaches other nodes: auto, direct or tunnel [at first: auto]' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand init; and not __fish_seen_subcommand_from phase" -l node-name -d 'The node\'s name [default: the host name]' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand init; and not __fish_seen_subcommand_from phase" -l cri-socket -d 'The container runtime\'s socket [default: the one that answers]' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand init; and not __fish_seen_subcommand_from phase" -l node-agent -d 'What runs this node\'s pods: embedded or kubelet [default: embedded]' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand init; and not __fish_seen_subcommand_from phase" -l auto-renew-certificates -d 'Have the agent renew this control plane\'s certificates [default: true]' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand init; and not __fish_seen_subcommand_from phase" -l patches -d 'A directory of patches, named TARGET[suffix][+strategic|merge|json].yaml' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand init; and not __fish_seen_subcommand_from phase" -l apiserver-advertise-address -d 'This API server\'s address [default: that of the default route]' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand init; and not __fish_seen_subcommand_from phase" -l apiserver-bind-port -d 'This API server\'s port [default: 6443]' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand init; and not __fish_seen_subcommand_from phase" -l apiserver-cert-extra-sans -d 'More names and addresses for the API server\'s certificate' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand init; and not __fish_seen_subcommand_from phase" -l control-plane-endpoint -d 'The address that stands for all control planes' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand init; and not __fish_seen_subcommand_from phase" -l virtual-address -d 'An unused address of the control planes\' subnet, which one of them holds at a time' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand init; and not __fish_seen_subcommand_from phase" -l pod-network -d 'builtin or none [default: builtin, unless this host has a CNI configuration]' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand init; and not __fish_seen_subcommand_from phase" -l pod-network-cidr -d 'The pods\' addresses [default for the built-in network: 10.244.0.0/16]' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand init; and not __fish_seen_subcommand_from phase" -l service-cidr -d 'The Services\' addresses [default: 10.96.0.0/12]' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand init; and not __fish_seen_subcommand_from phase" -l service-dns-domain -d 'The domain of the Services\' names [default: cluster.local]' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand init; and not __fish_seen_subcommand_from phase" -l kubernetes-version -d 'A version, or a label such as stable-1.34 [default: stable-1]' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand init; and not __fish_seen_subcommand_from phase" -l release-url -d 'Where a release label is read, as URL/LABEL.txt [env: NODECTL_RELEASE_URL]' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand init; and not __fish_seen_subcommand_from phase" -l ci-url -d 'Where a ci/ label is read, as URL/LABEL.txt [env: NODECTL_CI_URL]' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand init; and not __fish_seen_subcommand_from phase" -l offline -d 'Look up no label, and use the built-in version for it [env: NODECTL_OFFLINE]' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand init; and not __fish_seen_subcommand_from phase" -l bundle -d 'Take the versions and images from a file of `nodectl bundle create`, and use no registry' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand init; and not __fish_seen_subcommand_from phase" -l image-repository -d 'Where the images come from [default: registry.k8s.io]' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand init; and not __fish_seen_subcommand_from phase" -l feature-gates -d 'kubeadm\'s own feature gates' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand init; and not __fish_seen_subcommand_from phase" -l cert-dir -d 'The certificates\' directory [default: /etc/kubernetes/pki]' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand init; and not __fish_seen_subcommand_from phase" -l upload-certs -d 'Keep the shared certificates in the cluster for two hours, for control planes that join' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand init; and not __fish_seen_subcommand_from phase" -l certificate-key -d 'The key that encrypts the uploaded certificates' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand init; and not __fish_seen_subcommand_from phase" -l skip-certificate-key-print -d 'Do not print the certificate key' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand init; and not __fish_seen_subcommand_from phase" -l token -d 'The bootstrap token, as abcdef.0123456789abcdef' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand init; and not __fish_seen_subcommand_from phase" -l token-ttl -d 'How long the token lasts; 0 is for ever [default: 24h]' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand init; and not __fish_seen_subcommand_from phase" -l skip-token-print -d 'Do not print the token' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand init; and not __fish_seen_subcommand_from phase" -s o -l output -d 'How to print the result; progress then goes to standard error' -r -f -a "text\t''
json\t''
yaml\t''"
complete -c nodectl -n "__fish_nodectl_using_subcommand init; and not __fish_seen_subcommand_from phase" -l rootfs -d 'Put every host path under DIR; for the phases that only write files' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand init; and not __fish_seen_subcommand_from phase" -s v -l v -d 'Say more: 1 adds the time of each phase and a timeline, 5 and above all there is' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand init; and not __fish_seen_subcommand_from phase" -l json-lines -d 'Report to `nodectl cluster`, which has started this command over ssh'
complete -c nodectl -n "__fish_nodectl_using_subcommand init; and not __fish_seen_subcommand_from phase" -s h -l help -d 'Print help'
complete -c nodectl -n "__fish_nodectl_using_subcommand init; and not __fish_seen_subcommand_from phase" -f -a "phase" -d 'Run one phase alone'
complete -c nodectl -n "__fish_nodectl_using_subcommand init; and __fish_seen_subcommand_from phase" -l rootfs -d 'Put every host path under DIR; for the phases that only write files' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand init; and __fish_seen_subcommand_from phase" -s v -l v -d 'Say more: 1 adds the time of each phase and a timeline, 5 and above all there is' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand init; and __fish_seen_subcommand_from phase" -l json-lines -d 'Report to `nodectl cluster`, which has started this command over ssh'
complete -c nodectl -n "__fish_nodectl_using_subcommand init; and __fish_seen_subcommand_from phase" -s h -l help -d 'Print help'
complete -c nodectl -n "__fish_nodectl_using_subcommand init; and __fish_seen_subcommand_from phase" -f -a "preflight" -d 'Check this host, and pull or load the images'
complete -c nodectl -n "__fish_nodectl_using_subcommand init; and __fish_seen_subcommand_from phase" -f -a "converge" -d 'Bring this node to the changed settings'
complete -c nodectl -n "__fish_nodectl_using_subcommand init; and __fish_seen_subcommand_from phase" -f -a "certs" -d 'Make the certificates'
complete -c nodectl -n "__fish_nodectl_using_subcommand init; and __fish_seen_subcommand_from phase" -f -a "kubeconfig" -d 'Make the kubeconfigs'
complete -c nodectl -n "__fish_nodectl_using_subcommand init; and __fish_seen_subcommand_from phase" -f -a "etcd" -d 'Write etcd\'s static pod'
complete -c nodectl -n "__fish_nodectl_using_subcommand init; and __fish_seen_subcommand_from phase" -f -a "control-plane" -d 'Write the control plane\'s static pods'
complete -c nodectl -n "__fish_nodectl_using_subcommand init; and __fish_seen_subcommand_from phase" -f -a "kubelet-start" -d 'Configure and start the node agent'
complete -c nodectl -n "__fish_nodectl_using_subcommand init; and __fish_seen_subcommand_from phase" -f -a "wait-control-plane" -d 'Wait for the control plane to start'
complete -c nodectl -n "__fish_nodectl_using_subcommand init; and __fish_seen_subcommand_from phase" -f -a "upload-config" -d 'Store the configuration in the cluster'
complete -c nodectl -n "__fish_nodectl_using_subcommand init; and __fish_seen_subcommand_from phase" -f -a "upload-certs" -d 'Store the shared certificates in the cluster, if asked'
complete -c nodectl -n "__fish_nodectl_using_subcommand init; and __fish_seen_subcommand_from phase" -f -a "mark-control-plane" -d 'Label and taint this node as a control plane'
complete -c nodectl -n "__fish_nodectl_using_subcommand init; and __fish_seen_subcommand_from phase" -f -a "bootstrap-token" -d 'Make the tokens and rights with which nodes join'
complete -c nodectl -n "__fish_nodectl_using_subcommand init; and __fish_seen_subcommand_from phase" -f -a "kubelet-finalize" -d 'Finish the node\'s own credentials'
complete -c nodectl -n "__fish_nodectl_using_subcommand init; and __fish_seen_subcommand_from phase" -f -a "addon" -d 'Install CoreDNS and kube-proxy'
complete -c nodectl -n "__fish_nodectl_using_subcommand init; and __fish_seen_subcommand_from phase" -f -a "record-settings" -d 'Record the settings of this run'
complete -c nodectl -n "__fish_nodectl_using_subcommand init; and __fish_seen_subcommand_from phase" -f -a "wait-node-ready" -d 'Wait until a pod can run'
complete -c nodectl -n "__fish_nodectl_using_subcommand init; and __fish_seen_subcommand_from phase" -f -a "show-join-command" -d 'Show how to use the cluster and join it'
complete -c nodectl -n "__fish_nodectl_using_subcommand join; and not __fish_seen_subcommand_from phase" -l config -d 'A kubeadm configuration; flags win over it' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand join; and not __fish_seen_subcommand_from phase" -l allow-unknown-fields -d 'Only warn of a field in --config that nodectl does not know' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand join; and not __fish_seen_subcommand_from phase" -l dry-run -d 'Change nothing, and say what would be done' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand join; and not __fish_seen_subcommand_from phase" -l skip-phases -d 'Phases to leave out, such as addon/kube-proxy' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand join; and not __fish_seen_subcommand_from phase" -l ignore-preflight-errors -d 'Checks whose failure is only a warning, such as NumCPU, or all' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand join; and not __fish_seen_subcommand_from phase" -l force-conflicts -d 'Overwrite a setting that was edited in the cluster, or on this node, since the last run' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand join; and not __fish_seen_subcommand_from phase" -l node-name -d 'The node\'s name [default: the host name]' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand join; and not __fish_seen_subcommand_from phase" -l cri-socket -d 'The container runtime\'s socket [default: the one that answers]' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand join; and not __fish_seen_subcommand_from phase" -l node-agent -d 'What runs this node\'s pods: embedded or kubelet [default: embedded]' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand join; and not __fish_seen_subcommand_from phase" -l auto-renew-certificates -d 'Have the agent renew this control plane\'s certificates [default: true]' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand join; and not __fish_seen_subcommand_from phase" -l patches -d 'A directory of patches, named TARGET[suffix][+strategic|merge|json].yaml' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand join; and not __fish_seen_subcommand_from phase" -l control-plane -d 'Join as a control plane, not as a worker' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand join; and not __fish_seen_subcommand_from phase" -l apiserver-advertise-address -d 'This API server\'s address [default: that of the default route]' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand join; and not __fish_seen_subcommand_from phase" -l apiserver-bind-port -d 'This API server\'s port [default: 6443]' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand join; and not __fish_seen_subcommand_from phase" -l bundle -d 'Take the versions and images from a file of `nodectl bundle create`, and use no registry' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand join; and not __fish_seen_subcommand_from phase" -l certificate-key -d 'The key that encrypts the uploaded certificates' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand join; and not __fish_seen_subcommand_from phase" -l discovery-file -d 'A kubeconfig, or the https:// URL of one, that says where the cluster is and its CA' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand join; and not __fish_seen_subcommand_from phase" -l token -d 'The bootstrap token, as abcdef.0123456789abcdef' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand join; and not __fish_seen_subcommand_from phase" -l discovery-token -d 'The token that signs cluster-info, if it is not --token' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand join; and not __fish_seen_subcommand_from phase" -l tls-bootstrap-token -d 'The token with which the node asks for its certificate, if it is not --token' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand join; and not __fish_seen_subcommand_from phase" -l discovery-token-ca-cert-hash -d 'The pin of the cluster\'s CA, as sha256:...' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand join; and not __fish_seen_subcommand_from phase" -l discovery-token-unsafe-skip-ca-verification -d 'Trust the cluster with no pin' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand join; and not __fish_seen_subcommand_from phase" -s o -l output -d 'How to print the result; progress then goes to standard error' -r -f -a "text\t''
json\t''
yaml\t''"
complete -c nodectl -n "__fish_nodectl_using_subcommand join; and not __fish_seen_subcommand_from phase" -l rootfs -d 'Put every host path under DIR; for the phases that only write files' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand join; and not __fish_seen_subcommand_from phase" -s v -l v -d 'Say more: 1 adds the time of each phase and a timeline, 5 and above all there is' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand join; and not __fish_seen_subcommand_from phase" -l json-lines -d 'Report to `nodectl cluster`, which has started this command over ssh'
complete -c nodectl -n "__fish_nodectl_using_subcommand join; and not __fish_seen_subcommand_from phase" -s h -l help -d 'Print help'
complete -c nodectl -n "__fish_nodectl_using_subcommand join; and not __fish_seen_subcommand_from phase" -a "phase" -d 'Run one phase alone'
complete -c nodectl -n "__fish_nodectl_using_subcommand join; and __fish_seen_subcommand_from phase" -l rootfs -d 'Put every host path under DIR; for the phases that only write files' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand join; and __fish_seen_subcommand_from phase" -s v -l v -d 'Say more: 1 adds the time of each phase and a timeline, 5 and above all there is' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand join; and __fish_seen_subcommand_from phase" -l json-lines -d 'Report to `nodectl cluster`, which has started this command over ssh'
complete -c nodectl -n "__fish_nodectl_using_subcommand join; and __fish_seen_subcommand_from phase" -s h -l help -d 'Print help'
complete -c nodectl -n "__fish_nodectl_using_subcommand join; and __fish_seen_subcommand_from phase" -f -a "preflight" -d 'Check this host and the cluster'
complete -c nodectl -n "__fish_nodectl_using_subcommand join; and __fish_seen_subcommand_from phase" -f -a "converge" -d 'Bring this node to the changed settings'
complete -c nodectl -n "__fish_nodectl_using_subcommand join; and __fish_seen_subcommand_from phase" -f -a "control-plane-prepare" -d 'Prepare a control plane\'s files'
complete -c nodectl -n "__fish_nodectl_using_subcommand join; and __fish_seen_subcommand_from phase" -f -a "check-etcd" -d 'Check that etcd can take a member'
complete -c nodectl -n "__fish_nodectl_using_subcommand join; and __fish_seen_subcommand_from phase" -f -a "kubelet-start" -d 'Configure and start the node agent'
complete -c nodectl -n "__fish_nodectl_using_subcommand join; and __fish_seen_subcommand_from phase" -f -a "etcd-join" -d 'Add a control plane\'s etcd member'
complete -c nodectl -n "__fish_nodectl_using_subcommand join; and __fish_seen_subcommand_from phase" -f -a "kubelet-wait-bootstrap" -d 'Wait for the node\'s certificate'
complete -c nodectl -n "__fish_nodectl_using_subcommand join; and __fish_seen_subcommand_from phase" -f -a "control-plane-join" -d 'Make the node a control plane'
complete -c nodectl -n "__fish_nodectl_using_subcommand join; and __fish_seen_subcommand_from phase" -f -a "wait-control-plane" -d 'Wait for a control plane to start'
complete -c nodectl -n "__fish_nodectl_using_subcommand join; and __fish_seen_subcommand_from phase" -f -a "wait-node-ready" -d 'Wait until the node is Ready'
complete -c nodectl -n "__fish_nodectl_using_subcommand cluster; and not __fish_seen_subcommand_from plan apply status kubeconfig reset help" -l rootfs -d 'Put every host path under DIR; for the phases that only write files' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand cluster; and not __fish_seen_subcommand_from plan apply status kubeconfig reset help" -s v -l v -d 'Say more: 1 adds the time of each phase and a timeline, 5 and above all there is' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand cluster; and not __fish_seen_subcommand_from plan apply status kubeconfig reset help" -l json-lines -d 'Report to `nodectl cluster`, which has started this command over ssh'
complete -c nodectl -n "__fish_nodectl_using_subcommand cluster; and not __fish_seen_subcommand_from plan apply status kubeconfig reset help" -s h -l help -d 'Print help'
complete -c nodectl -n "__fish_nodectl_using_subcommand cluster; and not __fish_seen_subcommand_from plan apply status kubeconfig reset help" -f -a "plan" -d 'Check every host, and show what apply would do'
complete -c nodectl -n "__fish_nodectl_using_subcommand cluster; and not __fish_seen_subcommand_from plan apply status kubeconfig reset help" -f -a "apply" -d 'Make the cluster, or bring it to what the file says'
complete -c nodectl -n "__fish_nodectl_using_subcommand cluster; and not __fish_seen_subcommand_from plan apply status kubeconfig reset help" -f -a "status" -d 'Show how each host is; it fails unless all are well'
complete -c nodectl -n "__fish_nodectl_using_subcommand cluster; and not __fish_seen_subcommand_from plan apply status kubeconfig reset help" -f -a "kubeconfig" -d 'Print an administrator\'s kubeconfig'
complete -c nodectl -n "__fish_nodectl_using_subcommand cluster; and not __fish_seen_subcommand_from plan apply status kubeconfig reset help" -f -a "reset" -d 'Delete the cluster from every host in the file'
complete -c nodectl -n "__fish_nodectl_using_subcommand cluster; and not __fish_seen_subcommand_from plan apply status kubeconfig reset help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c nodectl -n "__fish_nodectl_using_subcommand cluster; and __fish_seen_subcommand_from plan" -l config -d 'A kubeadm configuration; flags win over it' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand cluster; and __fish_seen_subcommand_from plan" -l allow-unknown-fields -d 'Only warn of a field in --config that nodectl does not know' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand cluster; and __fish_seen_subcommand_from plan" -l ignore-preflight-errors -d 'Checks whose failure is only a warning, such as NumCPU, or all' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand cluster; and __fish_seen_subcommand_from plan" -l force-conflicts -d 'Overwrite a setting that was edited in the cluster, or on this node, since the last run' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand cluster; and __fish_seen_subcommand_from plan" -l kubernetes-version -d 'A version, or a label such as stable-1.34 [default: stable-1]' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand cluster; and __fish_seen_subcommand_from plan" -l release-url -d 'Where a release label is read, as URL/LABEL.txt [env: NODECTL_RELEASE_URL]' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand cluster; and __fish_seen_subcommand_from plan" -l ci-url -d 'Where a ci/ label is read, as URL/LABEL.txt [env: NODECTL_CI_URL]' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand cluster; and __fish_seen_subcommand_from plan" -l offline -d 'Look up no label, and use the built-in version for it [env: NODECTL_OFFLINE]' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand cluster; and __fish_seen_subcommand_from plan" -l bundle -d 'Take the versions and images from a file of `nodectl bundle create`, and use no registry' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand cluster; and __fish_seen_subcommand_from plan" -l batch-size -d 'How many workers to change at once [default: a tenth of them, or one]' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand cluster; and __fish_seen_subcommand_from plan" -l nodectl -d 'A build of this nodectl for hosts of its architecture, in place of this one; repeat the flag for more' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand cluster; and __fish_seen_subcommand_from plan" -s o -l output -d 'How to print the result; progress then goes to standard error' -r -f -a "text\t''
json\t''
yaml\t''"
complete -c nodectl -n "__fish_nodectl_using_subcommand cluster; and __fish_seen_subcommand_from plan" -l rootfs -d 'Put every host path under DIR; for the phases that only write files' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand cluster; and __fish_seen_subcommand_from plan" -s v -l v -d 'Say more: 1 adds the time of each phase and a timeline, 5 and above all there is' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand cluster; and __fish_seen_subcommand_from plan" -l prune -d 'Drain, reset and remove the nodes that the file does not list'
complete -c nodectl -n "__fish_nodectl_using_subcommand cluster; and __fish_seen_subcommand_from plan" -l json-lines -d 'Report to `nodectl cluster`, which has started this command over ssh'
complete -c nodectl -n "__fish_nodectl_using_subcommand cluster; and __fish_seen_subcommand_from plan" -s h -l help -d 'Print help'
complete -c nodectl -n "__fish_nodectl_using_subcommand cluster; and __fish_seen_subcommand_from apply" -l config -d 'A kubeadm configuration; flags win over it' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand cluster; and __fish_seen_subcommand_from apply" -l allow-unknown-fields -d 'Only warn of a field in --config that nodectl does not know' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand cluster; and __fish_seen_subcommand_from apply" -l ignore-preflight-errors -d 'Checks whose failure is only a warning, such as NumCPU, or all' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand cluster; and __fish_seen_subcommand_from apply" -s y -l yes -d 'Do not ask before going on' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand cluster; and __fish_seen_subcommand_from apply" -l force-conflicts -d 'Overwrite a setting that was edited in the cluster, or on this node, since the last run' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand cluster; and __fish_seen_subcommand_from apply" -l kubernetes-version -d 'A version, or a label such as stable-1.34 [default: stable-1]' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand cluster; and __fish_seen_subcommand_from apply" -l release-url -d 'Where a release label is read, as URL/LABEL.txt [env: NODECTL_RELEASE_URL]' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand cluster; and __fish_seen_subcommand_from apply" -l ci-url -d 'Where a ci/ label is read, as URL/LABEL.txt [env: NODECTL_CI_URL]' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand cluster; and __fish_seen_subcommand_from apply" -l offline -d 'Look up no label, and use the built-in version for it [env: NODECTL_OFFLINE]' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand cluster; and __fish_seen_subcommand_from apply" -l bundle -d 'Take the versions and images from a file of `nodectl bundle create`, and use no registry' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand cluster; and __fish_seen_subcommand_from apply" -l batch-size -d 'How many workers to change at once [default: a tenth of them, or one]' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand cluster; and __fish_seen_subcommand_from apply" -l nodectl -d 'A build of this nodectl for hosts of its architecture, in place of this one; repeat the flag for more' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand cluster; and __fish_seen_subcommand_from apply" -s o -l output -d 'How to print the result; progress then goes to standard error' -r -f -a "text\t''
json\t''
yaml\t''"
complete -c nodectl -n "__fish_nodectl_using_subcommand cluster; and __fish_seen_subcommand_from apply" -l drain-timeout -d 'How long a node\'s pods may take to leave it' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand cluster; and __fish_seen_subcommand_from apply" -l rootfs -d 'Put every host path under DIR; for the phases that only write files' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand cluster; and __fish_seen_subcommand_from apply" -s v -l v -d 'Say more: 1 adds the time of each phase and a timeline, 5 and above all there is' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand cluster; and __fish_seen_subcommand_from apply" -l prune -d 'Drain, reset and remove the nodes that the file does not list'
complete -c nodectl -n "__fish_nodectl_using_subcommand cluster; and __fish_seen_subcommand_from apply" -l json-lines -d 'Report to `nodectl cluster`, which has started this command over ssh'
complete -c nodectl -n "__fish_nodectl_using_subcommand cluster; and __fish_seen_subcommand_from apply" -s h -l help -d 'Print help'
complete -c nodectl -n "__fish_nodectl_using_subcommand cluster; and __fish_seen_subcommand_from status" -l config -d 'A kubeadm configuration; flags win over it' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand cluster; and __fish_seen_subcommand_from status" -l allow-unknown-fields -d 'Only warn of a field in --config that nodectl does not know' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand cluster; and __fish_seen_subcommand_from status" -l nodectl -d 'A build of this nodectl for hosts of its architecture, in place of this one; repeat the flag for more' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand cluster; and __fish_seen_subcommand_from status" -s o -l output -d 'How to print the result; progress then goes to standard error' -r -f -a "text\t''
json\t''
yaml\t''"
complete -c nodectl -n "__fish_nodectl_using_subcommand cluster; and __fish_seen_subcommand_from status" -l rootfs -d 'Put every host path under DIR; for the phases that only write files' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand cluster; and __fish_seen_subcommand_from status" -s v -l v -d 'Say more: 1 adds the time of each phase and a timeline, 5 and above all there is' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand cluster; and __fish_seen_subcommand_from status" -l json-lines -d 'Report to `nodectl cluster`, which has started this command over ssh'
complete -c nodectl -n "__fish_nodectl_using_subcommand cluster; and __fish_seen_subcommand_from status" -s h -l help -d 'Print help'
complete -c nodectl -n "__fish_nodectl_using_subcommand cluster; and __fish_seen_subcommand_from kubeconfig" -l config -d 'A kubeadm configuration; flags win over it' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand cluster; and __fish_seen_subcommand_from kubeconfig" -l allow-unknown-fields -d 'Only warn of a field in --config that nodectl does not know' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand cluster; and __fish_seen_subcommand_from kubeconfig" -l rootfs -d 'Put every host path under DIR; for the phases that only write files' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand cluster; and __fish_seen_subcommand_from kubeconfig" -s v -l v -d 'Say more: 1 adds the time of each phase and a timeline, 5 and above all there is' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand cluster; and __fish_seen_subcommand_from kubeconfig" -l json-lines -d 'Report to `nodectl cluster`, which has started this command over ssh'
complete -c nodectl -n "__fish_nodectl_using_subcommand cluster; and __fish_seen_subcommand_from kubeconfig" -s h -l help -d 'Print help'
complete -c nodectl -n "__fish_nodectl_using_subcommand cluster; and __fish_seen_subcommand_from reset" -l config -d 'A kubeadm configuration; flags win over it' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand cluster; and __fish_seen_subcommand_from reset" -l allow-unknown-fields -d 'Only warn of a field in --config that nodectl does not know' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand cluster; and __fish_seen_subcommand_from reset" -l ignore-preflight-errors -d 'Checks whose failure is only a warning, such as NumCPU, or all' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand cluster; and __fish_seen_subcommand_from reset" -s y -l yes -d 'Do not ask before going on' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand cluster; and __fish_seen_subcommand_from reset" -l cleanup-tmp-dir -d 'Empty /etc/kubernetes/tmp too' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand cluster; and __fish_seen_subcommand_from reset" -l nodectl -d 'A build of this nodectl for hosts of its architecture, in place of this one; repeat the flag for more' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand cluster; and __fish_seen_subcommand_from reset" -s o -l output -d 'How to print the result; progress then goes to standard error' -r -f -a "text\t''
json\t''
yaml\t''"
complete -c nodectl -n "__fish_nodectl_using_subcommand cluster; and __fish_seen_subcommand_from reset" -l rootfs -d 'Put every host path under DIR; for the phases that only write files' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand cluster; and __fish_seen_subcommand_from reset" -s v -l v -d 'Say more: 1 adds the time of each phase and a timeline, 5 and above all there is' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand cluster; and __fish_seen_subcommand_from reset" -l json-lines -d 'Report to `nodectl cluster`, which has started this command over ssh'
complete -c nodectl -n "__fish_nodectl_using_subcommand cluster; and __fish_seen_subcommand_from reset" -s h -l help -d 'Print help'
complete -c nodectl -n "__fish_nodectl_using_subcommand cluster; and __fish_seen_subcommand_from help" -f -a "plan" -d 'Check every host, and show what apply would do'
complete -c nodectl -n "__fish_nodectl_using_subcommand cluster; and __fish_seen_subcommand_from help" -f -a "apply" -d 'Make the cluster, or bring it to what the file says'
complete -c nodectl -n "__fish_nodectl_using_subcommand cluster; and __fish_seen_subcommand_from help" -f -a "status" -d 'Show how each host is; it fails unless all are well'
complete -c nodectl -n "__fish_nodectl_using_subcommand cluster; and __fish_seen_subcommand_from help" -f -a "kubeconfig" -d 'Print an administrator\'s kubeconfig'
complete -c nodectl -n "__fish_nodectl_using_subcommand cluster; and __fish_seen_subcommand_from help" -f -a "reset" -d 'Delete the cluster from every host in the file'
complete -c nodectl -n "__fish_nodectl_using_subcommand cluster; and __fish_seen_subcommand_from help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c nodectl -n "__fish_nodectl_using_subcommand upgrade; and not __fish_seen_subcommand_from plan apply node diff help" -l rootfs -d 'Put every host path under DIR; for the phases that only write files' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand upgrade; and not __fish_seen_subcommand_from plan apply node diff help" -s v -l v -d 'Say more: 1 adds the time of each phase and a timeline, 5 and above all there is' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand upgrade; and not __fish_seen_subcommand_from plan apply node diff help" -l json-lines -d 'Report to `nodectl cluster`, which has started this command over ssh'
complete -c nodectl -n "__fish_nodectl_using_subcommand upgrade; and not __fish_seen_subcommand_from plan apply node diff help" -s h -l help -d 'Print help'
complete -c nodectl -n "__fish_nodectl_using_subcommand upgrade; and not __fish_seen_subcommand_from plan apply node diff help" -f -a "plan" -d 'Show what the cluster runs, and where it can go from there'
complete -c nodectl -n "__fish_nodectl_using_subcommand upgrade; and not __fish_seen_subcommand_from plan apply node diff help" -f -a "apply" -d 'Upgrade the first control plane, and set the version that the other nodes follow'
complete -c nodectl -n "__fish_nodectl_using_subcommand upgrade; and not __fish_seen_subcommand_from plan apply node diff help" -f -a "node" -d 'Bring this control plane or worker to the version that `upgrade apply` has set'
complete -c nodectl -n "__fish_nodectl_using_subcommand upgrade; and not __fish_seen_subcommand_from plan apply node diff help" -f -a "diff" -d 'Show how an upgrade would change this node\'s manifests'
complete -c nodectl -n "__fish_nodectl_using_subcommand upgrade; and not __fish_seen_subcommand_from plan apply node diff help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c nodectl -n "__fish_nodectl_using_subcommand upgrade; and __fish_seen_subcommand_from plan" -l config -d 'A kubeadm configuration; flags win over it' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand upgrade; and __fish_seen_subcommand_from plan" -l allow-unknown-fields -d 'Only warn of a field in --config that nodectl does not know' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand upgrade; and __fish_seen_subcommand_from plan" -l ignore-preflight-errors -d 'Checks whose failure is only a warning, such as NumCPU, or all' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand upgrade; and __fish_seen_subcommand_from plan" -l release-url -d 'Where a release label is read, as URL/LABEL.txt [env: NODECTL_RELEASE_URL]' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand upgrade; and __fish_seen_subcommand_from plan" -l ci-url -d 'Where a ci/ label is read, as URL/LABEL.txt [env: NODECTL_CI_URL]' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand upgrade; and __fish_seen_subcommand_from plan" -l offline -d 'Look up no label, and use the built-in version for it [env: NODECTL_OFFLINE]' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand upgrade; and __fish_seen_subcommand_from plan" -l bundle -d 'Take the versions and images from a file of `nodectl bundle create`, and use no registry' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand upgrade; and __fish_seen_subcommand_from plan" -l kubeconfig -d 'The kubeconfig with which to reach the cluster' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand upgrade; and __fish_seen_subcommand_from plan" -l allow-experimental-upgrades -d 'Admit alphas, betas and release candidates' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand upgrade; and __fish_seen_subcommand_from plan" -l allow-release-candidate-upgrades -d 'Admit release candidates' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand upgrade; and __fish_seen_subcommand_from plan" -l etcd-upgrade -d 'Upgrade etcd too [default: true]' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand upgrade; and __fish_seen_subcommand_from plan" -l print-config -d 'Print the ClusterConfiguration that the upgrade goes by' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand upgrade; and __fish_seen_subcommand_from plan" -s o -l output -d 'How to print the result; a template or its file follows an =, as in jsonpath={.kind}' -r -f -a "text\t''
json\t''
yaml\t''
go-template\t''
go-template-file\t''
template\t''
templatefile\t''
jsonpath\t''
jsonpath-as-json\t''
jsonpath-file\t''"
complete -c nodectl -n "__fish_nodectl_using_subcommand upgrade; and __fish_seen_subcommand_from plan" -l allow-missing-template-keys -d 'Let a template name a field that is not there [default: true]' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand upgrade; and __fish_seen_subcommand_from plan" -l show-managed-fields -d 'As in kubeadm, these documents have no managed fields to show or hide' -r -f -a "true\t''
false\t''"
complete -c nodectl -n "__fish_nodectl_using_subcommand upgrade; and __fish_seen_subcommand_from plan" -l rootfs -d 'Put every host path under DIR; for the phases that only write files' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand upgrade; and __fish_seen_subcommand_from plan" -s v -l v -d 'Say more: 1 adds the time of each phase and a timeline, 5 and above all there is' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand upgrade; and __fish_seen_subcommand_from plan" -l json-lines -d 'Report to `nodectl cluster`, which has started this command over ssh'
complete -c nodectl -n "__fish_nodectl_using_subcommand upgrade; and __fish_seen_subcommand_from plan" -s h -l help -d 'Print help'
complete -c nodectl -n "__fish_nodectl_using_subcommand upgrade; and __fish_seen_subcommand_from apply" -l config -d 'A kubeadm configuration; flags win over it' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand upgrade; and __fish_seen_subcommand_from apply" -l allow-unknown-fields -d 'Only warn of a field in --config that nodectl does not know' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand upgrade; and __fish_seen_subcommand_from apply" -l dry-run -d 'Change nothing, and say what would be done' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand upgrade; and __fish_seen_subcommand_from apply" -l skip-phases -d 'Phases to leave out, such as addon/kube-proxy' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand upgrade; and __fish_seen_subcommand_from apply" -l ignore-preflight-errors -d 'Checks whose failure is only a warning, such as NumCPU, or all' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand upgrade; and __fish_seen_subcommand_from apply" -s f -l force -d 'Do not ask before going on; for an upgrade, also accept a pre-release and the nodes\' skew' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand upgrade; and __fish_seen_subcommand_from apply" -s y -l yes -d 'Do not ask before going on' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand upgrade; and __fish_seen_subcommand_from apply" -l patches -d 'A directory of patches, named TARGET[suffix][+strategic|merge|json].yaml' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand upgrade; and __fish_seen_subcommand_from apply" -l release-url -d 'Where a release label is read, as URL/LABEL.txt [env: NODECTL_RELEASE_URL]' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand upgrade; and __fish_seen_subcommand_from apply" -l ci-url -d 'Where a ci/ label is read, as URL/LABEL.txt [env: NODECTL_CI_URL]' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand upgrade; and __fish_seen_subcommand_from apply" -l offline -d 'Look up no label, and use the built-in version for it [env: NODECTL_OFFLINE]' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand upgrade; and __fish_seen_subcommand_from apply" -l bundle -d 'Take the versions and images from a file of `nodectl bundle create`, and use no registry' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand upgrade; and __fish_seen_subcommand_from apply" -l kubeconfig -d 'The kubeconfig with which to reach the cluster' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand upgrade; and __fish_seen_subcommand_from apply" -l allow-experimental-upgrades -d 'Admit alphas, betas and release candidates' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand upgrade; and __fish_seen_subcommand_from apply" -l allow-release-candidate-upgrades -d 'Admit release candidates' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand upgrade; and __fish_seen_subcommand_from apply" -l certificate-renewal -d 'Renew the certificates of each component that is replaced [default: true]' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand upgrade; and __fish_seen_subcommand_from apply" -l etcd-upgrade -d 'Upgrade etcd too [default: true]' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand upgrade; and __fish_seen_subcommand_from apply" -l print-config -d 'Print the ClusterConfiguration that the upgrade goes by' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand upgrade; and __fish_seen_subcommand_from apply" -s o -l output -d 'How to print the result; progress then goes to standard error' -r -f -a "text\t''
json\t''
yaml\t''"
complete -c nodectl -n "__fish_nodectl_using_subcommand upgrade; and __fish_seen_subcommand_from apply" -l rootfs -d 'Put every host path under DIR; for the phases that only write files' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand upgrade; and __fish_seen_subcommand_from apply" -s v -l v -d 'Say more: 1 adds the time of each phase and a timeline, 5 and above all there is' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand upgrade; and __fish_seen_subcommand_from apply" -l json-lines -d 'Report to `nodectl cluster`, which has started this command over ssh'
complete -c nodectl -n "__fish_nodectl_using_subcommand upgrade; and __fish_seen_subcommand_from apply" -s h -l help -d 'Print help'
complete -c nodectl -n "__fish_nodectl_using_subcommand upgrade; and __fish_seen_subcommand_from apply" -a "phase" -d 'Run one phase alone'
complete -c nodectl -n "__fish_nodectl_using_subcommand upgrade; and __fish_seen_subcommand_from node" -l config -d 'A kubeadm configuration; flags win over it' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand upgrade; and __fish_seen_subcommand_from node" -l allow-unknown-fields -d 'Only warn of a field in --config that nodectl does not know' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand upgrade; and __fish_seen_subcommand_from node" -l dry-run -d 'Change nothing, and say what would be done' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand upgrade; and __fish_seen_subcommand_from node" -l skip-phases -d 'Phases to leave out, such as addon/kube-proxy' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand upgrade; and __fish_seen_subcommand_from node" -l ignore-preflight-errors -d 'Checks whose failure is only a warning, such as NumCPU, or all' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand upgrade; and __fish_seen_subcommand_from node" -l patches -d 'A directory of patches, named TARGET[suffix][+strategic|merge|json].yaml' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand upgrade; and __fish_seen_subcommand_from node" -l bundle -d 'Take the versions and images from a file of `nodectl bundle create`, and use no registry' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand upgrade; and __fish_seen_subcommand_from node" -l kubeconfig -d 'The kubeconfig with which to reach the cluster' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand upgrade; and __fish_seen_subcommand_from node" -l certificate-renewal -d 'Renew the certificates of each component that is replaced [default: true]' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand upgrade; and __fish_seen_subcommand_from node" -l etcd-upgrade -d 'Upgrade etcd too [default: true]' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand upgrade; and __fish_seen_subcommand_from node" -s o -l output -d 'How to print the result; progress then goes to standard error' -r -f -a "text\t''
json\t''
yaml\t''"
complete -c nodectl -n "__fish_nodectl_using_subcommand upgrade; and __fish_seen_subcommand_from node" -l rootfs -d 'Put every host path under DIR; for the phases that only write files' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand upgrade; and __fish_seen_subcommand_from node" -s v -l v -d 'Say more: 1 adds the time of each phase and a timeline, 5 and above all there is' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand upgrade; and __fish_seen_subcommand_from node" -l json-lines -d 'Report to `nodectl cluster`, which has started this command over ssh'
complete -c nodectl -n "__fish_nodectl_using_subcommand upgrade; and __fish_seen_subcommand_from node" -s h -l help -d 'Print help'
complete -c nodectl -n "__fish_nodectl_using_subcommand upgrade; and __fish_seen_subcommand_from node" -f -a "phase" -d 'Run one phase alone'
complete -c nodectl -n "__fish_nodectl_using_subcommand upgrade; and __fish_seen_subcommand_from diff" -l config -d 'A kubeadm configuration; flags win over it' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand upgrade; and __fish_seen_subcommand_from diff" -l allow-unknown-fields -d 'Only warn of a field in --config that nodectl does not know' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand upgrade; and __fish_seen_subcommand_from diff" -l patches -d 'A directory of patches, named TARGET[suffix][+strategic|merge|json].yaml' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand upgrade; and __fish_seen_subcommand_from diff" -l release-url -d 'Where a release label is read, as URL/LABEL.txt [env: NODECTL_RELEASE_URL]' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand upgrade; and __fish_seen_subcommand_from diff" -l ci-url -d 'Where a ci/ label is read, as URL/LABEL.txt [env: NODECTL_CI_URL]' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand upgrade; and __fish_seen_subcommand_from diff" -l offline -d 'Look up no label, and use the built-in version for it [env: NODECTL_OFFLINE]' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand upgrade; and __fish_seen_subcommand_from diff" -l bundle -d 'Take the versions and images from a file of `nodectl bundle create`, and use no registry' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand upgrade; and __fish_seen_subcommand_from diff" -l kubeconfig -d 'The kubeconfig with which to reach the cluster' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand upgrade; and __fish_seen_subcommand_from diff" -l etcd-upgrade -d 'Upgrade etcd too [default: true]' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand upgrade; and __fish_seen_subcommand_from diff" -s c -l context-lines -d 'How many lines to show around each change [default: 3]' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand upgrade; and __fish_seen_subcommand_from diff" -l rootfs -d 'Put every host path under DIR; for the phases that only write files' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand upgrade; and __fish_seen_subcommand_from diff" -s v -l v -d 'Say more: 1 adds the time of each phase and a timeline, 5 and above all there is' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand upgrade; and __fish_seen_subcommand_from diff" -l json-lines -d 'Report to `nodectl cluster`, which has started this command over ssh'
complete -c nodectl -n "__fish_nodectl_using_subcommand upgrade; and __fish_seen_subcommand_from diff" -s h -l help -d 'Print help'
complete -c nodectl -n "__fish_nodectl_using_subcommand upgrade; and __fish_seen_subcommand_from help" -f -a "plan" -d 'Show what the cluster runs, and where it can go from there'
complete -c nodectl -n "__fish_nodectl_using_subcommand upgrade; and __fish_seen_subcommand_from help" -f -a "apply" -d 'Upgrade the first control plane, and set the version that the other nodes follow'
complete -c nodectl -n "__fish_nodectl_using_subcommand upgrade; and __fish_seen_subcommand_from help" -f -a "node" -d 'Bring this control plane or worker to the version that `upgrade apply` has set'
complete -c nodectl -n "__fish_nodectl_using_subcommand upgrade; and __fish_seen_subcommand_from help" -f -a "diff" -d 'Show how an upgrade would change this node\'s manifests'
complete -c nodectl -n "__fish_nodectl_using_subcommand upgrade; and __fish_seen_subcommand_from help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c nodectl -n "__fish_nodectl_using_subcommand move" -l address -d 'The node\'s new address, which the host must have; it need not have the old one' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand move" -l control-plane-endpoint -d 'Where the cluster now is, for a node that has not followed it by itself' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand move" -l ignore-preflight-errors -d 'Checks whose failure is only a warning, such as NumCPU, or all' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand move" -s y -l yes -d 'Do not ask before going on' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand move" -l rootfs -d 'Put every host path under DIR; for the phases that only write files' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand move" -s v -l v -d 'Say more: 1 adds the time of each phase and a timeline, 5 and above all there is' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand move" -l json-lines -d 'Report to `nodectl cluster`, which has started this command over ssh'
complete -c nodectl -n "__fish_nodectl_using_subcommand move" -s h -l help -d 'Print help'
complete -c nodectl -n "__fish_nodectl_using_subcommand reset; and not __fish_seen_subcommand_from phase" -l config -d 'A kubeadm configuration; flags win over it' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand reset; and not __fish_seen_subcommand_from phase" -l allow-unknown-fields -d 'Only warn of a field in --config that nodectl does not know' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand reset; and not __fish_seen_subcommand_from phase" -l dry-run -d 'Change nothing, and say what would be done' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand reset; and not __fish_seen_subcommand_from phase" -l skip-phases -d 'Phases to leave out, such as addon/kube-proxy' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand reset; and not __fish_seen_subcommand_from phase" -l ignore-preflight-errors -d 'Checks whose failure is only a warning, such as NumCPU, or all' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand reset; and not __fish_seen_subcommand_from phase" -s f -l force -d 'Do not ask before going on; for an upgrade, also accept a pre-release and the nodes\' skew' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand reset; and not __fish_seen_subcommand_from phase" -l cleanup-tmp-dir -d 'Empty /etc/kubernetes/tmp too' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand reset; and not __fish_seen_subcommand_from phase" -l cri-socket -d 'The container runtime\'s socket [default: the one that answers]' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand reset; and not __fish_seen_subcommand_from phase" -l cert-dir -d 'The certificates\' directory [default: /etc/kubernetes/pki]' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand reset; and not __fish_seen_subcommand_from phase" -l kubeconfig -d 'The kubeconfig with which to reach the cluster' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand reset; and not __fish_seen_subcommand_from phase" -l rootfs -d 'Put every host path under DIR; for the phases that only write files' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand reset; and not __fish_seen_subcommand_from phase" -s v -l v -d 'Say more: 1 adds the time of each phase and a timeline, 5 and above all there is' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand reset; and not __fish_seen_subcommand_from phase" -l json-lines -d 'Report to `nodectl cluster`, which has started this command over ssh'
complete -c nodectl -n "__fish_nodectl_using_subcommand reset; and not __fish_seen_subcommand_from phase" -s h -l help -d 'Print help'
complete -c nodectl -n "__fish_nodectl_using_subcommand reset; and not __fish_seen_subcommand_from phase" -f -a "phase" -d 'Run one phase alone'
complete -c nodectl -n "__fish_nodectl_using_subcommand reset; and __fish_seen_subcommand_from phase" -l rootfs -d 'Put every host path under DIR; for the phases that only write files' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand reset; and __fish_seen_subcommand_from phase" -s v -l v -d 'Say more: 1 adds the time of each phase and a timeline, 5 and above all there is' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand reset; and __fish_seen_subcommand_from phase" -l json-lines -d 'Report to `nodectl cluster`, which has started this command over ssh'
complete -c nodectl -n "__fish_nodectl_using_subcommand reset; and __fish_seen_subcommand_from phase" -s h -l help -d 'Print help'
complete -c nodectl -n "__fish_nodectl_using_subcommand reset; and __fish_seen_subcommand_from phase" -f -a "preflight" -d 'Check for root, and ask before going on'
complete -c nodectl -n "__fish_nodectl_using_subcommand reset; and __fish_seen_subcommand_from phase" -f -a "remove-etcd-member" -d 'Take this node\'s member out of etcd, and delete its data'
complete -c nodectl -n "__fish_nodectl_using_subcommand reset; and __fish_seen_subcommand_from phase" -f -a "cleanup-node" -d 'Remove the agent, the pods, their network and the node\'s files'
complete -c nodectl -n "__fish_nodectl_using_subcommand doctor" -s o -l output -d 'How to print the result' -r -f -a "text\t''
json\t''
yaml\t''"
complete -c nodectl -n "__fish_nodectl_using_subcommand doctor" -l report -d 'Also write an archive for a bug report: findings, versions, settings, logs and pods, with secrets hidden' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand doctor" -l rootfs -d 'Put every host path under DIR; for the phases that only write files' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand doctor" -s v -l v -d 'Say more: 1 adds the time of each phase and a timeline, 5 and above all there is' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand doctor" -l network -d 'Also send packets as a pod would: to every other node, to a Service and to DNS'
complete -c nodectl -n "__fish_nodectl_using_subcommand doctor" -l json-lines -d 'Report to `nodectl cluster`, which has started this command over ssh'
complete -c nodectl -n "__fish_nodectl_using_subcommand doctor" -s h -l help -d 'Print help'
complete -c nodectl -n "__fish_nodectl_using_subcommand etcd; and not __fish_seen_subcommand_from members remove-member snapshot restore scheduled-snapshot help" -l rootfs -d 'Put every host path under DIR; for the phases that only write files' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand etcd; and not __fish_seen_subcommand_from members remove-member snapshot restore scheduled-snapshot help" -s v -l v -d 'Say more: 1 adds the time of each phase and a timeline, 5 and above all there is' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand etcd; and not __fish_seen_subcommand_from members remove-member snapshot restore scheduled-snapshot help" -l json-lines -d 'Report to `nodectl cluster`, which has started this command over ssh'
complete -c nodectl -n "__fish_nodectl_using_subcommand etcd; and not __fish_seen_subcommand_from members remove-member snapshot restore scheduled-snapshot help" -s h -l help -d 'Print help'
complete -c nodectl -n "__fish_nodectl_using_subcommand etcd; and not __fish_seen_subcommand_from members remove-member snapshot restore scheduled-snapshot help" -f -a "members" -d 'Show each member, and fail if one does not answer'
complete -c nodectl -n "__fish_nodectl_using_subcommand etcd; and not __fish_seen_subcommand_from members remove-member snapshot restore scheduled-snapshot help" -f -a "remove-member" -d 'Take a member out, unless that would cost the quorum'
complete -c nodectl -n "__fish_nodectl_using_subcommand etcd; and not __fish_seen_subcommand_from members remove-member snapshot restore scheduled-snapshot help" -f -a "snapshot" -d 'Save etcd\'s data with this control plane\'s PKI and configuration'
complete -c nodectl -n "__fish_nodectl_using_subcommand etcd; and not __fish_seen_subcommand_from members remove-member snapshot restore scheduled-snapshot help" -f -a "restore" -d 'Make this machine the control plane of a snapshot; data that is here is set aside'
complete -c nodectl -n "__fish_nodectl_using_subcommand etcd; and not __fish_seen_subcommand_from members remove-member snapshot restore scheduled-snapshot help" -f -a "scheduled-snapshot" -d 'The agent runs this'
complete -c nodectl -n "__fish_nodectl_using_subcommand etcd; and not __fish_seen_subcommand_from members remove-member snapshot restore scheduled-snapshot help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c nodectl -n "__fish_nodectl_using_subcommand etcd; and __fish_seen_subcommand_from members" -s o -l output -d 'How to print the result' -r -f -a "text\t''
json\t''
yaml\t''"
complete -c nodectl -n "__fish_nodectl_using_subcommand etcd; and __fish_seen_subcommand_from members" -l rootfs -d 'Put every host path under DIR; for the phases that only write files' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand etcd; and __fish_seen_subcommand_from members" -s v -l v -d 'Say more: 1 adds the time of each phase and a timeline, 5 and above all there is' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand etcd; and __fish_seen_subcommand_from members" -l json-lines -d 'Report to `nodectl cluster`, which has started this command over ssh'
complete -c nodectl -n "__fish_nodectl_using_subcommand etcd; and __fish_seen_subcommand_from members" -s h -l help -d 'Print help'
complete -c nodectl -n "__fish_nodectl_using_subcommand etcd; and __fish_seen_subcommand_from remove-member" -l rootfs -d 'Put every host path under DIR; for the phases that only write files' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand etcd; and __fish_seen_subcommand_from remove-member" -s v -l v -d 'Say more: 1 adds the time of each phase and a timeline, 5 and above all there is' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand etcd; and __fish_seen_subcommand_from remove-member" -l json-lines -d 'Report to `nodectl cluster`, which has started this command over ssh'
complete -c nodectl -n "__fish_nodectl_using_subcommand etcd; and __fish_seen_subcommand_from remove-member" -s h -l help -d 'Print help'
complete -c nodectl -n "__fish_nodectl_using_subcommand etcd; and __fish_seen_subcommand_from snapshot" -l rootfs -d 'Put every host path under DIR; for the phases that only write files' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand etcd; and __fish_seen_subcommand_from snapshot" -s v -l v -d 'Say more: 1 adds the time of each phase and a timeline, 5 and above all there is' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand etcd; and __fish_seen_subcommand_from snapshot" -l json-lines -d 'Report to `nodectl cluster`, which has started this command over ssh'
complete -c nodectl -n "__fish_nodectl_using_subcommand etcd; and __fish_seen_subcommand_from snapshot" -s h -l help -d 'Print help'
complete -c nodectl -n "__fish_nodectl_using_subcommand etcd; and __fish_seen_subcommand_from restore" -l address -d 'This host\'s address, where that is not the one in the snapshot' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand etcd; and __fish_seen_subcommand_from restore" -l ignore-preflight-errors -d 'Checks whose failure is only a warning, such as NumCPU, or all' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand etcd; and __fish_seen_subcommand_from restore" -s y -l yes -d 'Do not ask before going on' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand etcd; and __fish_seen_subcommand_from restore" -l bundle -d 'Take the versions and images from a file of `nodectl bundle create`, and use no registry' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand etcd; and __fish_seen_subcommand_from restore" -l rootfs -d 'Put every host path under DIR; for the phases that only write files' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand etcd; and __fish_seen_subcommand_from restore" -s v -l v -d 'Say more: 1 adds the time of each phase and a timeline, 5 and above all there is' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand etcd; and __fish_seen_subcommand_from restore" -l json-lines -d 'Report to `nodectl cluster`, which has started this command over ssh'
complete -c nodectl -n "__fish_nodectl_using_subcommand etcd; and __fish_seen_subcommand_from restore" -s h -l help -d 'Print help'
complete -c nodectl -n "__fish_nodectl_using_subcommand etcd; and __fish_seen_subcommand_from scheduled-snapshot" -l kept -d 'How many snapshots to keep' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand etcd; and __fish_seen_subcommand_from scheduled-snapshot" -l rootfs -d 'Put every host path under DIR; for the phases that only write files' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand etcd; and __fish_seen_subcommand_from scheduled-snapshot" -s v -l v -d 'Say more: 1 adds the time of each phase and a timeline, 5 and above all there is' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand etcd; and __fish_seen_subcommand_from scheduled-snapshot" -l json-lines -d 'Report to `nodectl cluster`, which has started this command over ssh'
complete -c nodectl -n "__fish_nodectl_using_subcommand etcd; and __fish_seen_subcommand_from scheduled-snapshot" -s h -l help -d 'Print help'
complete -c nodectl -n "__fish_nodectl_using_subcommand etcd; and __fish_seen_subcommand_from help" -f -a "members" -d 'Show each member, and fail if one does not answer'
complete -c nodectl -n "__fish_nodectl_using_subcommand etcd; and __fish_seen_subcommand_from help" -f -a "remove-member" -d 'Take a member out, unless that would cost the quorum'
complete -c nodectl -n "__fish_nodectl_using_subcommand etcd; and __fish_seen_subcommand_from help" -f -a "snapshot" -d 'Save etcd\'s data with this control plane\'s PKI and configuration'
complete -c nodectl -n "__fish_nodectl_using_subcommand etcd; and __fish_seen_subcommand_from help" -f -a "restore" -d 'Make this machine the control plane of a snapshot; data that is here is set aside'
complete -c nodectl -n "__fish_nodectl_using_subcommand etcd; and __fish_seen_subcommand_from help" -f -a "scheduled-snapshot" -d 'The agent runs this'
complete -c nodectl -n "__fish_nodectl_using_subcommand etcd; and __fish_seen_subcommand_from help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c nodectl -n "__fish_nodectl_using_subcommand token; and not __fish_seen_subcommand_from create list delete generate help" -l kubeconfig -d 'The kubeconfig with which to reach the cluster [default: $KUBECONFIG, ~/.kube/config or admin.conf]' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand token; and not __fish_seen_subcommand_from create list delete generate help" -l dry-run -d 'Change nothing, and say what would be done' -r -f -a "true\t''
false\t''"
complete -c nodectl -n "__fish_nodectl_using_subcommand token; and not __fish_seen_subcommand_from create list delete generate help" -l rootfs -d 'Put every host path under DIR; for the phases that only write files' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand token; and not __fish_seen_subcommand_from create list delete generate help" -s v -l v -d 'Say more: 1 adds the time of each phase and a timeline, 5 and above all there is' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand token; and not __fish_seen_subcommand_from create list delete generate help" -l json-lines -d 'Report to `nodectl cluster`, which has started this command over ssh'
complete -c nodectl -n "__fish_nodectl_using_subcommand token; and not __fish_seen_subcommand_from create list delete generate help" -s h -l help -d 'Print help'
complete -c nodectl -n "__fish_nodectl_using_subcommand token; and not __fish_seen_subcommand_from create list delete generate help" -f -a "create" -d 'Make a token in the cluster'
complete -c nodectl -n "__fish_nodectl_using_subcommand token; and not __fish_seen_subcommand_from create list delete generate help" -f -a "list" -d 'List the cluster\'s tokens'
complete -c nodectl -n "__fish_nodectl_using_subcommand token; and not __fish_seen_subcommand_from create list delete generate help" -f -a "delete" -d 'Delete tokens from the cluster'
complete -c nodectl -n "__fish_nodectl_using_subcommand token; and not __fish_seen_subcommand_from create list delete generate help" -f -a "generate" -d 'Print a new random token, and do nothing with it'
complete -c nodectl -n "__fish_nodectl_using_subcommand token; and not __fish_seen_subcommand_from create list delete generate help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c nodectl -n "__fish_nodectl_using_subcommand token; and __fish_seen_subcommand_from create" -l print-join-command -d 'Print the whole join command, not only the token' -r -f -a "true\t''
false\t''"
complete -c nodectl -n "__fish_nodectl_using_subcommand token; and __fish_seen_subcommand_from create" -l ttl -d 'How long it lasts; 0 is for ever [default: 24h]' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand token; and __fish_seen_subcommand_from create" -l description -d 'What it is for, in your words' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand token; and __fish_seen_subcommand_from create" -l groups -d 'The groups that it authenticates as [default: system:bootstrappers:kubeadm:default-node-token]' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand token; and __fish_seen_subcommand_from create" -l usages -d 'What it may be used for [default: signing,authentication]' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand token; and __fish_seen_subcommand_from create" -l config -d 'A kubeadm configuration; flags win over it' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand token; and __fish_seen_subcommand_from create" -l allow-unknown-fields -d 'Only warn of a field in --config that nodectl does not know' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand token; and __fish_seen_subcommand_from create" -l certificate-key -d 'The key that encrypts the uploaded certificates' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand token; and __fish_seen_subcommand_from create" -l kubeconfig -d 'The kubeconfig with which to reach the cluster [default: $KUBECONFIG, ~/.kube/config or admin.conf]' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand token; and __fish_seen_subcommand_from create" -l dry-run -d 'Change nothing, and say what would be done' -r -f -a "true\t''
false\t''"
complete -c nodectl -n "__fish_nodectl_using_subcommand token; and __fish_seen_subcommand_from create" -l rootfs -d 'Put every host path under DIR; for the phases that only write files' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand token; and __fish_seen_subcommand_from create" -s v -l v -d 'Say more: 1 adds the time of each phase and a timeline, 5 and above all there is' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand token; and __fish_seen_subcommand_from create" -l json-lines -d 'Report to `nodectl cluster`, which has started this command over ssh'
complete -c nodectl -n "__fish_nodectl_using_subcommand token; and __fish_seen_subcommand_from create" -s h -l help -d 'Print help'
complete -c nodectl -n "__fish_nodectl_using_subcommand token; and __fish_seen_subcommand_from list" -s o -l output -d 'How to print the result; a template or its file follows an =, as in jsonpath={.kind}' -r -f -a "text\t''
json\t''
yaml\t''
go-template\t''
go-template-file\t''
template\t''
templatefile\t''
jsonpath\t''
jsonpath-as-json\t''
jsonpath-file\t''"
complete -c nodectl -n "__fish_nodectl_using_subcommand token; and __fish_seen_subcommand_from list" -l allow-missing-template-keys -d 'Let a template name a field that is not there [default: true]' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand token; and __fish_seen_subcommand_from list" -l show-managed-fields -d 'As in kubeadm, these documents have no managed fields to show or hide' -r -f -a "true\t''
false\t''"
complete -c nodectl -n "__fish_nodectl_using_subcommand token; and __fish_seen_subcommand_from list" -l kubeconfig -d 'The kubeconfig with which to reach the cluster [default: $KUBECONFIG, ~/.kube/config or admin.conf]' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand token; and __fish_seen_subcommand_from list" -l dry-run -d 'Change nothing, and say what would be done' -r -f -a "true\t''
false\t''"
complete -c nodectl -n "__fish_nodectl_using_subcommand token; and __fish_seen_subcommand_from list" -l rootfs -d 'Put every host path under DIR; for the phases that only write files' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand token; and __fish_seen_subcommand_from list" -s v -l v -d 'Say more: 1 adds the time of each phase and a timeline, 5 and above all there is' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand token; and __fish_seen_subcommand_from list" -l json-lines -d 'Report to `nodectl cluster`, which has started this command over ssh'
complete -c nodectl -n "__fish_nodectl_using_subcommand token; and __fish_seen_subcommand_from list" -s h -l help -d 'Print help'
complete -c nodectl -n "__fish_nodectl_using_subcommand token; and __fish_seen_subcommand_from delete" -l kubeconfig -d 'The kubeconfig with which to reach the cluster [default: $KUBECONFIG, ~/.kube/config or admin.conf]' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand token; and __fish_seen_subcommand_from delete" -l dry-run -d 'Change nothing, and say what would be done' -r -f -a "true\t''
false\t''"
complete -c nodectl -n "__fish_nodectl_using_subcommand token; and __fish_seen_subcommand_from delete" -l rootfs -d 'Put every host path under DIR; for the phases that only write files' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand token; and __fish_seen_subcommand_from delete" -s v -l v -d 'Say more: 1 adds the time of each phase and a timeline, 5 and above all there is' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand token; and __fish_seen_subcommand_from delete" -l json-lines -d 'Report to `nodectl cluster`, which has started this command over ssh'
complete -c nodectl -n "__fish_nodectl_using_subcommand token; and __fish_seen_subcommand_from delete" -s h -l help -d 'Print help'
complete -c nodectl -n "__fish_nodectl_using_subcommand token; and __fish_seen_subcommand_from generate" -l kubeconfig -d 'The kubeconfig with which to reach the cluster [default: $KUBECONFIG, ~/.kube/config or admin.conf]' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand token; and __fish_seen_subcommand_from generate" -l dry-run -d 'Change nothing, and say what would be done' -r -f -a "true\t''
false\t''"
complete -c nodectl -n "__fish_nodectl_using_subcommand token; and __fish_seen_subcommand_from generate" -l rootfs -d 'Put every host path under DIR; for the phases that only write files' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand token; and __fish_seen_subcommand_from generate" -s v -l v -d 'Say more: 1 adds the time of each phase and a timeline, 5 and above all there is' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand token; and __fish_seen_subcommand_from generate" -l json-lines -d 'Report to `nodectl cluster`, which has started this command over ssh'
complete -c nodectl -n "__fish_nodectl_using_subcommand token; and __fish_seen_subcommand_from generate" -s h -l help -d 'Print help'
complete -c nodectl -n "__fish_nodectl_using_subcommand token; and __fish_seen_subcommand_from help" -f -a "create" -d 'Make a token in the cluster'
complete -c nodectl -n "__fish_nodectl_using_subcommand token; and __fish_seen_subcommand_from help" -f -a "list" -d 'List the cluster\'s tokens'
complete -c nodectl -n "__fish_nodectl_using_subcommand token; and __fish_seen_subcommand_from help" -f -a "delete" -d 'Delete tokens from the cluster'
complete -c nodectl -n "__fish_nodectl_using_subcommand token; and __fish_seen_subcommand_from help" -f -a "generate" -d 'Print a new random token, and do nothing with it'
complete -c nodectl -n "__fish_nodectl_using_subcommand token; and __fish_seen_subcommand_from help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c nodectl -n "__fish_nodectl_using_subcommand certs; and not __fish_seen_subcommand_from certificate-key check-expiration renew generate-csr import help" -l rootfs -d 'Put every host path under DIR; for the phases that only write files' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand certs; and not __fish_seen_subcommand_from certificate-key check-expiration renew generate-csr import help" -s v -l v -d 'Say more: 1 adds the time of each phase and a timeline, 5 and above all there is' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand certs; and not __fish_seen_subcommand_from certificate-key check-expiration renew generate-csr import help" -l json-lines -d 'Report to `nodectl cluster`, which has started this command over ssh'
complete -c nodectl -n "__fish_nodectl_using_subcommand certs; and not __fish_seen_subcommand_from certificate-key check-expiration renew generate-csr import help" -s h -l help -d 'Print help'
complete -c nodectl -n "__fish_nodectl_using_subcommand certs; and not __fish_seen_subcommand_from certificate-key check-expiration renew generate-csr import help" -f -a "certificate-key" -d 'Print a new key for `init --upload-certs --certificate-key`'
complete -c nodectl -n "__fish_nodectl_using_subcommand certs; and not __fish_seen_subcommand_from certificate-key check-expiration renew generate-csr import help" -f -a "check-expiration" -d 'Show when each certificate expires, and fail if one has or is missing'
complete -c nodectl -n "__fish_nodectl_using_subcommand certs; and not __fish_seen_subcommand_from certificate-key check-expiration renew generate-csr import help" -f -a "renew" -d 'Issue certificates anew, with the names that they have and new keys'
complete -c nodectl -n "__fish_nodectl_using_subcommand certs; and not __fish_seen_subcommand_from certificate-key check-expiration renew generate-csr import help" -f -a "generate-csr" -d 'Make keys, and requests for an external CA to sign'
complete -c nodectl -n "__fish_nodectl_using_subcommand certs; and not __fish_seen_subcommand_from certificate-key check-expiration renew generate-csr import help" -f -a "import" -d 'Check the certificates that an external CA has signed, and put each in its place'
complete -c nodectl -n "__fish_nodectl_using_subcommand certs; and not __fish_seen_subcommand_from certificate-key check-expiration renew generate-csr import help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c nodectl -n "__fish_nodectl_using_subcommand certs; and __fish_seen_subcommand_from certificate-key" -l rootfs -d 'Put every host path under DIR; for the phases that only write files' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand certs; and __fish_seen_subcommand_from certificate-key" -s v -l v -d 'Say more: 1 adds the time of each phase and a timeline, 5 and above all there is' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand certs; and __fish_seen_subcommand_from certificate-key" -l json-lines -d 'Report to `nodectl cluster`, which has started this command over ssh'
complete -c nodectl -n "__fish_nodectl_using_subcommand certs; and __fish_seen_subcommand_from certificate-key" -s h -l help -d 'Print help'
complete -c nodectl -n "__fish_nodectl_using_subcommand certs; and __fish_seen_subcommand_from check-expiration" -l config -d 'A kubeadm configuration; flags win over it' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand certs; and __fish_seen_subcommand_from check-expiration" -l allow-unknown-fields -d 'Only warn of a field in --config that nodectl does not know' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand certs; and __fish_seen_subcommand_from check-expiration" -l cert-dir -d 'The certificates\' directory [default: /etc/kubernetes/pki]' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand certs; and __fish_seen_subcommand_from check-expiration" -l kubeconfig -d 'The kubeconfig with which to reach the cluster' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand certs; and __fish_seen_subcommand_from check-expiration" -s o -l output -d 'How to print the result; a template or its file follows an =, as in jsonpath={.kind}' -r -f -a "text\t''
json\t''
yaml\t''
go-template\t''
go-template-file\t''
template\t''
templatefile\t''
jsonpath\t''
jsonpath-as-json\t''
jsonpath-file\t''"
complete -c nodectl -n "__fish_nodectl_using_subcommand certs; and __fish_seen_subcommand_from check-expiration" -l allow-missing-template-keys -d 'Let a template name a field that is not there [default: true]' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand certs; and __fish_seen_subcommand_from check-expiration" -l show-managed-fields -d 'As in kubeadm, these documents have no managed fields to show or hide' -r -f -a "true\t''
false\t''"
complete -c nodectl -n "__fish_nodectl_using_subcommand certs; and __fish_seen_subcommand_from check-expiration" -l rootfs -d 'Put every host path under DIR; for the phases that only write files' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand certs; and __fish_seen_subcommand_from check-expiration" -s v -l v -d 'Say more: 1 adds the time of each phase and a timeline, 5 and above all there is' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand certs; and __fish_seen_subcommand_from check-expiration" -l json-lines -d 'Report to `nodectl cluster`, which has started this command over ssh'
complete -c nodectl -n "__fish_nodectl_using_subcommand certs; and __fish_seen_subcommand_from check-expiration" -s h -l help -d 'Print help'
complete -c nodectl -n "__fish_nodectl_using_subcommand certs; and __fish_seen_subcommand_from renew" -l config -d 'A kubeadm configuration; flags win over it' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand certs; and __fish_seen_subcommand_from renew" -l allow-unknown-fields -d 'Only warn of a field in --config that nodectl does not know' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand certs; and __fish_seen_subcommand_from renew" -l cert-dir -d 'The certificates\' directory [default: /etc/kubernetes/pki]' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand certs; and __fish_seen_subcommand_from renew" -l kubeconfig -d 'The kubeconfig with which to reach the cluster' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand certs; and __fish_seen_subcommand_from renew" -l rootfs -d 'Put every host path under DIR; for the phases that only write files' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand certs; and __fish_seen_subcommand_from renew" -s v -l v -d 'Say more: 1 adds the time of each phase and a timeline, 5 and above all there is' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand certs; and __fish_seen_subcommand_from renew" -l json-lines -d 'Report to `nodectl cluster`, which has started this command over ssh'
complete -c nodectl -n "__fish_nodectl_using_subcommand certs; and __fish_seen_subcommand_from renew" -s h -l help -d 'Print help'
complete -c nodectl -n "__fish_nodectl_using_subcommand certs; and __fish_seen_subcommand_from generate-csr" -l config -d 'A kubeadm configuration; flags win over it' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand certs; and __fish_seen_subcommand_from generate-csr" -l allow-unknown-fields -d 'Only warn of a field in --config that nodectl does not know' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand certs; and __fish_seen_subcommand_from generate-csr" -l cert-dir -d 'The certificates\' directory [default: /etc/kubernetes/pki]' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand certs; and __fish_seen_subcommand_from generate-csr" -l kubeconfig-dir -d 'Where the kubeconfigs go [default: /etc/kubernetes]' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand certs; and __fish_seen_subcommand_from generate-csr" -l rootfs -d 'Put every host path under DIR; for the phases that only write files' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand certs; and __fish_seen_subcommand_from generate-csr" -s v -l v -d 'Say more: 1 adds the time of each phase and a timeline, 5 and above all there is' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand certs; and __fish_seen_subcommand_from generate-csr" -l json-lines -d 'Report to `nodectl cluster`, which has started this command over ssh'
complete -c nodectl -n "__fish_nodectl_using_subcommand certs; and __fish_seen_subcommand_from generate-csr" -s h -l help -d 'Print help'
complete -c nodectl -n "__fish_nodectl_using_subcommand certs; and __fish_seen_subcommand_from import" -l config -d 'A kubeadm configuration; flags win over it' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand certs; and __fish_seen_subcommand_from import" -l allow-unknown-fields -d 'Only warn of a field in --config that nodectl does not know' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand certs; and __fish_seen_subcommand_from import" -l cert-dir -d 'The certificates\' directory [default: /etc/kubernetes/pki]' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand certs; and __fish_seen_subcommand_from import" -l kubeconfig-dir -d 'Where the kubeconfigs go [default: /etc/kubernetes]' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand certs; and __fish_seen_subcommand_from import" -l rootfs -d 'Put every host path under DIR; for the phases that only write files' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand certs; and __fish_seen_subcommand_from import" -s v -l v -d 'Say more: 1 adds the time of each phase and a timeline, 5 and above all there is' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand certs; and __fish_seen_subcommand_from import" -l json-lines -d 'Report to `nodectl cluster`, which has started this command over ssh'
complete -c nodectl -n "__fish_nodectl_using_subcommand certs; and __fish_seen_subcommand_from import" -s h -l help -d 'Print help'
complete -c nodectl -n "__fish_nodectl_using_subcommand certs; and __fish_seen_subcommand_from help" -f -a "certificate-key" -d 'Print a new key for `init --upload-certs --certificate-key`'
complete -c nodectl -n "__fish_nodectl_using_subcommand certs; and __fish_seen_subcommand_from help" -f -a "check-expiration" -d 'Show when each certificate expires, and fail if one has or is missing'
complete -c nodectl -n "__fish_nodectl_using_subcommand certs; and __fish_seen_subcommand_from help" -f -a "renew" -d 'Issue certificates anew, with the names that they have and new keys'
complete -c nodectl -n "__fish_nodectl_using_subcommand certs; and __fish_seen_subcommand_from help" -f -a "generate-csr" -d 'Make keys, and requests for an external CA to sign'
complete -c nodectl -n "__fish_nodectl_using_subcommand certs; and __fish_seen_subcommand_from help" -f -a "import" -d 'Check the certificates that an external CA has signed, and put each in its place'
complete -c nodectl -n "__fish_nodectl_using_subcommand certs; and __fish_seen_subcommand_from help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c nodectl -n "__fish_nodectl_using_subcommand certificates; and not __fish_seen_subcommand_from certificate-key check-expiration renew generate-csr import help" -l rootfs -d 'Put every host path under DIR; for the phases that only write files' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand certificates; and not __fish_seen_subcommand_from certificate-key check-expiration renew generate-csr import help" -s v -l v -d 'Say more: 1 adds the time of each phase and a timeline, 5 and above all there is' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand certificates; and not __fish_seen_subcommand_from certificate-key check-expiration renew generate-csr import help" -l json-lines -d 'Report to `nodectl cluster`, which has started this command over ssh'
complete -c nodectl -n "__fish_nodectl_using_subcommand certificates; and not __fish_seen_subcommand_from certificate-key check-expiration renew generate-csr import help" -s h -l help -d 'Print help'
complete -c nodectl -n "__fish_nodectl_using_subcommand certificates; and not __fish_seen_subcommand_from certificate-key check-expiration renew generate-csr import help" -f -a "certificate-key" -d 'Print a new key for `init --upload-certs --certificate-key`'
complete -c nodectl -n "__fish_nodectl_using_subcommand certificates; and not __fish_seen_subcommand_from certificate-key check-expiration renew generate-csr import help" -f -a "check-expiration" -d 'Show when each certificate expires, and fail if one has or is missing'
complete -c nodectl -n "__fish_nodectl_using_subcommand certificates; and not __fish_seen_subcommand_from certificate-key check-expiration renew generate-csr import help" -f -a "renew" -d 'Issue certificates anew, with the names that they have and new keys'
complete -c nodectl -n "__fish_nodectl_using_subcommand certificates; and not __fish_seen_subcommand_from certificate-key check-expiration renew generate-csr import help" -f -a "generate-csr" -d 'Make keys, and requests for an external CA to sign'
complete -c nodectl -n "__fish_nodectl_using_subcommand certificates; and not __fish_seen_subcommand_from certificate-key check-expiration renew generate-csr import help" -f -a "import" -d 'Check the certificates that an external CA has signed, and put each in its place'
complete -c nodectl -n "__fish_nodectl_using_subcommand certificates; and not __fish_seen_subcommand_from certificate-key check-expiration renew generate-csr import help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c nodectl -n "__fish_nodectl_using_subcommand certificates; and __fish_seen_subcommand_from certificate-key" -l rootfs -d 'Put every host path under DIR; for the phases that only write files' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand certificates; and __fish_seen_subcommand_from certificate-key" -s v -l v -d 'Say more: 1 adds the time of each phase and a timeline, 5 and above all there is' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand certificates; and __fish_seen_subcommand_from certificate-key" -l json-lines -d 'Report to `nodectl cluster`, which has started this command over ssh'
complete -c nodectl -n "__fish_nodectl_using_subcommand certificates; and __fish_seen_subcommand_from certificate-key" -s h -l help -d 'Print help'
complete -c nodectl -n "__fish_nodectl_using_subcommand certificates; and __fish_seen_subcommand_from check-expiration" -l config -d 'A kubeadm configuration; flags win over it' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand certificates; and __fish_seen_subcommand_from check-expiration" -l allow-unknown-fields -d 'Only warn of a field in --config that nodectl does not know' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand certificates; and __fish_seen_subcommand_from check-expiration" -l cert-dir -d 'The certificates\' directory [default: /etc/kubernetes/pki]' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand certificates; and __fish_seen_subcommand_from check-expiration" -l kubeconfig -d 'The kubeconfig with which to reach the cluster' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand certificates; and __fish_seen_subcommand_from check-expiration" -s o -l output -d 'How to print the result; a template or its file follows an =, as in jsonpath={.kind}' -r -f -a "text\t''
json\t''
yaml\t''
go-template\t''
go-template-file\t''
template\t''
templatefile\t''
jsonpath\t''
jsonpath-as-json\t''
jsonpath-file\t''"
complete -c nodectl -n "__fish_nodectl_using_subcommand certificates; and __fish_seen_subcommand_from check-expiration" -l allow-missing-template-keys -d 'Let a template name a field that is not there [default: true]' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand certificates; and __fish_seen_subcommand_from check-expiration" -l show-managed-fields -d 'As in kubeadm, these documents have no managed fields to show or hide' -r -f -a "true\t''
false\t''"
complete -c nodectl -n "__fish_nodectl_using_subcommand certificates; and __fish_seen_subcommand_from check-expiration" -l rootfs -d 'Put every host path under DIR; for the phases that only write files' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand certificates; and __fish_seen_subcommand_from check-expiration" -s v -l v -d 'Say more: 1 adds the time of each phase and a timeline, 5 and above all there is' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand certificates; and __fish_seen_subcommand_from check-expiration" -l json-lines -d 'Report to `nodectl cluster`, which has started this command over ssh'
complete -c nodectl -n "__fish_nodectl_using_subcommand certificates; and __fish_seen_subcommand_from check-expiration" -s h -l help -d 'Print help'
complete -c nodectl -n "__fish_nodectl_using_subcommand certificates; and __fish_seen_subcommand_from renew" -l config -d 'A kubeadm configuration; flags win over it' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand certificates; and __fish_seen_subcommand_from renew" -l allow-unknown-fields -d 'Only warn of a field in --config that nodectl does not know' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand certificates; and __fish_seen_subcommand_from renew" -l cert-dir -d 'The certificates\' directory [default: /etc/kubernetes/pki]' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand certificates; and __fish_seen_subcommand_from renew" -l kubeconfig -d 'The kubeconfig with which to reach the cluster' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand certificates; and __fish_seen_subcommand_from renew" -l rootfs -d 'Put every host path under DIR; for the phases that only write files' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand certificates; and __fish_seen_subcommand_from renew" -s v -l v -d 'Say more: 1 adds the time of each phase and a timeline, 5 and above all there is' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand certificates; and __fish_seen_subcommand_from renew" -l json-lines -d 'Report to `nodectl cluster`, which has started this command over ssh'
complete -c nodectl -n "__fish_nodectl_using_subcommand certificates; and __fish_seen_subcommand_from renew" -s h -l help -d 'Print help'
complete -c nodectl -n "__fish_nodectl_using_subcommand certificates; and __fish_seen_subcommand_from generate-csr" -l config -d 'A kubeadm configuration; flags win over it' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand certificates; and __fish_seen_subcommand_from generate-csr" -l allow-unknown-fields -d 'Only warn of a field in --config that nodectl does not know' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand certificates; and __fish_seen_subcommand_from generate-csr" -l cert-dir -d 'The certificates\' directory [default: /etc/kubernetes/pki]' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand certificates; and __fish_seen_subcommand_from generate-csr" -l kubeconfig-dir -d 'Where the kubeconfigs go [default: /etc/kubernetes]' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand certificates; and __fish_seen_subcommand_from generate-csr" -l rootfs -d 'Put every host path under DIR; for the phases that only write files' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand certificates; and __fish_seen_subcommand_from generate-csr" -s v -l v -d 'Say more: 1 adds the time of each phase and a timeline, 5 and above all there is' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand certificates; and __fish_seen_subcommand_from generate-csr" -l json-lines -d 'Report to `nodectl cluster`, which has started this command over ssh'
complete -c nodectl -n "__fish_nodectl_using_subcommand certificates; and __fish_seen_subcommand_from generate-csr" -s h -l help -d 'Print help'
complete -c nodectl -n "__fish_nodectl_using_subcommand certificates; and __fish_seen_subcommand_from import" -l config -d 'A kubeadm configuration; flags win over it' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand certificates; and __fish_seen_subcommand_from import" -l allow-unknown-fields -d 'Only warn of a field in --config that nodectl does not know' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand certificates; and __fish_seen_subcommand_from import" -l cert-dir -d 'The certificates\' directory [default: /etc/kubernetes/pki]' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand certificates; and __fish_seen_subcommand_from import" -l kubeconfig-dir -d 'Where the kubeconfigs go [default: /etc/kubernetes]' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand certificates; and __fish_seen_subcommand_from import" -l rootfs -d 'Put every host path under DIR; for the phases that only write files' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand certificates; and __fish_seen_subcommand_from import" -s v -l v -d 'Say more: 1 adds the time of each phase and a timeline, 5 and above all there is' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand certificates; and __fish_seen_subcommand_from import" -l json-lines -d 'Report to `nodectl cluster`, which has started this command over ssh'
complete -c nodectl -n "__fish_nodectl_using_subcommand certificates; and __fish_seen_subcommand_from import" -s h -l help -d 'Print help'
complete -c nodectl -n "__fish_nodectl_using_subcommand certificates; and __fish_seen_subcommand_from help" -f -a "certificate-key" -d 'Print a new key for `init --upload-certs --certificate-key`'
complete -c nodectl -n "__fish_nodectl_using_subcommand certificates; and __fish_seen_subcommand_from help" -f -a "check-expiration" -d 'Show when each certificate expires, and fail if one has or is missing'
complete -c nodectl -n "__fish_nodectl_using_subcommand certificates; and __fish_seen_subcommand_from help" -f -a "renew" -d 'Issue certificates anew, with the names that they have and new keys'
complete -c nodectl -n "__fish_nodectl_using_subcommand certificates; and __fish_seen_subcommand_from help" -f -a "generate-csr" -d 'Make keys, and requests for an external CA to sign'
complete -c nodectl -n "__fish_nodectl_using_subcommand certificates; and __fish_seen_subcommand_from help" -f -a "import" -d 'Check the certificates that an external CA has signed, and put each in its place'
complete -c nodectl -n "__fish_nodectl_using_subcommand certificates; and __fish_seen_subcommand_from help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c nodectl -n "__fish_nodectl_using_subcommand kubeconfig; and not __fish_seen_subcommand_from user help" -l rootfs -d 'Put every host path under DIR; for the phases that only write files' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand kubeconfig; and not __fish_seen_subcommand_from user help" -s v -l v -d 'Say more: 1 adds the time of each phase and a timeline, 5 and above all there is' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand kubeconfig; and not __fish_seen_subcommand_from user help" -l json-lines -d 'Report to `nodectl cluster`, which has started this command over ssh'
complete -c nodectl -n "__fish_nodectl_using_subcommand kubeconfig; and not __fish_seen_subcommand_from user help" -s h -l help -d 'Print help'
complete -c nodectl -n "__fish_nodectl_using_subcommand kubeconfig; and not __fish_seen_subcommand_from user help" -f -a "user" -d 'Print a kubeconfig for a user'
complete -c nodectl -n "__fish_nodectl_using_subcommand kubeconfig; and not __fish_seen_subcommand_from user help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c nodectl -n "__fish_nodectl_using_subcommand kubeconfig; and __fish_seen_subcommand_from user" -l client-name -d 'The user\'s name' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand kubeconfig; and __fish_seen_subcommand_from user" -l org -d 'The user\'s groups' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand kubeconfig; and __fish_seen_subcommand_from user" -l token -d 'A token to authenticate with, in place of a certificate' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand kubeconfig; and __fish_seen_subcommand_from user" -l validity-period -d 'How long the certificate lasts [default: the cluster\'s certificateValidityPeriod]' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand kubeconfig; and __fish_seen_subcommand_from user" -l config -d 'A kubeadm configuration; flags win over it' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand kubeconfig; and __fish_seen_subcommand_from user" -l allow-unknown-fields -d 'Only warn of a field in --config that nodectl does not know' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand kubeconfig; and __fish_seen_subcommand_from user" -l rootfs -d 'Put every host path under DIR; for the phases that only write files' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand kubeconfig; and __fish_seen_subcommand_from user" -s v -l v -d 'Say more: 1 adds the time of each phase and a timeline, 5 and above all there is' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand kubeconfig; and __fish_seen_subcommand_from user" -l json-lines -d 'Report to `nodectl cluster`, which has started this command over ssh'
complete -c nodectl -n "__fish_nodectl_using_subcommand kubeconfig; and __fish_seen_subcommand_from user" -s h -l help -d 'Print help'
complete -c nodectl -n "__fish_nodectl_using_subcommand kubeconfig; and __fish_seen_subcommand_from help" -f -a "user" -d 'Print a kubeconfig for a user'
complete -c nodectl -n "__fish_nodectl_using_subcommand kubeconfig; and __fish_seen_subcommand_from help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c nodectl -n "__fish_nodectl_using_subcommand config; and not __fish_seen_subcommand_from diff apply print validate migrate images help" -l kubeconfig -d 'kubeadm takes it here, though only diff and apply ask a cluster' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand config; and not __fish_seen_subcommand_from diff apply print validate migrate images help" -l rootfs -d 'Put every host path under DIR; for the phases that only write files' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand config; and not __fish_seen_subcommand_from diff apply print validate migrate images help" -s v -l v -d 'Say more: 1 adds the time of each phase and a timeline, 5 and above all there is' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand config; and not __fish_seen_subcommand_from diff apply print validate migrate images help" -l json-lines -d 'Report to `nodectl cluster`, which has started this command over ssh'
complete -c nodectl -n "__fish_nodectl_using_subcommand config; and not __fish_seen_subcommand_from diff apply print validate migrate images help" -s h -l help -d 'Print help'
complete -c nodectl -n "__fish_nodectl_using_subcommand config; and not __fish_seen_subcommand_from diff apply print validate migrate images help" -f -a "diff" -d 'Show what apply would change, and what would restart'
complete -c nodectl -n "__fish_nodectl_using_subcommand config; and not __fish_seen_subcommand_from diff apply print validate migrate images help" -f -a "apply" -d 'Store a file\'s changes in the cluster, and bring this node to the stored settings'
complete -c nodectl -n "__fish_nodectl_using_subcommand config; and not __fish_seen_subcommand_from diff apply print validate migrate images help" -f -a "print" -d 'Print a configuration to start from'
complete -c nodectl -n "__fish_nodectl_using_subcommand config; and not __fish_seen_subcommand_from diff apply print validate migrate images help" -f -a "validate" -d 'Report every mistake in a configuration'
complete -c nodectl -n "__fish_nodectl_using_subcommand config; and not __fish_seen_subcommand_from diff apply print validate migrate images help" -f -a "migrate" -d 'Convert a configuration to kubeadm.k8s.io/v1beta4'
complete -c nodectl -n "__fish_nodectl_using_subcommand config; and not __fish_seen_subcommand_from diff apply print validate migrate images help" -f -a "images" -d 'List or pull the images that a configuration needs'
complete -c nodectl -n "__fish_nodectl_using_subcommand config; and not __fish_seen_subcommand_from diff apply print validate migrate images help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c nodectl -n "__fish_nodectl_using_subcommand config; and __fish_seen_subcommand_from diff" -l config -d 'A kubeadm configuration; flags win over it' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand config; and __fish_seen_subcommand_from diff" -l allow-unknown-fields -d 'Only warn of a field in --config that nodectl does not know' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand config; and __fish_seen_subcommand_from diff" -l ignore-preflight-errors -d 'Checks whose failure is only a warning, such as NumCPU, or all' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand config; and __fish_seen_subcommand_from diff" -l force-conflicts -d 'Overwrite a setting that was edited in the cluster, or on this node, since the last run' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand config; and __fish_seen_subcommand_from diff" -l snapshot-interval -d 'How often each control plane takes a snapshot; 0 for never' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand config; and __fish_seen_subcommand_from diff" -l snapshots-kept -d 'How many snapshots each control plane keeps' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand config; and __fish_seen_subcommand_from diff" -l approve-serving-certificates -d 'Have the control planes approve each node\'s serving certificate, after checks' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand config; and __fish_seen_subcommand_from diff" -l network-policy -d 'Have the built-in network enforce NetworkPolicy, as a new cluster\'s does; =false turns that off' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand config; and __fish_seen_subcommand_from diff" -l pod-network-paths -d 'How the built-in network reaches other nodes: auto, direct or tunnel [at first: auto]' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand config; and __fish_seen_subcommand_from diff" -l patches -d 'A directory of patches, named TARGET[suffix][+strategic|merge|json].yaml' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand config; and __fish_seen_subcommand_from diff" -l control-plane-endpoint -d 'The address that stands for all control planes' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand config; and __fish_seen_subcommand_from diff" -l virtual-address -d 'An unused address of the control planes\' subnet, which one of them holds at a time' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand config; and __fish_seen_subcommand_from diff" -l kubeconfig -d 'kubeadm takes it here, though only diff and apply ask a cluster' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand config; and __fish_seen_subcommand_from diff" -l rootfs -d 'Put every host path under DIR; for the phases that only write files' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand config; and __fish_seen_subcommand_from diff" -s v -l v -d 'Say more: 1 adds the time of each phase and a timeline, 5 and above all there is' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand config; and __fish_seen_subcommand_from diff" -l json-lines -d 'Report to `nodectl cluster`, which has started this command over ssh'
complete -c nodectl -n "__fish_nodectl_using_subcommand config; and __fish_seen_subcommand_from diff" -s h -l help -d 'Print help'
complete -c nodectl -n "__fish_nodectl_using_subcommand config; and __fish_seen_subcommand_from apply" -l config -d 'A kubeadm configuration; flags win over it' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand config; and __fish_seen_subcommand_from apply" -l allow-unknown-fields -d 'Only warn of a field in --config that nodectl does not know' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand config; and __fish_seen_subcommand_from apply" -l ignore-preflight-errors -d 'Checks whose failure is only a warning, such as NumCPU, or all' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand config; and __fish_seen_subcommand_from apply" -s y -l yes -d 'Do not ask before going on' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand config; and __fish_seen_subcommand_from apply" -l force-conflicts -d 'Overwrite a setting that was edited in the cluster, or on this node, since the last run' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand config; and __fish_seen_subcommand_from apply" -l snapshot-interval -d 'How often each control plane takes a snapshot; 0 for never' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand config; and __fish_seen_subcommand_from apply" -l snapshots-kept -d 'How many snapshots each control plane keeps' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand config; and __fish_seen_subcommand_from apply" -l approve-serving-certificates -d 'Have the control planes approve each node\'s serving certificate, after checks' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand config; and __fish_seen_subcommand_from apply" -l network-policy -d 'Have the built-in network enforce NetworkPolicy, as a new cluster\'s does; =false turns that off' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand config; and __fish_seen_subcommand_from apply" -l pod-network-paths -d 'How the built-in network reaches other nodes: auto, direct or tunnel [at first: auto]' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand config; and __fish_seen_subcommand_from apply" -l patches -d 'A directory of patches, named TARGET[suffix][+strategic|merge|json].yaml' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand config; and __fish_seen_subcommand_from apply" -l control-plane-endpoint -d 'The address that stands for all control planes' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand config; and __fish_seen_subcommand_from apply" -l virtual-address -d 'An unused address of the control planes\' subnet, which one of them holds at a time' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand config; and __fish_seen_subcommand_from apply" -l kubeconfig -d 'kubeadm takes it here, though only diff and apply ask a cluster' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand config; and __fish_seen_subcommand_from apply" -l rootfs -d 'Put every host path under DIR; for the phases that only write files' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand config; and __fish_seen_subcommand_from apply" -s v -l v -d 'Say more: 1 adds the time of each phase and a timeline, 5 and above all there is' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand config; and __fish_seen_subcommand_from apply" -l force -d 'Go on although stored data could no longer be read'
complete -c nodectl -n "__fish_nodectl_using_subcommand config; and __fish_seen_subcommand_from apply" -l json-lines -d 'Report to `nodectl cluster`, which has started this command over ssh'
complete -c nodectl -n "__fish_nodectl_using_subcommand config; and __fish_seen_subcommand_from apply" -s h -l help -d 'Print help'
complete -c nodectl -n "__fish_nodectl_using_subcommand config; and __fish_seen_subcommand_from print" -l kubeconfig -d 'kubeadm takes it here, though only diff and apply ask a cluster' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand config; and __fish_seen_subcommand_from print" -l rootfs -d 'Put every host path under DIR; for the phases that only write files' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand config; and __fish_seen_subcommand_from print" -s v -l v -d 'Say more: 1 adds the time of each phase and a timeline, 5 and above all there is' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand config; and __fish_seen_subcommand_from print" -l json-lines -d 'Report to `nodectl cluster`, which has started this command over ssh'
complete -c nodectl -n "__fish_nodectl_using_subcommand config; and __fish_seen_subcommand_from print" -s h -l help -d 'Print help'
complete -c nodectl -n "__fish_nodectl_using_subcommand config; and __fish_seen_subcommand_from print" -f -a "init-defaults" -d 'Print the default configuration of init'
complete -c nodectl -n "__fish_nodectl_using_subcommand config; and __fish_seen_subcommand_from print" -f -a "join-defaults" -d 'Print the default configuration of join'
complete -c nodectl -n "__fish_nodectl_using_subcommand config; and __fish_seen_subcommand_from print" -f -a "reset-defaults" -d 'Print the default configuration of reset'
complete -c nodectl -n "__fish_nodectl_using_subcommand config; and __fish_seen_subcommand_from print" -f -a "upgrade-defaults" -d 'Print the default configuration of upgrade'
complete -c nodectl -n "__fish_nodectl_using_subcommand config; and __fish_seen_subcommand_from print" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c nodectl -n "__fish_nodectl_using_subcommand config; and __fish_seen_subcommand_from validate" -l config -d 'A kubeadm configuration; flags win over it' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand config; and __fish_seen_subcommand_from validate" -l allow-unknown-fields -d 'Only warn of a field in --config that nodectl does not know' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand config; and __fish_seen_subcommand_from validate" -l node-agent -d 'What runs this node\'s pods: embedded or kubelet [default: embedded]' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand config; and __fish_seen_subcommand_from validate" -l pod-network -d 'builtin or none [default: builtin, unless this host has a CNI configuration]' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand config; and __fish_seen_subcommand_from validate" -l allow-experimental-api -d 'Allow experimental API versions, of which there is none at present' -r -f -a "true\t''
false\t''"
complete -c nodectl -n "__fish_nodectl_using_subcommand config; and __fish_seen_subcommand_from validate" -l kubeconfig -d 'kubeadm takes it here, though only diff and apply ask a cluster' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand config; and __fish_seen_subcommand_from validate" -l rootfs -d 'Put every host path under DIR; for the phases that only write files' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand config; and __fish_seen_subcommand_from validate" -s v -l v -d 'Say more: 1 adds the time of each phase and a timeline, 5 and above all there is' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand config; and __fish_seen_subcommand_from validate" -l json-lines -d 'Report to `nodectl cluster`, which has started this command over ssh'
complete -c nodectl -n "__fish_nodectl_using_subcommand config; and __fish_seen_subcommand_from validate" -s h -l help -d 'Print help'
complete -c nodectl -n "__fish_nodectl_using_subcommand config; and __fish_seen_subcommand_from migrate" -l old-config -d 'The file to convert' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand config; and __fish_seen_subcommand_from migrate" -l new-config -d 'Where to write the result [default: standard output]' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand config; and __fish_seen_subcommand_from migrate" -l allow-experimental-api -d 'Allow experimental API versions, of which there is none at present' -r -f -a "true\t''
false\t''"
complete -c nodectl -n "__fish_nodectl_using_subcommand config; and __fish_seen_subcommand_from migrate" -l kubeconfig -d 'kubeadm takes it here, though only diff and apply ask a cluster' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand config; and __fish_seen_subcommand_from migrate" -l rootfs -d 'Put every host path under DIR; for the phases that only write files' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand config; and __fish_seen_subcommand_from migrate" -s v -l v -d 'Say more: 1 adds the time of each phase and a timeline, 5 and above all there is' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand config; and __fish_seen_subcommand_from migrate" -l json-lines -d 'Report to `nodectl cluster`, which has started this command over ssh'
complete -c nodectl -n "__fish_nodectl_using_subcommand config; and __fish_seen_subcommand_from migrate" -s h -l help -d 'Print help'
complete -c nodectl -n "__fish_nodectl_using_subcommand config; and __fish_seen_subcommand_from images" -l kubeconfig -d 'kubeadm takes it here, though only diff and apply ask a cluster' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand config; and __fish_seen_subcommand_from images" -l rootfs -d 'Put every host path under DIR; for the phases that only write files' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand config; and __fish_seen_subcommand_from images" -s v -l v -d 'Say more: 1 adds the time of each phase and a timeline, 5 and above all there is' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand config; and __fish_seen_subcommand_from images" -l json-lines -d 'Report to `nodectl cluster`, which has started this command over ssh'
complete -c nodectl -n "__fish_nodectl_using_subcommand config; and __fish_seen_subcommand_from images" -s h -l help -d 'Print help'
complete -c nodectl -n "__fish_nodectl_using_subcommand config; and __fish_seen_subcommand_from images" -f -a "list" -d 'Print the images\' names'
complete -c nodectl -n "__fish_nodectl_using_subcommand config; and __fish_seen_subcommand_from images" -f -a "pull" -d 'Pull the images into the container runtime'
complete -c nodectl -n "__fish_nodectl_using_subcommand config; and __fish_seen_subcommand_from images" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c nodectl -n "__fish_nodectl_using_subcommand config; and __fish_seen_subcommand_from help" -f -a "diff" -d 'Show what apply would change, and what would restart'
complete -c nodectl -n "__fish_nodectl_using_subcommand config; and __fish_seen_subcommand_from help" -f -a "apply" -d 'Store a file\'s changes in the cluster, and bring this node to the stored settings'
complete -c nodectl -n "__fish_nodectl_using_subcommand config; and __fish_seen_subcommand_from help" -f -a "print" -d 'Print a configuration to start from'
complete -c nodectl -n "__fish_nodectl_using_subcommand config; and __fish_seen_subcommand_from help" -f -a "validate" -d 'Report every mistake in a configuration'
complete -c nodectl -n "__fish_nodectl_using_subcommand config; and __fish_seen_subcommand_from help" -f -a "migrate" -d 'Convert a configuration to kubeadm.k8s.io/v1beta4'
complete -c nodectl -n "__fish_nodectl_using_subcommand config; and __fish_seen_subcommand_from help" -f -a "images" -d 'List or pull the images that a configuration needs'
complete -c nodectl -n "__fish_nodectl_using_subcommand config; and __fish_seen_subcommand_from help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c nodectl -n "__fish_nodectl_using_subcommand bundle; and not __fish_seen_subcommand_from create verify load help" -l rootfs -d 'Put every host path under DIR; for the phases that only write files' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand bundle; and not __fish_seen_subcommand_from create verify load help" -s v -l v -d 'Say more: 1 adds the time of each phase and a timeline, 5 and above all there is' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand bundle; and not __fish_seen_subcommand_from create verify load help" -l json-lines -d 'Report to `nodectl cluster`, which has started this command over ssh'
complete -c nodectl -n "__fish_nodectl_using_subcommand bundle; and not __fish_seen_subcommand_from create verify load help" -s h -l help -d 'Print help'
complete -c nodectl -n "__fish_nodectl_using_subcommand bundle; and not __fish_seen_subcommand_from create verify load help" -f -a "create" -d 'Write one OCI archive with every image that a configuration needs'
complete -c nodectl -n "__fish_nodectl_using_subcommand bundle; and not __fish_seen_subcommand_from create verify load help" -f -a "verify" -d 'Check a bundle against its digests, and list its images'
complete -c nodectl -n "__fish_nodectl_using_subcommand bundle; and not __fish_seen_subcommand_from create verify load help" -f -a "load" -d 'Put the images that this node may need into containerd, ahead of an upgrade'
complete -c nodectl -n "__fish_nodectl_using_subcommand bundle; and not __fish_seen_subcommand_from create verify load help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c nodectl -n "__fish_nodectl_using_subcommand bundle; and __fish_seen_subcommand_from create" -s o -l output -d 'Where to write the bundle' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand bundle; and __fish_seen_subcommand_from create" -l config -d 'A kubeadm configuration; flags win over it' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand bundle; and __fish_seen_subcommand_from create" -l allow-unknown-fields -d 'Only warn of a field in --config that nodectl does not know' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand bundle; and __fish_seen_subcommand_from create" -l cri-socket -d 'The container runtime\'s socket [default: the one that answers]' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand bundle; and __fish_seen_subcommand_from create" -l kubernetes-version -d 'A version, or a label such as stable-1.34 [default: stable-1]' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand bundle; and __fish_seen_subcommand_from create" -l release-url -d 'Where a release label is read, as URL/LABEL.txt [env: NODECTL_RELEASE_URL]' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand bundle; and __fish_seen_subcommand_from create" -l ci-url -d 'Where a ci/ label is read, as URL/LABEL.txt [env: NODECTL_CI_URL]' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand bundle; and __fish_seen_subcommand_from create" -l offline -d 'Look up no label, and use the built-in version for it [env: NODECTL_OFFLINE]' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand bundle; and __fish_seen_subcommand_from create" -l image-repository -d 'Where the images come from [default: registry.k8s.io]' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand bundle; and __fish_seen_subcommand_from create" -l from-binaries -d 'Build the images from the release\'s programs in DIR, and not from a registry' -r -f -a "(__fish_complete_directories)"
complete -c nodectl -n "__fish_nodectl_using_subcommand bundle; and __fish_seen_subcommand_from create" -l with-runtime -d 'Add containerd, its shim, ctr, runc and kubectl, for hosts that have none: from DIR, or else from this machine' -r -f -a "(__fish_complete_directories)"
complete -c nodectl -n "__fish_nodectl_using_subcommand bundle; and __fish_seen_subcommand_from create" -l image -d 'A further image, from its registry; repeat the flag for more' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand bundle; and __fish_seen_subcommand_from create" -l sandbox-image -d 'The sandbox image of the nodes\' runtime [default: the local runtime\'s, if one answers]' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand bundle; and __fish_seen_subcommand_from create" -l arch -d 'The nodes\' architecture, such as amd64 or arm64 [default: this machine\'s]' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand bundle; and __fish_seen_subcommand_from create" -l plain-http -d 'A registry to reach without HTTPS; repeat the flag for more' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand bundle; and __fish_seen_subcommand_from create" -l registry-ca -d 'A CA to trust for registries, beside the system\'s; repeat the flag for more' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand bundle; and __fish_seen_subcommand_from create" -l rootfs -d 'Put every host path under DIR; for the phases that only write files' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand bundle; and __fish_seen_subcommand_from create" -s v -l v -d 'Say more: 1 adds the time of each phase and a timeline, 5 and above all there is' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand bundle; and __fish_seen_subcommand_from create" -l json-lines -d 'Report to `nodectl cluster`, which has started this command over ssh'
complete -c nodectl -n "__fish_nodectl_using_subcommand bundle; and __fish_seen_subcommand_from create" -s h -l help -d 'Print help'
complete -c nodectl -n "__fish_nodectl_using_subcommand bundle; and __fish_seen_subcommand_from verify" -l rootfs -d 'Put every host path under DIR; for the phases that only write files' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand bundle; and __fish_seen_subcommand_from verify" -s v -l v -d 'Say more: 1 adds the time of each phase and a timeline, 5 and above all there is' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand bundle; and __fish_seen_subcommand_from verify" -l json-lines -d 'Report to `nodectl cluster`, which has started this command over ssh'
complete -c nodectl -n "__fish_nodectl_using_subcommand bundle; and __fish_seen_subcommand_from verify" -s h -l help -d 'Print help'
complete -c nodectl -n "__fish_nodectl_using_subcommand bundle; and __fish_seen_subcommand_from load" -l cri-socket -d 'The container runtime\'s socket [default: the one that answers]' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand bundle; and __fish_seen_subcommand_from load" -l rootfs -d 'Put every host path under DIR; for the phases that only write files' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand bundle; and __fish_seen_subcommand_from load" -s v -l v -d 'Say more: 1 adds the time of each phase and a timeline, 5 and above all there is' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand bundle; and __fish_seen_subcommand_from load" -l json-lines -d 'Report to `nodectl cluster`, which has started this command over ssh'
complete -c nodectl -n "__fish_nodectl_using_subcommand bundle; and __fish_seen_subcommand_from load" -s h -l help -d 'Print help'
complete -c nodectl -n "__fish_nodectl_using_subcommand bundle; and __fish_seen_subcommand_from help" -f -a "create" -d 'Write one OCI archive with every image that a configuration needs'
complete -c nodectl -n "__fish_nodectl_using_subcommand bundle; and __fish_seen_subcommand_from help" -f -a "verify" -d 'Check a bundle against its digests, and list its images'
complete -c nodectl -n "__fish_nodectl_using_subcommand bundle; and __fish_seen_subcommand_from help" -f -a "load" -d 'Put the images that this node may need into containerd, ahead of an upgrade'
complete -c nodectl -n "__fish_nodectl_using_subcommand bundle; and __fish_seen_subcommand_from help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c nodectl -n "__fish_nodectl_using_subcommand agent; and not __fish_seen_subcommand_from rotate-certificate switch" -l config -d 'The KubeletConfiguration' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand agent; and not __fish_seen_subcommand_from rotate-certificate switch" -l flags-file -d 'The kubelet\'s flags, as kubeadm writes them' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand agent; and not __fish_seen_subcommand_from rotate-certificate switch" -l kubeconfig -d 'The node\'s own credentials' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand agent; and not __fish_seen_subcommand_from rotate-certificate switch" -l bootstrap-kubeconfig -d 'The credentials with which the node asks for its own' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand agent; and not __fish_seen_subcommand_from rotate-certificate switch" -l rootfs -d 'Put every host path under DIR; for the phases that only write files' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand agent; and not __fish_seen_subcommand_from rotate-certificate switch" -s v -l v -d 'Say more: 1 adds the time of each phase and a timeline, 5 and above all there is' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand agent; and not __fish_seen_subcommand_from rotate-certificate switch" -l beside-kubelet -d 'Leave the pods to the kubelet, and look after only the pod network and the certificates'
complete -c nodectl -n "__fish_nodectl_using_subcommand agent; and not __fish_seen_subcommand_from rotate-certificate switch" -l json-lines -d 'Report to `nodectl cluster`, which has started this command over ssh'
complete -c nodectl -n "__fish_nodectl_using_subcommand agent; and not __fish_seen_subcommand_from rotate-certificate switch" -s h -l help -d 'Print help'
complete -c nodectl -n "__fish_nodectl_using_subcommand agent; and not __fish_seen_subcommand_from rotate-certificate switch" -f -a "rotate-certificate" -d 'Get the node a new client certificate now'
complete -c nodectl -n "__fish_nodectl_using_subcommand agent; and not __fish_seen_subcommand_from rotate-certificate switch" -f -a "switch" -d 'Change this node between nodectl\'s agent and the stock kubelet, in place'
complete -c nodectl -n "__fish_nodectl_using_subcommand agent; and __fish_seen_subcommand_from rotate-certificate" -l flags-file -d 'The kubelet\'s flags, as kubeadm writes them' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand agent; and __fish_seen_subcommand_from rotate-certificate" -l kubeconfig -d 'The node\'s own credentials' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand agent; and __fish_seen_subcommand_from rotate-certificate" -l bootstrap-kubeconfig -d 'The credentials with which the node asks for its own' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand agent; and __fish_seen_subcommand_from rotate-certificate" -l timeout -d 'How long to wait for the cluster to approve and sign the request' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand agent; and __fish_seen_subcommand_from rotate-certificate" -l rootfs -d 'Put every host path under DIR; for the phases that only write files' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand agent; and __fish_seen_subcommand_from rotate-certificate" -s v -l v -d 'Say more: 1 adds the time of each phase and a timeline, 5 and above all there is' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand agent; and __fish_seen_subcommand_from rotate-certificate" -l json-lines -d 'Report to `nodectl cluster`, which has started this command over ssh'
complete -c nodectl -n "__fish_nodectl_using_subcommand agent; and __fish_seen_subcommand_from rotate-certificate" -s h -l help -d 'Print help'
complete -c nodectl -n "__fish_nodectl_using_subcommand agent; and __fish_seen_subcommand_from switch" -l ignore-preflight-errors -d 'Checks whose failure is only a warning, such as NumCPU, or all' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand agent; and __fish_seen_subcommand_from switch" -s y -l yes -d 'Do not ask before going on' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand agent; and __fish_seen_subcommand_from switch" -l rootfs -d 'Put every host path under DIR; for the phases that only write files' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand agent; and __fish_seen_subcommand_from switch" -s v -l v -d 'Say more: 1 adds the time of each phase and a timeline, 5 and above all there is' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand agent; and __fish_seen_subcommand_from switch" -l json-lines -d 'Report to `nodectl cluster`, which has started this command over ssh'
complete -c nodectl -n "__fish_nodectl_using_subcommand agent; and __fish_seen_subcommand_from switch" -s h -l help -d 'Print help'
complete -c nodectl -n "__fish_nodectl_using_subcommand completion" -l rootfs -d 'Put every host path under DIR; for the phases that only write files' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand completion" -s v -l v -d 'Say more: 1 adds the time of each phase and a timeline, 5 and above all there is' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand completion" -l json-lines -d 'Report to `nodectl cluster`, which has started this command over ssh'
complete -c nodectl -n "__fish_nodectl_using_subcommand completion" -s h -l help -d 'Print help'
complete -c nodectl -n "__fish_nodectl_using_subcommand version" -s o -l output -d 'How to print it' -r -f -a "text\t''
json\t''
yaml\t''
short\t''"
complete -c nodectl -n "__fish_nodectl_using_subcommand version" -l rootfs -d 'Put every host path under DIR; for the phases that only write files' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand version" -s v -l v -d 'Say more: 1 adds the time of each phase and a timeline, 5 and above all there is' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand version" -l json-lines -d 'Report to `nodectl cluster`, which has started this command over ssh'
complete -c nodectl -n "__fish_nodectl_using_subcommand version" -s h -l help -d 'Print help'
complete -c nodectl -n "__fish_nodectl_using_subcommand answer" -l rootfs -d 'Put every host path under DIR; for the phases that only write files' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand answer" -s v -l v -d 'Say more: 1 adds the time of each phase and a timeline, 5 and above all there is' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand answer" -l json-lines -d 'Report to `nodectl cluster`, which has started this command over ssh'
complete -c nodectl -n "__fish_nodectl_using_subcommand answer" -s h -l help -d 'Print help'
complete -c nodectl -n "__fish_nodectl_using_subcommand man-pages" -l rootfs -d 'Put every host path under DIR; for the phases that only write files' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand man-pages" -s v -l v -d 'Say more: 1 adds the time of each phase and a timeline, 5 and above all there is' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand man-pages" -l json-lines -d 'Report to `nodectl cluster`, which has started this command over ssh'
complete -c nodectl -n "__fish_nodectl_using_subcommand man-pages" -s h -l help -d 'Print help'
complete -c nodectl -n "__fish_nodectl_using_subcommand reference" -l rootfs -d 'Put every host path under DIR; for the phases that only write files' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand reference" -s v -l v -d 'Say more: 1 adds the time of each phase and a timeline, 5 and above all there is' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand reference" -l json-lines -d 'Report to `nodectl cluster`, which has started this command over ssh'
complete -c nodectl -n "__fish_nodectl_using_subcommand reference" -s h -l help -d 'Print help'
complete -c nodectl -n "__fish_nodectl_using_subcommand supervise" -l rootfs -d 'Put every host path under DIR; for the phases that only write files' -r -F
complete -c nodectl -n "__fish_nodectl_using_subcommand supervise" -s v -l v -d 'Say more: 1 adds the time of each phase and a timeline, 5 and above all there is' -r
complete -c nodectl -n "__fish_nodectl_using_subcommand supervise" -l json-lines -d 'Report to `nodectl cluster`, which has started this command over ssh'
complete -c nodectl -n "__fish_nodectl_using_subcommand supervise" -s h -l help -d 'Print help'
complete -c nodectl -n "__fish_nodectl_using_subcommand help; and not __fish_seen_subcommand_from init join cluster upgrade move reset doctor etcd token certs kubeconfig config bundle agent completion version answer man-pages reference supervise help" -f -a "init" -d 'Make this machine the first control plane of a new cluster'
complete -c nodectl -n "__fish_nodectl_using_subcommand help; and not __fish_seen_subcommand_from init join cluster upgrade move reset doctor etcd token certs kubeconfig config bundle agent completion version answer man-pages reference supervise help" -f -a "join" -d 'Make this machine a worker or a further control plane of a cluster'
complete -c nodectl -n "__fish_nodectl_using_subcommand help; and not __fish_seen_subcommand_from init join cluster upgrade move reset doctor etcd token certs kubeconfig config bundle agent completion version answer man-pages reference supervise help" -f -a "cluster" -d 'Run a whole cluster from one file, over ssh'
complete -c nodectl -n "__fish_nodectl_using_subcommand help; and not __fish_seen_subcommand_from init join cluster upgrade move reset doctor etcd token certs kubeconfig config bundle agent completion version answer man-pages reference supervise help" -f -a "upgrade" -d 'Move a cluster to another version of Kubernetes'
complete -c nodectl -n "__fish_nodectl_using_subcommand help; and not __fish_seen_subcommand_from init join cluster upgrade move reset doctor etcd token certs kubeconfig config bundle agent completion version answer man-pages reference supervise help" -f -a "move" -d 'Give this node a new address, or point it at the cluster\'s'
complete -c nodectl -n "__fish_nodectl_using_subcommand help; and not __fish_seen_subcommand_from init join cluster upgrade move reset doctor etcd token certs kubeconfig config bundle agent completion version answer man-pages reference supervise help" -f -a "reset" -d 'Undo init or join on this machine'
complete -c nodectl -n "__fish_nodectl_using_subcommand help; and not __fish_seen_subcommand_from init join cluster upgrade move reset doctor etcd token certs kubeconfig config bundle agent completion version answer man-pages reference supervise help" -f -a "doctor" -d 'Examine this node, and say how to mend each fault; it changes nothing'
complete -c nodectl -n "__fish_nodectl_using_subcommand help; and not __fish_seen_subcommand_from init join cluster upgrade move reset doctor etcd token certs kubeconfig config bundle agent completion version answer man-pages reference supervise help" -f -a "etcd" -d 'Look after etcd\'s members, and save or restore the cluster'
complete -c nodectl -n "__fish_nodectl_using_subcommand help; and not __fish_seen_subcommand_from init join cluster upgrade move reset doctor etcd token certs kubeconfig config bundle agent completion version answer man-pages reference supervise help" -f -a "token" -d 'Manage the tokens with which nodes join'
complete -c nodectl -n "__fish_nodectl_using_subcommand help; and not __fish_seen_subcommand_from init join cluster upgrade move reset doctor etcd token certs kubeconfig config bundle agent completion version answer man-pages reference supervise help" -f -a "certs" -d 'Check and renew a node\'s certificates, or have an external CA sign them'
complete -c nodectl -n "__fish_nodectl_using_subcommand help; and not __fish_seen_subcommand_from init join cluster upgrade move reset doctor etcd token certs kubeconfig config bundle agent completion version answer man-pages reference supervise help" -f -a "kubeconfig" -d 'Make kubeconfigs for more users'
complete -c nodectl -n "__fish_nodectl_using_subcommand help; and not __fish_seen_subcommand_from init join cluster upgrade move reset doctor etcd token certs kubeconfig config bundle agent completion version answer man-pages reference supervise help" -f -a "config" -d 'Change a running cluster\'s settings; print, check and convert configuration files'
complete -c nodectl -n "__fish_nodectl_using_subcommand help; and not __fish_seen_subcommand_from init join cluster upgrade move reset doctor etcd token certs kubeconfig config bundle agent completion version answer man-pages reference supervise help" -f -a "bundle" -d 'Carry a cluster\'s images to machines that reach no registry'
complete -c nodectl -n "__fish_nodectl_using_subcommand help; and not __fish_seen_subcommand_from init join cluster upgrade move reset doctor etcd token certs kubeconfig config bundle agent completion version answer man-pages reference supervise help" -f -a "agent" -d 'Run the node agent; init and join start it as a service'
complete -c nodectl -n "__fish_nodectl_using_subcommand help; and not __fish_seen_subcommand_from init join cluster upgrade move reset doctor etcd token certs kubeconfig config bundle agent completion version answer man-pages reference supervise help" -f -a "completion" -d 'Print the script with which a shell completes nodectl\'s commands'
complete -c nodectl -n "__fish_nodectl_using_subcommand help; and not __fish_seen_subcommand_from init join cluster upgrade move reset doctor etcd token certs kubeconfig config bundle agent completion version answer man-pages reference supervise help" -f -a "version" -d 'Print nodectl\'s version, and the versions of Kubernetes that it supports'
complete -c nodectl -n "__fish_nodectl_using_subcommand help; and not __fish_seen_subcommand_from init join cluster upgrade move reset doctor etcd token certs kubeconfig config bundle agent completion version answer man-pages reference supervise help" -f -a "answer" -d 'Answer a call of `nodectl cluster` on standard input'
complete -c nodectl -n "__fish_nodectl_using_subcommand help; and not __fish_seen_subcommand_from init join cluster upgrade move reset doctor etcd token certs kubeconfig config bundle agent completion version answer man-pages reference supervise help" -f -a "man-pages" -d 'Write a man page for each command, for a package to carry'
complete -c nodectl -n "__fish_nodectl_using_subcommand help; and not __fish_seen_subcommand_from init join cluster upgrade move reset doctor etcd token certs kubeconfig config bundle agent completion version answer man-pages reference supervise help" -f -a "reference" -d 'Print the manual\'s page on commands'
complete -c nodectl -n "__fish_nodectl_using_subcommand help; and not __fish_seen_subcommand_from init join cluster upgrade move reset doctor etcd token certs kubeconfig config bundle agent completion version answer man-pages reference supervise help" -f -a "supervise" -d 'Keep a program running, on a host without systemd'
complete -c nodectl -n "__fish_nodectl_using_subcommand help; and not __fish_seen_subcommand_from init join cluster upgrade move reset doctor etcd token certs kubeconfig config bundle agent completion version answer man-pages reference supervise help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c nodectl -n "__fish_nodectl_using_subcommand help; and __fish_seen_subcommand_from init" -f -a "phase" -d 'Run one phase alone'
complete -c nodectl -n "__fish_nodectl_using_subcommand help; and __fish_seen_subcommand_from join" -f -a "phase" -d 'Run one phase alone'
complete -c nodectl -n "__fish_nodectl_using_subcommand help; and __fish_seen_subcommand_from cluster" -f -a "plan" -d 'Check every host, and show what apply would do'
complete -c nodectl -n "__fish_nodectl_using_subcommand help; and __fish_seen_subcommand_from cluster" -f -a "apply" -d 'Make the cluster, or bring it to what the file says'
complete -c nodectl -n "__fish_nodectl_using_subcommand help; and __fish_seen_subcommand_from cluster" -f -a "status" -d 'Show how each host is; it fails unless all are well'
complete -c nodectl -n "__fish_nodectl_using_subcommand help; and __fish_seen_subcommand_from cluster" -f -a "kubeconfig" -d 'Print an administrator\'s kubeconfig'
complete -c nodectl -n "__fish_nodectl_using_subcommand help; and __fish_seen_subcommand_from cluster" -f -a "reset" -d 'Delete the cluster from every host in the file'
complete -c nodectl -n "__fish_nodectl_using_subcommand help; and __fish_seen_subcommand_from upgrade" -f -a "plan" -d 'Show what the cluster runs, and where it can go from there'
complete -c nodectl -n "__fish_nodectl_using_subcommand help; and __fish_seen_subcommand_from upgrade" -f -a "apply" -d 'Upgrade the first control plane, and set the version that the other nodes follow'
complete -c nodectl -n "__fish_nodectl_using_subcommand help; and __fish_seen_subcommand_from upgrade" -f -a "node" -d 'Bring this control plane or worker to the version that `upgrade apply` has set'
complete -c nodectl -n "__fish_nodectl_using_subcommand help; and __fish_seen_subcommand_from upgrade" -f -a "diff" -d 'Show how an upgrade would change this node\'s manifests'
complete -c nodectl -n "__fish_nodectl_using_subcommand help; and __fish_seen_subcommand_from reset" -f -a "phase" -d 'Run one phase alone'
complete -c nodectl -n "__fish_nodectl_using_subcommand help; and __fish_seen_subcommand_from etcd" -f -a "members" -d 'Show each member, and fail if one does not answer'
complete -c nodectl -n "__fish_nodectl_using_subcommand help; and __fish_seen_subcommand_from etcd" -f -a "remove-member" -d 'Take a member out, unless that would cost the quorum'
complete -c nodectl -n "__fish_nodectl_using_subcommand help; and __fish_seen_subcommand_from etcd" -f -a "snapshot" -d 'Save etcd\'s data with this control plane\'s PKI and configuration'
complete -c nodectl -n "__fish_nodectl_using_subcommand help; and __fish_seen_subcommand_from etcd" -f -a "restore" -d 'Make this machine the control plane of a snapshot; data that is here is set aside'
complete -c nodectl -n "__fish_nodectl_using_subcommand help; and __fish_seen_subcommand_from etcd" -f -a "scheduled-snapshot" -d 'The agent runs this'
complete -c nodectl -n "__fish_nodectl_using_subcommand help; and __fish_seen_subcommand_from token" -f -a "create" -d 'Make a token in the cluster'
complete -c nodectl -n "__fish_nodectl_using_subcommand help; and __fish_seen_subcommand_from token" -f -a "list" -d 'List the cluster\'s tokens'
complete -c nodectl -n "__fish_nodectl_using_subcommand help; and __fish_seen_subcommand_from token" -f -a "delete" -d 'Delete tokens from the cluster'
complete -c nodectl -n "__fish_nodectl_using_subcommand help; and __fish_seen_subcommand_from token" -f -a "generate" -d 'Print a new random token, and do nothing with it'
complete -c nodectl -n "__fish_nodectl_using_subcommand help; and __fish_seen_subcommand_from certs" -f -a "certificate-key" -d 'Print a new key for `init --upload-certs --certificate-key`'
complete -c nodectl -n "__fish_nodectl_using_subcommand help; and __fish_seen_subcommand_from certs" -f -a "check-expiration" -d 'Show when each certificate expires, and fail if one has or is missing'
complete -c nodectl -n "__fish_nodectl_using_subcommand help; and __fish_seen_subcommand_from certs" -f -a "renew" -d 'Issue certificates anew, with the names that they have and new keys'
complete -c nodectl -n "__fish_nodectl_using_subcommand help; and __fish_seen_subcommand_from certs" -f -a "generate-csr" -d 'Make keys, and requests for an external CA to sign'
complete -c nodectl -n "__fish_nodectl_using_subcommand help; and __fish_seen_subcommand_from certs" -f -a "import" -d 'Check the certificates that an external CA has signed, and put each in its place'
complete -c nodectl -n "__fish_nodectl_using_subcommand help; and __fish_seen_subcommand_from kubeconfig" -f -a "user" -d 'Print a kubeconfig for a user'
complete -c nodectl -n "__fish_nodectl_using_subcommand help; and __fish_seen_subcommand_from config" -f -a "diff" -d 'Show what apply would change, and what would restart'
complete -c nodectl -n "__fish_nodectl_using_subcommand help; and __fish_seen_subcommand_from config" -f -a "apply" -d 'Store a file\'s changes in the cluster, and bring this node to the stored settings'
complete -c nodectl -n "__fish_nodectl_using_subcommand help; and __fish_seen_subcommand_from config" -f -a "print" -d 'Print a configuration to start from'
complete -c nodectl -n "__fish_nodectl_using_subcommand help; and __fish_seen_subcommand_from config" -f -a "validate" -d 'Report every mistake in a configuration'
complete -c nodectl -n "__fish_nodectl_using_subcommand help; and __fish_seen_subcommand_from config" -f -a "migrate" -d 'Convert a configuration to kubeadm.k8s.io/v1beta4'
complete -c nodectl -n "__fish_nodectl_using_subcommand help; and __fish_seen_subcommand_from config" -f -a "images" -d 'List or pull the images that a configuration needs'
complete -c nodectl -n "__fish_nodectl_using_subcommand help; and __fish_seen_subcommand_from bundle" -f -a "create" -d 'Write one OCI archive with every image that a configuration needs'
complete -c nodectl -n "__fish_nodectl_using_subcommand help; and __fish_seen_subcommand_from bundle" -f -a "verify" -d 'Check a bundle against its digests, and list its images'
complete -c nodectl -n "__fish_nodectl_using_subcommand help; and __fish_seen_subcommand_from bundle" -f -a "load" -d 'Put the images that this node may need into containerd, ahead of an upgrade'
complete -c nodectl -n "__fish_nodectl_using_subcommand help; and __fish_seen_subcommand_from agent" -f -a "rotate-certificate" -d 'Get the node a new client certificate now'
complete -c nodectl -n "__fish_nodectl_using_subcommand help; and __fish_seen_subcommand_from agent" -f -a "switch" -d 'Change this node between nodectl\'s agent and the stock kubelet, in place'
