//! When the next frame may be drawn.

use std::time::Duration;

use crate::terminal::inline::{FRAME, SPIN};

/// The pause after a frame is at least this many times what the frame took to lay out. However many
/// calls are live, drawing them then adds only a fixed share to the time that their messages take.
const PAUSE_FACTOR: u32 = 4;
/// A frame may only seem slow, because the program was stopped in the middle of it.
const LONGEST_PAUSE: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct FramePace {
    last_frame: Duration,
    pause: Duration,
}

impl FramePace {
    /// A frame that took `layout` to lay out has just been written.
    pub fn drew(&mut self, now: Duration, layout: Duration) {
        (self.last_frame, self.pause) = (now, (layout * PAUSE_FACTOR).clamp(FRAME, LONGEST_PAUSE));
    }

    /// The earliest time for a frame that shows a change.
    pub fn next_frame(&self) -> Duration {
        self.last_frame + self.pause
    }

    /// The time for a frame that only turns the spinners.
    pub fn next_spin(&self) -> Duration {
        self.last_frame + self.pause.max(SPIN)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slow_frame_is_followed_by_a_longer_pause_up_to_a_limit() {
        let mut pace = FramePace::default();
        assert_eq!(pace.next_frame(), Duration::ZERO);
        for (layout, frame, spin) in [(1, 30, 100), (200, 800, 800), (60_000, 2000, 2000)] {
            pace.drew(Duration::ZERO, Duration::from_millis(layout));
            assert_eq!(
                (pace.next_frame().as_millis(), pace.next_spin().as_millis()),
                (frame, spin)
            );
        }
    }
}
