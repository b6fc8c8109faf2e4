//! The lines that have been sent with Enter, and have not reached the agent yet.
//!
//! A line is removed only once the agent has accepted it. No other is sent while that answer is
//! awaited, so each arrives once, even if the turn ends in between.

use std::{collections::VecDeque, mem};

use crate::chat::{
    connection::{Attachment, UserPrompt},
    context::ChatContext,
    effect::{Effect, FileMention, OutgoingId},
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PromptDelivery {
    /// It takes a turn of its own.
    Queued,
    /// It joins the running turn as soon as it can.
    Steering,
    /// It is on its way into the turn, with this many reports of the user's commands.
    Offered { reports: usize },
}

/// Files are read when their message is due, since a turn before it may change them.
enum MentionedFiles {
    Unread(Vec<FileMention>),
    Awaited,
    Read(Vec<Attachment>),
}

pub struct Outgoing {
    id: OutgoingId,
    line: String,
    delivery: PromptDelivery,
    files: MentionedFiles,
}

impl Outgoing {
    pub fn line(&self) -> &str {
        &self.line
    }

    pub fn is_steering(&self) -> bool {
        self.delivery != PromptDelivery::Queued
    }

    fn is_offered(&self) -> bool {
        matches!(self.delivery, PromptDelivery::Offered { .. })
    }

    pub fn prompt<'a>(&'a self, shell_reports: &'a [String]) -> UserPrompt<'a> {
        let attachments =
            if let MentionedFiles::Read(files) = &self.files { &files[..] } else { &[] };
        UserPrompt { text: &self.line, attachments, shell_reports, briefing: None }
    }

    /// Whether its files have been read. If not, they are asked for.
    fn prepare(&mut self, context: &mut ChatContext) -> bool {
        if let MentionedFiles::Unread(mentions) = &mut self.files {
            context.effect(Effect::ReadFiles(self.id, mem::take(mentions)));
            self.files = MentionedFiles::Awaited;
        }
        matches!(self.files, MentionedFiles::Read(_))
    }
}

#[derive(Default)]
pub struct Outbox {
    messages: VecDeque<Outgoing>,
    /// The agent has taken these into its turn, and the model has yet to read them.
    unread: Vec<Outgoing>,
    last_id: OutgoingId,
}

impl Outbox {
    pub fn is_empty(&self) -> bool {
        self.messages.is_empty()
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &Outgoing> + ExactSizeIterator {
        self.messages.iter()
    }

    pub fn push(&mut self, line: String, mentions: Vec<FileMention>, delivery: PromptDelivery) {
        self.last_id.0 += 1;
        let files = if mentions.is_empty() {
            MentionedFiles::Read(Vec::new())
        } else {
            MentionedFiles::Unread(mentions)
        };
        self.messages.push_back(Outgoing { id: self.last_id, line, delivery, files });
    }

    /// Moves the line that was added last before all others.
    pub fn hurry_last(&mut self) {
        self.messages.rotate_right(self.messages.len().min(1));
    }

    /// Takes the result of [`Effect::ReadFiles`].
    pub fn attach(&mut self, id: OutgoingId, files: Vec<Attachment>) {
        if let Some(message) = self.messages.iter_mut().find(|message| message.id == id) {
            message.files = MentionedFiles::Read(files);
        }
    }

    /// The line for the next turn, once it is ready.
    pub fn take_first(&mut self, context: &mut ChatContext) -> Option<Outgoing> {
        if self.messages.iter().any(Outgoing::is_offered) {
            return None;
        }
        self.messages.pop_front_if(|first| first.prepare(context))
    }

    /// Readies the lines that steer. One that the agent cannot take in that way is queued instead.
    pub fn prepare_steering(
        &mut self,
        context: &mut ChatContext,
        can_carry: impl Fn(&Outgoing) -> bool,
    ) {
        for message in
            self.messages.iter_mut().filter(|message| message.delivery == PromptDelivery::Steering)
        {
            message.prepare(context);
            if !can_carry(message) {
                message.delivery = PromptDelivery::Queued;
            }
        }
    }

    /// The place of the next line that steers, if that is ready and no other is on offer.
    fn next_steering(&self) -> Option<usize> {
        let at = self.messages.iter().position(Outgoing::is_steering)?;
        let message = &self.messages[at];
        (!message.is_offered() && matches!(message.files, MentionedFiles::Read(_))).then_some(at)
    }

    /// Removes the next steering line, for an agent that polls for them.
    pub fn take_steering(&mut self) -> Option<Outgoing> {
        self.messages.remove(self.next_steering()?)
    }

    /// The next line that steers. It stays until [`settle_offer`](Self::settle_offer).
    pub fn offer(&mut self, reports: usize) -> Option<&Outgoing> {
        let at = self.next_steering()?;
        self.messages[at].delivery = PromptDelivery::Offered { reports };
        self.messages.get(at)
    }

    /// Takes the agent's answer to the offer, and returns how many reports it has accepted. A refused
    /// line is queued, and so are the steering lines that would otherwise overtake it.
    pub fn settle_offer(&mut self, is_taken: bool) -> usize {
        let Some(at) = self.messages.iter().position(Outgoing::is_offered) else { return 0 };
        if !is_taken {
            self.messages
                .range_mut(at..)
                .for_each(|message| message.delivery = PromptDelivery::Queued);
            return 0;
        }
        self.unread.extend(self.messages.remove(at));
        match self.unread.last().map(|message| message.delivery) {
            Some(PromptDelivery::Offered { reports }) => reports,
            _ => 0,
        }
    }

    /// Lets go of the lines that the agent has taken. If it has lost them, they are the next to go,
    /// and it returns whether there were any.
    pub fn settle_unread(&mut self, is_lost: bool) -> bool {
        let unread = mem::take(&mut self.unread);
        if !is_lost || unread.is_empty() {
            return false;
        }
        for message in unread.into_iter().rev() {
            self.messages.push_front(Outgoing { delivery: PromptDelivery::Steering, ..message });
        }
        true
    }

    /// Takes back the last line, unless it is already on its way.
    pub fn take_back(&mut self) -> Option<String> {
        self.messages.pop_back_if(|last| !last.is_offered()).map(|message| message.line)
    }

    /// Returns the lines that are dropped.
    pub fn clear(&mut self) -> Vec<String> {
        let (offered, others): (VecDeque<_>, _) =
            self.messages.drain(..).partition(Outgoing::is_offered);
        self.messages = offered;
        self.unread.clear();
        others.into_iter().map(|message| message.line).collect()
    }
}
