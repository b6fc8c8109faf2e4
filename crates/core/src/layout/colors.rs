//! Which colour stands for what.

use crate::{Color, Style};

/// What a colour stands for. See [`Layout::color`](crate::Layout::color).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Role {
    /// A call that succeeded, or a step that is done. Green unless set.
    Success,
    /// A call that failed, or an error. Red unless set.
    Failure,
    /// A call that waits for approval or was stopped. Yellow unless set.
    Attention,
    /// A call or a step that is under way. Cyan unless set.
    Running,
    /// The sign before the user's messages. Cyan unless set.
    Prompt,
    /// The mark beside what is selected. Cyan unless set.
    Selection,
    /// What a diff adds. Green unless set.
    Added,
    /// What a diff removes. Red unless set.
    Removed,
    /// Code within a line of prose. Cyan unless set.
    InlineCode,
    /// In code, a keyword. Magenta unless set.
    Keyword,
    /// In code, a string. Yellow unless set.
    String,
    /// In code, a number, a constant or a built-in type. Cyan unless set.
    Constant,
    /// In code, a name that is defined, or a built-in function. Blue unless set.
    Name,
}

/// The colours that were set, by [`Role`].
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Colors([Option<Color>; Role::Name as usize + 1]);

impl Colors {
    pub fn set(&mut self, role: Role, color: Color) {
        self.0[role as usize] = Some(color);
    }

    pub fn style(&self, role: Role) -> Style {
        Style::PLAIN.fg(self.0[role as usize].unwrap_or(match role {
            Role::Success | Role::Added => Color::GREEN,
            Role::Failure | Role::Removed => Color::RED,
            Role::Attention | Role::String => Color::YELLOW,
            Role::Running | Role::Prompt | Role::Selection => Color::CYAN,
            Role::InlineCode | Role::Constant => Color::CYAN,
            Role::Keyword => Color::MAGENTA,
            Role::Name => Color::BLUE,
        }))
    }
}
