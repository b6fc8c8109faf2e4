//! Nothing that is added to a command that only reads may leave it folding, if it acts.

#![no_main]

use toolfold_agents::internal::shell::{Script, Syntax, recognise};

libfuzzer_sys::fuzz_target!(|command: &str| {
    Script::of_line(command);
    for syntax in [Syntax::Posix, Syntax::PowerShell] {
        let Some(reading) = recognise(command, syntax) else { continue };
        reading.has_complaint(command);
        for action in ["\nrm x", " ; rm x", " > x", " $(rm x)", " | sh", " & rm x"] {
            assert!(recognise(&format!("{command}{action}"), syntax).is_none(), "{action}");
        }
    }
});
