//! Draws a coding agent's work in a terminal. What a tool call does decides how it is drawn:
//! reads, searches and listings fold into one line, while edits, commands, subagents and
//! failures always show, with their results.
//!
//! The crate is pure. It reads no files, terminals or clocks, and knows no vendor's format.
//!
//! # One group
//!
//! Hand [`Layout::group`] some [`Call`]s and get [`Row`]s:
//!
//! ```
//! use toolfold_core::{Call, Layout, Status};
//!
//! let read = |path: &str| {
//!     Call::new(path).name("ReadFile").target(path).status(Status::Succeeded).output("...")
//! };
//! let test = Call::new("t").name("Shell").subject("make test").status(Status::Succeeded);
//! let rows = Layout::new(60).group([read("src/cart.py"), test.output("ok"), read("src/tax.py")]);
//!
//! let text: Vec<&str> = rows.iter().map(|row| row.text()).collect();
//! assert_eq!(text, ["✓ Read 2 files  cart.py, tax.py", "✓ Shell make test", "    ok"]);
//! ```
//!
//! # A conversation
//!
//! Feed a [`Transcript`] with [`Event`]s. It groups the calls and says which [`Block`]s are final.
//! Write those once, and redraw [`Layout::live`] under them:
//!
//! ```
//! use toolfold_core::{Call, Event, Layout, Status, Transcript};
//!
//! let (mut transcript, layout) = (Transcript::new(), Layout::new(60));
//! transcript.apply(Event::Prompt("Why does it fail?".into()));
//! transcript.apply(Call::new("1").name("Grep").target("TAX").status(Status::Running));
//!
//! let settled = transcript.take_settled();
//! assert_eq!(layout.block(&settled[0])[0].text(), "> Why does it fail?");
//! assert_eq!(layout.live(&transcript, 10)[1].text(), "⠋ Searching 1 pattern…  TAX");
//! ```
//!
//! To search, sum up or export a conversation instead, start from [`Block::kind`] and
//! [`Block::group`].
//!
//! # Features
//!
//! - `syntax` (default): syntax colours in diffs and code blocks.
//! - `ratatui`: the `Conversation` widget, which scrolls, selects, opens and searches, and
//!   `Widget` for `&Row`.
//!
//! The exact drawing is not part of the API, and improves between releases.

#![warn(missing_docs)]

mod compare;
mod digest;
mod full_path;
mod inspect;
mod item;
mod layout;
mod model;
mod recent;
mod render;
mod rules;
mod script;
mod text;
mod transcript;
#[cfg(feature = "ratatui")]
mod widget;

pub use crate::{
    inspect::{BlockKind, CallResult, CallView, Group},
    item::Item,
    layout::{Layout, Role},
    model::{
        block::{Block, Landmark},
        body::Body,
        call::Call,
        category::Category,
        diff::Diff,
        event::Event,
        plan::{Progress, Step},
        status::Status,
        usage::Usage,
    },
    rules::summary::Tense,
    text::{Color, Row, Style},
    transcript::Transcript,
};

#[cfg(feature = "ratatui")]
pub use crate::widget::{Action, Conversation};

/// What toolfold's other crates share with this one. Any of it may change in any release.
#[doc(hidden)]
pub mod internal {
    #[cfg(feature = "ratatui")]
    pub use crate::widget::{
        Paging,
        archive::Archive,
        document::{Direction, RowRef},
        viewport::{Loading, ViewStatus, Viewport},
    };
    pub use crate::{
        digest::{
            Digest,
            paths::Surroundings,
            report::{
                Attention, AttentionKind, ChangeKind, ChangedFile, Check, CheckResult, Commit,
                DirectorySource, FailedCommand, Link, PatchObstacle, Report, Stint, StoppedCall,
                Unseen, UnseenKind,
            },
            title::TitleChoice,
            trail::{FilePatch, Maker, Origin, TracedFile, TracedHunk},
        },
        inspect::touched_files,
        model::{
            call::{CallDetails, SubagentWork, UNKNOWN_START},
            diff::placing::{placed, unplaced_files},
            diff::{Basis, Fidelity, Hunk, HunkLine, LineCounts, Patch, Replacement, Sign},
            event::is_slash_command,
            sheet::{Sheet, SheetLine},
            state::State,
            usage::{Spent, provisional},
        },
        recent::{Recent, hash},
        render::report::{
            LinkTarget, ReportPart,
            origins::DiffBase,
            page::{ChangePage, FileState, PageNote, Spot},
            sections::first_words,
        },
        script::complaints::has_complaint,
        text::{elapsed, escape::is_unsafe},
        transcript::{MOST_SUBAGENT_DEPTH, live::LiveTranscript, turns::Scope},
    };

    /// What an export is made from.
    pub mod export {
        pub use crate::{
            digest::numbered::{NumberedBlock, whole_messages},
            render::{
                markdown::{link_suffix, without_data},
                outline::{
                    Anchor, FileOutline, Heading, Listing, ListingLine, Node, Outliner, Stretch,
                    call_ids, masked_diffs,
                },
            },
            text::mask::{Mask, Redaction, without_controls},
        };
    }
}

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
mod readme {}
