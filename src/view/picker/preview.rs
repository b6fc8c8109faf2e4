//! The summary of a saved conversation, as rows.

use std::path::PathBuf;

use toolfold_core::{
    Layout, Row, Style,
    internal::{Digest, Report, Scope},
};

use crate::{
    conversations::Saved,
    error::Result,
    input::{Rereadable, Source},
    report::{
        self,
        job::{Job, Wake},
    },
};

#[derive(Default)]
pub struct Preview {
    path: Option<PathBuf>,
    job: Option<Job>,
    report: Option<Result<Report>>,
}

impl Preview {
    /// Starts on the log, unless it is the same as before, and takes in the result if it has come.
    pub fn show(&mut self, saved: Option<&Saved>, wake: &Wake) {
        let path = saved.map(|saved| &saved.path);
        if path != self.path.as_ref() {
            let job = saved.cloned().map(|Saved { path, title, .. }| {
                let open = move || Rereadable::of(Source::open(Some(&path))?);
                let mut digest = Digest::new(Scope::Whole);
                digest.set_title(title);
                Job::spawn(open, digest, Wake::clone(wake))
            });
            *self = Self { path: path.cloned(), job, report: None };
        }
        if let Some(report) = self.job.as_ref().and_then(Job::take) {
            self.report = Some(report);
        }
    }

    pub fn rows(&self, layout: &Layout, height: usize) -> Vec<Row> {
        match &self.report {
            Some(Ok(report)) => report::summary_rows(report, layout, Some(height)),
            Some(Err(error)) => {
                let rows = layout.wrap(&Row::styled(&error.to_string(), Style::DIM));
                rows.into_iter().take(height).collect()
            }
            None => Vec::new(),
        }
    }
}
