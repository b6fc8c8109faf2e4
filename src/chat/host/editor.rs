//! Runs the user's editor on the draft.

use std::{fs, io, process::ExitStatus, sync::mpsc::Sender};

use super::{foreground::ForegroundJob, message::HostEvent};
use crate::{
    editor,
    error::{Error, Result, ResultExt},
    platform,
};

/// Lets the user's editor change `text`, which then comes as [`HostEvent::Edited`].
pub fn start(text: &str, sender: Sender<HostEvent>) -> Result<ForegroundJob> {
    let (mut command, program) = editor::command()?;
    // A folder, so that the editor's swap and backup files go with it.
    let folder = platform::private_folder()?;
    let (path, name) = (folder.path().join("prompt.md"), program.clone());
    fs::write(&path, text)?;
    command.arg(&path);
    let read = move |status: io::Result<ExitStatus>| {
        if !status?.success() {
            return Err(Error::new(format!("{name} failed, so the draft is as it was")));
        }
        Ok(String::from_utf8_lossy(&fs::read(&path)?).into_owned())
    };
    ForegroundJob::start(&mut command, Some(folder), sender, move |status| {
        HostEvent::Edited(read(status))
    })
    .with_context(|| format!("Cannot start {program}; set $EDITOR"))
}
