//! Nothing that is added to a command that only reads may leave it folding, if it acts.

#![no_main]

use toolfold_agents::internal::shell::{recognise, unwrapped};

libfuzzer_sys::fuzz_target!(|command: &str| {
    unwrapped(command);
    if recognise(command).is_some() {
        for action in ["\nrm x", " ; rm x", " > x", " $(rm x)", " | sh", " & rm x"] {
            assert!(recognise(&format!("{command}{action}")).is_none(), "{action}");
        }
    }
});
