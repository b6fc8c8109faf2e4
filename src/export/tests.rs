//! Each format, read back by a parser that is not ours.

use html5gum::{DefaultEmitter, Token, Tokenizer};
use proptest::{prelude::*, sample::select, test_runner::RngSeed};
use serde_json::Value;
use toolfold_core::{
    Call, Diff, Event, Status,
    internal::{Report, Scope},
};

use super::{ExportFormat, Masker};

const FORMATS: [ExportFormat; 3] = [ExportFormat::Markdown, ExportFormat::Html, ExportFormat::Json];

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "\n", "\n", "\n\n", " ", "    ", "word", "é日", "`", "``", "```", "````", "~~~", "~~", "*", "**", "_", "\\", "|", "!", "[", "]",
    "(", ")", "- ", "1. ", "2) ", "> ", "# ", "---", "===", "[ ] ", "a|b\n-|-\n", "&", "&lt;", "&#10;", "&#27;", "&#96;", "\"", "'",
    "<", ">", "<!--", "-->", "<![CDATA[", "<br>", "<details>", "</details>", "</summary>", "</pre>", "</code>", "</div>", "</title>",
    "<script>alert(1)</script>", "<style>", "<img src=//e.test/i onerror=x>", "<iframe src=//e.test>", "![i](https://e.test/i)",
    "![r]", "\n[r]: https://e.test/r\n", "[l](https://e.test/`l)", "[j](javascript:x)", "[j](JaVa&#9;Script:x)", "<javascript:x>",
    "[d](data:text/html,x)", "[p](//e.test)", "https://e.test/", "www.e.test/", "<a@e.test>", "```mermaid\n", "$", ":",
];

const ELEMENTS: &str = "html head meta title style body header nav main section div p pre code h1 h2 h3 \
    h4 h5 h6 a b span strong em del ins mark ul ol li input blockquote details summary hr br table \
    thead tbody tr th td time";
const ATTRIBUTES: &str = "lang charset http-equiv content name id class href style open data-n start \
    type checked disabled align aria-label title datetime";

fn report(events: &[Event]) -> Report {
    let mut digest = ExportFormat::Html.digest(Scope::Whole);
    digest.apply(Event::Directory("/home/ada/shop".to_owned()));
    events.iter().cloned().for_each(|event| digest.apply(event));
    digest.finish().unwrap()
}

fn export(format: ExportFormat, events: &[Event]) -> String {
    let (report, mut out) = (report(events), Vec::new());
    super::write(format, &report, &mut Masker::new("", &report.directory), &mut out).unwrap();
    String::from_utf8(out).unwrap()
}

fn as_on_github(markdown: &str) -> String {
    let mut options = comrak::Options::default();
    let extension = &mut options.extension;
    (extension.table, extension.autolink) = (true, true);
    (extension.strikethrough, extension.tasklist) = (true, true);
    options.render.r#unsafe = true;
    comrak::markdown_to_html(markdown, &options)
}

/// Each text of a page with the elements around it, once all elements have proved harmless.
fn texts(html: &str) -> Vec<(String, String)> {
    let (mut open, mut texts) = (Vec::new(), Vec::new());
    let string = |bytes: &[u8]| String::from_utf8(bytes.to_vec()).unwrap();
    let mut emitter = DefaultEmitter::default();
    emitter.naively_switch_states(true);
    for token in Tokenizer::new_with_emitter(html, emitter).flatten() {
        match token {
            Token::StartTag(tag) => {
                let name = string(&tag.name);
                assert!(ELEMENTS.split(' ').any(|known| known == name), "{name} in {html}");
                let is_of_head = matches!(&*name, "meta" | "style" | "title");
                assert_eq!(is_of_head, open.last().is_some_and(|last| last == "head"), "{html}");
                for (key, value) in &tag.attributes {
                    let (key, value) = (string(key), string(value));
                    assert!(ATTRIBUTES.split(' ').any(|known| known == key), "{key} in {html}");
                    let starts = ["#", "http://", "https://", "mailto:"];
                    let is_harmless = starts.iter().any(|start| value.starts_with(start));
                    assert!(key != "href" || is_harmless, "{value} in {html}");
                    assert_ne!(value, "language-mermaid");
                }
                if !matches!(&*name, "meta" | "hr" | "br" | "input") {
                    open.push(name);
                }
            }
            Token::EndTag(tag) => assert_eq!(open.pop(), Some(string(&tag.name)), "{html}"),
            Token::String(text) => texts.push((open.join(" "), string(&text))),
            Token::Doctype(_) => {}
            other => panic!("{other:?} in {html}"),
        }
    }
    assert!(open.is_empty(), "{html}");
    texts
}

fn squeezed<'a>(texts: impl IntoIterator<Item = &'a str>) -> String {
    texts.into_iter().flat_map(str::split_whitespace).collect()
}

fn shell(id: &str, command: &str, output: &str) -> Call {
    Call::new(id).name("Shell").subject(command).status(Status::Succeeded).output(output)
}

/// `text` in every place that an agent can fill. A number before it tells which.
fn everywhere(text: &str) -> Vec<Event> {
    let at = |number: usize| format!("@{number}{text}.");
    let edit = Call::new("e").name("Edit").status(Status::Succeeded);
    let agent = Call::new("a").name("Agent").subject(text);
    let within = |event: Event| Event::Within("a".to_owned(), Box::new(event));
    vec![
        Event::Model(text.to_owned()),
        Event::Prompt(at(0)),
        Event::Thought(text.to_owned()),
        Event::Text(text.to_owned()),
        shell("s", &at(1), text).exit_code(1).reason(text).label(text).into(),
        shell("o", "make", &at(2)).exit_code(1).into(),
        edit.diff(Diff::between(text, "old\n", at(3))).into(),
        Call::new("r").name("Grep").target(text).status(Status::Succeeded).into(),
        Call::new("m").name(text).status(Status::Succeeded).output(text.repeat(60)).into(),
        Event::Plan(vec![toolfold_core::Step::pending(text)]),
        agent.clone().status(Status::Running).into(),
        within(shell("i", "ls", &at(4)).into()),
        agent.status(Status::Succeeded).answer(text).into(),
        Event::Notice(at(5)),
        Event::Error(at(6)),
        Event::Text(text.to_owned()),
        Event::Interjection("Last words".to_owned()),
    ]
}

fn foreign_text() -> impl Strategy<Value = String> {
    prop::collection::vec(select(PIECES), 1..14).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn foreign_text_is_still_text_when_a_document_is_parsed_back(text in foreign_text()) {
        let events = everywhere(&text);
        let pages = [
            (as_on_github(&export(ExportFormat::Markdown, &events)), "blockquote p"),
            (export(ExportFormat::Html, &events), "html body main section details div div div pre"),
        ];
        for (page, place_of_prompt) in pages {
            prop_assert!(!page.contains(|c: char| c.is_control() && c != '\n'));
            let texts = texts(&page);
            let all = squeezed(texts.iter().map(|(_, text)| text.as_str()));
            for number in [0, 1, 2, 4, 5, 6] {
                let expected = format!("@{number}{}.", squeezed([&*text]));
                prop_assert!(all.contains(&expected), "{expected} in {page}");
            }
            for line in format!("@3{text}.").lines() {
                prop_assert!(all.contains(&squeezed([line])), "{line} in {page}");
            }
            let last = texts.iter().find(|(_, text)| text.trim() == "Last words");
            prop_assert_eq!(last.map(|(anchor, _)| anchor.as_str()), Some(place_of_prompt));
        }
    }

    #[test]
    fn foreign_text_is_still_text_in_a_brief_export(text in foreign_text()) {
        let texts = texts(&as_on_github(&brief(&everywhere(&text))));
        let all = squeezed(texts.iter().map(|(_, text)| text.as_str()));
        let expected = format!("@0{}.", squeezed([&*text]));
        prop_assert!(all.contains(&expected), "{expected} in {all}");
    }

    #[test]
    fn a_message_has_the_same_words_in_both_documents(text in foreign_text()) {
        let events = [Event::Text(text), Event::Interjection("Last words".to_owned())];
        let words = |page: &str| {
            let texts = texts(page);
            let all = squeezed(texts.iter().map(|(_, text)| text.as_str()));
            // Emphasis can fall apart.
            let message = all.rsplit("Turn1").next().and_then(|rest| rest.split("Lastwords").next());
            message.map(|message| message.replace(['*', '~'], ""))
        };
        let markdown = export(ExportFormat::Markdown, &events);
        prop_assert_eq!(words(&as_on_github(&markdown)), words(&export(ExportFormat::Html, &events)), "{}", markdown);
    }

    #[test]
    fn foreign_text_comes_back_from_json_as_it_was(text in foreign_text()) {
        let json = export(ExportFormat::Json, &everywhere(&text));
        let lines: Vec<Value> = json.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        for (field, number) in [("text", 0), ("subject", 1), ("result", 2), ("result", 4), ("text", 6)] {
            prop_assert!(lines.iter().any(|line| line[field] == format!("@{number}{text}.")), "{json}");
        }
    }
}

#[test]
fn no_run_of_backticks_and_no_depth_of_lists_lets_a_text_out_of_its_fence() {
    let image = "\n\n<img src=x>\n\n";
    let runs = ["`".repeat(300), format!("{}\n{}", "`".repeat(300), "~".repeat(300))];
    for run in runs {
        let markdown = export(ExportFormat::Markdown, &[shell("s", "ls", &(run + image)).into()]);
        assert!(texts(&as_on_github(&markdown)).iter().any(|(_, text)| text.contains("<img")));
    }
    let deep = format!("{}```\n{}<img src=x>", "- ".repeat(120), "  ".repeat(120));
    let markdown = export(ExportFormat::Markdown, &[Event::Text(deep)]);
    assert!(texts(&as_on_github(&markdown)).iter().any(|(_, text)| text.contains("<img")));
}

#[test]
fn what_was_only_read_is_in_no_document_however_its_call_ended() {
    let read = |id: &str| Call::new(id).name("ReadFile").target(".env").output("error: PRIVATE");
    let cat = |id: &str, command: &str, output: &str| {
        shell(id, command, output).category(toolfold_core::Category::Read).target(".env")
    };
    let whole_file = "@@ -1,6 +1,6 @@\n-a\n+b\n c\n d\n e\n f\n PRIVATE\n";
    let agent = Call::new("a").name("Agent").subject("Look");
    let events = [
        read("folded").status(Status::Succeeded).into(),
        read("beside a failure").response("1").status(Status::Succeeded).into(),
        cat("1", "cat .env b", "error: PRIVATE\ncat: b: No such file")
            .response("1")
            .exit_code(1)
            .into(),
        cat("2", "cat .env && grep x b", "PRIVATE").exit_code(1).into(),
        read("stopped").status(Status::Cancelled).into(),
        Call::new("e")
            .name("Edit")
            .status(Status::Succeeded)
            .diff(Diff::patch("a", whole_file))
            .into(),
        agent.clone().status(Status::Running).into(),
        Event::Within("a".to_owned(), Box::new(read("inner").status(Status::Succeeded).into())),
        agent.status(Status::Succeeded).into(),
    ];
    for format in [ExportFormat::Markdown, ExportFormat::Html] {
        let document = export(format, &events);
        assert!(!document.contains("PRIVATE"), "{document}");
        assert!(document.contains("cat: b: No such file") && document.contains("1 line left out"));
    }
    assert!(export(ExportFormat::Json, &events).contains("PRIVATE"));
}

#[test]
fn of_a_command_that_prints_a_file_only_complaints_and_verdicts_are_shared() {
    let failed = "FAILED tests/test_tax.py::test_half - assert 1 == 2";
    let tool = |name: &str, subject: &str| {
        Call::new(name).name(name).subject(subject).status(Status::Succeeded).output("PRIVATE")
    };
    let events = [
        shell("1", "cat .env || echo none", "error: PRIVATE").into(),
        shell("2", "cat .env; pytest", &format!("error: PRIVATE\n{failed}")).exit_code(1).into(),
        shell("3", "cat .env; make lint", "error: PRIVATE\nOops").exit_code(2).into(),
        shell("4", "cat a b; true", "cat: PRIVATE\ncat: b: No such file").into(),
        shell("5", "cat .env", "PRIVATE").by_user().into(),
        shell("6", toolfold_core::internal::UNKNOWN_START, "PRIVATE").into(),
        tool("files.read_text_file", "path: .env").into(),
        tool("mcp_github_get_file_contents", "path: .env").into(),
        tool("desktop.start_process", "command: head .env").into(),
        tool("search.create_issue", "title: Tax").output("Created SHOP-1").into(),
        tool("files.read_file", "path: b").status(Status::Failed).output("No file b").into(),
    ];
    for format in [ExportFormat::Markdown, ExportFormat::Html] {
        let document = export(format, &events);
        assert!(!document.contains("PRIVATE"), "{document}");
        assert_eq!(document.matches("output left out").count(), 9, "{document}");
        assert_eq!(document.matches(failed).count(), 2, "{document}");
        for kept in ["Its cause is left out", "cat: b: No such file", "SHOP-1", "No file b"] {
            assert!(document.contains(kept), "{kept} in {document}");
        }
    }
}

#[test]
fn a_secret_and_the_home_directory_are_masked_wherever_they_stand() {
    let token = format!("ghp_{}", "Zq7".repeat(12));
    let mut texts = vec![format!("{token} in /home/ada/.netrc")];
    // Titles, reasons and answers are cut at some length, which must leave no half of it.
    texts.extend(
        [85, 105, 185, 285, 385, 485, 3985]
            .map(|length| format!("{}{token}", "a ".repeat(length / 2))),
    );
    texts.push(format!("ghp_\x1b[31m{}", &token[4..]));
    for text in texts {
        let mut events = everywhere(&text);
        events.pop();
        events.retain(|event| !text.contains('\x1b') || !has_diff_or_subject(event));
        events.push(shell("colours", "env", &text).into());
        for format in FORMATS {
            let document = export(format, &events);
            let leak = document.lines().find(|line| line.contains("Zq7") || line.contains("ada"));
            assert_eq!(leak, None, "{format:?}");
            assert!(document.contains("redacted"));
        }
    }
}

/// In those a control sequence is spelled out, and so is a part of the text.
fn has_diff_or_subject(event: &Event) -> bool {
    matches!(event, Event::Call(call) if !call.view().diffs().is_empty() || call.view().subject().is_some())
}

#[test]
fn every_link_within_the_page_leads_to_one_element() {
    let page = export(ExportFormat::Html, &everywhere("text"));
    let links: Vec<_> =
        page.split("href=\"#").skip(1).filter_map(|rest| rest.split('"').next()).collect();
    for wanted in ["turn-1", "file-text", "call-", "block-", "changes"] {
        assert!(links.iter().any(|link| link.starts_with(wanted)), "{wanted}");
    }
    for link in links {
        assert_eq!(page.matches(&format!(" id=\"{link}\"")).count(), 1, "{link}");
    }
}

fn edit(id: &str, diff: Diff) -> Event {
    Call::new(id).name("Edit").status(Status::Succeeded).diff(diff).into()
}

#[test]
fn ids_name_files_and_calls_whatever_comes_later_and_are_used_once() {
    let events = [
        Event::Prompt("Go".to_owned()),
        edit("toolu_01AbCdEfGh", Diff::between("src/tax é.py", "a\n", "b\n")),
        Event::Prompt("Go on".to_owned()),
        edit("one/12345678", Diff::between("cart.py", "a\n", "b\n")),
        shell("two/12345678", "make", "").into(),
    ];
    let ids = |events| {
        let page = export(ExportFormat::Html, events);
        let ids = page.split(" id=\"").filter_map(|rest| rest.split('"').next());
        ids.filter(|id| id.starts_with("file-") || id.starts_with("call-"))
            .collect::<Vec<_>>()
            .join(" ")
    };
    assert_eq!(ids(&events[..2]), "file-src/tax~20~c3~a9.py call-1-AbCdEfGh");
    assert_eq!(
        ids(&events),
        "file-cart.py file-src/tax~20~c3~a9.py call-1-AbCdEfGh call-2-12345678 call-2-12345678:2"
    );
}

#[test]
fn a_file_without_a_net_change_shows_its_edits_and_nothing_foreign() {
    let filler = "line\n".repeat(20);
    let version = |value: u8, end: &str| format!("a = {value}\n{filler}{end}");
    let events = [
        edit("1", Diff::between("tax.py", version(1, ""), version(2, ""))),
        edit("2", Diff::between("tax.py", version(2, "FOREIGN\n"), version(3, "FOREIGN\n"))),
        edit("3", Diff::excerpt("cart.py", "b = 1\n", "b = 2\n")),
    ];
    let page = export(ExportFormat::Html, &events);
    let all: String = texts(&page).into_iter().map(|(_, text)| text).collect();
    let (files, _) =
        all.split_once("Turn 1").map(|(_, rest)| rest).unwrap().split_once("Turn 1").unwrap();
    for part in
        ["Edit 1 of 2", "a = 1", "Edit 2 of 2", "a = 3", "b = 2", "something else changed it"]
    {
        assert!(files.contains(part), "{part} in {files}");
    }
    assert!(!page.contains("FOREIGN"));
}

#[test]
fn the_turns_of_a_long_conversation_are_closed_under_the_first_prompt() {
    let page = |turns: usize| {
        let turn =
            |at| [Event::Prompt(format!("Step {at}\nin detail")), Event::Text("Done".to_owned())];
        export(ExportFormat::Html, &(0..turns).flat_map(turn).collect::<Vec<_>>())
    };
    assert_eq!(page(3).matches("<details class=\"turn\" open>").count(), 3);
    let long = page(50);
    assert_eq!(long.matches("<details class=\"turn\">").count(), 50);
    assert!(long.split_once("</header>").unwrap().0.contains("Step 0\nin detail"));
}

fn brief(events: &[Event]) -> String {
    let report = report(events);
    super::brief::text(&report, &mut Masker::new("", &report.directory))
}

#[test]
fn a_brief_export_fits_a_comment_however_much_must_be_escaped() {
    let (long, mut events) = ("<`".repeat(3000), Vec::new());
    for turn in 1..=80 {
        events.extend([
            Event::Prompt(format!("Task {turn}: API_TOKEN=abc123 {long}")),
            edit(&format!("e{turn}"), Diff::between(format!("{turn}{long}"), "a\n", "WRITTEN\n")),
            shell(&format!("s{turn}"), &format!("make test-{turn}"), &long).exit_code(1).into(),
            Event::Text(format!("Answer {turn}. {}", long.repeat(5))),
        ]);
    }
    let text = brief(&events);
    assert!(text.len() < 65_536, "{}", text.len());
    for part in
        ["Task 1:", "Task 80:", "80 files changed", "test-80", "Answer 80.", "left out here"]
    {
        assert!(text.contains(part), "{part}");
    }
    assert!(["abc123", "WRITTEN", "Answer 79."].iter().all(|part| !text.contains(part)));
}

#[test]
fn the_page_keeps_colours_and_marks_the_words_that_changed() {
    let edit = Call::new("e").name("Edit").status(Status::Succeeded);
    let edit = edit.diff(Diff::between("a.py", "return a // 10\n", "return a // 100\n"));
    let output = "\x1b[1;31mno\x1b[0m \x1b[38;5;208mmaybe\x1b[0m \x1b[42myes";
    let page = export(ExportFormat::Html, &[edit.into(), shell("s", "test", output).into()]);
    for part in [
        r#"<ins data-n="1"><span class="c5">return</span> a // <mark>100</mark></ins>"#,
        r#"<b class="c1">no</b> <span class="own" style="--fg:#ff8700">maybe</span>"#,
        r#"style="--fg:#000000;--bg:#0dbc79">yes"#,
        "default-src 'none'",
    ] {
        assert!(page.contains(part), "{part} in {page}");
    }
}

#[test]
fn a_briefing_is_masked_and_bounded_and_keeps_the_first_and_the_latest_prompts() {
    let (long, mut events) = ("語".repeat(5000), Vec::new());
    for turn in 1..=80 {
        let call = |name: &str| format!("{name}{turn} {long}");
        let edit = Call::new(call("edit")).name("Edit").status(Status::Succeeded);
        events.extend([
            Event::Prompt(format!("Task {turn}: {long} with API_TOKEN=abc123")),
            edit.diff(Diff::between(call("/home/ada/file"), "a\n", "b\n")).into(),
            shell(&call("failing"), &call("make test-failing"), &long).exit_code(1).into(),
            shell(&call("first"), &call("./mended"), &long).exit_code(1).into(),
            shell(&call("second"), &call("./mended"), "").into(),
            Call::new(call("stopped"))
                .name("Shell")
                .subject(call("rm"))
                .status(Status::Rejected)
                .into(),
            Event::Plan(vec![toolfold_core::Step::pending(call("step")); 50]),
            Event::Text(format!("Answer {turn}. {long} The end.")),
            Event::Error(long.clone()),
        ]);
    }
    let report = report(&events);
    let text = super::briefing::text(&report, &mut Masker::new("", &report.directory));
    assert!(text.len() <= 32 << 10, "{}", text.len());
    for part in [
        "1. Task 1:",
        "80. Task 80:",
        "80 files changed",
        "test-failing80",
        "Answer 80.",
        "The end.",
    ] {
        assert!(text.contains(part), "{part}");
    }
    assert!(!text.contains("Task 2:") && !text.contains("abc123") && !text.contains("ada"));
}
