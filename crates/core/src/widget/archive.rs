//! Settled blocks, packed tightly. A widget holds every block of its conversation, and a call as it
//! is drawn takes four times the room.
//!
//! What only a digest or a live call needs is left out, and ids are shortened. A block with
//! something rare, such as an image, is stored unpacked.

mod bytes;

use std::{borrow::Cow, sync::Arc, time::Duration};

use self::bytes::{Packer, Unpacker};
use crate::{
    Block, Call, Category, Diff, Landmark, Status,
    model::{
        block::Content,
        call::{CallContext, CallOutcome, CallReply, CallRequest, Timing, short_id},
        diff::{DiffSource, FileStatus},
    },
};

const LANDMARKS: [Landmark; 3] = [Landmark::Prompt, Landmark::Edit, Landmark::Failure];
const ENDINGS: [Status; 6] = [
    Status::Succeeded,
    Status::Failed,
    Status::Rejected,
    Status::Cancelled,
    Status::Unfinished,
    Status::Unknown,
];

/// A list of blocks that only grows.
#[derive(Clone, Debug, Default)]
pub struct Archive {
    slots: Vec<StoredBlock>,
    packed: Packer,
}

#[derive(Clone, Debug)]
enum StoredBlock {
    /// Where its bytes and its bodies begin, and which of the [`LANDMARKS`] it has.
    Packed {
        bytes: usize,
        bodies: u32,
        landmarks: [bool; LANDMARKS.len()],
    },
    Whole(Box<Block>),
}

impl Extend<Block> for Archive {
    fn extend<I: IntoIterator<Item = Block>>(&mut self, blocks: I) {
        for block in blocks {
            let (bytes, bodies) = (self.packed.bytes.len(), self.packed.bodies.len());
            let slot = match (pack_block(&block, &mut self.packed), u32::try_from(bodies)) {
                (Some(()), Ok(bodies)) => {
                    let landmarks = LANDMARKS.map(|landmark| block.has(landmark));
                    StoredBlock::Packed { bytes, bodies, landmarks }
                }
                _ => {
                    self.packed.bytes.truncate(bytes);
                    self.packed.bodies.truncate(bodies);
                    StoredBlock::Whole(Box::new(block))
                }
            };
            self.slots.push(slot);
        }
    }
}

impl Archive {
    pub(crate) fn len(&self) -> usize {
        self.slots.len()
    }

    pub(crate) fn append(&mut self, mut other: Self) {
        if u32::try_from(self.packed.bodies.len() + other.packed.bodies.len()).is_err() {
            return self
                .extend((0..other.len()).filter_map(|at| other.get(at)).map(Cow::into_owned));
        }
        for slot in &mut other.slots {
            if let StoredBlock::Packed { bytes, bodies, .. } = slot {
                *bytes += self.packed.bytes.len();
                *bodies += self.packed.bodies.len() as u32;
            }
        }
        self.slots.append(&mut other.slots);
        self.packed.bytes.append(&mut other.packed.bytes);
        self.packed.bodies.append(&mut other.packed.bodies);
    }

    pub(crate) fn get(&self, at: usize) -> Option<Cow<'_, Block>> {
        match *self.slots.get(at)? {
            StoredBlock::Whole(ref block) => Some(Cow::Borrowed(block)),
            StoredBlock::Packed { bytes, bodies, .. } => {
                let bodies = &self.packed.bodies[bodies as usize..];
                unpack_block(&mut Unpacker { bytes: &self.packed.bytes, at: bytes, bodies })
                    .map(Cow::Owned)
            }
        }
    }

    /// Unpacks nothing, so that a jump across a whole log is quick.
    pub(crate) fn has(&self, at: usize, landmark: Landmark) -> bool {
        match self.slots.get(at) {
            Some(StoredBlock::Whole(block)) => block.has(landmark),
            Some(StoredBlock::Packed { landmarks, .. }) => {
                LANDMARKS.into_iter().zip(*landmarks).any(|pair| pair == (landmark, true))
            }
            None => false,
        }
    }
}

/// Returns `None` if the block cannot be packed, as the other `pack_` functions do.
fn pack_block(block: &Block, out: &mut Packer) -> Option<()> {
    out.flags([block.gap]);
    out.number(block.turn as u64);
    match &block.content {
        Content::Prompt(text) => out.number(0).text(text),
        Content::Prose(text) => out.number(1).text(text),
        Content::Thought(text) => out.number(2).text(text),
        Content::Group(calls) => out.number(3).list(calls, |call, out| pack_call(call, out))?,
        _ => return None,
    };
    Some(())
}

fn unpack_block(from: &mut Unpacker) -> Option<Block> {
    let ([gap], turn) = (from.flags()?, from.number()? as usize);
    let content = match from.number()? {
        0 => Content::Prompt(from.text()?),
        1 => Content::Prose(from.text()?),
        2 => Content::Thought(from.text()?),
        _ => Content::Group(from.list(|from| unpack_call(from).map(Arc::new))?),
    };
    Some(Block { content, gap, turn })
}

fn pack_call(call: &Call, out: &mut Packer) -> Option<()> {
    // Every field is named, so that a new one cannot be forgotten here. Those that are left out
    // matter only until the call has ended, or only to a digest.
    let Call { id, request, outcome, times, context, conversation, response: _, file: _ } = call;
    let CallRequest {
        name,
        subject,
        targets,
        arguments,
        only_reads,
        memory,
        by_user,
        category: _,
        directory: _,
    } = request;
    let CallOutcome {
        status,
        exit_code,
        reason,
        reply,
        diffs,
        lacks_exit_code: _,
        is_failed_by_output: _,
    } = outcome;
    let (
        CallContext {
            labels,
            thought,
            first_output: None,
            timing: Timing::InPlace,
            awaits_end: false,
            focused: _,
            is_drawn_apart: _,
        },
        None,
    ) = (context, conversation)
    else {
        return None;
    };
    out.number(ENDINGS.iter().position(|ending| Some(*ending) == *status)? as u64);
    out.number(call.kind() as u64).text(&short_id(id));
    let texts = [name, subject, reason, thought];
    out.flags(texts.map(Option::is_some));
    texts.into_iter().flatten().for_each(|text| _ = out.text(text));
    let numbers = [exit_code.map(i64::cast_unsigned), times.duration.map(|time| time.as_secs())];
    let [has_code, has_duration] = numbers.map(|number| number.is_some());
    let only_reads = *only_reads == Some(true);
    out.flags([has_code, has_duration, arguments.is_some(), only_reads, *memory, *by_user]);
    numbers.into_iter().flatten().for_each(|number| _ = out.number(number));
    arguments.iter().for_each(|body| _ = out.body(body));
    match reply {
        None => out.number(0),
        Some(CallReply::Output(body) | CallReply::More(body)) => out.number(1).body(body),
        Some(CallReply::Answer(body)) => out.number(2).body(body),
        Some(CallReply::Image(_) | CallReply::Plan(_)) => return None,
    };
    for texts in [targets, labels] {
        out.list(texts, |text, out| Some(_ = out.text(text)))?;
    }
    out.list(diffs, pack_diff).map(drop)
}

fn unpack_call(from: &mut Unpacker) -> Option<Call> {
    let status = *ENDINGS.get(from.number()? as usize)?;
    let category = *Category::ALL.get(from.number()? as usize)?;
    let mut call = Call::new(from.text()?).status(status).category(category);
    [call.request.name, call.request.subject, call.outcome.reason, call.context.thought] =
        from.flags()?.map(|is_there| is_there.then(|| from.text()).flatten());
    let [has_code, has_duration, has_arguments, only_reads, memory, by_user] = from.flags()?;
    (call.request.only_reads, call.request.memory, call.request.by_user) =
        (Some(only_reads), memory, by_user);
    let [code, seconds] =
        [has_code, has_duration].map(|is_there| is_there.then(|| from.number()).flatten());
    (call.outcome.exit_code, call.times.duration) =
        (code.map(u64::cast_signed), seconds.map(Duration::from_secs));
    call.request.arguments = has_arguments.then(|| from.body()).flatten();
    call.outcome.reply = match from.number()? {
        0 => None,
        1 => Some(CallReply::Output(from.body()?)),
        _ => Some(CallReply::Answer(from.body()?)),
    };
    (call.request.targets, call.context.labels) =
        (from.list(Unpacker::text)?, from.list(Unpacker::text)?);
    call.outcome.diffs = from.list(unpack_diff)?;
    Some(call)
}

fn pack_diff(diff: &Diff, out: &mut Packer) -> Option<()> {
    out.text(&diff.path);
    match &diff.source {
        DiffSource::Files(old, new) => out.number(0).body(old).body(new),
        DiffSource::Excerpts(old, new) => out.number(1).body(old).body(new),
        DiffSource::Patch(patch) => out.number(2).body(patch),
        DiffSource::Binary => out.number(3),
    };
    match &diff.status {
        FileStatus::Changed => out.number(0),
        FileStatus::Created => out.number(1),
        FileStatus::Deleted => out.number(2),
        FileStatus::Renamed(to) => out.number(3).text(to),
    };
    Some(())
}

fn unpack_diff(from: &mut Unpacker) -> Option<Diff> {
    let path = from.text()?;
    let diff = match from.number()? {
        0 => Diff::between(path, from.body()?, from.body()?),
        1 => Diff::excerpt(path, from.body()?, from.body()?),
        2 => Diff::patch(path, from.body()?),
        _ => Diff::binary(path),
    };
    Some(match from.number()? {
        0 => diff,
        1 => diff.created(),
        2 => diff.deleted(),
        _ => diff.renamed(from.text()?),
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Event, Transcript};

    fn blocks(names: &[&str]) -> Vec<Block> {
        let mut transcript = Transcript::new();
        for (at, name) in names.iter().enumerate() {
            let call = Call::new(at.to_string()).name(*name).subject(*name).target(*name);
            transcript.apply(Event::Prompt(format!("Use {name}")));
            let call = call.status(Status::Succeeded);
            // An image keeps its block whole, after a part of it has been packed.
            transcript.apply(if at % 3 == 0 { call.image("png") } else { call.output(*name) });
        }
        transcript.finish();
        transcript.take_settled()
    }

    #[test]
    fn repeated_texts_come_back_also_from_archives_that_were_joined() {
        let long = "日本".repeat(50);
        let blocks = blocks(&["a", "a", "", &long, "ab", &long, "\0", "\0", "a", "b", &long]);
        let mut archive = Archive::default();
        for some in blocks.chunks(7) {
            let mut next = Archive::default();
            next.extend(some[1..].iter().cloned());
            archive.extend([some[0].clone()]);
            archive.append(next);
        }
        let texts = (0..archive.len()).map(|at| archive.get(at).unwrap().text());
        assert_eq!(texts.collect::<Vec<_>>(), blocks.iter().map(Block::text).collect::<Vec<_>>());
    }
}
