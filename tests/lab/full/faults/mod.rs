//! Faults after which nothing on the node may be lost, duplicated or leaked.

mod audit;
mod inventory;
mod site;
mod tripwire;

mod agent;
mod containerd;
mod leftovers;
mod manifests;
mod outages;
mod reboots;
