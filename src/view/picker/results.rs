//! The conversations that fit what was typed, in the order in which they are offered.

use std::{cmp::Reverse, path::Path, sync::Arc};

use foldhash::HashSet;

use super::{finder::Finder, listing::LiveListing, typed::Typed};
use crate::{
    conversations::{self, Filter, Saved, Standing},
    error::Result,
    report::job::Wake,
    search::{
        Found,
        hit::Hit,
        query::{Query, composed},
    },
};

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
    pub listing: LiveListing,
    query: Option<Query>,
    /// The indices of those in the listing whose title has every word.
    by_title: Vec<usize>,
    /// Each with the number of words that occur only in its calls and thoughts.
    found: Vec<(usize, Found)>,
    entries: Vec<ResultIndex>,
    search: Option<Finder<Found>>,
}

impl Results {
    /// Lists or searches again if the input has changed, and collects results. A bad pattern fails.
    pub fn update(&mut self, filter: &Filter, typed: &Typed, wake: &Wake) -> Result<()> {
        let is_elsewhere = self.filter.as_ref() != Some(filter);
        let is_new = is_elsewhere || self.typed.as_ref() != Some(typed);
        let mut started = Ok(());
        if is_elsewhere {
            self.filter = Some(filter.clone());
            self.listing = LiveListing::start(filter.clone(), wake);
        }
        if is_new {
            (self.typed, self.found, self.search) = (Some(typed.clone()), Vec::new(), None);
            self.query = None;
            started = typed.query().map(|query| self.query = query);
            self.search =
                self.query.clone().map(|query| Finder::search(filter.clone(), query, wake));
        }
        let found = Finder::take(&mut self.search);
        let needs_ranking = self.listing.update() || is_new;
        if needs_ranking {
            let fits = |at: &usize| match &self.query {
                Some(query) => {
                    typed.is_browsing && has_words(&self.listing.all[*at].saved, query, filter)
                }
                None => started.is_ok(),
            };
            self.by_title = (0..self.listing.all.len()).filter(fits).collect();
        }
        if needs_ranking || !found.is_empty() {
            if let Some(query) = &self.query {
                self.found.extend(found.into_iter().map(|found| (unsaid(&found, query), found)));
            }
            self.arrange();
        }
        started
    }

    /// What was said comes before what a command printed, and then the newest. With nothing typed,
    /// the listing's order stays.
    fn arrange(&mut self) {
        let with_hits: HashSet<&Path> = self.found.iter().map(|(_, it)| &*it.saved.path).collect();
        let titled = self
            .by_title
            .iter()
            .filter(|at| !with_hits.contains(&*self.listing.all[**at].saved.path));
        let found = (0..self.found.len()).map(ResultIndex::Found);
        self.entries = found.chain(titled.copied().map(ResultIndex::Listed)).collect();
        if self.query.is_none() {
            return;
        }
        self.entries.sort_by_key(|entry| match *entry {
            ResultIndex::Listed(at) => (0, Reverse(self.listing.all[at].saved.modified)),
            ResultIndex::Found(at) => (self.found[at].0, Reverse(self.found[at].1.saved.modified)),
        });
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&Saved, &[Hit])> + Clone {
        self.entries.iter().map(|entry| match *entry {
            ResultIndex::Listed(at) => (&self.listing.all[at].saved, &[][..]),
            ResultIndex::Found(at) => (&self.found[at].1.saved, &*self.found[at].1.hits),
        })
    }

    /// How the one at this place stands, once that is known.
    pub fn standing(&self, at: usize) -> Option<&Arc<Standing>> {
        match *self.entries.get(at)? {
            ResultIndex::Listed(at) => self.listing.all.get(at),
            ResultIndex::Found(at) => self.listing.at(&self.found[at].1.saved.path),
        }
    }

    /// How many conversations there are to choose from, once that is known.
    pub fn total(&self) -> Option<usize> {
        self.listing.is_complete().then_some(self.listing.all.len())
    }

    pub fn is_complete(&self) -> bool {
        self.listing.is_complete() && self.search.is_none()
    }
}

/// Whether every word is in what the conversation's row shows.
fn has_words(saved: &Saved, query: &Query, filter: &Filter) -> bool {
    let project = if filter.area.is_none() { conversations::project(saved) } else { "" };
    let row = format!("{} {} {project}", saved.title, saved.agent);
    query.each().iter().all(|word| word.is_match(&composed(&row)))
}

/// How many of the words are in neither its title, nor a prompt or an answer.
fn unsaid(found: &Found, query: &Query) -> usize {
    let title = composed(&found.saved.title);
    let said =
        || found.hits.iter().filter(|hit| hit.is_said).map(|hit| &*hit.line).chain([&*title]);
    query.each().iter().filter(|word| !said().any(|line| word.is_match(line))).count()
}
