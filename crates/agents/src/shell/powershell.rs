//! PowerShell's own commands that only read. Their names and parameters ignore case.

use toolfold_core::Category;

use super::programs::{self, ProgramRole};

pub(super) fn role(
    program: &str,
    arguments: &[String],
    is_piped_into: bool,
) -> Option<ProgramRole> {
    // The switches, and the parameters that take a value.
    let (category, switches, valued) = match &*program.to_ascii_lowercase() {
        "rg" | "git" => return programs::role(program, arguments, is_piped_into),
        "get-content" | "gc" | "type" | "cat" => (
            Some(Category::Read),
            "raw",
            "path literalpath totalcount head first tail last encoding",
        ),
        "get-childitem" | "gci" | "dir" | "ls" => (
            Some(Category::List),
            "recurse force file directory name hidden",
            "path literalpath filter include exclude depth",
        ),
        "select-string" | "sls" => (
            Some(Category::Search),
            "casesensitive simplematch list notmatch",
            "pattern path literalpath context encoding",
        ),
        "select-object" | "select" if is_piped_into => {
            (None, "unique", "first last skip expandproperty property")
        }
        _ => return None,
    };
    let listed =
        |list: &str, name: &str| list.split(' ').any(|known| known.eq_ignore_ascii_case(name));
    let naming = if category == Some(Category::Search) { "pattern" } else { "path literalpath" };
    let (mut named, mut operands, mut rest) = (Vec::new(), Vec::new(), arguments.iter());
    while let Some(word) = rest.next() {
        match word.strip_prefix('-') {
            Some(name) if listed(switches, name) => {}
            Some(name) if listed(valued, name) => {
                let value = rest.next()?;
                if listed(naming, name) {
                    named.push(value.clone());
                }
            }
            Some(_) => return None,
            None => operands.push(word.clone()),
        }
    }
    let targets = if named.is_empty() { operands.into_iter().take(1).collect() } else { named };
    match category {
        None => Some(ProgramRole::Assists),
        Some(Category::List) => Some(programs::listing(targets)),
        Some(_) if targets.is_empty() => None,
        Some(Category::Search) if is_piped_into => Some(ProgramRole::Assists),
        Some(category) => Some(ProgramRole::Gathers(category, targets)),
    }
}
