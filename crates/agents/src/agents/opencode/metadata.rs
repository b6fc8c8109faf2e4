//! opencode's structured result.

use toolfold_core::Diff;

use crate::{
    decode::{
        context::Context,
        tool::{
            outcome::{Outcome, Reply},
            shape::Shape,
        },
    },
    json::{Json, Object, wire},
};

wire! {
    struct Metadata {
        exit: Json<'a>,
        output: Json<'a>,
        diff: Json<'a>,
        exists: Json<'a>,
        display: Object<Display<'a>>,
    }

    struct Display {
        #[serde(rename = "type")]
        kind: Json<'a>,
    }
}

/// Improves `outcome` with a tool's metadata. `file` is the path in the call's arguments.
pub fn read(outcome: &mut Outcome, json: Json, shape: Shape, file: &str, cx: &Context) {
    let metadata: Metadata = json.parse();
    outcome.is_listing = shape == Shape::Read && metadata.display.kind.is("directory");
    match shape {
        Shape::Shell => {
            outcome.exit_code = metadata.exit.int();
            if matches!(outcome.reply, Reply::Nothing) && !metadata.output.is_empty() {
                outcome.show(Reply::Output(cx.text_body(metadata.output)));
            }
        }
        Shape::Edit | Shape::Write if !metadata.diff.is_empty() => {
            let diff = Diff::patch(file, cx.text_body(metadata.diff));
            outcome.diffs =
                vec![if metadata.exists.raw() == "false" { diff.created() } else { diff }];
        }
        _ => {}
    }
}
