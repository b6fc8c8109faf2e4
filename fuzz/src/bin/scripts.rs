//! Any script and output can be summed up, and only a check or a delivery fails by its output.

#![no_main]

use toolfold_core::{
    Call, Layout, Status,
    internal::{Digest, Scope},
};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (script, output) = text.split_once('~').unwrap_or((text, ""));
    let mut digest = Digest::new(Scope::Whole);
    for code in [1, 0] {
        let call = Call::new(code.to_string()).name("Shell").subject(script).output(output);
        digest.apply(call.status(Status::Succeeded).exit_code(code).into());
    }
    let report = digest.finish().unwrap();
    assert!(report.failing.len() + report.recovered.len() > 0);
    report.summary(&Layout::new(40), Some(20));

    let quoted = format!("cat '{}' | tail", script.replace('\'', ""));
    let read = Call::new("1").name("Shell").subject(quoted).output(output);
    assert!(Layout::new(40).group([read.status(Status::Succeeded)])[0].text().starts_with('✓'));
});
