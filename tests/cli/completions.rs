//! The completion scripts that ship are those that the program prints.

use crate::root::Root;

#[test]
fn the_committed_completions_are_current() {
    let committed = [
        ("bash", include_str!("../../completions/nodectl.bash")),
        ("zsh", include_str!("../../completions/_nodectl")),
        ("fish", include_str!("../../completions/nodectl.fish")),
    ];
    for (shell, script) in committed {
        let printed = Root::new().run(&format!("completion {shell}")).success().stdout;
        assert!(printed == script, "the completions for {shell} are stale: run scripts/completions");
    }
}
