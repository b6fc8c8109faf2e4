//! Git's commands that only read.
//!
//! Git takes abbreviations of its flags, so only whole names count. A flag's value, if it is a
//! word of its own, passes as an operand, which can do no harm here.

/// For `diff`, `log` and `show`. `--output`, `--ext-diff` and `--textconv` are not among them.
const HISTORY: &str = "abbrev abbrev-commit after all ancestry-path author before boundary branches cached check \
    cherry cherry-mark cherry-pick color color-words committer compact-summary date date-order decorate \
    diff-filter dirstat exit-code extended-regexp find-copies find-renames first-parent fixed-strings follow \
    format full-history function-context graph grep ignore-all-space ignore-blank-lines ignore-space-change \
    invert-grep left-right max-count merge-base merges name-only name-status no-color no-decorate no-ext-diff \
    no-index no-merges no-patch no-prefix no-renames no-textconv no-walk not numstat oneline parents patch pretty \
    quiet raw regexp-ignore-case relative relative-date remotes reverse shortstat simplify-by-decoration since skip \
    source staged stat summary tags topo-order unified until word-diff";

/// With one of these, the operands of `branch` choose what to list.
const LISTING: [&str; 6] =
    ["--list", "--contains", "--no-contains", "--merged", "--no-merged", "--points-at"];

/// A subcommand's letters, those that take the rest of their word as a value, and its long flags.
fn flags(subcommand: &str) -> Option<(&'static str, &'static str, &'static str)> {
    Some(match subcommand {
        "status" => (
            "sbvz",
            "u",
            "ahead-behind branch ignore-submodules ignored long no-renames porcelain short show-stash \
             untracked-files verbose",
        ),
        "diff" | "log" | "show" => ("0123456789abcEFimpRsuwWz", "CGLMnSU", HISTORY),
        "blame" => ("beflnpstw", "CLM", "abbrev date line-porcelain porcelain show-email since"),
        "grep" => (
            "acEFGhHiIlLnoPqrvwW0123456789",
            "ABCe",
            "all-match and break cached count extended-regexp files-with-matches fixed-strings full-name heading \
             ignore-case invert-match line-number name-only no-color not or perl-regexp untracked word-regexp",
        ),
        "ls-files" => (
            "cdimostuvz",
            "",
            "cached deleted directory eol error-unmatch exclude-standard full-name ignored modified others stage \
             unmerged",
        ),
        "rev-parse" => (
            "q",
            "",
            "abbrev-ref absolute-git-dir git-common-dir git-dir git-path is-bare-repository is-inside-work-tree \
             path-format quiet short show-cdup show-prefix show-toplevel symbolic symbolic-full-name verify",
        ),
        "branch" => (
            "arv",
            "",
            "all color contains format list merged no-color no-contains no-merged points-at remotes show-current \
             sort verbose",
        ),
        _ => return None,
    })
}

/// The subcommand, if `git` with these arguments only reads.
pub(super) fn reading_subcommand(mut arguments: &[String]) -> Option<&str> {
    let (subcommand, arguments) = loop {
        let (first, rest) = arguments.split_first()?;
        arguments = match first.as_str() {
            "--no-pager" | "-P" | "--no-optional-locks" => rest,
            "-C" => rest.get(1..)?,
            subcommand => break (subcommand, rest),
        };
    };
    let (letters, valued, long) = flags(subcommand)?;
    let lists = |word: &String| LISTING.contains(&word.split('=').next().unwrap_or_default());
    let takes_operands =
        subcommand != "branch" || arguments.iter().take_while(|word| *word != "--").any(lists);
    // Words after `--` are checked too: it may itself be the value of the flag before it.
    let is_harmless = |word: &String| match (word.strip_prefix("--"), word.strip_prefix('-')) {
        (Some(""), _) => takes_operands,
        (Some(flag), _) => {
            let (name, has_value) =
                flag.split_once('=').map_or((flag, false), |pair| (pair.0, true));
            // These would take a following `--list` as their value.
            let needs_value = subcommand == "branch" && matches!(name, "format" | "sort");
            long.split_ascii_whitespace().any(|known| known == name) && (has_value || !needs_value)
        }
        (None, Some(short)) => {
            short.chars().take_while(|c| !valued.contains(*c)).all(|c| letters.contains(c))
        }
        (None, None) => takes_operands,
    };
    arguments.iter().all(is_harmless).then_some(subcommand)
}
