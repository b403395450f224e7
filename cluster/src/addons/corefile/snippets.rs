//! Follows `import`, since only the place of an import says what a snippet's lines mean.

use std::collections::{BTreeMap, BTreeSet};

use super::syntax::Directive;

pub struct Snippets<'a> {
    defined: BTreeMap<&'a str, &'a Directive<'a>>,
    imported: BTreeSet<&'a str>,
    imports_files: bool,
}

impl<'a> Snippets<'a> {
    pub fn of(file: &'a [Directive<'a>]) -> Self {
        let defined = file.iter().filter_map(|top| Some((top.snippet()?, top))).collect();
        Self { defined, imported: BTreeSet::new(), imports_files: false }
    }

    /// `directives`, with each snippet's lines in the place of its import. The import of a file stays as it is.
    pub fn expand(&mut self, directives: &'a [Directive<'a>]) -> Vec<&'a Directive<'a>> {
        let mut pending: Vec<_> = directives.iter().rev().collect();
        let (mut found, mut seen) = (Vec::new(), BTreeSet::new());
        while let Some(directive) = pending.pop() {
            let name = directive.arguments.first().filter(|_| directive.name.text == "import");
            match name.and_then(|name| self.defined.get_key_value(name.text)) {
                // Once is enough to see all, and ends a circle of imports.
                Some((name, snippet)) if seen.insert(*name) => pending.extend(snippet.children.iter().rev()),
                Some(_) => {}
                None => {
                    self.imports_files |= name.is_some();
                    found.push(directive);
                }
            }
        }
        self.imported.extend(seen);
        found
    }

    /// Whether nothing expanded so far imports this snippet, though an imported file might.
    pub fn may_serve_files(&self, name: &str) -> bool {
        self.imports_files && !self.imported.contains(name)
    }
}
