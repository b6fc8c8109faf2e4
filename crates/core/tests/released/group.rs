//! Draws one group of calls to standard output: `cargo run -p toolfold-core --example group`.

use toolfold_core::{Call, Diff, Layout, Status};

fn main() {
    let read = |path: &str| Call::new(path).name("ReadFile").target(path).output("(never shown)");
    let diff = Diff::between("src/pricing.py", "rate = percent / 10\n", "rate = percent / 100\n");
    let calls = [
        read("src/cart.py"),
        read("src/pricing.py"),
        Call::new("edit").name("Edit").diff(diff),
        Call::new("test").name("Shell").subject("sh test.sh").output("3 passed"),
    ];

    for row in Layout::new(80).group(calls.map(|call| call.status(Status::Succeeded))) {
        let mut line = String::new();
        row.write_ansi(&mut line);
        println!("{line}");
    }
}
