//! A file's composed edits turn its first version into its last, and no patch breaks the composing.

#![no_main]

use libfuzzer_sys::arbitrary::{Result, Unstructured};
use similar::TextDiff;
use toolfold_core::{
    Call, Diff, Status,
    internal::{Basis, CallDetails, Digest, Fidelity, PatchObstacle, Replacement, Scope},
};

/// Few different lines, so that many repeat.
const LINES: &[&str] = &[
    "a\n", "b\n", "\n", "}\n", "\tc\n", "\t\tc\n", "  c\n", "e\r\n", "-- f\n", "@@ g\n", "\\ h\n",
    "日本\n",
];
const FIDELITIES: &[Fidelity] = &[
    Fidelity::Exact,
    Fidelity::WholeFile,
    Fidelity::TabsAsSpaces,
    Fidelity::Unindented,
    Fidelity::Unusable,
];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = true_edits(&mut Unstructured::new(bytes));
    any_edits(&String::from_utf8_lossy(bytes));
});

fn edit(diff: Diff) -> Call {
    Call::default().name("Edit").status(Status::Succeeded).diff(diff)
}

/// The net change of the one file that the calls edit.
fn net(calls: Vec<Call>) -> Result<String, PatchObstacle> {
    let mut digest = Digest::new(Scope::Whole);
    for (at, call) in calls.into_iter().enumerate() {
        digest.apply(call.response(&at.to_string()).into());
    }
    digest.finish().unwrap().files.pop().map_or(Ok(String::new()), |file| file.hunks)
}

fn lines(from: &mut Unstructured, most: usize) -> Result<Vec<&'static str>> {
    (0..from.int_in_range(0..=most)?).map(|_| from.choose(LINES).copied()).collect()
}

/// Edits that really happened, each in one of the forms that agents report.
fn true_edits(from: &mut Unstructured) -> Result<()> {
    let mut file = lines(from, 60)?;
    let first = file.concat();
    let (mut old, mut calls, mut is_exact) = (first.clone(), Vec::new(), true);
    for _ in 0..from.int_in_range(1..=8)? {
        for _ in 0..from.int_in_range(1..=3)? {
            let start = from.int_in_range(0..=file.len())?;
            let end = file.len().min(start + from.int_in_range(0..=4)?);
            file.splice(start..end, lines(from, 4)?);
        }
        let new = file.concat() + if from.ratio(1, 8)? { "last" } else { "" };
        if new == old {
            continue;
        }
        let patch = |context| {
            TextDiff::from_lines(&old, &new).unified_diff().context_radius(context).to_string()
        };
        calls.push(edit(match from.int_in_range(0..=5)? {
            0 => Basis { before: Some(old.as_str().into()), ..Basis::default() }
                .under(Diff::between("f", &*old, &*new)),
            context @ 1..=3 => Diff::patch("f", patch(context)),
            4 => {
                is_exact = false;
                let (old, new) = (old.as_str().into(), new.as_str().into());
                let replacement = Some(Replacement { old, new, everywhere: false });
                let spaced = patch(3).replace('\t', "  ");
                Basis { replacement, fidelity: Fidelity::TabsAsSpaces, ..Basis::default() }
                    .under(Diff::patch("f", spaced))
            }
            _ => {
                is_exact = false;
                let hunks = patch(3);
                let unnumbered = (hunks.split_inclusive('\n'))
                    .map(|line| if line.starts_with("@@") { "@@\n" } else { line });
                Diff::patch("f", unnumbered.collect::<String>())
            }
        }));
        old = new;
    }
    match net(calls) {
        Ok(hunks) => assert_eq!(applied(&first, &hunks), old, "{hunks}"),
        Err(lack) => assert!(!is_exact, "{lack}"),
    }
    Ok(())
}

/// Any texts as edits, cut at `~`. The first character of each says what it is.
fn any_edits(text: &str) {
    let calls = text.split('~').map(|part| {
        let mut rest = part.chars();
        let (kind, body) = (rest.next().map_or(0, |kind| kind as usize), rest.as_str());
        let (old, new) = body.split_once('|').unwrap_or((body, ""));
        let basis = Basis { fidelity: FIDELITIES[kind / 8 % FIDELITIES.len()], ..Basis::default() };
        edit(basis.under(match kind % 8 {
            0 | 1 => Diff::patch("f", body),
            2 => Diff::patch("f", body).created(),
            3 => Diff::patch("f", body).deleted(),
            4 => Diff::between("f", old, new),
            5 => Diff::between("f", "", body).created(),
            6 => Diff::excerpt("f", old, new),
            _ => {
                let read = Call::default().name("ReadFile").target("f");
                return read.status(Status::Succeeded).excerpt(body.into());
            }
        }))
    });
    let _ = net(calls.collect());
}

/// Applies hunks as Git does, but allows no offset.
fn applied(text: &str, hunks: &str) -> String {
    let old: Vec<&str> = text.split_inclusive('\n').collect();
    let (mut new, mut at) = (Vec::new(), 0);
    let mut lines = hunks.split_inclusive('\n').peekable();
    while let Some(line) = lines.next() {
        if let Some(header) = line.strip_prefix("@@ -") {
            let extent = header.split(' ').next().unwrap();
            let (first, count) = extent.split_once(',').unwrap_or((extent, "1"));
            let start = first.parse::<usize>().unwrap() - usize::from(count != "0");
            new.extend(&old[at..start]);
            at = start;
            continue;
        }
        let lacks_newline = lines.next_if(|next| next.starts_with('\\')).is_some();
        let (sign, text) = line[..line.len() - usize::from(lacks_newline)].split_at(1);
        if sign != "+" {
            assert_eq!(old[at], text, "{hunks}");
            at += 1;
        }
        new.extend((sign != "-").then_some(text));
        let ends_hunk = lines.peek().is_none_or(|next| next.starts_with("@@"));
        assert!(!ends_hunk || sign == " " || at == old.len(), "no context after\n{hunks}");
    }
    new.concat() + &old[at..].concat()
}
