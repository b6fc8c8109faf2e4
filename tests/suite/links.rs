//! Every relative link in the project's Markdown leads to a file, and to a heading if it names one.

use std::{
    fs,
    path::{Path, PathBuf},
};

use comrak::Anchorizer;
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::program::{Home, fixture};

/// The names that GitHub gives to a page's headings.
fn anchors(page: &str) -> Vec<String> {
    let (mut anchorizer, mut anchors, mut heading) = (Anchorizer::new(), Vec::new(), String::new());
    for event in Parser::new(page) {
        match event {
            Event::Start(Tag::Heading { .. }) => heading.clear(),
            Event::Text(text) | Event::Code(text) => heading += &text,
            Event::End(TagEnd::Heading(_)) => anchors.push(anchorizer.anchorize(&heading)),
            _ => {}
        }
    }
    anchors
}

fn leads_somewhere(page: &Path, link: &str) -> bool {
    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
    let target = if file.is_empty() { page.to_owned() } else { page.with_file_name(file) };
    if anchor.is_empty() {
        return target.exists();
    }
    fs::read_to_string(target).is_ok_and(|text| anchors(&text).iter().any(|it| it == anchor))
}

fn broken_links(page: &Path) -> Vec<String> {
    let text = fs::read_to_string(page).unwrap();
    let links = Parser::new_ext(&text, Options::ENABLE_TABLES).filter_map(|event| match event {
        Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => Some(dest_url),
        _ => None,
    });
    let relative = links.filter(|link| url::Url::parse(link).is_err());
    relative.filter(|link| !leads_somewhere(page, link)).map(|link| link.to_string()).collect()
}

/// All Markdown files but the tests' inputs and what was built.
fn pages() -> Vec<PathBuf> {
    let files = ignore::WalkBuilder::new(fixture(".."))
        .require_git(false)
        .filter_entry(|entry| entry.file_name() != "tests")
        .build();
    let paths = files.map(|entry| entry.unwrap().into_path());
    paths.filter(|path| path.extension().is_some_and(|it| it == "md")).collect()
}

#[test]
fn every_relative_link_leads_somewhere() {
    let pages = pages();
    assert!(pages.iter().any(|page| page.ends_with("docs/guide.md")), "{pages:?}");
    let broken = pages.iter().map(|page| (page, broken_links(page)));
    let broken: Vec<_> = broken.filter(|(_, links)| !links.is_empty()).collect();
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn a_missing_file_or_heading_is_noticed() {
    let home = Home::new();
    home.write("b.md", "# In `CI`, too\n");
    let links = "[1](b.md#in-ci-too) [2](b.md#in-ci) [3](c.md) [4](#top) [5](https://example.com)";
    assert_eq!(broken_links(&home.write("a.md", links)), ["b.md#in-ci", "c.md", "#top"]);
}
