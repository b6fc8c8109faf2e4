//! An outline as one page that fetches nothing and has no script.
//!
//! Foreign text enters only through maud, which escapes it, or through [`prose`](super::prose).

mod boxes;
mod contents;
mod ids;
mod nodes;
mod styled;

use std::io::{self, Write};

use maud::{DOCTYPE, Markup, PreEscaped, html};
use toolfold_core::{
    Landmark, Layout,
    internal::{
        Report,
        export::{Mask, Node, Outliner},
    },
};

use self::{ids::Ids, nodes::HtmlPage};
use super::{WIDTH, summary_with_title};

const STYLE: &str = include_str!("html/page.css");
/// Output can have any colour, which takes a `style` attribute.
const POLICY: &str =
    "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'";
/// Syntax colours cost fifty times what the rest of a line does. So many lines get them, in the
/// conversation and again in the net change.
const LINES_WITH_SYNTAX: usize = 10_000;
/// With more edits than this, those lines would be a small part of the page, so none gets them.
const MOST_EDITS_WITH_SYNTAX: usize = 1000;
/// The rows of the first prompt that are in view at the top.
const FIRST_PROMPT_ROWS: usize = 10;

pub fn write(report: &Report, mask: &mut dyn Mask, out: &mut dyn Write) -> io::Result<()> {
    let mut outliner = Outliner::new(Layout::new(WIDTH), mask);
    let edits = report.blocks.iter().filter(|kept| kept.block.has(Landmark::Edit)).count();
    let lines_with_syntax = if edits > MOST_EDITS_WITH_SYNTAX { 0 } else { LINES_WITH_SYNTAX };
    outliner.allow_syntax(lines_with_syntax);
    let summary = summary(report, &mut outliner);
    let turns = contents::turn_entries(report, &mut outliner);
    let mut page = HtmlPage { ids: Ids::of(report, &mut outliner), outliner, text: String::new() };

    page.add(head(&summary, &contents::marking_rules(&turns)));
    page.text += "\n<body>\n<a class=\"skip\" href=\"#changes\">Skip to the net change</a>\n";
    page.text += "<header id=\"summary\">";
    page.add(date(report));
    page.nodes(&summary);
    page.text += "</header>\n";
    page.contents(report, &turns);

    page.text += "\n<main>\n<section><h2 id=\"changes\">Net change</h2>";
    // The summary has the others.
    page.add(html! { @if let Some(caveat) = report.caveat() { p.caveat { (caveat) "." } } });
    page.files(report, out)?;
    page.outliner.allow_syntax(lines_with_syntax);
    page.text += "</section>\n<section><h2 id=\"turns\">Conversation</h2>";
    page.turns(&turns, out)?;
    page.text +=
        "</section>\n</main>\n<a class=\"up\" href=\"#contents\">Contents</a>\n</body></html>\n";
    out.write_all(page.text.as_bytes())
}

/// With the first prompt above its sections, unless the title is all of that.
fn summary(report: &Report, outliner: &mut Outliner) -> Vec<Node> {
    let mut summary = summary_with_title(report, outliner);
    let Some(prompt) = outliner.first_prompt(report, FIRST_PROMPT_ROWS) else { return summary };
    let is_title = matches!(
        (prompt.lines(), summary.first()),
        ([only], Some(Node::Title(title))) if only.row.text() == title
    );
    if !is_title {
        let sections = summary.iter().position(|node| matches!(node, Node::Section(..)));
        summary.insert(sections.unwrap_or(summary.len()), Node::Prompt(prompt));
    }
    summary
}

fn head(summary: &[Node], more_style: &str) -> Markup {
    html! {
        (DOCTYPE)
        (PreEscaped("<html lang=\"en\">"))
        head {
            meta charset="utf-8";
            meta http-equiv="Content-Security-Policy" content=(POLICY);
            meta http-equiv="x-dns-prefetch-control" content="off";
            meta name="referrer" content="no-referrer";
            meta name="viewport" content="width=device-width, initial-scale=1";
            meta name="color-scheme" content="light dark";
            title { @if let Some(Node::Title(title)) = summary.first() { (title) } }
            style { (PreEscaped(STYLE)) (PreEscaped(more_style)) }
        }
    }
}

/// In UTC, since the reader's time zone is not known and the writer's is private.
fn date(report: &Report) -> Markup {
    html! {
        @if let Some(time) = report.started.and_then(|time| jiff::Timestamp::try_from(time).ok()) {
            p.date { time datetime=(time.strftime("%FT%TZ")) { (time.strftime("%F %R UTC")) } }
        }
    }
}
