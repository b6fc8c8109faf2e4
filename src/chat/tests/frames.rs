use serde_json::json;
use toolfold_core::Layout;

use super::Test;
use crate::{
    chat::screen::{cache::LiveRowCache, frame::frame},
    output::look::Look,
};

/// The next frame. Drawing it in ASCII after one that was not shows which rows were laid out anew.
fn next_frame(test: &Test, cache: &mut LiveRowCache, width: usize, ascii: bool) -> String {
    let look = Look { layout: Layout::new(width).syntax(false).ascii(ascii), color: true, ascii };
    cache.refresh_work();
    let rows = frame(&test.chat, &look, &look.layout, (width, 24), cache).0.rows;
    rows.iter().map(|row| format!("{row}\n")).collect()
}

/// A turn with a finished edit that is still live, and the cache after its first frame.
fn edited() -> (Test, LiveRowCache) {
    let (mut test, mut cache) = (Test::working(), LiveRowCache::default());
    let content = json!([{"type": "diff", "path": "a.txt", "oldText": "a", "newText": "b"}]);
    test.update(json!({"sessionUpdate": "tool_call", "toolCallId": "1", "kind": "edit", "status": "completed", "content": content}));
    assert!(next_frame(&test, &mut cache, 80, false).contains("✓ Edit"));
    (test, cache)
}

#[test]
fn a_finished_diff_is_not_laid_out_again_while_only_time_and_usage_change() {
    let (mut test, mut cache) = edited();
    test.wait(5000);
    test.update(json!({"sessionUpdate": "usage_update", "used": 50, "size": 200}));
    let frame = next_frame(&test, &mut cache, 80, true);
    assert!(frame.contains("✓ Edit") && frame.contains("Working 5s | mock | 25%"), "{frame}");
}

#[test]
fn the_work_is_laid_out_again_after_a_resize_and_after_an_update() {
    let (test, mut cache) = edited();
    assert!(!next_frame(&test, &mut cache, 60, true).contains('✓'));

    let (mut test, mut cache) = edited();
    test.update(
        json!({"sessionUpdate": "tool_call_update", "toolCallId": "1", "status": "failed"}),
    );
    assert!(next_frame(&test, &mut cache, 80, false).contains("✗ Edit"));
}

#[test]
fn a_running_calls_timer_goes_on() {
    let (mut test, mut cache) = (Test::working(), LiveRowCache::default());
    test.update(json!({"sessionUpdate": "tool_call", "toolCallId": "1", "kind": "execute", "title": "make"}));
    next_frame(&test, &mut cache, 80, false);
    test.wait(7000);
    let frame = next_frame(&test, &mut cache, 80, false);
    assert!(frame.lines().any(|row| row.contains("make") && row.ends_with("7s")), "{frame}");
}
