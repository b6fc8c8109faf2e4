//! An outline as one page that fetches nothing and has no script.
//!
//! Foreign text enters only through maud, which escapes it, or through [`prose`](super::prose).

mod contents;
mod nodes;
mod styled;

use std::io::{self, Write};

use maud::{DOCTYPE, PreEscaped, Render, html};
use toolfold_core::{
    Landmark, Layout,
    internal::{
        Report,
        export::{Anchor, Mask, Node, Outliner},
    },
};

use self::nodes::HtmlPage;
use super::{WIDTH, pass_on, turns};

const STYLE: &str = include_str!("html/page.css");
/// Output can have any colour, which takes a `style` attribute.
const POLICY: &str =
    "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'";
/// Syntax colours cost fifty times what the rest of a line does. So many lines get them, in the
/// conversation and again in the net change.
const LINES_WITH_SYNTAX: usize = 10_000;
/// With more edits than this, those lines would be a small part of the page, so none gets them.
const MOST_EDITS_WITH_SYNTAX: usize = 1000;

pub fn write(report: &Report, mask: &mut dyn Mask, out: &mut dyn Write) -> io::Result<()> {
    let mut page =
        HtmlPage { outliner: Outliner::new(Layout::new(WIDTH), mask), text: String::new() };
    let edits = report.blocks.iter().filter(|kept| kept.block.has(Landmark::Edit)).count();
    let lines_with_syntax = if edits > MOST_EDITS_WITH_SYNTAX { 0 } else { LINES_WITH_SYNTAX };
    page.outliner.allow_syntax(lines_with_syntax);
    let mut summary = page.outliner.summary(report);
    if !matches!(summary.first(), Some(Node::Title(_))) {
        summary.insert(0, Node::Title("Conversation".to_owned()));
    }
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
            style { (PreEscaped(STYLE)) }
        }
    }
    .render_to(&mut page.text);

    page.text += "\n<body>\n<header id=\"summary\">";
    page.nodes(&summary);
    page.text += "</header>\n";
    contents::of(report, &mut page.outliner).render_to(&mut page.text);
    page.text += "\n<main>\n";
    for (title, blocks) in turns(report) {
        let id = contents::turn_id(blocks);
        page.text += "<section>";
        html! { h2 id=(id) { a href={ "#" (id) } { (title) } } }.render_to(&mut page.text);
        for kept in blocks {
            let nodes = page.outliner.block(kept);
            page.part(Anchor::Block(kept.index), &nodes);
            pass_on(&mut page.text, out)?;
        }
        page.text += "</section>\n";
    }
    page.outliner.allow_syntax(lines_with_syntax);
    net_change(report, &mut page, out)?;
    page.text += "</main>\n<a class=\"up\" href=\"#contents\">Contents</a>\n</body></html>\n";
    out.write_all(page.text.as_bytes())
}

fn net_change(report: &Report, page: &mut HtmlPage, out: &mut dyn Write) -> io::Result<()> {
    page.text +=
        "<section class=\"changes\"><h2 id=\"changes\"><a href=\"#changes\">Net change</a></h2>";
    for (at, _) in report.net_files() {
        let (nodes, last_edit) = page.outliner.net_change(report, at);
        page.part(Anchor::File(at), &nodes);
        if let Some(anchor) = last_edit {
            html! { p.back { a href={ "#" (anchor) } { "Its last edit" } } }
                .render_to(&mut page.text);
        }
        pass_on(&mut page.text, out)?;
    }
    html! { @if let Some(caveat) = report.caveat() { p.recap { (caveat) } } }
        .render_to(&mut page.text);
    page.text += "</section>\n";
    Ok(())
}
