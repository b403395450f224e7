//! The text of a systemd unit.

use std::path::Path;

use anyhow::{Result, bail};

use super::Service;

pub(super) fn render(service: &Service) -> Result<String> {
    let Service { name: _, description, program, arguments, ordering, settings } = service;
    let command = [vec![quote_program(program)?.as_str()], arguments.clone()].concat().join(" ");
    Ok(format!(
        "# Written by nodectl, which may write it again. Keep your own settings in a drop-in: systemctl edit\n\
         [Unit]\n\
         Description={description}\n\
         {ordering}\
         StartLimitIntervalSec=0\n\
         \n\
         [Service]\n\
         ExecStart={command}\n\
         Restart=always\n\
         RestartSec=1\n\
         {settings}\
         \n\
         [Install]\n\
         WantedBy=multi-user.target\n"
    ))
}

/// In a program's path systemd expands `%` but never `$`, and it has no way to spell quotes, backslashes or controls.
fn quote_program(program: &Path) -> Result<String> {
    let unspeakable = |character: char| character.is_control() || matches!(character, '"' | '\'' | '\\');
    match program.to_str() {
        Some(path) if !path.contains(unspeakable) => Ok(format!("\"{}\"", path.replace('%', "%%"))),
        _ => bail!("systemd cannot run a program whose path is {program:?}: move it to /usr/local/bin"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_stays_one_literal_word() {
        for (path, quoted) in [
            ("/usr/local/bin/nodectl", r#""/usr/local/bin/nodectl""#),
            ("/opt/my tools; x/nodectl", r#""/opt/my tools; x/nodectl""#),
            ("/opt/100%h/$HOME/nodectl", r#""/opt/100%%h/$HOME/nodectl""#),
        ] {
            assert_eq!(quote_program(Path::new(path)).unwrap(), quoted);
        }
    }

    #[test]
    fn a_path_that_systemd_cannot_spell_is_refused() {
        for path in ["/opt/a\nUser=nobody/nodectl", "/opt/\"a/nodectl", "/opt/it's/nodectl", "/opt/a\\b/nodectl"] {
            assert!(quote_program(Path::new(path)).unwrap_err().to_string().contains("move it"), "{path}");
        }
    }

    /// A unit whose text differs is written again, and its service restarted.
    #[test]
    fn the_stored_units_are_what_is_written() {
        let agent = render(&Service::agent("/usr/local/bin/nodectl".into(), true)).unwrap();
        assert_eq!(agent, include_str!("../../../testdata/stored/agent-format-1.service"));
        let containerd = render(&Service::containerd("/usr/bin/containerd".into())).unwrap();
        assert_eq!(containerd, include_str!("../../../testdata/stored/containerd-format-1.service"));
    }
}
