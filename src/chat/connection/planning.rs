//! An agent's planning, where that is an option beside its mode. Users look for it among the modes.

use super::{Connection, Named, OptionCategory, OptionId, preferences::OptionKey};

pub struct Planning<'a> {
    pub option: &'a OptionId,
    pub on: &'a Named,
    pub off: &'a Named,
    pub is_on: bool,
}

impl Connection {
    pub fn planning(&self) -> Option<Planning<'_>> {
        let ids = self.notes().planning?;
        let option = self.offer.option(&OptionId::new(ids.id))?;
        Some(Planning {
            option: &option.id,
            on: option.value_called(ids.on)?,
            off: option.value_called(ids.off)?,
            is_on: option.current == ids.on,
        })
    }

    /// The planning, if a mode of this name means it.
    pub fn planning_called(&self, mode: &str) -> Option<Planning<'_>> {
        self.planning().filter(|planning| planning.on.id.eq_ignore_ascii_case(mode))
    }

    /// Turns a wish for planning as the mode into one for its option. The mode is then decided as
    /// if none had been named, so that planning never loosens a conversation's sandbox.
    pub(super) fn separate_planning(&mut self) {
        let Some(mode) = self.preferences.get(OptionCategory::Mode) else { return };
        let Some(planning) = self.planning_called(&mode.value) else { return };
        let (key, value) = (OptionKey::Other(planning.option.clone()), planning.on.id.clone());
        self.preferences.set(key, value, mode.chosen_by);
        self.preferences.unset(&OptionKey::Category(OptionCategory::Mode));
    }
}
