//! Keeps the messages: in a private spool for the viewer, and in the file that `--record` names.

use std::{
    fs::{File, OpenOptions},
    io::{self, Write},
    path::Path,
};

use toolfold_agents::internal::input::{CHUNK, Store};

use crate::{
    error::{Error, Result, ResultExt},
    platform,
};

pub struct Recorder {
    spool: Option<Store>,
    unspooled: Vec<u8>,
    recording: Option<File>,
    /// Why one of the two has stopped, until the user has been told.
    problem: Option<String>,
}

impl Recorder {
    pub fn new(record: Option<&Path>) -> Result<Self> {
        let recording = record.map(create).transpose()?;
        Ok(Self { spool: Store::spool().ok(), unspooled: Vec::new(), recording, problem: None })
    }

    /// A message that went over the wire.
    pub fn record(&mut self, message: &str) {
        if let Some(file) = &mut self.recording
            && let Err(error) = file.write_all(&[message.as_bytes(), b"\n"].concat())
        {
            self.problem = Some(format!("The recording has stopped: {error}"));
            self.recording = None;
        }
        self.note(message);
    }

    /// A message for the viewer alone.
    pub fn note(&mut self, message: &str) {
        if message.len() > CHUNK {
            self.flush();
            self.append(message.as_bytes());
        } else {
            self.unspooled.extend_from_slice(message.as_bytes());
        }
        self.unspooled.push(b'\n');
    }

    pub fn flush(&mut self) {
        if !self.unspooled.is_empty() {
            let bytes = std::mem::take(&mut self.unspooled);
            self.append(&bytes);
        }
    }

    fn append(&mut self, bytes: &[u8]) {
        if let Some(Err(error)) = self.spool.as_ref().map(|spool| spool.append(bytes)) {
            self.problem = Some(format!("The viewer's temporary file cannot be written: {error}"));
            self.spool = None;
        }
    }

    /// `None` if there is no temporary file to keep the conversation in.
    pub fn spool(&mut self) -> Option<Store> {
        self.flush();
        self.spool.clone()
    }

    pub fn take_problem(&mut self) -> Option<String> {
        self.problem.take()
    }
}

/// Never writes over an earlier recording. An empty file, as `mktemp` makes one, will do.
fn create(path: &Path) -> Result<File> {
    let open = || -> io::Result<(File, u64)> {
        let file = platform::private(OpenOptions::new().create(true).append(true)).open(path)?;
        let length = file.metadata()?.len();
        Ok((file, length))
    };
    let cannot_record = || format!("cannot record to {}", path.display());
    let (file, length) = open().with_context(cannot_record)?;
    if length > 0 {
        return Err(Error::new(cannot_record()).caused_by("it exists already, and would be lost"));
    }
    platform::make_private(&file);
    Ok(file)
}
