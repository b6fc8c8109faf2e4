//! The elements for the nodes of an outline.

use std::fmt::Write;

use maud::{Render, html};
use pulldown_cmark::{CodeBlockKind, Event, Tag};
use toolfold_core::{
    Color, Row,
    internal::export::{Anchor, Heading, Listing, ListingLine, Node, Outliner},
};

use super::{ids::Ids, styled::Styled};
use crate::export::prose;

/// A longer prompt would be tiring in bold.
const MOST_BOLD_LINES: usize = 5;

pub struct HtmlPage<'a> {
    pub outliner: Outliner<'a>,
    pub ids: Ids,
    pub text: String,
}

impl HtmlPage<'_> {
    /// The nodes of the block with this index.
    pub fn part(&mut self, index: usize, nodes: &[Node]) {
        self.text.extend(["<div id=\"", &self.ids.get(Anchor::Block(index)), "\">"]);
        self.nodes(nodes);
        self.text += "</div>\n";
    }

    pub fn nodes(&mut self, nodes: &[Node]) {
        nodes.iter().for_each(|node| self.node(node));
    }

    fn node(&mut self, node: &Node) {
        match node {
            Node::Title(title) => self.add(html! { h1 { (title) } }),
            Node::Prompt(listing) if listing.lines().len() <= MOST_BOLD_LINES => {
                self.listing("prompt short", listing)
            }
            Node::Prompt(listing) => self.listing("prompt", listing),
            Node::Prose(text) => self.prose(text),
            Node::Remark(rows) | Node::Checklist(rows) => self.rows("row", rows),
            Node::Recap(rows) => self.rows("recap", rows),
            Node::Error(rows) => self.rows("row error", rows),
            Node::Call(heading, inner) => {
                self.call_row(heading);
                if !inner.is_empty() {
                    self.within("<div class=\"inner\">", inner, "</div>");
                }
            }
            Node::Script(listing) => self.listing("script", listing),
            Node::Listing(listing) => {
                self.listing(if listing.is_diff() { "diff" } else { "output" }, listing)
            }
            Node::More(words, inner) => {
                self.text += "<details>";
                self.add(html! { summary { span { (words) } } });
                self.within("", inner, "</details>");
            }
            Node::File(heading) => self.heading("<p class=\"row\">", heading, "</p>"),
            Node::Section(heading, inner) => {
                self.heading("<h2>", heading, "</h2>");
                self.nodes(inner);
            }
            Node::Entry(heading, below) => {
                self.heading("<p class=\"row entry\">", heading, "</p>");
                self.add(
                    html! { @if let Some(below) = below { p.cause { (Styled::new(below)) } } },
                );
            }
        }
    }

    /// Its sign and name link to the row itself.
    fn call_row(&mut self, heading: &Heading) {
        let Some(anchor) = heading.anchor else {
            return self.heading("<p class=\"row\">", heading, "</p>");
        };
        let id = self.ids.get(anchor);
        self.text.extend(["<p class=\"row call\" id=\"", &id, "\"><a href=\"#", &id, "\">"]);
        self.add(Styled::new(&heading.lead));
        self.text += "</a> ";
        self.add(&heading.subject);
        self.notes(heading);
        self.text += "</p>";
    }

    /// Its subject links to its anchor, if it has one.
    fn heading(&mut self, start: &'static str, heading: &Heading, end: &'static str) {
        self.text += start;
        if !heading.lead.text().is_empty() {
            self.add(Styled::new(&heading.lead));
            self.text += if heading.subject.is_empty() { "" } else { " " };
        }
        match heading.anchor.map(|anchor| self.ids.get(anchor)) {
            Some(id) => self.add(html! { a href={ "#" (id) } { (heading.subject) } }),
            None => self.add(&heading.subject),
        }
        self.notes(heading);
        self.text += end;
    }

    fn notes(&mut self, heading: &Heading) {
        if !heading.notes.is_empty() {
            self.text += "  <span>";
            self.add(Styled::new(&heading.joined_notes()));
            self.text += "</span>";
        }
    }

    pub fn add(&mut self, markup: impl Render) {
        markup.render_to(&mut self.text);
    }

    fn within(&mut self, start: &'static str, nodes: &[Node], end: &'static str) {
        self.text += start;
        self.nodes(nodes);
        self.text += end;
    }

    fn rows(&mut self, class: &str, rows: &[Row]) {
        for row in rows {
            self.add(html! { p class=(class) { (Styled::new(row)) } });
        }
    }

    /// What is cut stands in its place, inside `<details>`.
    fn listing(&mut self, class: &'static str, listing: &Listing) {
        let last = listing.lines().iter().filter_map(|line| line.number).max();
        let digits = last.map_or(0, |number| number.max(1).ilog10() + 1);
        let _ = match digits {
            0 => write!(self.text, "<div class=\"{class}\">"),
            _ => write!(self.text, "<div class=\"{class}\" style=\"--digits:{digits}\">"),
        };
        for stretch in listing.stretches() {
            if let Some(words) = stretch.marker {
                self.text += "<details>";
                self.add(html! { summary { span { (words) } } });
            }
            if listing.is_diff() {
                stretch.lines.iter().for_each(|line| self.diff_line(line));
            } else {
                // A line break right after the tag does not count.
                self.text += "<pre>\n";
                for line in stretch.lines {
                    self.add(Styled::new(&line.row));
                    self.text += if line.row.runs_on() { "" } else { "\n" };
                }
                self.text += "</pre>";
            }
            self.text += if stretch.marker.is_some() { "</details>" } else { "" };
        }
        self.text += "</div>";
    }

    /// The style sheet draws the number and the sign, so that they stay out of what is copied.
    fn diff_line(&mut self, line: &ListingLine) {
        let (tag, color) = match line.sign {
            '+' => ("ins", Some(Color::GREEN)),
            '-' => ("del", Some(Color::RED)),
            '@' => return self.text += "<hr>",
            _ => ("div", None),
        };
        self.text.extend(["<", tag]);
        if let Some(number) = line.number {
            self.text += " data-n=\"";
            self.add(number);
            self.text += "\"";
        }
        self.text += ">";
        self.add(Styled::in_diff(&line.row, color));
        self.text.extend(["</", tag, ">\n"]);
    }

    fn prose(&mut self, text: &str) {
        let (outliner, mut language) = (&mut self.outliner, None);
        let colored = |event| match (event, language.take()) {
            (Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(name))), _) => {
                language = Some(name);
                Event::Start(Tag::CodeBlock(CodeBlockKind::Indented))
            }
            (Event::Text(code), Some(language)) => {
                let rows = outliner.code(&language, &code);
                Event::Html(html! { @for row in &rows { (Styled::new(row)) "\n" } }.0.into())
            }
            (event, _) => event,
        };
        self.text += "<div class=\"prose\">";
        pulldown_cmark::html::push_html(
            &mut self.text,
            prose::with_links(prose::events(text)).into_iter().map(colored),
        );
        self.text += "</div>";
    }
}
