//! Follows a conversation to another directory, into a work tree, and back.

use crate::{
    decode::context::Context,
    json::{Json, Object, wire},
};

wire! {
    #[serde(rename_all = "camelCase")]
    struct Move {
        relocated_cwd: Json<'a>,
        worktree_session: Object<WorkTree<'a>>,
    }

    #[serde(rename_all = "camelCase")]
    struct WorkTree {
        original_cwd: Json<'a>,
        worktree_path: Json<'a>,
    }
}

#[derive(Default)]
pub(super) struct Moves {
    /// Where the conversation was before it entered its work tree.
    origin: Option<String>,
}

impl Moves {
    /// A record that names no directory says that the work tree has been left.
    pub fn follow(&mut self, cx: &mut Context) {
        let Move { relocated_cwd, worktree_session: tree } = cx.parse().unwrap_or_default();
        if let Some(origin) = tree.original_cwd.string() {
            self.origin = Some(origin.into_owned());
        }
        let named = relocated_cwd.or(tree.worktree_path).string().map(String::from);
        if let Some(directory) = named.or_else(|| self.origin.take()) {
            cx.set_directory(&directory);
        }
    }
}
