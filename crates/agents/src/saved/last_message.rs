//! When the last thing was said or done in a conversation. Agents append bookkeeping long after.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Read, Seek, SeekFrom},
    time::SystemTime,
};

use toolfold_core::{Event, internal::is_slash_command};

use super::locate::Located;
use crate::{
    input::{Backing, CHUNK, read_some},
    reader::Reader,
};

const TAIL: u64 = 256 * 1024;

impl Located {
    /// For a log that does not tell, the time at which it was last written.
    pub(super) fn last_message(&self) -> SystemTime {
        let in_tail = self.tail().ok().and_then(|tail| self.last_message_in(tail));
        let time = in_tail.or_else(|| self.last_message_in(self.open().ok()?));
        time.map_or(self.modified, |time| time.min(self.modified))
    }

    /// Nothing, for a log that is short enough to be read whole.
    fn tail(&self) -> io::Result<impl Read> {
        let mut file = BufReader::new(File::open(&self.path)?);
        let length = file.get_ref().metadata()?.len();
        file.seek(SeekFrom::Start(length.checked_sub(TAIL).unwrap_or(length)))?;
        file.skip_until(b'\n')?;
        Ok(file)
    }

    fn last_message_in(&self, mut bytes: impl Read) -> Option<SystemTime> {
        let (mut reader, mut events) = (Reader::new(Backing::Memory), Vec::new());
        let (mut buffer, mut now, mut last) = (vec![0; CHUNK], None, None);
        loop {
            let length = read_some(&mut bytes, &mut buffer).unwrap_or(0);
            reader.push(&buffer[..length], &mut events);
            if length == 0 {
                reader.finish(&mut events).ok()?;
            }
            for event in events.drain(..) {
                match event {
                    Event::Time(time) => now = Some(time),
                    Event::Prompt(text) if is_slash_command(&text) => {}
                    Event::Prompt(_) | Event::Interjection(_) | Event::Text(_) | Event::Call(_) => {
                        last = Some(now.unwrap_or(self.modified));
                    }
                    _ => {}
                }
            }
            if length == 0 {
                return last;
            }
        }
    }
}
