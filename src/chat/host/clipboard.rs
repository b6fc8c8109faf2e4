//! Saves the clipboard's image. A terminal pastes only text, so the system's own tools are asked.

use std::{
    env,
    io::{ErrorKind, Write},
    path::Path,
    process::{Command, Stdio},
};

use super::attachments::image_type;
use crate::error::{Error, Result, ResultExt};

/// The commands that write the image as PNG, and apply here.
fn tools() -> Vec<&'static [&'static str]> {
    let is_set = |name| env::var_os(name).is_some_and(|value| !value.is_empty());
    let all: [(bool, &[&str]); 3] = [
        (is_set("WAYLAND_DISPLAY"), &["wl-paste", "--type", "image/png"]),
        (is_set("DISPLAY"), &["xclip", "-selection", "clipboard", "-t", "image/png", "-o"]),
        (env::consts::OS == "macos", &["osascript", "-e", "the clipboard as «class PNGf»"]),
    ];
    all.into_iter().filter_map(|(applies, command)| applies.then_some(command)).collect()
}

/// AppleScript writes data in hexadecimal.
fn from_apple_script(output: &[u8]) -> Option<Vec<u8>> {
    let digits =
        str::from_utf8(output).ok()?.trim().strip_prefix("«data PNGf")?.strip_suffix('»')?;
    let byte = |pair| u8::from_str_radix(str::from_utf8(pair).ok()?, 16).ok();
    digits.as_bytes().chunks(2).map(byte).collect()
}

fn image() -> Result<Vec<u8>> {
    let mut problem = None;
    for tool in tools() {
        match Command::new(tool[0]).args(&tool[1..]).stdin(Stdio::null()).output() {
            Ok(output) => {
                let bytes = from_apple_script(&output.stdout).unwrap_or(output.stdout);
                if image_type(&bytes).is_some() {
                    return Ok(bytes);
                }
                problem = Some("The clipboard holds no image".to_owned());
            }
            Err(error) if error.kind() == ErrorKind::NotFound => {
                problem.get_or_insert(format!("Pasting an image needs {}", tool[0]));
            }
            Err(error) => problem = Some(format!("Cannot start {}: {error}", tool[0])),
        }
    }
    Err(Error::new(
        problem
            .unwrap_or_else(|| "There is no clipboard here; use @ and the image's path".to_owned()),
    ))
}

/// Returns the path of a new file in `folder`.
pub fn save_image(folder: &Path) -> Result<String> {
    let bytes = image()?;
    let file =
        tempfile::Builder::new().prefix("clip-").rand_bytes(3).suffix(".png").tempfile_in(folder);
    let (mut file, path) = file?.keep().context("Cannot save the image")?;
    file.write_all(&bytes).context("Cannot save the image")?;
    Ok(path.to_string_lossy().into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn apple_scripts_data_is_decoded() {
        assert_eq!(from_apple_script("«data PNGf89504E47»\n".as_bytes()).unwrap(), b"\x89PNG");
    }
}
