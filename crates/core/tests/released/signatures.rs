//! Every public item of the release, with its signature and its traits.

use std::{
    fmt::{Debug, Display},
    hash::Hash,
    panic::{RefUnwindSafe, UnwindSafe},
    time::Duration,
};

use ratatui::{layout::Rect, widgets::Widget};
use toolfold_core::{
    Block, Body, Call, Category, Color, Conversation, Diff, Event, Item, Landmark, Layout, Row,
    Status, Step, Style, Transcript,
};

macro_rules! implement {
    ([$($type:ty),+]: $($bounds:tt)+) => {
        const _: () = {
            const fn check<T: $($bounds)+>() {}
            $(check::<$type>();)+
        };
    };
}

implement!([Block, Body, Call, Conversation, Diff, Event, Item, Transcript]: Clone + Debug + Send + Sync + Unpin);
implement!([Category, Color, Landmark, Layout, Row, Status, Step, Style]: Clone + Debug + Send + Sync + Unpin + UnwindSafe + RefUnwindSafe);
implement!([Call, Conversation, Row, Style, Transcript]: Default);
implement!([Category, Color, Status, Style]: Copy + Eq + Hash);
implement!([Landmark]: Copy + Eq);
implement!([Row, Step]: Eq);
implement!([Category]: Ord);
implement!([Row]: Display);
implement!([Body]: From<String> + for<'a> From<&'a str>);
implement!([Event]: From<Call>);
implement!([&Conversation, &Row]: Widget);

/// Callers may cast these to numbers, and sort categories.
const _: () = {
    use {Category::*, Status::*};
    let statuses =
        [Pending, Waiting, Running, Background, Succeeded, Failed, Rejected, Cancelled, Unfinished];
    let categories = [Command, Search, Read, List, Edit, Write, Agent, Other];
    let landmarks = [Landmark::Prompt, Landmark::Edit, Landmark::Failure];
    let mut at = 0;
    while at < statuses.len() {
        assert!(statuses[at] as usize == at);
        assert!(at >= categories.len() || categories[at] as usize == at);
        assert!(at >= landmarks.len() || landmarks[at] as usize == at);
        at += 1;
    }
};

const _: [Color; 4] = [Color::RED, Color::GREEN, Color::YELLOW, Color::CYAN];
const _: [Style; 4] = [Style::PLAIN.fg(Color::RED), Style::BOLD, Style::DIM, Style::REVERSED];
const _: [Style; 3] = [Style::ITALIC, Style::UNDERLINED, Style::STRUCK];
const _: [Event; 3] = [Event::EndOfText, Event::EndOfTurn, Event::Interrupted];

fn concrete() {
    let _: fn(u8) -> Color = Color::Indexed;
    let _: fn(u8, u8, u8) -> Color = Color::Rgb;
    let _: [fn(String) -> Event; 3] = [Event::Directory, Event::Prompt, Event::Text];
    let _: [fn(String) -> Event; 3] = [Event::Thought, Event::Notice, Event::Error];
    let _: fn(Box<Call>) -> Event = Event::Call;
    let _: fn(String, Vec<String>) -> Event = Event::Label;
    let _: fn(Vec<Step>) -> Event = Event::Plan;
    let _: fn(String, Box<Event>) -> Event = Event::Within;

    let _: fn(&Block, Landmark) -> bool = Block::has;
    let _: fn(&Block) -> String = Block::text;
    let _: fn(&str) -> Category = Category::of;
    let _: [fn(Diff) -> Diff; 2] = [Diff::created, Diff::deleted];

    let _: fn(Call, &str) -> Call = Call::response;
    let _: fn(Call, Category) -> Call = Call::category;
    let _: fn(Call, Status) -> Call = Call::status;
    let _: fn(Call, i64) -> Call = Call::exit_code;
    let _: fn(Call, Vec<Step>) -> Call = Call::plan;
    let _: fn(Call, Diff) -> Call = Call::diff;
    let _: [fn(Call) -> Call; 2] = [Call::memory, Call::by_user];
    let _: fn(Call, bool) -> Call = Call::focused;

    let _: fn() -> Conversation = Conversation::new;
    let _: fn(Conversation, Layout) -> Conversation = Conversation::layout;
    let _: fn(&Conversation) -> &Transcript = Conversation::transcript;
    let _: fn(&mut Conversation, Duration) = Conversation::set_time;
    let _: fn(&mut Conversation, isize, Rect) = Conversation::scroll_back;

    let _: fn(&Item) -> &[Row] = Item::rows;
    let _: fn(&Item) -> bool = Item::can_open;
    let _: fn(&Item) -> Vec<Item> = Item::open;
    let _: fn(&Item, Landmark) -> bool = Item::has;
    let _: [fn(&Item) -> String; 2] = [Item::text, Item::source];

    let _: fn(usize) -> Layout = Layout::new;
    let _: [fn(Layout, usize) -> Layout; 2] = [Layout::width, Layout::max_rows];
    let _: [fn(Layout, bool) -> Layout; 3] = [Layout::ascii, Layout::syntax, Layout::changed_words];
    let _: fn(&Layout, &Block) -> Vec<Row> = Layout::block;
    let _: fn(&Layout, &Block) -> Vec<Item> = Layout::items;
    let _: [fn(&Layout, &Transcript, usize) -> Vec<Row>; 2] = [Layout::live, Layout::plan];
    let _: fn(&Layout, &Transcript, &[String], usize) -> Vec<Row> = Layout::live_without;
    let _: fn(&Layout, &Call) -> Vec<Row> = Layout::approval;
    let _: fn(&Layout, &Row) -> Vec<Row> = Layout::wrap;
    let _: fn(&Layout, Row) -> Row = Layout::fit;
    let _: fn(&Layout, Duration) -> &'static str = Layout::spinner;

    let _: fn() -> Row = Row::new;
    let _: fn(&str, Style) -> Row = Row::styled;
    let _: fn(&mut Row, &str, Style) = Row::push;
    let _: fn(&mut Row, &Row) = Row::append;
    let _: fn(&Row) -> &str = Row::text;
    let _: fn(&Row) -> usize = Row::width;
    let _: fn(&Row) -> Vec<(&str, Style)> = |row| row.spans().collect();
    let _: fn(&Row) -> bool = Row::runs_on;
    let _: fn(&Row, &mut String) = Row::write_ansi;

    let _: fn(Style, Style) -> Style = Style::and;
    let _: fn(Style, Style) -> bool = Style::contains;
    let _: [fn(Style) -> Option<Color>; 2] = [Style::foreground, Style::background];

    let _: [fn() -> Transcript; 2] = [Transcript::new, Transcript::without_hidden_results];
    let _: fn(&mut Transcript, Duration) = Transcript::set_time;
    let _: fn(&mut Transcript) = Transcript::finish;
    let _: fn(&mut Transcript) -> Vec<Block> = Transcript::take_settled;
    let _: fn(&Transcript) -> Vec<Block> = Transcript::live;
    let _: fn(&Transcript) -> bool = Transcript::is_running;
    let _: fn(&Transcript) -> Option<&str> = Transcript::running_command;
    let _: for<'a> fn(&'a Transcript, &[String]) -> Option<&'a Call> = Transcript::waiting;
}

/// The parameters have the released bounds and no others, so a stricter one fails here.
fn generic<S, B, E, C, F>()
where
    S: Into<String>,
    B: Into<Body>,
    E: Into<Event>,
    C: IntoIterator<Item = Call>,
    F: Fn() -> String + Send + Sync + 'static,
{
    let _: fn(F) -> Body = Body::lazy;
    let _: fn(S) -> Call = Call::new;
    let _: [fn(Call, S) -> Call; 3] = [Call::name, Call::subject, Call::target];
    let _: [fn(Call, S) -> Call; 3] = [Call::more_output, Call::image, Call::label];
    let _: [fn(Call, B) -> Call; 3] = [Call::arguments, Call::output, Call::answer];
    let _: [fn(S, B, B) -> Diff; 2] = [Diff::between, Diff::excerpt];
    let _: fn(S, B) -> Diff = Diff::patch;
    let _: fn(S) -> Diff = Diff::binary;
    let _: fn(Diff, S) -> Diff = Diff::renamed;
    let _: [fn(S) -> Step; 4] = [Step::pending, Step::active, Step::done, Step::dropped];
    let _: fn(&Layout, C) -> Vec<Row> = Layout::group;
    let _: fn(&mut Conversation, E) = Conversation::apply;
    let _: fn(&mut Transcript, E) = Transcript::apply;
}
