//! Places Kimi Code's edits in their files: in the copies beside its log, or else in what it has read.

use toolfold_core::{Diff, internal::Recent};

use super::history::FileCopy;
use crate::{
    decode::{
        known_files::{KnownFiles, KnownText, file_key, replaced},
        markup,
        tool::shape::Shape,
    },
    json::{Json, wire},
};

wire! {
    struct KimiArguments {
        path: Json<'a>,
        old_string: Json<'a>,
        new_string: Json<'a>,
        content: Json<'a>,
        mode: Json<'a>,
        column_offset: Json<'a>,
    }
}

/// For a `Write` that appends, the arguments of an `Edit` that adds the same text.
pub fn appending(arguments: Json) -> Option<String> {
    let KimiArguments { path, content, mode, .. } = arguments.parse();
    (mode.is("append") && path.exists() && content.exists()).then(|| {
        format!(r#"{{"path":{},"new_string":{},"mode":"append"}}"#, path.raw(), content.raw())
    })
}

/// What is known of a call's change, beyond its arguments.
pub enum KimiChange {
    Placed(Diff),
    /// A write, which does not say whether it has replaced a file.
    MayCreate,
    Overwrote,
}

#[derive(Default)]
pub struct KimiEdits {
    files: KnownFiles,
    /// Whether a file exists, where that is known.
    exists: Recent<bool>,
}

impl KimiEdits {
    pub fn take_copy(&mut self, copy: FileCopy, directory: &str) {
        let key = file_key(&copy.path, directory);
        self.exists.insert(key, copy.existed);
        if let Some(text) = copy.text {
            self.files.keep_copy(key, text);
        }
    }

    /// Takes in a call that has ended. `result` is `None` if it has failed.
    pub fn follow(
        &mut self,
        shape: Shape,
        arguments: Json,
        result: Option<Json>,
        directory: &str,
    ) -> Option<KimiChange> {
        match shape {
            // Nothing in a later edit would tell that these have changed its file.
            Shape::Shell => self.files.forget_seen(),
            Shape::Agent => *self = Self::default(),
            Shape::Read | Shape::Edit | Shape::Write => {
                let given: KimiArguments = arguments.parse();
                return self.on_file(
                    file_key(&given.path.string()?, directory),
                    shape,
                    &given,
                    result?,
                );
            }
            _ => {}
        }
        None
    }

    fn on_file(
        &mut self,
        key: &str,
        shape: Shape,
        given: &KimiArguments,
        result: Json,
    ) -> Option<KimiChange> {
        let existed = self.exists.remove(key);
        self.exists.insert(key, true);
        if shape == Shape::Read {
            // In a file with mixed line endings, it spells out each carriage return.
            let rows = result.string().filter(|rows| !rows.contains("\\r"))?;
            let lines =
                KnownText::numbered(&rows, "\t").filter(|_| !given.column_offset.exists())?;
            self.files.see(key, lines);
            return None;
        }
        match (self.diff(key, given, existed, result), existed) {
            (Some(diff), Some(false)) => Some(KimiChange::Placed(diff.created())),
            (Some(diff), _) => Some(KimiChange::Placed(diff)),
            (None, _) if shape == Shape::Edit => None,
            (None, None) => Some(KimiChange::MayCreate),
            (None, Some(_)) => Some(KimiChange::Overwrote),
        }
    }

    fn diff(
        &mut self,
        key: &str,
        given: &KimiArguments,
        existed: Option<bool>,
        result: Json,
    ) -> Option<Diff> {
        let nothing = || (existed == Some(false)).then(|| KnownText::whole(String::new()));
        let before = self.files.take(key).or_else(nothing);
        let is_whole = before.as_ref().is_some_and(|before| before.is_whole);
        let after = match &before {
            _ if given.content.exists() && is_whole => given.content.text().into_owned(),
            _ if given.content.exists() => {
                self.files.see(key, KnownText::whole(given.content.text().into_owned()));
                return None;
            }
            Some(before) if given.mode.is("append") && is_whole => {
                before.text.clone() + &given.new_string.text()
            }
            Some(before) => {
                let times = markup::number(result.head().strip_prefix("Replaced ")?);
                let times = times.filter(|times| is_whole || *times == 1)?.try_into().ok()?;
                replaced(&before.text, &given.old_string.text(), &given.new_string.text(), times)?
            }
            None => return None,
        };
        self.files.change(key, &given.path.text(), before?, after)
    }
}
