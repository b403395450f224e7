//! The kubelet's configuration file and flags, as the node agent reads them.
