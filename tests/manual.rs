//! The manual's links lead somewhere, and every page can be found.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

const CHECKOUT: &str = env!("CARGO_MANIFEST_DIR");

fn pages() -> Vec<PathBuf> {
    let files = ["", "docs", "docs/guides", "docs/internals"]
        .iter()
        .flat_map(|directory| fs::read_dir(Path::new(CHECKOUT).join(directory)).expect("a directory"));
    let paths = files.map(|file| file.and_then(|file| file.path().canonicalize()).expect("a file"));
    paths.filter(|path| path.extension().is_some_and(|kind| kind == "md")).collect()
}

/// Without its blocks of code.
fn prose(page: &Path) -> String {
    fs::read_to_string(page).expect("a page").split("```").step_by(2).collect()
}

/// As GitHub makes them.
fn anchors(prose: &str) -> BTreeSet<String> {
    let headings = prose.lines().filter(|line| line.starts_with('#')).map(|line| line.trim_start_matches('#').trim());
    let is_kept = |letter: &char| letter.is_alphanumeric() || " -_".contains(*letter);
    headings.map(|text| text.to_lowercase().chars().filter(is_kept).collect::<String>().replace(' ', "-")).collect()
}

fn links(page: &Path) -> Vec<String> {
    let targets = prose(page)
        .split("](")
        .skip(1)
        .filter_map(|rest| Some(rest.split_once(')')?.0.into()))
        .collect::<Vec<String>>();
    targets.into_iter().filter(|target| !target.starts_with("https://")).collect()
}

fn follow(page: &Path, link: &str) -> Option<PathBuf> {
    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
    let target = if file.is_empty() { page.into() } else { page.with_file_name(file).canonicalize().ok()? };
    (anchor.is_empty() || anchors(&prose(&target)).contains(anchor)).then_some(target)
}

#[test]
fn every_link_leads_to_a_file_and_its_heading() {
    let readme = Path::new(CHECKOUT).join("README.md");
    assert_eq!([follow(&readme, "docs/agent.md#nothing"), follow(&readme, "docs/nothing.md")], [None, None]);
    let broken = |page: &PathBuf| {
        let dead = links(page).into_iter().filter(|link| follow(page, link).is_none());
        dead.map(|link| format!("{}: {link}", page.display())).collect::<Vec<_>>()
    };
    assert_eq!(pages().iter().flat_map(broken).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn the_contents_list_every_page() {
    let contents = Path::new(CHECKOUT).join("docs/README.md");
    let listed: BTreeSet<_> = links(&contents).iter().filter_map(|link| follow(&contents, link)).collect();
    let unlisted = pages().into_iter().filter(|page| !listed.contains(page) && !page.ends_with("README.md"));
    assert_eq!(unlisted.collect::<Vec<_>>(), Vec::<PathBuf>::new());
}
