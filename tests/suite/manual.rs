//! The examples in the manual are true: each `console` block is run in a fresh `scripts/sample`.
//!
//! In a block, a line that begins with `$ ` is a command, and the rest is what the commands write to a
//! pipe. A block that opens with `console 80x12 KEYS…` has one command, and shows a terminal of that size
//! after the keys: `Enter`, `Tab`, `Space` or text. `INSTA_UPDATE=always` writes what was seen into the pages.

use std::{
    env, fs,
    ops::Range,
    path::Path,
    thread,
    time::{Duration, Instant},
};

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};
use regex::Regex;

use crate::{
    program::{BINARY, Home, finish, fixture},
    terminal::{Terminal, eventually},
};

/// When a page is rewritten, a screen counts as complete once it has not changed for this long.
const REST: Duration = Duration::from_secs(3);

struct Example<'a> {
    /// The words after `console`.
    options: Vec<&'a str>,
    text: &'a str,
    place: Range<usize>,
}

fn is_rewriting() -> bool {
    env::var("INSTA_UPDATE").is_ok_and(|value| value == "always")
}

fn examples(page: &str) -> impl Iterator<Item = Example<'_>> {
    Parser::new(page).into_offset_iter().filter_map(|(event, block)| {
        let Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))) = event else { return None };
        let (opening, rest) = page[block.clone()].split_once('\n')?;
        let options = opening.trim_start_matches('`').strip_prefix("console")?;
        let (start, text) = (block.start + opening.len() + 1, rest.trim_end_matches('`'));
        let options = options.split_whitespace().collect();
        Some(Example { options, text, place: start..start + text.len() })
    })
}

impl Example<'_> {
    fn commands(&self) -> impl Iterator<Item = &str> {
        self.text.lines().filter_map(|line| line.strip_prefix("$ "))
    }

    /// The block as it should read.
    fn run(&self) -> String {
        assert!(self.commands().next().is_some(), "no command in\n{}", self.text);
        match &self.options[..] {
            [] => self.through_pipe(),
            [size, keys @ ..] => self.on_screen(size, keys),
        }
    }

    fn through_pipe(&self) -> String {
        // The echo of a command keeps the exit status of the one before, for `echo $?`.
        let mut script = "exec 2>&1; show() { printf '$ %s\\n' \"$2\"; return $1; }\n".to_owned();
        for command in self.commands() {
            script += &format!("show $? {}\n{command}\n", shlex::try_quote(command).unwrap());
        }
        let home = Home::new();
        let output = finish(home.command("env").args(in_sample(&home, &script)), b"");
        assert_eq!(output.stderr, "");
        steady(&home, &output.stdout)
    }

    fn on_screen(&self, size: &str, keys: &[&str]) -> String {
        let (columns, rows) = size.split_once('x').expect("a size such as 80x12");
        let (home, command) = (Home::new(), self.commands().next().unwrap());
        let arguments = in_sample(&home, command);
        let words: Vec<&str> =
            ["env"].into_iter().chain(arguments.iter().map(|it| &**it)).collect();
        let mut terminal =
            Terminal::start_sized(&home, &words, columns.parse().unwrap(), rows.parse().unwrap());
        // Keys wait until the viewer has its first screen and has read the whole log.
        let is_ready = |screen: String| screen.contains("? help") && !screen.contains("indexing");
        let can_press = keys.is_empty() || eventually(|| is_ready(terminal.screen()));
        assert!(can_press, "{command} shows only\n{}", terminal.screen());
        for key in keys {
            terminal.press(match *key {
                "Enter" => "\r",
                "Tab" => "\t",
                "Space" => " ",
                text => text,
            });
        }
        let seen = || steady(&home, &format!("$ {command}\n{}\n", terminal.screen().trim_end()));
        let (mut last, mut since) = (seen(), Instant::now());
        eventually(|| {
            let now = seen();
            if now != last {
                (last, since) = (now, Instant::now());
            }
            let is_at_rest = last.lines().count() > 2 && since.elapsed() > REST;
            last == self.text || (is_rewriting() && is_at_rest)
        });
        last
    }
}

/// The arguments with which `env` runs a script in the sample.
fn in_sample(home: &Home, script: &str) -> [String; 6] {
    [
        format!("PATH={}:/usr/bin:/bin", Path::new(BINARY).parent().unwrap().display()),
        format!("TMPDIR={}", home.path().display()),
        fixture("../scripts/sample").display().to_string(),
        "sh".to_owned(),
        "-c".to_owned(),
        script.to_owned(),
    ]
}

/// Calls the sample's folder `/home/dev`, also where an agent has made a name of its path.
fn steady(home: &Home, output: &str) -> String {
    let path = home.path().display().to_string();
    let name = path.replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    let [as_path, as_name] = [regex::escape(&path) + r"/tmp\.\w+", name + r"-tmp-\w+"]
        .map(|pattern| Regex::new(&pattern).unwrap());
    let output = as_path.replace_all(output, "/home/dev");
    let output = as_name.replace_all(&output, "-home-dev");
    output.lines().map(|line| format!("{}\n", line.trim_end())).collect()
}

/// What is wrong with the page's examples.
fn check(path: &Path) -> Vec<String> {
    let page = fs::read_to_string(path).unwrap();
    let (mut rewritten, mut faults) = (page.clone(), Vec::new());
    for example in examples(&page).collect::<Vec<_>>().into_iter().rev() {
        let seen = example.run();
        if seen != example.text {
            faults.push(format!("{} shows\n{}but it is\n{seen}", path.display(), example.text));
            rewritten.replace_range(example.place, &seen);
        }
    }
    if is_rewriting() && !faults.is_empty() {
        fs::write(path, rewritten).unwrap();
        return Vec::new();
    }
    faults
}

#[test]
fn every_example_shows_what_its_commands_print() {
    let docs = fs::read_dir(fixture("../docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = docs.filter(|path| path.extension().is_some_and(|it| it == "md"));
    let pages: Vec<_> = pages.chain([fixture("../README.md")]).collect();
    let faults: Vec<String> = thread::scope(|scope| {
        let checks: Vec<_> = pages.iter().map(|page| scope.spawn(|| check(page))).collect();
        checks.into_iter().flat_map(|check| check.join().unwrap()).collect()
    });
    assert!(faults.is_empty(), "{}\nINSTA_UPDATE=always rewrites them.", faults.join("\n"));
}

#[test]
fn an_example_that_is_out_of_date_is_noticed() {
    let page = "```console\n$ toolfold --width 1 2>/dev/null\n$ echo $?\n0\n```\n```sh\nls\n```\n";
    let [example] = &examples(page).collect::<Vec<_>>()[..] else { panic!("not one example") };
    assert_eq!(&page[example.place.clone()], example.text);
    assert_eq!(example.run(), example.text.replace('0', "2"));
}

#[test]
fn the_librarys_first_example_is_the_one_that_its_crate_runs_as_a_test() {
    let [page, readme] = ["../docs/library.md", "../crates/core/README.md"]
        .map(|path| fs::read_to_string(fixture(path)).unwrap());
    let example = page.split("```").nth(1).unwrap();
    assert!(example.starts_with("rust\n") && readme.contains(example), "{example}");
}
