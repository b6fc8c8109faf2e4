//! The conversations that fit what was typed, in the order in which they are offered.

use std::path::Path;

use foldhash::HashSet;

use super::finder::{Finder, Listing};
use crate::{
    conversations::{self, Filter, Saved},
    error::Result,
    fuzzy,
    report::job::Wake,
    search::{Found, hit::Hit, passage::SearchScope, query::Query},
};

#[derive(Clone, PartialEq, Eq)]
pub struct Typed {
    pub text: String,
    pub is_regex: bool,
    pub parts: Vec<SearchScope>,
    /// Whether a title, agent or project that resembles the text counts too.
    pub is_for_titles: bool,
}

#[derive(Clone, Copy)]
enum ResultIndex {
    Listed(usize),
    Found(usize),
}

#[derive(Default)]
pub struct Results {
    /// The filter that the lists below were made with.
    filter: Option<Filter>,
    typed: Option<Typed>,
    listed: Vec<Saved>,
    /// What the listing could not read.
    pub warnings: Vec<String>,
    /// Indices into `listed`, best first.
    resembling: Vec<usize>,
    found: Vec<Found>,
    entries: Vec<ResultIndex>,
    listing: Option<Finder<Listing>>,
    search: Option<Finder<Found>>,
}

impl Results {
    pub fn listed(filter: Filter, listed: Vec<Saved>, warnings: Vec<String>) -> Self {
        Self { filter: Some(filter), listed, warnings, ..Self::default() }
    }

    /// Lists or searches again if the input has changed, and collects results. A bad pattern fails.
    pub fn update(&mut self, filter: &Filter, typed: &Typed, wake: &Wake) -> Result<()> {
        let is_elsewhere = self.filter.as_ref() != Some(filter);
        let is_new = is_elsewhere || self.typed.as_ref() != Some(typed);
        let mut started = Ok(());
        if is_elsewhere {
            (self.filter, self.listed) = (Some(filter.clone()), Vec::new());
            self.listing = Some(Finder::list(filter.clone(), wake));
        }
        if is_new {
            (self.typed, self.found, self.search) = (Some(typed.clone()), Vec::new(), None);
            if !typed.text.trim().is_empty() {
                started = Query::new(&typed.text, typed.is_regex, &typed.parts)
                    .map(|query| self.search = Some(Finder::search(filter.clone(), query, wake)));
            }
        }
        let (listed, found) =
            (Finder::take(&mut self.listing).pop(), Finder::take(&mut self.search));
        let needs_ranking = is_new || listed.is_some();
        if let Some(listing) = listed {
            (self.listed, self.warnings) = listing;
        }
        if needs_ranking {
            let project =
                |saved| if filter.area.is_none() { conversations::project(saved) } else { "" };
            let text = |saved| (saved, project(saved));
            let texts = self.listed.iter().map(text);
            let texts =
                texts.map(|(saved, project)| format!("{} {} {project}", saved.title, saved.agent));
            let counts = typed.is_for_titles || typed.text.is_empty();
            self.resembling = if counts { fuzzy::rank(&typed.text, texts) } else { Vec::new() };
        }
        if needs_ranking || !found.is_empty() {
            self.found.extend(found);
            self.arrange();
        }
        started
    }

    /// Hits come first, since a few letters resemble almost any title.
    fn arrange(&mut self) {
        let with_hits: HashSet<&Path> = self.found.iter().map(|found| &*found.saved.path).collect();
        let others =
            self.resembling.iter().filter(|at| !with_hits.contains(&*self.listed[**at].path));
        let found = (0..self.found.len()).map(ResultIndex::Found);
        self.entries = found.chain(others.copied().map(ResultIndex::Listed)).collect();
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&Saved, &[Hit])> + Clone {
        self.entries.iter().map(|entry| match *entry {
            ResultIndex::Listed(at) => (&self.listed[at], &[][..]),
            ResultIndex::Found(at) => (&self.found[at].saved, &*self.found[at].hits),
        })
    }

    /// How many conversations there are to choose from, once that is known.
    pub fn total(&self) -> Option<usize> {
        self.listing.is_none().then_some(self.listed.len())
    }

    pub fn is_complete(&self) -> bool {
        self.listing.is_none() && self.search.is_none()
    }
}
