//! Whether one program prints a file, and what it does with one that is piped into it. In doubt, it
//! prints. `flow` then follows that text through the script.

use super::{
    invocation::{CommandKind, Invocation, ScriptPlace, program_name},
    lexer::PipelineStage,
    tools::{self, ToolRole},
};

/// Programs that print only with one of these flags.
#[rustfmt::skip]
const PRINTING_FLAGS: &[(&str, &str)] = &[
    ("git log, git whatchanged, git reflog, git diff-tree, git diff-index, git diff-files, \
        git stash list, hg log, jj log", "-p, -u, -U, -L, --patch, --unified, --cc, --word-diff, \
        --color-words, --patch-with-stat"),
    ("git format-patch", "--stdout"), ("git status", "-v, --verbose"), ("git config", "-l, --list"),
    ("perl, ruby", "-n, -p"), ("unzip", "-p, -c"), ("tar, bsdtar", "-O, --to-stdout"),
    ("gzip, gunzip, bzip2, bunzip2, xz, unxz, zstd", "-c, --stdout"),
    ("gpg, sops, age", "-d, --decrypt"), ("openssl", "-in"), ("pwsh, powershell", "-EncodedCommand"),
];

/// Flags with which a printer gives only names, counts or its exit code.
#[rustfmt::skip]
const QUIET_FLAGS: &[(&str, &str)] = &[
    ("grep, egrep, fgrep, zgrep, git grep", "-l, -L, -c, -q, --files-with-matches, --files-without-match, \
        --name-only, --count, --quiet"),
    ("rg", "-l, -c, -q, --files, --files-with-matches, --files-without-match, --count, --quiet"),
    ("git diff, git show, git stash show, gh pr diff", "--stat, --shortstat, --numstat, --name-only, \
        --name-status, --quiet, --no-patch, -s"),
    ("git cat-file", "-t, -s, -e"), ("diff", "-q, --brief"),
];
/// The letters that can stand beside a quiet flag in one word. Any other may begin a value.
const SWITCHES: &str = "rRinlLcqswvxEFPIHh";
/// Flags that bring a patch back.
const PATCH_FLAGS: &str = "-p, -u, -U, --patch, --unified";

/// Filters whose first operand is their pattern or program, unless a flag gives that.
const TAKES_PATTERN: &str = "grep, egrep, fgrep, zgrep, ugrep, rg, ag, ack, sed, gsed, awk, gawk, mawk, \
    nawk, jq, gojq, jaq, yq, perl, ruby, select-string, sls, findstr";
const PATTERN_FLAGS: &str = "-e, --regexp, --expression";
/// Other flags of filters whose value is no file, once for each word that they take.
#[rustfmt::skip]
const VALUE_FLAGS: &[(&str, &str)] = &[
    ("cut, paste", "-d, -f, -c"), ("sort", "-t, -k"), ("column", "-s"), ("iconv", "-f, -t"),
    ("awk, gawk, mawk, nawk", "-F, -v"), ("jq, gojq, jaq", "--arg, --arg, --argjson, --argjson"),
    ("grep, egrep, rg", "--color"),
];
/// Filters that are never given a file by name.
const NEVER_OPENS: &str = "tr, envsubst, select-object, select, out-string";
/// Printers that go to the files whatever is piped into them.
const ALWAYS_OPENS: &str = "git, gh, hg, svn, jj, get-content, gc, unzip, tar, docker, kubectl";

/// Beside checks, scripts and what changes files: programs whose output is not their input.
const CONSUMERS: &str = "wc, md5, md5sum, shasum, sha1sum, sha256sum, sha512sum, cksum, measure-object, \
    psql, mysql, sqlite3, mongosh, redis-cli, pbcopy, xclip, wl-copy, clip, git, gh, curl, kubectl, go, \
    cargo, java, dotnet";
const ECHOES: &str = "echo, printf, print, write-host, write-output";
const SHOWS_VARIABLES: &str = "env, printenv, set, export, declare";
const READS_INTO_VARIABLE: &str = "read, mapfile, readarray";
/// Beside wrappers and shells: words after which a command can begin, at a place that we do not know.
const CARRIERS: &str = "ssh, exec, run, shell, -exec, -execdir, -ok, -x, -X, --exec, foreach, parallel, \
    watch, eval, su, runuser, chroot, nsenter, flock, strace, command, builtin, busybox, wsl, cmd, \
    fish, ksh, nu, nix-shell, script, invoke-expression, iex, --, !, {, =";
const OUTPUT_DEVICES: &str = "/dev/stdout, /dev/stderr, /dev/tty, /dev/fd/1, /dev/fd/2, -";

/// A program, with its words in their order.
#[derive(Clone, Copy)]
pub(super) struct PrintingCommand<'a> {
    pub invocation: &'a Invocation,
    pub words: &'a [String],
}

pub(super) fn is_output_device(path: &str) -> bool {
    tools::is_listed(OUTPUT_DEVICES, path)
}

impl<'a> PrintingCommand<'a> {
    /// Whether it reads a file itself and prints it. `stage` is where it stands.
    pub fn prints_file(self, stage: &PipelineStage, is_piped_into: bool) -> bool {
        let has_input_file = stage.input_file.is_some();
        if self.is_printer() {
            let is_fed = is_piped_into || !stage.here_document.is_empty();
            let expands = stage.here_document.contains("$(") && self.is_in("cat");
            return !self.is_quiet() && (has_input_file || expands || self.opens_file(is_fed));
        }
        let passes_input_on = self.invocation.kind == CommandKind::Preparation
            || self.is_in("xargs")
            || self.has_word("xargs");
        let copies_out =
            self.has_word("cp") && self.words.last().is_some_and(|to| is_output_device(to));
        let is_other = self.invocation.kind == CommandKind::Other;
        // As in `gsutil cat URL`.
        let has_cat = self.words.iter().rev().skip(1).any(|word| word == "cat" || word == "-cat");
        let names_file = self.words.iter().any(|word| word.starts_with("file://"));
        (has_input_file && passes_input_on && !self.consumes_input())
            || copies_out
            || (is_other && (has_cat || (names_file && self.is_in("curl, wget"))))
            || stage.text.contains("File]::Read")
    }

    /// Whether what is piped into it does not come out again.
    pub fn consumes_input(self) -> bool {
        match self.invocation.kind {
            _ if self.is_printer() => self.is_quiet(),
            CommandKind::Check(_) | CommandKind::Delivery(_) | CommandKind::Script => true,
            _ => self.invocation.changes_files || self.is_in(CONSUMERS),
        }
    }

    /// Whether its output holds what its substitutions print.
    pub fn echoes(self) -> bool {
        self.is_in(ECHOES) || self.is_printer() || self.invocation.program.starts_with('$')
    }

    /// Whether it puts a file's text into variables.
    pub fn loads_file(self, stage: &PipelineStage) -> bool {
        let is_settings = |path: &String| path.contains(".env");
        (self.is_in(READS_INTO_VARIABLE) && stage.input_file.is_some())
            || (self.is_in("source, .") && self.invocation.operands.iter().any(is_settings))
    }

    /// Whether it prints the value of a variable. An exit code is none.
    pub fn shows_variable(self) -> bool {
        let names_variable = |word: &String| {
            let mut names = word.split('$').skip(1).map(|rest| rest.trim_start_matches('{'));
            names.any(|name| {
                name.starts_with(|c: char| c.is_alphabetic() || c == '_')
                    && !name.starts_with("PIPESTATUS")
            })
        };
        let lists_all = self.is_in(SHOWS_VARIABLES) && self.words.len() == 1;
        lists_all
            || self.is_in("printenv")
            || (self.is_in(ECHOES) && self.words.iter().any(names_variable))
    }

    /// The words among which a command of its own may stand: that of `ssh`, of `find -exec`, of a
    /// function, or of a wrapper with a flag that we do not know.
    pub fn carried_words(self) -> &'a [String] {
        let carries = |(at, word): (usize, &String)| {
            let role = (at == 0).then(|| tools::tool(&program_name(word))).flatten();
            tools::is_listed(CARRIERS, word)
                || (at == 0 && tools::is_listed(CARRIERS, &self.invocation.program))
                || matches!(role, Some((_, ToolRole::Wraps(_) | ToolRole::Shell)))
        };
        let is_task = self.invocation.relays() && !self.is_in("sh, bash, zsh, pwsh, powershell");
        let is_open = matches!(self.invocation.kind, CommandKind::Other | CommandKind::Script);
        // Inline code is no shell's, and its output is that of a script.
        let is_code =
            matches!(tools::tool(&self.invocation.program), Some((_, ToolRole::Interprets)));
        let only_looks_up = self.is_in("command") && self.has_flag("-v, -V");
        match self.words.iter().enumerate().position(carries) {
            Some(at) if is_open && !is_task && !is_code && !only_looks_up => &self.words[at + 1..],
            _ => &[],
        }
    }

    /// Whether a printer begins at one of its carried words, and is given a file.
    pub fn carries_printer(self, stage: &PipelineStage, is_piped_into: bool) -> bool {
        /// Later words of the inner command change nothing.
        const MOST_WORDS: usize = 32;
        let carried = self.carried_words();
        let is_tool = |at: &usize| tools::tool(&program_name(&carried[*at])).is_some();
        (0..carried.len()).filter(is_tool).any(|at| {
            let words = &carried[at..carried.len().min(at + MOST_WORDS)];
            let inner = PrintingCommand {
                invocation: &Invocation::of(words, "", ScriptPlace::default()),
                words,
            };
            let is_given_files = self.has_word("xargs") || self.is_in("parallel");
            inner.is_printer() && inner.prints_file(stage, is_piped_into && !is_given_files)
        })
    }

    /// The files that a printer is given by name.
    pub fn files(self) -> Vec<&'a str> {
        if self.is_in(NEVER_OPENS) {
            return Vec::new();
        }
        let value_flags = VALUE_FLAGS.iter().find(|(programs, _)| self.is_in(programs));
        let mut awaits_pattern = self.is_in(TAKES_PATTERN);
        let (mut files, mut words) = (Vec::new(), self.arguments().iter());
        while let Some(word) = words.next() {
            if self.is_in(TAKES_PATTERN)
                && tools::is_listed(PATTERN_FLAGS, word)
                && !self.is_in("jq")
            {
                awaits_pattern = false;
                words.next();
            } else if word.starts_with('-') {
                let values = value_flags.into_iter().flat_map(|(_, flags)| tools::items(flags));
                values.filter(|flag| flag == word).for_each(|_| _ = words.next());
            } else if word.parse::<i64>().is_err() && !std::mem::take(&mut awaits_pattern) {
                files.push(word.as_str());
            }
        }
        files
    }

    fn opens_file(self, is_fed: bool) -> bool {
        let recurses = self.is_in("grep, egrep, fgrep") && self.has_flag("-r, -R, --recursive");
        !self.is_in(NEVER_OPENS)
            && (!is_fed
                || self.is_in(ALWAYS_OPENS)
                || self.has_word("xargs")
                || recurses
                || !self.files().is_empty())
    }

    fn is_printer(self) -> bool {
        let has_printing_flag = |&(names, flags): &(&'static str, &'static str)| {
            self.is_in(names) && self.has_flag(flags)
        };
        let edits_in_place = self.is_in("perl, ruby") && self.invocation.changes_files;
        self.invocation.kind == CommandKind::Printer
            || (!edits_in_place && PRINTING_FLAGS.iter().any(has_printing_flag))
    }

    fn is_quiet(self) -> bool {
        let quiet = QUIET_FLAGS.iter().find(|(names, _)| self.is_in(names));
        let is_quiet_flag = |word: &str| {
            let is_plain = word.starts_with("--")
                || word.chars().skip(1).all(|c| SWITCHES.contains(c) || word.len() == 2);
            word == "--version"
                || (is_plain && quiet.is_some_and(|(_, flags)| is_among(word, flags)))
        };
        let shows_blob = self.invocation.is("git show")
            && self.invocation.operands.iter().any(|operand| operand.contains(':'));
        self.flags().any(is_quiet_flag)
            && !shows_blob
            && !(self.is_in("git") && self.has_flag(PATCH_FLAGS))
    }

    /// Whether the list has its program, or its program with its subcommand.
    fn is_in(self, list: &'static str) -> bool {
        let Invocation { program, names, .. } = self.invocation;
        names.iter().chain([program]).any(|name| tools::is_listed(list, name))
    }

    fn has_word(self, wanted: &str) -> bool {
        self.words.iter().any(|word| word == wanted)
    }

    fn has_flag(self, list: &'static str) -> bool {
        self.flags().any(|word| is_among(word, list))
    }

    /// Its own flags. A pattern can look like one.
    fn flags(self) -> impl Iterator<Item = &'a str> {
        let arguments = self.arguments();
        // What follows a script's name is the script's.
        let stops_early = self.is_in("perl, ruby");
        let is_pattern =
            move |at: usize| at > 0 && tools::is_listed(PATTERN_FLAGS, &arguments[at - 1]);
        (arguments.iter().enumerate())
            .take_while(move |(_, word)| *word != "--" && (!stops_early || word.starts_with('-')))
            .filter(move |(at, word)| word.starts_with('-') && !is_pattern(*at))
            .map(|(_, word)| word.as_str())
    }

    /// The words after its wrappers, its name and its subcommand.
    fn arguments(self) -> &'a [String] {
        let name = self.words.iter().position(|word| program_name(word) == self.invocation.program);
        let rest = &self.words[name.map_or(self.words.len(), |at| at + 1)..];
        let subcommand = self.invocation.names.first().and_then(|name| name.rsplit_once(' '));
        let end = subcommand.and_then(|(_, last)| rest.iter().position(|word| word == last));
        &rest[end.map_or(0, |at| at + 1)..]
    }
}

/// Whether `word` is one of the flags, has a value attached to one, or holds the letter of one.
fn is_among(word: &str, flags: &'static str) -> bool {
    let letters =
        word.strip_prefix('-').filter(|rest| !rest.starts_with(['-', 'M', 'I', 'S', 'G']));
    tools::items(flags).any(|flag| {
        word.split('=').next() == Some(flag)
            || (flag.len() == 2 && letters.is_some_and(|letters| letters.contains(&flag[1..])))
    })
}

#[cfg(test)]
mod tests {
    use crate::script::flow::programs;

    fn prints(script: &str) -> bool {
        programs(script, <_>::default()).iter().any(|program| program.prints_file)
    }

    /// One script a line, with `⏎` for a line break within it.
    fn scripts(list: &str) -> impl Iterator<Item = String> {
        list.lines().filter(|line| !line.is_empty()).map(|line| line.replace('⏎', "\n"))
    }

    #[test]
    fn a_file_is_followed_into_the_output_however_it_gets_there() {
        let missed = scripts(include_str!("printing/prints.txt")).filter(|script| !prints(script));
        assert_eq!(missed.collect::<Vec<_>>(), [""; 0]);
    }

    #[test]
    fn filters_and_files_that_go_elsewhere_print_no_file() {
        let blamed =
            scripts(include_str!("printing/prints_none.txt")).filter(|script| prints(script));
        assert_eq!(blamed.collect::<Vec<_>>(), [""; 0]);
    }

    #[test]
    fn a_script_that_is_not_read_whole_may_print_a_file() {
        assert!(prints(&format!("{}cat .env", "true; ".repeat(300))));
        assert!(prints(&format!("{}cat .env{}", "( ".repeat(40), " )".repeat(40))));
        assert!(prints(&format!("{}cat .env{}", "ssh a $(b ".repeat(40), ")".repeat(40))));
        assert!(prints(&format!("{}head .env", "env ".repeat(20))));
    }
}
