//! Tells allocation of the resources that the operator has added to the Node, and of those that device plugins have.

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::Node;
use nodectl_cluster::quantity::Quantity;

use crate::allocation::Allocator;
use crate::api::OwnNode;
use crate::devices::DevicePlugins;
use crate::pod::resources::is_extended;
use crate::waiting::changed;

pub async fn follow(node: &OwnNode, plugins: &DevicePlugins, allocator: &Allocator) {
    let (mut nodes, mut devices) = (node.watch(), plugins.changes());
    loop {
        let shown = nodes.borrow_and_update().as_deref().map(in_capacity);
        if let Some(shown) = &shown {
            plugins.forget(|resource| shown.get(resource).is_none_or(|amount| *amount == Quantity::ZERO));
        }
        devices.mark_unchanged();
        allocator.set_extended_resources(shown.unwrap_or_default(), plugins.inventory());
        tokio::select! {
            () = changed(&mut nodes) => {}
            () = changed(&mut devices) => {}
        }
    }
}

/// Those that are allocatable on the Node, and that the operator has taken out of its capacity.
pub fn withdrawn(node: &Node) -> impl Iterator<Item = &String> {
    let present = in_capacity(node);
    let allocatable = node.status.iter().flat_map(|status| &status.allocatable).flat_map(BTreeMap::keys);
    allocatable.filter(move |resource| is_extended(resource) && !present.contains_key(*resource))
}

fn in_capacity(node: &Node) -> BTreeMap<String, Quantity> {
    let all = node.status.iter().flat_map(|status| &status.capacity).flatten().filter(|(name, _)| is_extended(name));
    all.filter_map(|(name, amount)| Some((name.clone(), amount.try_into().ok()?))).collect()
}
