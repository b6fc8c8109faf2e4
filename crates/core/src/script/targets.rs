//! The files and folders that a program names as those which it changes.

use super::{flow::Program, invocation::joined, tools};

/// Formatters of one language, and how the names of its files end.
const LANGUAGES: [(&str, &str); 4] = [
    ("gofmt, gofumpt, goimports, go fmt, golangci-lint fmt", ".go"),
    ("black, isort, autopep8, yapf, ruff format, ruff check", ".py, .pyi, .ipynb"),
    ("rustfmt, cargo fmt", ".rs"),
    ("terraform fmt", ".tf, .tfvars"),
];
const REMOVERS: &str = "rm, git rm, git clean, remove-item";
/// Their last operand is where the others go.
const COPIERS: &str = "cp, ln, rsync, copy-item";
const MOVERS: &str = "mv, git mv, move-item";

pub(crate) struct Target {
    /// From where the script begins. It can hold wildcards.
    pub path: String,
    pub reach: TargetReach,
}

/// What a program can do to a path that it names.
#[derive(Clone, Copy, Debug)]
pub(crate) enum TargetReach {
    /// It changes that file, and nothing in a folder of that name.
    File,
    /// It changes that file, or any in that folder.
    Tree,
    /// The same, but in a folder only files with one of these endings.
    Language(&'static str),
    /// It takes away that file, or any in that folder.
    Removal,
}

impl TargetReach {
    /// Whether that explains a change to `file`, which was named or else lies in a folder that was.
    pub fn covers(self, file: &str, is_in_folder: bool, is_gone: bool) -> bool {
        match self {
            Self::File => !is_in_folder,
            Self::Tree => true,
            Self::Language(endings) => {
                !is_gone && (!is_in_folder || tools::items(endings).any(|end| file.ends_with(end)))
            }
            Self::Removal => is_gone,
        }
    }
}

impl Program {
    pub fn targets(&self) -> Vec<Target> {
        let mut named: Vec<_> =
            self.written.iter().map(|path| (path.clone(), TargetReach::File)).collect();
        if self.invocation.changes_files {
            named.extend(self.changed_operands());
        }
        named.retain(|(path, _)| !path.is_empty());
        let directory = self.invocation.directory.as_deref();
        named
            .into_iter()
            .map(|(path, reach)| Target { path: joined(directory, &path), reach })
            .collect()
    }

    fn changed_operands(&self) -> Vec<(String, TargetReach)> {
        let is_among = |list: &'static str| {
            self.invocation.names.iter().any(|name| tools::is_listed(list, name))
        };
        let operands = &self.invocation.operands[..];
        if let [sources @ .., destination] = operands
            && (is_among(COPIERS) || is_among(MOVERS))
        {
            let taken = if is_among(MOVERS) { sources } else { &[] };
            let taken = taken.iter().map(|source| (source.clone(), TargetReach::Removal));
            return taken.chain(arrivals(sources, destination)).collect();
        }
        let language = LANGUAGES.iter().find(|(names, _)| is_among(names));
        let reach = match language {
            Some((_, endings)) => TargetReach::Language(endings),
            None if is_among(REMOVERS) => TargetReach::Removal,
            None => TargetReach::Tree,
        };
        let mut named = Vec::new();
        for operand in operands {
            // `git checkout .` takes changes back, and so explains none that is left.
            if self.invocation.program != "git" || operand != "." {
                named.push((operand.strip_suffix("/...").unwrap_or(operand).to_owned(), reach));
            }
            // An interpreter's operand is its code, which names files in strings.
            if operand.contains(['"', '\'']) {
                let strings =
                    operand.split(['"', '\'']).filter(|word| !word.contains(['\n', '*', '?']));
                named.extend(strings.map(|word| (word.to_owned(), TargetReach::File)));
            }
        }
        named
    }
}

/// Where copies can end up: under their own names in the destination, or as the destination itself.
fn arrivals(sources: &[String], destination: &str) -> Vec<(String, TargetReach)> {
    let inside = |source: &String| {
        let name = source.trim_end_matches('/').rsplit('/').next().unwrap_or(source);
        (format!("{destination}/{name}"), TargetReach::Tree)
    };
    let mut paths: Vec<_> = sources.iter().map(inside).collect();
    if let [source] = sources
        && !destination.ends_with(['/', '.'])
    {
        let is_file = source.rsplit('/').next().is_some_and(|name| name.contains('.'));
        paths.push((
            destination.to_owned(),
            if is_file { TargetReach::File } else { TargetReach::Tree },
        ));
    }
    paths
}
