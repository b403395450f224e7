use proptest::prelude::*;
use proptest::sample::select;

use super::*;

const OLD: Version = (1, 6, 7);
const NEW: Version = (1, 14, 7);

/// A server with these lines.
fn server(body: &str) -> String {
    format!(".:53 {{\n{body}\n}}\n")
}

/// Also with CRLF, after an interrupted run, and a second time.
#[track_caller]
fn assert_migrates(given: &str, from: Version, to: Version, expected: &str) {
    for newline in ["\n", "\r\n"] {
        let (given, expected) = (given.replace('\n', newline), expected.replace('\n', newline));
        let migrated = migrate(&given, from, to).unwrap();
        assert_eq!(migrated.corefile, expected);
        assert_eq!(migrated.changes.is_empty(), given == expected, "{given}");
        assert_eq!(migrate(&given, to, to).unwrap(), migrated);
        assert_eq!(migrate(&expected, from, to).unwrap(), Migrated { corefile: expected, changes: Vec::new() });
    }
}

#[test]
fn what_needs_no_change_stays_byte_for_byte() {
    let cases = [
        "",
        "# only a comment {",
        "\u{feff}.:53 {\n\terrors  # upstream }\n\n  \n  forward . {$UPSTREAM}\n}",
        "a.test:53,\n  b.test:53\n{\n  log . \"{remote} \\\" # }\n federation\"\n}\nimport custom/*.server\n",
        ". {\n  external {\n    upstream 10.0.0.1\n    proxy {\n transfer to *\n }\n  }\n  import custom/*.override\n}\n",
        ". {\n  file db {\n    upstream\n  }\n  secondary {\n    transfer from 10.0.0.1\n  }\n  cache {\n  }\n}\n",
        "(a) { import b }\n(b) { import a }\n. {\n  import a\n}\n. { }",
        ".:53\nerrors\nwhoami\n",
        ".:53{\n  errors\n}\na {\n  whoami\n}\n",
        "(unused) {\n  federation\n}\n",
    ];
    for corefile in cases {
        assert_migrates(corefile, OLD, NEW, corefile);
        assert_migrates(corefile, NEW, OLD, corefile);
    }
}

#[test]
fn what_was_dropped_is_migrated_from_that_version_on() {
    let cases = [
        (
            (1, 7, 0),
            "  kubernetes a {\n    upstream 10.0.0.1\n\n    ttl 5\n    \"resyncperiod\" 1m # why\n  }",
            "  kubernetes a {\n\n    ttl 5\n    # why\n  }",
        ),
        ((1, 7, 0), "  kubernetes a { upstream } # kept", "  kubernetes a # kept"),
        ((1, 7, 0), "  kubernetes a { # one\n    upstream\n    # two\n  }", "  kubernetes a # one\n    # two"),
        ((1, 7, 0), "  kubernetes {\n    ttl 5\n    upstream }", "  kubernetes {\n    ttl 5\n    }"),
        ((1, 5, 0), "  proxy . 10.0.0.1 {\n except a\n }", "  forward . 10.0.0.1 {\n except a\n }"),
        ((1, 7, 0), "kubernetes { upstream \"a\nb\"\nttl 5\n}", "kubernetes {\nttl 5\n}"),
        ((1, 5, 0), "file db {\nno_reload\n}", "file db {\nreload 0\n}"),
        (
            (1, 8, 0),
            "\tfile db a \"b\" {\n\t\ttransfer to *\n\t\ttransfer to {$PEER}\n\t} # zone\n\tkubernetes c",
            "\tfile db a \"b\"\n\t# zone\n\ttransfer a \"b\" {\n\t\tto * {$PEER}\n\t}\n\tkubernetes c",
        ),
        (
            (1, 8, 0),
            " secondary {\n  transfer from 10.0.0.1\n  transfer to *\n  upstream\n }",
            " secondary {\n  transfer from 10.0.0.1\n }\n transfer {\n  to *\n }",
        ),
        (
            (1, 8, 0),
            "kubernetes a { transfer to * }\nfile db aa { transfer to ::1 }",
            "kubernetes a\ntransfer a {\n    to *\n}\nfile db aa\ntransfer aa {\n    to ::1\n}",
        ),
        ((1, 8, 0), "file db { transfer to }", "file db"),
        ((1, 12, 4), "header {\n set aa\n CLEAR ra\n}", "header {\n response set aa\n response CLEAR ra\n}"),
    ];
    for (version, given, expected) in cases {
        let (given, expected) = (server(given), server(expected));
        let before = if version.2 > 0 { (1, version.1, version.2 - 1) } else { (1, version.1 - 1, 9) };
        assert_migrates(&given, before, version, &expected);
        assert_migrates(&given, before, NEW, &expected);
        assert_migrates(&given, before, before, &given);
    }
}

#[test]
fn snippets_and_servers_of_every_shape_are_migrated() {
    let cases = [
        (
            "(k) {\n upstream\n ttl 5\n}\na {\n kubernetes {\n import k\n }\n}\n",
            "(k) {\n ttl 5\n}\na {\n kubernetes {\n import k\n }\n}\n",
        ),
        (
            "(z) { file db { transfer to * } }\na {\n import z\n}\nb {\n import z\n}\n",
            "(z) { file db\ntransfer {\n    to *\n}\n }\na {\n import z\n}\nb {\n import z\n}\n",
        ),
        ("(s) {\n. {\nproxy . ::1\n}\n}\nimport s\n", "(s) {\n. {\nforward . ::1\n}\n}\nimport s\n"),
        ("(k) {\nkubernetes { upstream }\n}\nimport *.server\n", "(k) {\nkubernetes\n}\nimport *.server\n"),
        ("a\nfile db { transfer to * }", "a\nfile db\ntransfer {\n    to *\n}\n"),
    ];
    for (given, expected) in cases {
        assert_migrates(given, OLD, NEW, expected);
    }
}

#[test]
fn a_step_back_leaves_out_what_only_tunes() {
    let cases = [
        ((1, 9, 4), " cache 30 {\n  disable success a\n  disable denial a\n }\n loop", " cache 30\n loop"),
        ((1, 9, 4), " header {\n  response set aa\n }", " header {\n  set aa\n }"),
        ((1, 14, 1), " forward . ::1 {\n  max_idle_conns 9\n  force_tcp\n }", " forward . ::1 {\n  force_tcp\n }"),
        ((1, 12, 0), " multisocket 4\n loop", " loop"),
    ];
    for (version, given, expected) in cases {
        assert_migrates(&server(given), NEW, (1, 9, 3), &server(expected));
        assert_migrates(&server(given), NEW, version, &server(given));
    }
}

#[test]
fn each_change_is_told_once_and_in_order() {
    let corefile = "(k) {\n kubernetes { upstream }\n}\na {\n header { set aa }\n import k\n}\nb {\n import k\n}\n";
    assert_eq!(
        migrate(corefile, OLD, NEW).unwrap().changes,
        [
            "line 2: `upstream` in kubernetes was dropped in CoreDNS 1.7.0; removed it",
            "line 5: `set` in header was dropped in CoreDNS 1.12.4; wrote `response set` in its place",
        ]
    );
}

#[test]
fn what_has_no_equivalent_is_named() {
    let cases = [
        (
            OLD,
            NEW,
            "errors\nfederation a {\n b c\n}",
            ["`federation` was dropped in CoreDNS 1.7.0", ":3", "keep CoreDNS 1.6.7"],
        ),
        (OLD, NEW, "auto { no_reload }", ["`no_reload` in auto", ":2", "a long interval"]),
        (NEW, NEW, "federation", ["`federation`", ":2", "remove it"]),
        (OLD, NEW, "proxy . ::1 { protocol grpc }", ["`proxy` was dropped in CoreDNS 1.5.0", ":2", "forward"]),
        (OLD, NEW, "proxy a ::1\nforward . ::2", ["`proxy`", ":2", "a server block a zone"]),
        (OLD, NEW, "auto {\n transfer to *\n}\nkubernetes a", ["`transfer to` in auto", ":3", "kubernetes on line 5"]),
        (OLD, NEW, "file db A. { transfer to * }\nfile db b.a", ["dropped in CoreDNS 1.8.0", ":2", "file on line 3"]),
        (OLD, NEW, "file db a { transfer to * }\ntransfer a { to ::1 }", ["in file", ":2", "transfer on line 3"]),
        (NEW, (1, 9, 4), "view a {\n expr true\n}", ["`view` needs CoreDNS 1.10.0", ":2", "keep CoreDNS 1.14.7"]),
        (NEW, (1, 12, 1), "kubernetes {\n multicluster a\n}", ["`multicluster` in kubernetes", ":3", "remove it"]),
        (NEW, (1, 14, 2), "forward . https://a.test", ["`forward https://` needs CoreDNS 1.14.5", ":2", "remove it"]),
    ];
    for (from, to, body, [message, line, help]) in cases {
        let Faults(faults) = migrate(&server(body), from, to).unwrap_err();
        let [fault] = faults.as_slice() else { panic!("{faults:?}") };
        assert!(fault.message.contains(message) && fault.help.as_ref().unwrap().contains(help), "{fault}");
        assert_eq!(fault.place, Some(format!("Corefile{line}")));
    }
    assert_eq!(migrate(&server("federation\nview a"), OLD, (1, 8, 4)).unwrap_err().0.len(), 2);
}

#[test]
fn a_corefile_that_does_not_parse_is_refused_with_its_line() {
    let deep = "a {\n".repeat(100_000);
    let cases = [
        ("# {\n. {\n errors\n", "{ is never closed", 2),
        (". {\n log \"a\nb\"\n}\n}\n", "} closes nothing", 5),
        (". {\r\n log \"a\\\"\r\n}\r\n", "quote is never closed", 2),
        (". {\n {\n }\n}\n", "{ belongs to nothing", 2),
        (". { whoami }", "follows a plugin", 1),
        (". {\n cache {\n } loop\n}", "share this line", 3),
        (&deep, "too deep", 34),
    ];
    for (corefile, why, line) in cases {
        let fault = migrate(corefile, OLD, NEW).unwrap_err().to_string();
        assert!(fault.contains(why) && fault.contains(&format!("Corefile:{line}\n")), "{fault}");
    }
}

fn version() -> impl Strategy<Value = Version> {
    (Just(1), 4..16u64, 0..8u64)
}

/// Mostly well formed, so that the edits are reached.
fn plausible() -> impl Strategy<Value = String> {
    let gap = || select(&["\n", "\r\n", "\n\t", " # é }\n  ", "\n\n", " "]);
    let option = select(&[
        "upstream",
        "transfer to *",
        "transfer to",
        "disable denial",
        "set aa",
        "response set aa",
        "no_reload",
        "ttl \"é\n\"",
        "import s",
        "upstream { a }\n",
    ]);
    let options = prop::collection::vec((option, gap()), 0..4)
        .prop_map(|options| options.iter().flat_map(|&(option, gap)| [option, gap]).collect::<String>());
    let name = select(&["kubernetes a", "file db b", "secondary c", "cache", "header", "proxy . ::1", "multisocket"]);
    let plugin =
        (name, gap(), options.clone(), gap()).prop_map(|(name, a, options, b)| format!("{name} {{{a}{options}}}{b}\n"));
    let plugins = prop::collection::vec(plugin, 0..4);
    (options, plugins).prop_map(|(options, plugins)| format!("(s) {{ {options} }}\n{}", server(&plugins.concat())))
}

proptest! {
    #[test]
    fn no_text_makes_it_panic(text in "([{}\"#\\\\, \n\r\u{feff}é]|import |\\(s\\) |kubernetes |upstream|\\PC){0,40}", to in version()) {
        match migrate(&text, OLD, to) {
            Ok(migrated) => prop_assert_eq!(migrated.changes.is_empty(), migrated.corefile == text),
            Err(faults) => prop_assert!(faults.0.iter().all(|fault| fault.place.is_some() && fault.help.is_some())),
        }
    }

    #[test]
    fn a_second_migration_changes_nothing(text in plausible(), from in version(), to in version()) {
        match migrate(&text, from, to) {
            Ok(Migrated { corefile, .. }) => {
                prop_assert_eq!(migrate(&corefile, to, to), Ok(Migrated { corefile, changes: Vec::new() }));
            }
            Err(faults) => prop_assert!(!faults.to_string().contains("does not parse"), "{faults}"),
        }
    }
}
