//! The names of sysctls.

/// A sysctl may be written as a path, and then its dots and slashes have traded places.
pub fn dotted(sysctl: &str) -> String {
    if sysctl.chars().find(|&c| c == '.' || c == '/') != Some('/') {
        return sysctl.into();
    }
    sysctl.split('/').map(|part| part.replace('.', "/")).collect::<Vec<_>>().join(".")
}
