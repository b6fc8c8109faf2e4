use serde_json::{Value, json};

use super::Test;
use crate::chat::effect::Effect;

/// Asks about these replacements in a file with this text.
fn asking(edits: &[(&str, &str)], file: &str) -> Test {
    let mut test = Test::working_with(json!({"agentInfo": {"name": "codex-acp"}}));
    let diff = |(old, new): &(&str, &str)| json!({"type": "diff", "path": "/shop/a.py", "oldText": old, "newText": new});
    let call = json!({"toolCallId": "1", "kind": "edit", "content": Value::from_iter(edits.iter().map(diff))});
    let options = json!([{"optionId": "once", "name": "Allow", "kind": "allow_once"}]);
    let params = json!({"sessionId": "s", "toolCall": call, "options": options});
    test.receive(json!({"id": 1, "method": "session/request_permission", "params": params}));
    assert!(test.effects().contains(&Effect::ReadEdited(vec!["a.py".to_owned()])));
    test.chat.found_edited(&[("a.py".to_owned(), file.to_owned())].into());
    test
}

#[test]
fn an_edits_approval_has_the_context_and_line_numbers_of_the_file() {
    let mut test = asking(&[("// 10", "// 100"), ("one", "0\none")], "one\nx = n // 10\nend\n");
    test.shows("1 + 0\n    2   one\n    2 - x = n // 10\n    3 + x = n // 100\n    4   end");
    test.update(
        json!({"sessionUpdate": "tool_call_update", "toolCallId": "1", "status": "pending"}),
    );
    test.shows("needs approval\n    1 + 0");
    test.wait(400);
    test.press("↓\r");
    assert_eq!(
        test.sent()[0]["result"],
        json!({"outcome": {"outcome": "selected", "optionId": "once"}})
    );
}

#[test]
fn an_edit_without_one_sure_place_is_shown_as_it_was_sent() {
    for file in ["aa\naa\n", "aaa\n", "other\n", "aa\n\0"] {
        asking(&[("aa", "b")], file).shows("\n    - aa\n    + b\n");
    }
    asking(&[("ab", "x"), ("bc", "y")], "abc\n").shows("\n    - ab\n    + x\n");
}
