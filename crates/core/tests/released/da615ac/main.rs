//! Every public item that the release at commit da615ac added, with its signature and its traits.
//! It has to compile for good, so never edit it to make it compile. The folder above holds what was
//! public before.

#![allow(warnings, clippy::all)]

use std::{
    borrow::Cow,
    fmt::Debug,
    hash::Hash,
    panic::{RefUnwindSafe, UnwindSafe},
    time::{Duration, SystemTime},
};

use toolfold_core::{
    Action, Block, BlockKind, Call, CallResult, CallView, Category, Color, Conversation, Diff,
    Event, Group, Item, Landmark, Layout, Progress, Role, Status, Step, Tense, Usage,
};

#[path = "../signatures.rs"]
mod earlier;

macro_rules! implement {
    ([$($type:ty),+]: $($bounds:tt)+) => {
        const _: () = {
            const fn check<T: $($bounds)+>() {}
            $(check::<$type>();)+
        };
    };
}

implement!([Action, BlockKind, CallResult, Progress, Role, Tense, Usage]: Clone + Debug + Eq + Send + Sync + Unpin + UnwindSafe + RefUnwindSafe);
implement!([CallView, Group]: Clone + Debug + Send + Sync + Unpin);
implement!([BlockKind, Progress, Role, Tense]: Copy + Hash);
implement!([Action, CallView, Usage]: Copy);
implement!([Usage]: Default);

/// Callers may cast these to numbers.
macro_rules! numbered {
    ($type:ident: $($variant:ident),+) => {
        const _: () = {
            let (variants, mut at) = ([$($type::$variant),+], 0);
            while at < variants.len() {
                assert!(variants[at] as usize == at);
                at += 1;
            }
        };
    };
}

numbered!(BlockKind: Prompt, Interjection, Prose, Thought, Group, Plan, Label, Notice, Error, Recap);
numbered!(Progress: Pending, Active, Done, Dropped);
numbered!(Role: Success, Failure, Attention, Running, Prompt, Selection, Added, Removed, InlineCode, Keyword, String, Constant, Name);
numbered!(Tense: Past, Present);

const _: [Action; 4] = [Action::Up, Action::Down, Action::PageUp, Action::PageDown];
const _: [Action; 3] = [Action::Start, Action::End, Action::Toggle];
const _: [Action; 2] = [Action::NextFold, Action::PreviousFold];
const _: [Action; 2] = [Action::NextMatch, Action::PreviousMatch];

fn variants<'a>() {
    let _: fn(u16) -> Action = Action::SelectRow;
    let _: [fn(Landmark) -> Action; 2] = [Action::Next, Action::Previous];

    let _: [fn(Cow<'a, str>) -> CallResult<'a>; 2] = [CallResult::Output, CallResult::Answer];
    let _: fn(&'a str) -> CallResult<'a> = CallResult::Image;
    let _: fn(&'a [Step]) -> CallResult<'a> = CallResult::Plan;

    let _: [fn(String) -> Event; 3] = [Event::Interjection, Event::Agent, Event::Title];
    let _: [fn(String) -> Event; 2] = [Event::Model, Event::Branch];
    let _: fn(SystemTime) -> Event = Event::Time;
    let _: fn(Duration) -> Event = Event::Duration;
    let _: fn(Usage) -> Event = Event::Usage;
    let _: fn(f64) -> Event = Event::TotalCostUsd;
}

fn concrete() {
    let _: fn(&Block) -> BlockKind = Block::kind;
    let _: fn(&Block) -> Option<Group<'_>> = Block::group;

    let _: fn(Call, bool) -> Call = Call::only_reads;
    let _: fn(Call, Duration) -> Call = Call::duration;
    let _: fn(&Call) -> CallView<'_> = Call::view;

    let _: fn(Conversation, bool) -> Conversation = Conversation::selectable;
    let _: fn(&mut Conversation) = Conversation::finish;
    let _: fn(&mut Conversation, Action) -> bool = Conversation::act;
    let _: fn(&mut Conversation, &str) -> bool = Conversation::search;
    let _: fn(&Conversation) -> Option<Item> = Conversation::selected;
    let _: fn(&Conversation) -> bool = Conversation::is_following;

    let _: fn(&Diff) -> &str = Diff::path;
    let _: fn(&Diff) -> Option<&str> = Diff::new_path;
    let _: [fn(&Diff) -> bool; 2] = [Diff::is_created, Diff::is_deleted];
    let _: fn(&Diff) -> Option<String> = Diff::text;

    let _: fn(Layout, Role, Color) -> Layout = Layout::color;

    let _: fn(&Step) -> &str = Step::text;
    let _: fn(&Step) -> Progress = Step::progress;

    let _: fn(u64, u64) -> Usage = Usage::new;
    let _: [fn(Usage) -> u64; 2] = [Usage::input, Usage::output];
}

/// What a view gives lives as long as the call, and not only as long as the view.
fn call_view<'a>() {
    let _: fn(CallView<'a>) -> &'a str = CallView::id;
    let _: [fn(CallView<'a>) -> Option<&'a str>; 3] =
        [CallView::name, CallView::reason, CallView::subject];
    let _: fn(CallView<'a>) -> Category = CallView::category;
    let _: fn(CallView<'a>) -> Status = CallView::status;
    let _: fn(CallView<'a>) -> Option<i64> = CallView::exit_code;
    let _: fn(CallView<'a>) -> Vec<&'a str> = |call| call.targets().collect();
    let _: fn(CallView<'a>) -> Option<CallResult<'a>> = CallView::result;
    let _: fn(CallView<'a>) -> bool = CallView::hides_result;
    let _: fn(CallView<'a>) -> &'a [Diff] = CallView::diffs;
    let _: fn(CallView<'a>) -> Vec<Block> = CallView::subagent;
}

fn group<'a: 'g, 'g>(group: &'g Group<'a>) {
    // These three do not borrow the group.
    let _: Box<dyn Iterator<Item = CallView<'a>> + Send + Sync + 'a> = Box::new(group.calls());
    let _: Box<dyn Iterator<Item = &'a str> + Send + Sync + 'a> = Box::new(group.thoughts());
    let _: Box<dyn Iterator<Item = &'a str> + Send + Sync + 'a> = Box::new(group.labels());
    let _: Vec<CallView<'g>> = group.folded().collect();
    let _: Vec<CallView<'g>> = group.unfolded().collect();
    let _: Option<String> = group.summary();
    let _: Option<&'g str> = group.badge();
}

/// A longer lifetime can stand in for a shorter one.
fn covariant<'long: 'short, 'short>(
    all: (Group<'long>, CallView<'long>, CallResult<'long>),
) -> (Group<'short>, CallView<'short>, CallResult<'short>) {
    all
}

/// The parameters have the released bounds and no others, so a stricter one fails here.
fn generic<S, F>()
where
    S: Into<String>,
    F: Fn(Category, Tense, usize) -> Option<String> + Send + Sync + 'static,
{
    let _: fn(Call, S) -> Call = Call::reason;
    let _: fn(Layout, F) -> Layout = Layout::phrases;
}
