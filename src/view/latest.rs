//! `view --follow` without a file: shows a directory's latest conversation, and each that follows.

mod watch;

use std::{io, path::PathBuf, sync::Arc};

use crossterm::event::{Event, KeyCode, KeyModifiers};
use toolfold_core::{Row, Style};

use self::watch::LatestWatcher;
use super::{
    EventLoop, Exit, Viewer, cells,
    viewer::{self, FullScreen},
};
use crate::{error::Result, input::Source, output::look::Look, terminal};

pub(super) fn follow(event_loop: &mut EventLoop, directory: PathBuf) -> Result<Option<Exit>> {
    let mut latest = LatestWatcher::watch(directory, Arc::new(event_loop.waker()));
    let (mut screen, mut shown) = (viewer::screen()?, None::<(PathBuf, Viewer)>);
    loop {
        if let Some(saved) = latest.current() {
            shown.take_if(|(path, _)| *path != saved.path);
            let (_, viewer) = match &mut shown {
                Some(shown) => shown,
                none => {
                    let source = Source::for_viewer(Some(&saved.path), true)?;
                    none.insert((saved.path.clone(), event_loop.open(source, true)?))
                }
            };
            viewer.draw()?;
        } else {
            draw_waiting(&mut screen, &event_loop.look)?;
        }
        let is_busy = shown.as_ref().is_some_and(|(_, viewer)| viewer.is_busy());
        let batch = match event_loop.next(is_busy) {
            Ok(batch) => batch,
            Err(exit) => return Ok(Some(exit)),
        };
        for event in batch {
            let stays = match &mut shown {
                Some((_, viewer)) => viewer.input(&event)?,
                None => !ends_waiting(&event),
            };
            if !stays {
                return Ok(None);
            }
        }
    }
}

fn draw_waiting(screen: &mut FullScreen, look: &Look) -> io::Result<()> {
    let text = Row::styled("Waiting for a conversation in this directory; q leaves", Style::DIM);
    let rows = look.layout.clone().width(terminal::size().0).wrap(&text);
    screen.draw(|frame| {
        for (y, row) in rows.iter().enumerate() {
            cells::put(look, row, (0, y), frame.buffer_mut());
        }
    })?;
    Ok(())
}

fn ends_waiting(event: &Event) -> bool {
    event.as_key_event().is_some_and(|key| {
        matches!(
            (key.code, key.modifiers),
            (KeyCode::Char('q') | KeyCode::Esc, _) | (KeyCode::Char('c'), KeyModifiers::CONTROL)
        )
    })
}
