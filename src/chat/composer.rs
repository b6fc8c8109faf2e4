//! What the user is writing: the draft, the panel under it, the history, and the lines that are queued.

pub mod commands;
mod completion;
pub mod draft;
mod history;
pub mod mentions;

use std::{collections::VecDeque, mem};

pub use self::completion::Completion;
use self::{draft::Draft, history::History};
use super::{connection::Named, context::Context, effect::Effect};

/// What stands under the draft.
#[derive(Default)]
pub enum Panel {
    #[default]
    None,
    Help,
    Completion(Completion),
}

/// The files that can be mentioned.
#[derive(Default)]
struct Files {
    paths: Vec<String>,
    /// They have been asked for since the last turn, which may have added some.
    is_fresh: bool,
    /// An `@` word is being typed, whose list is to be updated when they arrive.
    is_awaited: bool,
}

pub struct Composer {
    draft: Draft,
    panel: Panel,
    files: Files,
    history: History,
    /// Lines that have been sent with Enter, and wait for the agent to be idle.
    queue: VecDeque<String>,
}

impl Composer {
    /// `history` is oldest first.
    pub fn new(history: Vec<String>) -> Self {
        Self {
            draft: Draft::default(),
            panel: Panel::None,
            files: Files::default(),
            history: History::new(history),
            queue: VecDeque::new(),
        }
    }

    pub fn draft(&self) -> &Draft {
        &self.draft
    }

    pub fn panel(&self) -> &Panel {
        &self.panel
    }

    pub fn queue(&self) -> &VecDeque<String> {
        &self.queue
    }

    /// Changes the draft, and closes the panel, which was about the draft as it stood.
    pub fn edit<T>(&mut self, change: impl FnOnce(&mut Draft) -> T) -> T {
        self.close_panel();
        change(&mut self.draft)
    }

    /// Types a key that was held back as a possible answer to a question, and was none.
    pub fn type_late(&mut self, key: char) {
        self.draft.insert(&key.to_string());
    }

    /// Up and Down: through the completions, or else the draft's rows, the queue and the history.
    pub fn step(&mut self, down: bool, width: usize) {
        if let Panel::Completion(completion) = &mut self.panel {
            return completion.step(down);
        }
        self.close_panel();
        if !down
            && self.draft.is_empty()
            && let Some(line) = self.queue.pop_back()
        {
            self.draft = Draft::of(&line);
        } else if !self.draft.step(down, width) {
            self.history.step(down, &mut self.draft);
        }
    }

    /// Adds to the history, and to its file.
    pub fn remember(&mut self, context: &mut Context, text: &str) {
        if self.history.add(text) {
            context.effect(Effect::Remember(text.to_owned()));
        }
    }

    /// Keeps what was never sent in the history, when the chat ends.
    pub fn remember_unsent(&mut self, context: &mut Context) {
        for text in mem::take(&mut self.queue).into_iter().chain([self.draft.text()]) {
            self.remember(context, &text);
        }
    }

    pub fn enqueue(&mut self, line: String) {
        self.queue.push_back(line);
    }

    pub fn enqueue_first(&mut self, line: String) {
        self.queue.push_front(line);
    }

    pub fn dequeue(&mut self) -> Option<String> {
        self.queue.pop_front()
    }

    /// Returns whether anything was queued.
    pub fn drop_queue(&mut self) -> bool {
        !mem::take(&mut self.queue).is_empty()
    }

    pub fn show_help(&mut self) {
        self.panel = Panel::Help;
    }

    /// Returns the panel that was open.
    pub fn close_panel(&mut self) -> Panel {
        self.files.is_awaited = false;
        mem::take(&mut self.panel)
    }

    /// Offers completions for the word before the caret, if it has any.
    pub fn complete(&mut self, context: &mut Context, agent_commands: &[Named]) {
        let word = self.draft.before_caret().rsplit(char::is_whitespace).next().unwrap_or_default();
        let is_whole_draft = word == self.draft.first_line() && self.draft.line_count() == 1;
        self.files.is_awaited = word.starts_with('@');
        let completion = match word.split_at_checked(1) {
            Some(("/", query)) if is_whole_draft => {
                Completion::of_commands(query, &commands::all(agent_commands))
            }
            Some(("@", query)) => {
                if !mem::replace(&mut self.files.is_fresh, true) {
                    context.effect(Effect::ListFiles);
                }
                Completion::of_files(query, &self.files.paths)
            }
            _ => None,
        };
        self.panel = completion.map_or(Panel::None, Panel::Completion);
    }

    /// Puts the picked completion into the draft. For a folder, what it holds is offered next.
    pub fn accept_completion(&mut self, context: &mut Context, agent_commands: &[Named]) {
        let Panel::Completion(completion) = self.close_panel() else { return };
        let Some((word, text)) = completion.replacement() else { return };
        let goes_deeper = text.ends_with('/') && text != word;
        let space = if goes_deeper { "" } else { " " };
        self.draft.replace_before_caret(word.len(), &format!("{text}{space}"));
        if goes_deeper {
            self.complete(context, agent_commands);
        }
    }

    /// Takes the result of [`Effect::ListFiles`].
    pub fn found_files(
        &mut self,
        context: &mut Context,
        agent_commands: &[Named],
        paths: Vec<String>,
    ) {
        self.files.paths = paths;
        if self.files.is_awaited {
            self.complete(context, agent_commands);
        }
    }

    /// Makes the next `@` list the files again.
    pub fn files_may_have_changed(&mut self) {
        self.files.is_fresh = false;
    }
}
