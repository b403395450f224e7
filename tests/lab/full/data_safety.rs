//! Commands that could lose a cluster's data.
