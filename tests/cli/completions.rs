//! The completion scripts and the page on commands that ship are those that the program prints.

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

#[test]
fn the_page_on_commands_is_current() {
    let printed = Root::new().run("reference").success().stdout;
    assert!(printed == include_str!("../../docs/commands.md"), "docs/commands.md is stale: run scripts/completions");
    for wanted in ["### nodectl upgrade apply\n", "| `certs apiserver` |", "`--report <FILE>`"] {
        assert!(printed.contains(wanted), "no {wanted:?}");
    }
}
