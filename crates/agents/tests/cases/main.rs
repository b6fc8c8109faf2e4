//! Each input in this folder is a test: it is drawn as the `.txt` file of the same name, which
//! ends with its warnings and its error. `INSTA_UPDATE=always` writes those files.

use std::{env, fs, io, path::Path, process::ExitCode};

use libtest_mimic::{Arguments, Failed, Trial};
use toolfold_agents::Parser;
use toolfold_core::{Layout, Transcript};

fn main() -> io::Result<ExitCode> {
    let mut trials = Vec::new();
    for file in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases"))? {
        let input = file?.path();
        if input.extension().is_none_or(|extension| extension != "txt" && extension != "rs") {
            let name = input.file_stem().unwrap_or_default().display().to_string();
            trials.push(Trial::test(name, move || check(&input)));
        }
    }
    trials.sort_by(|a, b| a.name().cmp(b.name()));
    Ok(libtest_mimic::run(&Arguments::from_args(), trials).exit_code())
}

fn check(input: &Path) -> Result<(), Failed> {
    let (drawn, path) = (draw(&fs::read(input)?), input.with_extension("txt"));
    if env::var("INSTA_UPDATE").is_ok_and(|update| update == "always") {
        fs::write(&path, &drawn)?;
    }
    let expected = fs::read_to_string(&path).unwrap_or_default();
    if drawn != expected {
        return Err(
            format!("{} has\n{expected}\nbut this is drawn:\n{drawn}", path.display()).into()
        );
    }
    Ok(())
}

/// With the transcript and the layout that `toolfold print` uses for a pipe.
fn draw(input: &[u8]) -> String {
    let (mut parser, mut transcript) = (Parser::new(), Transcript::without_hidden_results());
    let mut events = parser.push(input);
    let error = parser.finish().map(|last| events.extend(last)).err();
    events.into_iter().for_each(|event| transcript.apply(event));
    transcript.finish();

    let layout = Layout::new(100).syntax(false).changed_words(false);
    let blocks = transcript.take_settled();
    let rows = blocks.iter().flat_map(|block| layout.block(block)).map(|row| format!("{row}\n"));
    let warnings = parser.take_warnings().into_iter().map(|text| format!("warning: {text}\n"));
    rows.chain(warnings).chain(error.map(|error| format!("error: {error}\n"))).collect()
}
