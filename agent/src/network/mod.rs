//! Keeps the built-in pod network in step with the cluster's Nodes.
