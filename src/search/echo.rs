//! Recognises an agent's own use of `toolfold search`, which only repeats other conversations.

/// Whether a script does nothing but search or list conversations or read a turn of one, and trim what that prints.
pub fn is_a_search(script: &str) -> bool {
    if !script.contains("toolfold") {
        return false;
    }
    let mut commands = Vec::new();
    for line in script.lines() {
        let Some(words) = shlex::split(line) else { return false };
        let ends = |word: &String| ["&&", "||", "&"].contains(&&**word) || word.ends_with(';');
        commands.extend(words.split_inclusive(ends).map(<[String]>::to_vec));
    }
    let searches = |words: &[String]| match words {
        [program, command, ..] => {
            program
                .rsplit(['/', '\\'])
                .next()
                .is_some_and(|it| it.trim_end_matches(".exe") == "toolfold")
                && match command.trim_end_matches(';') {
                    "search" | "list" => true,
                    "print" | "summary" => words.iter().any(|word| word.starts_with("--turn")),
                    _ => false,
                }
        }
        _ => false,
    };
    let adds_nothing =
        |words: &[String]| words.first().is_none_or(|it| ["cd", "echo", "true"].contains(&&**it));
    commands.iter().any(|words| searches(words))
        && commands.iter().all(|words| searches(words) || adds_nothing(words))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_script_that_also_does_something_else_is_no_search() {
        let searches = [
            "toolfold search pool",
            "toolfold print 0199a3f2 --turn 3 | head -c 8000",
            "cd shop && ~/bin/toolfold search --json 'a b' 2>&1 | head -20",
            "toolfold list --all; toolfold search x || true",
        ];
        let others =
            ["toolfold search x; make", "grep 'toolfold search' a", "toolfold diff", "cd toolfold"];
        assert_eq!(searches.map(is_a_search), [true; 4]);
        assert_eq!(others.map(is_a_search), [false; 4]);
    }
}
