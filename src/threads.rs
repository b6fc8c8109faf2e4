//! The threads that wait for input, so that the loops which draw never do.
//!
//! None of them runs ahead of its loop: each blocks on a bounded channel or on a [`Pause`].

use std::{
    io::{self, Read},
    ops::ControlFlow,
    sync::mpsc::{self, Sender, SyncSender},
    thread,
};

use toolfold_agents::internal::input::{CHUNK, read_some};

/// Keeps the thread that sent it waiting until it is dropped. That stops a fast source from queueing
/// ahead of the keys, and keeps the key reader off the terminal while another program has it.
pub struct Pause(Sender<()>);

impl Pause {
    /// Ends the thread instead, before it reads input that is meant for whoever comes next.
    pub fn end_thread(self) {
        let _ = self.0.send(());
    }
}

/// Sends a message and waits until its [`Pause`] is dropped. Returns whether more are wanted.
pub fn send_and_wait<M>(sender: &Sender<M>, message: impl FnOnce(Pause) -> M) -> bool {
    let (pause, resumed) = mpsc::channel();
    sender.send(message(Pause(pause))).is_ok() && resumed.recv().is_err()
}

/// Starts a thread that sends what each call of `read` returns, and waits for it to be dealt with.
/// An empty batch marks the end of the input, and is the last.
pub fn spawn_batch_reader<T: 'static, M: Send + 'static>(
    mut read: impl FnMut() -> Vec<T> + Send + 'static,
    sender: Sender<M>,
    wrap: fn(Vec<T>, Pause) -> M,
) {
    thread::spawn(move || {
        loop {
            let batch = read();
            let is_last = batch.is_empty();
            if !send_and_wait(&sender, |pause| wrap(batch, pause)) || is_last {
                return;
            }
        }
    });
}

/// Hands `take` chunks of at most `size` bytes. Returns at the end of the input, at the first error,
/// or with the value that `take` breaks with.
pub fn read_chunks<B>(
    mut from: impl Read,
    size: usize,
    mut take: impl FnMut(&[u8]) -> ControlFlow<B>,
) -> io::Result<Option<B>> {
    let mut buffer = vec![0; size];
    while let length @ 1.. = read_some(&mut from, &mut buffer)? {
        if let ControlFlow::Break(value) = take(&buffer[..length]) {
            return Ok(Some(value));
        }
    }
    Ok(None)
}

/// What [`spawn_chunk_reader`] sends.
pub enum Chunk {
    Bytes(Vec<u8>),
    /// The input has ended, or cannot be read any further.
    End(io::Result<()>),
}

/// Starts a thread that sends the chunks of `from`, for as long as anyone receives them.
pub fn spawn_chunk_reader<M: Send + 'static>(
    from: impl Read + Send + 'static,
    sender: SyncSender<M>,
    wrap: fn(Chunk) -> M,
) {
    thread::spawn(move || {
        let end = read_chunks(from, CHUNK, |bytes| {
            match sender.send(wrap(Chunk::Bytes(bytes.to_vec()))) {
                Ok(()) => ControlFlow::Continue(()),
                Err(_) => ControlFlow::Break(()),
            }
        });
        let _ = sender.send(wrap(Chunk::End(end.map(drop))));
    });
}
