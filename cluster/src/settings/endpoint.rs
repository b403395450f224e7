//! The word, in `nodectl-config`, that the cluster has a new endpoint.

use std::collections::{BTreeMap, BTreeSet};

const SERVER: &str = "endpoint";
const FORMER: &str = "formerEndpoints";

/// Only a kubeconfig that points at a former endpoint follows. Any other address was somebody's choice.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EndpointMove {
    /// As a kubeconfig has it.
    pub server: String,
    pub former: BTreeSet<String>,
}

impl EndpointMove {
    /// On a Node: the server that it uses, since the cluster first moved.
    pub const NODE_ANNOTATION: &str = "nodectl/endpoint";

    pub fn announced_in(data: &BTreeMap<String, String>) -> Option<Self> {
        let former = data.get(FORMER)?.split(',').map(|server| server.trim().into()).collect();
        Some(Self { server: data.get(SERVER)?.trim().into(), former })
    }

    /// A node that has missed an `earlier` move follows this one too.
    pub fn new(from: &str, to: &str, earlier: Option<Self>) -> Self {
        let earlier = earlier.into_iter().flat_map(|earlier| earlier.former.into_iter().chain([earlier.server]));
        Self { server: to.into(), former: earlier.chain([from.into()]).filter(|former| former != to).collect() }
    }

    pub fn leaves(&self, server: &str) -> bool {
        self.former.contains(server.trim_end_matches('/'))
    }

    /// Its keys in the ConfigMap.
    pub fn entries(&self) -> [(&'static str, String); 2] {
        [(SERVER, self.server.clone()), (FORMER, Vec::from_iter(self.former.iter().cloned()).join(","))]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_move_back_leaves_every_other_endpoint_that_there_was() {
        let there = EndpointMove::new(
            "https://b:1",
            "https://c:1",
            Some(EndpointMove::new("https://a:1", "https://b:1", None)),
        );
        let stored = there.entries().map(|(key, value)| (key.to_owned(), value)).into();
        let back = EndpointMove::new("https://c:1", "https://a:1", EndpointMove::announced_in(&stored));
        assert_eq!(["https://a:1", "https://b:1/", "https://c:1"].map(|it| back.leaves(it)), [false, true, true]);
    }
}
