//! opencode's structured result.

use toolfold_core::{
    Diff,
    internal::{Basis, Fidelity},
};

use crate::{
    decode::{
        context::Context,
        tool::{
            outcome::{Outcome, Reply},
            shape::Shape,
        },
    },
    json::{Json, Members, Object, wire},
};

wire! {
    struct ToolMetadata {
        exit: Json<'a>,
        output: Json<'a>,
        diff: Json<'a>,
        exists: Json<'a>,
        display: Object<ReadDisplay<'a>>,
    }

    struct ReadDisplay {
        #[serde(rename = "type")]
        kind: Json<'a>,
        text: Json<'a>,
    }
}

/// Improves `outcome` with a tool's metadata. `file` is the path in the call's arguments.
pub fn read(outcome: &mut Outcome, json: Json, shape: Shape, file: &str, cx: &Context) {
    let metadata: ToolMetadata = json.parse();
    outcome.is_listing |= shape == Shape::Read && metadata.display.kind.is("directory");
    match shape {
        Shape::Shell => {
            outcome.exit_code = metadata.exit.int();
            // An exit code of `null` is that of a process that a signal ended.
            if !metadata.exit.exists()
                && outcome.reason.is_none()
                && json.parse::<Members>().keys().any(|key| key == "exit")
            {
                outcome.fail("killed");
            }
            if matches!(outcome.reply, Reply::Nothing) && !metadata.output.is_empty() {
                outcome.show(Reply::Output(cx.text_body(metadata.output)));
            }
        }
        Shape::Edit | Shape::Write if !metadata.diff.is_empty() => {
            let diff = Diff::patch(file, cx.text_body(metadata.diff));
            let diff = Basis { fidelity: Fidelity::Unindented, ..Basis::default() }.under(diff);
            outcome.diffs =
                vec![if metadata.exists.raw() == "false" { diff.created() } else { diff }];
        }
        Shape::Write => {
            outcome.overwrote = metadata.exists.is_true();
            outcome.created = metadata.exists.raw() == "false";
        }
        Shape::Read => outcome.excerpt = cx.whole_text(metadata.display.text),
        _ => {}
    }
}
