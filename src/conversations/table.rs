//! Conversations with their states, in the columns of `list`, `watch` and the picker.

use std::time::Duration;

use toolfold_agents::internal::saved::SHORTEST_ID;
use toolfold_core::{
    Layout, Row, Style,
    internal::{Report, State, first_words},
};

use super::{Saved, Standing, project, span};

const GAP: usize = 2;
/// As in `⠋ working 59m`.
const STATE_CELLS: usize = 14;
const MOST_PROJECT_CELLS: usize = 20;
/// Spare columns give way before a title gets less.
const LEAST_TITLE_CELLS: usize = 24;
/// A narrower remark would say nothing.
const LEAST_REMARK_CELLS: usize = 12;

/// The starts of ids, each long enough to tell it from the others. Some begin with the time.
pub struct ShortIds<'a>(Vec<&'a str>);

impl<'a> ShortIds<'a> {
    pub fn of(all: impl Iterator<Item = &'a Saved>) -> Self {
        let mut ids: Vec<&str> = all.map(|saved| &*saved.id).collect();
        ids.sort_unstable();
        ids.dedup();
        Self(ids)
    }

    pub fn get<'s>(&self, saved: &'s Saved) -> &'s str {
        let (id, at) = (&*saved.id, self.0.partition_point(|other| **other < *saved.id));
        let neighbours =
            self.0.iter().skip(at.saturating_sub(1)).take(3).filter(|other| **other != id);
        let shared =
            |other: &&str| id.bytes().zip(other.bytes()).take_while(|(a, b)| a == b).count();
        let length = neighbours.map(|other| shared(other) + 1).fold(least_length(id), usize::max);
        &id[..id.ceil_char_boundary(length)]
    }
}

/// A word such as `session_` tells no two ids apart, so four characters after it are kept.
fn least_length(id: &str) -> usize {
    let word = id.split_once('_').filter(|(word, _)| word.chars().all(char::is_alphabetic));
    word.map_or(0, |(word, _)| word.len() + 1 + 4).max(SHORTEST_ID)
}

/// The columns before the title, in their order.
#[derive(Clone, Copy)]
pub enum Column {
    Project,
    Agent,
    Id,
}

/// The widths of the columns. One that has no room is 0.
pub struct Table<'a> {
    layout: Layout,
    width: usize,
    ids: ShortIds<'a>,
    /// The project, the agent, the id and the title.
    cells: [usize; 4],
}

impl<'a> Table<'a> {
    /// `remark_cells` are kept free after the titles, as long as those keep their least. If they
    /// still do not, the `spare_columns` give way in their order.
    pub fn fitting(
        shown: impl Iterator<Item = &'a Saved> + Clone,
        layout: &Layout,
        width: usize,
        remark_cells: usize,
        spare_columns: &[Column],
    ) -> Self {
        let ids = ShortIds::of(shown.clone());
        let mut cells = [0; 4];
        for saved in shown {
            let texts = [project(saved), saved.agent, ids.get(saved), &saved.title];
            for (most, text) in cells.iter_mut().zip(texts) {
                *most = Row::styled(text, Style::PLAIN).width().max(*most);
            }
        }
        cells[0] = cells[0].min(MOST_PROJECT_CELLS).min(width / 4);
        let room = |cells: &[usize; 4]| {
            let lead = cells[..3].iter().filter(|cells| **cells > 0).map(|cells| cells + GAP);
            width.saturating_sub(STATE_CELLS + 1 + lead.sum::<usize>())
        };
        for spare in spare_columns.iter().map(|column| *column as usize) {
            if room(&cells) < LEAST_TITLE_CELLS.min(cells[3]) {
                cells[spare] = 0;
            }
        }
        let room = room(&cells);
        let for_remark = if remark_cells == 0 || room < LEAST_TITLE_CELLS + LEAST_REMARK_CELLS {
            0
        } else {
            (remark_cells + GAP).min(room - LEAST_TITLE_CELLS)
        };
        cells[3] = cells[3].min(room - for_remark);
        Self { layout: layout.clone(), width, ids, cells }
    }

    /// What a row has left after its title.
    pub fn remark_cells(&self) -> usize {
        let used = self.cells.iter().filter(|cells| **cells > 0).map(|cells| cells + GAP);
        self.width.saturating_sub(STATE_CELLS + 1 + used.sum::<usize>())
    }

    /// The remark on how a conversation turned out. Even the narrowest row tells of a failure.
    pub fn outcome(&self, report: &Report) -> Row {
        match self.remark_cells() {
            ..LEAST_REMARK_CELLS => report.attention_sign(&self.layout),
            cells => report.gist(&self.layout, cells),
        }
    }

    /// `now` turns the spinner. A remark of one cell is a sign, for which the title is cut.
    pub fn row(&self, saved: &Saved, state: Option<State>, remark: &Row, now: Duration) -> Row {
        let mut row = state.map(|state| state.label(&self.layout, now)).unwrap_or_default();
        row.push(&format!(" {}", span(saved.modified)), Style::DIM);
        let mut column = STATE_CELLS + 1;
        let texts = [project(saved), saved.agent, self.ids.get(saved), &saved.title];
        let styles = [Style::PLAIN, Style::DIM, Style::DIM, Style::PLAIN];
        for ((text, style), cells) in texts.into_iter().zip(styles).zip(self.cells) {
            if cells > 0 {
                pad(&mut row, column);
                row.append(&self.layout.clone().width(cells).fit(Row::styled(text, style)));
                column += cells + GAP;
            }
        }
        if remark.width() == 1 && column >= self.width {
            column = self.width.saturating_sub(1);
            row = self.layout.clone().width(column.saturating_sub(1)).fit(row);
        }
        if remark.width() > 0 && column + remark.width().min(LEAST_REMARK_CELLS) <= self.width {
            pad(&mut row, column);
            row.append(remark);
        }
        self.layout.clone().width(self.width).fit(row)
    }
}

fn pad(row: &mut Row, column: usize) {
    row.push(&" ".repeat(column.saturating_sub(row.width())), Style::PLAIN);
}

/// The call that it is at. How long that has been open is all that some agents let anyone know.
pub fn open_call(standing: &Standing, layout: &Layout, width: usize) -> Row {
    let Some(call) = standing.activity.as_ref().and_then(|activity| activity.call.as_ref()) else {
        return Row::new();
    };
    let time = match standing.state {
        State::Working => {
            format!(" open for {}", span(call.since.unwrap_or(standing.saved.modified)))
        }
        _ => String::new(),
    };
    let words = format!("{} {}", call.name, first_words(&call.subject));
    let room = width.saturating_sub(time.len()).max(call.name.len());
    let mut row = layout.clone().width(room).fit(Row::styled(words.trim_end(), Style::PLAIN));
    row.push(&time, Style::DIM);
    row
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_id_is_more_than_the_word_that_all_of_an_agents_ids_begin_with() {
        let ids = ["session_7f3a9c21", "ses_7f3a9c21", "1798515208788_Rv_cli", "7f3a9c21-0b"];
        assert_eq!(ids.map(least_length), [12, 8, 8, 8]);
    }
}
