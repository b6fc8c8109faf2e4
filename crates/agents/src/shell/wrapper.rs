//! Takes off the `bash -lc` or `powershell -Command` that an agent puts around a command.

use super::words::Syntax;

/// A command, and the shell that runs it if the command line names one.
#[derive(Debug, PartialEq, Eq)]
pub struct Script {
    pub text: String,
    pub syntax: Option<Syntax>,
}

/// A program in the project can have any name, so only these folders count.
fn is_system_program(path: &str) -> bool {
    const FOLDERS: [&str; 6] = [
        "/bin",
        "/usr/bin",
        "/usr/local/bin",
        "/opt/homebrew/bin",
        "/opt/local/bin",
        "/run/current-system/sw/bin",
    ];
    let Some((folder, _)) = path.rsplit_once(['/', '\\']) else { return true };
    let on_drive = folder.get(1..).unwrap_or_default().replace('/', "\\").to_ascii_lowercase();
    FOLDERS.contains(&folder)
        || [":\\windows\\system32\\", ":\\program files\\"]
            .iter()
            .any(|start| on_drive.starts_with(start))
}

fn wrapped(words: &[String]) -> Option<Script> {
    let [shell, options @ .., flag, script] = words else { return None };
    let syntax = Syntax::of(shell);
    let is_quiet =
        |option: &String| ["-NoProfile", "-NoLogo", "-NonInteractive"].contains(&option.as_str());
    let runs_script = match syntax {
        Syntax::Posix => options.is_empty() && matches!(flag.as_str(), "-c" | "-lc"),
        Syntax::PowerShell => options.iter().all(is_quiet) && flag.eq_ignore_ascii_case("-Command"),
        Syntax::Unknown => false,
    };
    (runs_script && is_system_program(shell))
        .then(|| Script { text: script.clone(), syntax: Some(syntax) })
}

impl Script {
    /// The script in `bash -lc SCRIPT`, or else the words as one command line.
    pub fn of_words(words: &[String]) -> Self {
        wrapped(words).unwrap_or_else(|| Self {
            text: shlex::try_join(words.iter().map(String::as_str))
                .unwrap_or_else(|_| words.join(" ")),
            syntax: Some(Syntax::Posix),
        })
    }

    /// `line` without its wrapper, if that is all there is on it.
    pub fn of_line(line: &str) -> Self {
        let may_be_wrapped = [" -c ", " -lc ", " -Command "].iter().any(|flag| line.contains(flag));
        let words = (may_be_wrapped && is_only_words(line)).then(|| shlex::split(line)).flatten();
        words
            .and_then(|words| wrapped(&words))
            .unwrap_or_else(|| Self { text: line.to_owned(), syntax: None })
    }
}

/// Whether the outer shell does nothing but take off quotes, unlike in `sh -c ls;rm` or `sh -c "$(rm)"`.
fn is_only_words(line: &str) -> bool {
    let (mut quote, mut escaped) = (None, false);
    line.chars().all(|c| {
        match (quote, c) {
            _ if std::mem::take(&mut escaped) => {}
            (None | Some('"'), '\\') => escaped = true,
            (None | Some('"'), '$' | '`') => return false,
            (None, '\'' | '"') => quote = Some(c),
            (Some(open), _) if open == c => quote = None,
            (None, ';' | '|' | '&' | '<' | '>' | '\n' | '(' | '#') => return false,
            _ => {}
        }
        true
    })
}
