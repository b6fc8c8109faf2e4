//! Small inputs in `tests/cases`, each beside its right drawing.

use std::fs;

use crate::program::{fixture, run};

#[test]
fn each_case_is_drawn_as_the_text_beside_it() {
    let files = fs::read_dir(fixture("cases")).unwrap().map(|file| file.unwrap().path());
    let inputs: Vec<_> = files.filter(|path| path.extension().unwrap() != "txt").collect();
    assert!(!inputs.is_empty());
    let mut wrong = Vec::new();
    for input in inputs {
        let output = run(&[], fs::read(&input).unwrap());
        let status =
            if output.code == 0 { String::new() } else { format!("status {}\n", output.code) };
        let drawn = output.stdout + &output.stderr + &status;
        let expected = input.with_extension("txt");
        if std::env::var("INSTA_UPDATE").is_ok_and(|update| update == "always") {
            fs::write(&expected, &drawn).unwrap();
        }
        if fs::read_to_string(&expected).ok().as_ref() != Some(&drawn) {
            wrong.push(format!("{} is drawn as\n{drawn}", input.display()));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
