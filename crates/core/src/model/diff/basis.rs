//! What a log holds of a change, beyond the diff that is drawn.

use std::sync::Arc;

use super::{Diff, DiffSource};
use crate::Body;

/// What a file's net change is rebuilt from. A drawing can do with a patch that is nearly right;
/// a patch that is to be applied cannot.
#[derive(Clone, Debug, Default)]
pub struct Basis {
    /// The whole file before the change.
    pub before: Option<Body>,
    /// The whole file after it.
    pub after: Option<Body>,
    /// The text that the call replaced.
    pub replacement: Option<Replacement>,
    /// How far the diff's own lines can be trusted.
    pub fidelity: Fidelity,
}

/// Some text of a file, and what took its place.
#[derive(Clone, Debug)]
pub struct Replacement {
    /// The text that was there.
    pub old: Body,
    /// The text that is there now.
    pub new: Body,
    /// Whether `old` may occur more than once, and is replaced everywhere.
    pub everywhere: bool,
}

/// How a diff's lines differ from those of the file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Fidelity {
    /// They do not.
    #[default]
    Exact,
    /// They do not, and the patch is one hunk that holds the whole file.
    WholeFile,
    /// Each tab at the start of a line has become two spaces.
    TabsAsSpaces,
    /// The indentation that all lines share is gone.
    Unindented,
    /// Parts are cut or made up.
    Unusable,
}

impl Basis {
    /// `diff`, with this to rebuild its file from.
    pub fn under(self, diff: Diff) -> Diff {
        Diff { basis: Some(self.into()), ..diff }
    }
}

impl Diff {
    /// The basis that was given, with what the diff's own texts add to it.
    pub(crate) fn basis(&self) -> Basis {
        let mut basis = self.basis.as_deref().cloned().unwrap_or_default();
        match &self.source {
            _ if basis.fidelity == Fidelity::Unusable => {}
            DiffSource::Files(old, new) => {
                // A write whose old text is not known is drawn against an empty one.
                let old = || Some(old.load()).filter(|text| !text.is_empty()).map(Body::shared);
                basis.before = basis.before.or_else(old);
                basis.after.get_or_insert_with(|| new.clone());
            }
            DiffSource::Excerpts(old, new) => {
                let own = || Replacement { old: old.clone(), new: new.clone(), everywhere: false };
                basis.replacement.get_or_insert_with(own);
            }
            DiffSource::Patch(_) | DiffSource::Binary => {}
        }
        basis
    }

    /// A result's patch replaces the diff that the arguments gave, but is restored from their text.
    pub(crate) fn inherit(&mut self, earlier: &Self) {
        let is_bare =
            |basis: &&mut Arc<Basis>| basis.replacement.is_none() && basis.after.is_none();
        let Some(basis) = self.basis.as_mut().filter(is_bare).map(Arc::make_mut) else { return };
        match &earlier.source {
            DiffSource::Files(_, written) => basis.after = Some(written.clone()),
            _ => basis.replacement = earlier.basis().replacement,
        }
    }

    pub(crate) fn patch_text(&self) -> Option<&Body> {
        match &self.source {
            DiffSource::Patch(patch) => Some(patch),
            _ => None,
        }
    }

    pub(crate) fn is_binary(&self) -> bool {
        matches!(self.source, DiffSource::Binary)
    }
}
