//! Makes a report in the background, so that a long log never blocks a key.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
    mpsc::{self, Receiver},
};

use toolfold_core::internal::{Digest, Report};

use crate::{error::Result, input::Rereadable};

/// Called from another thread when there is something new to draw.
pub type Wake = Arc<dyn Fn() + Send + Sync>;

/// Dropping it stops the thread.
pub struct Job {
    result: Receiver<Result<Report>>,
    is_wanted: Arc<AtomicBool>,
}

impl Job {
    /// `open` runs on the job's thread too, since it may have to unpack a file.
    pub fn spawn(
        open: impl FnOnce() -> Result<Rereadable> + Send + 'static,
        digest: Digest,
        wake: Wake,
    ) -> Self {
        let (sender, result) = mpsc::channel();
        let is_wanted = Arc::new(AtomicBool::new(true));
        let flag = Arc::clone(&is_wanted);
        std::thread::spawn(move || {
            let is_wanted = || flag.load(Ordering::Relaxed);
            let read = |input| super::read(input, "the conversation", digest, is_wanted);
            if sender.send(open().and_then(read).map(|(report, _)| report)).is_ok() {
                wake();
            }
        });
        Self { result, is_wanted }
    }

    /// The result, once, if it is there.
    pub fn take(&self) -> Option<Result<Report>> {
        self.result.try_recv().ok()
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        self.is_wanted.store(false, Ordering::Relaxed);
    }
}
