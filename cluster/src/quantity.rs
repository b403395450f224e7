//! Resource quantities such as `100m` and `1.5Gi`.
