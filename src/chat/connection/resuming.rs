//! Which mode and model a conversation goes on with. Many agents load one with their defaults, and
//! it must never get more freedom than it last had unless the user says so.

use toolfold_agents::internal::acp::client::{LastUsed, Recall};

use super::{
    ChosenBy, Connection, Decision, Goal, OptionCategory, OptionId, Phase, Preferences, SessionId,
    SessionOption,
    preferences::{OptionKey, Preference},
};
use crate::chat::{context::ChatContext, effect::Effect};

/// The common names of the mode in which an agent changes nothing unasked.
const STRICTEST: [&str; 2] = ["plan", "read-only"];

/// How far the open conversation's mode is decided.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum ModeStanding {
    Undecided,
    AwaitsLog,
    /// The user is asked before the first prompt, so that merely reading needs no answer.
    InDoubt {
        problem: String,
    },
    BeingSet,
    Settled,
}

impl Connection {
    pub(super) fn mode_standing(&self) -> Option<&ModeStanding> {
        self.session.as_ref().map(|session| &session.mode)
    }

    pub(super) fn set_mode_standing(&mut self, standing: ModeStanding) {
        if let Some(session) = &mut self.session {
            session.mode = standing;
        }
    }

    pub(super) fn current_mode(&self) -> Option<&str> {
        self.offer.option_for(OptionCategory::Mode).map(|option| option.current.as_str())
    }

    /// Keeps the options as they are now for the conversation that is opened next. The agent may
    /// have changed some since the user chose them.
    pub(super) fn carry_options_over(&mut self) {
        // While another conversation opens, the offer may already be that one's.
        let is_sure =
            self.mode_standing() == Some(&ModeStanding::Settled) && self.phase != Phase::Opening;
        self.carried_over = is_sure.then(|| {
            let mut present = Preferences::default();
            for option in self.offer.options().iter().filter(|option| !option.current.is_empty()) {
                present.set(self.key_of(&option.id), option.current.clone(), ChosenBy::History);
            }
            present
        });
    }

    /// Begins a new conversation with the options of this one.
    pub fn clear(&mut self, context: &mut ChatContext) {
        self.carry_options_over();
        self.open(context, Goal::New);
    }

    /// A conversation has been opened, and its replay is over.
    pub(super) fn choose_options(&mut self, context: &mut ChatContext) {
        self.separate_planning();
        match (self.goal.clone(), self.carried_over.take()) {
            (Goal::New | Goal::Rejoin(_) | Goal::Fork(..), Some(present)) => {
                self.apply(context, present)
            }
            (Goal::Load(id) | Goal::Rejoin(id) | Goal::Fork(id, _), _) => {
                if self.capabilities.notes().last_used.is_none() {
                    return self.resume_with(context, LastUsed::default());
                }
                self.set_mode_standing(ModeStanding::AwaitsLog);
                self.enter(context, Phase::Opening);
                context.effect(Effect::ReadLastUsed(id));
            }
            _ => self.apply(context, self.preferences.clone()),
        }
    }

    fn apply(&mut self, context: &mut ChatContext, wanted: Preferences) {
        self.wanted = wanted;
        self.set_mode_standing(ModeStanding::BeingSet);
        self.configure(context, 0);
    }

    /// Takes what the log of the conversation with this id tells.
    pub fn found_last_used(&mut self, context: &mut ChatContext, id: &SessionId, last: LastUsed) {
        if self
            .session
            .as_ref()
            .is_some_and(|open| open.id == *id && open.mode == ModeStanding::AwaitsLog)
        {
            self.resume_with(context, last);
        }
    }

    fn resume_with(&mut self, context: &mut ChatContext, logged: LastUsed) {
        let notes = self.capabilities.notes();
        let kept = |recall, category| {
            (recall == Recall::Restored)
                .then(|| Some(self.offer.option_for(category)?.current.clone()))?
        };
        let mode = logged.mode.or(kept(notes.mode_recall, OptionCategory::Mode));
        let model = logged.model.or(kept(notes.model_recall, OptionCategory::Model));

        if let Some(session) = &mut self.session {
            session.saved_mode.clone_from(&mode);
        }

        self.wanted = self.preferences.clone();
        let begins_planning = |id: &OptionId, value: &str| {
            notes
                .planning
                .is_some_and(|planning| planning.id == id.as_str() && planning.on == value)
        };
        // An option that was chosen for another conversation may approve everything in this one.
        self.wanted.0.retain(|preference| match &preference.target {
            OptionKey::Other(id) if begins_planning(id, &preference.value) => true,
            OptionKey::Other(id) => self.offer.option(id).is_some_and(SessionOption::tunes_model),
            OptionKey::Category(_) => true,
        });
        let chosen = self.wanted.get(OptionCategory::Model);
        if let Some(model) = model
            && chosen.is_none_or(|chosen| chosen.chosen_by == ChosenBy::Settings)
        {
            if let Some(option) = self.offer.option_for(OptionCategory::Model) {
                announce(context, option, &model);
            }
            self.wanted.set(OptionKey::Category(OptionCategory::Model), model, ChosenBy::History);
        }
        let standing = self.resume_mode(context, mode);
        self.set_mode_standing(standing);
        self.configure(context, 0);
    }

    /// Corrects the mode that is wanted, given the one that the conversation last had.
    fn resume_mode(&mut self, context: &mut ChatContext, last: Option<String>) -> ModeStanding {
        let key = OptionKey::Category(OptionCategory::Mode);
        let Some(option) = self.offer.option_for(OptionCategory::Mode) else {
            return ModeStanding::BeingSet;
        };
        let named = |name: &str| option.value_called(name);
        let is_strictest = |name: &str| {
            let words = named(name).into_iter().flat_map(|mode| [&mode.id, &mode.name]);
            words.map(|word| word.to_lowercase()).any(|word| STRICTEST.contains(&&*word))
        };
        let title = |name: &str| named(name).map_or(name, |mode| &mode.name).to_owned();
        let problem = match (self.wanted.get(OptionCategory::Mode), last) {
            (Some(Preference { chosen_by: ChosenBy::Flag, .. }), _) => {
                return ModeStanding::BeingSet;
            }
            (Some(chosen), _) if is_strictest(&chosen.value) => return ModeStanding::BeingSet,
            // Either of the two may be the freer one.
            (Some(chosen), Some(last))
                if !is_strictest(&last) && title(&chosen.value) != title(&last) =>
            {
                format!(
                    "This conversation's last mode was {}, not {}.",
                    title(&last),
                    title(&chosen.value)
                )
            }
            (_, Some(last)) => {
                announce(context, option, &last);
                self.wanted.set(key, last, ChosenBy::History);
                return ModeStanding::BeingSet;
            }
            (None, None) if option.values.len() < 2 || is_strictest(&option.current) => {
                return ModeStanding::BeingSet;
            }
            (_, None) => {
                format!("{} does not tell which mode this conversation last had.", self.name)
            }
        };
        self.wanted.unset(&key);
        ModeStanding::InDoubt { problem }
    }

    /// Asks for the mode if that is in doubt, and returns whether it was.
    pub fn ask_for_mode(&mut self, context: &ChatContext) -> bool {
        let Some(ModeStanding::InDoubt { problem }) = self.mode_standing() else { return false };
        let problem = format!("{problem} Choose one, here or with --mode.");
        let category = OptionCategory::Mode;
        let option = self.offer.option_for(category).cloned();
        self.enter(context, Phase::Choosing);
        self.ask_user(Decision::ChooseValue { problem, category, option });
        true
    }

    /// The mode that must be named to resume the conversation as it is, if the agent has not saved it.
    pub fn unsaved_mode(&self) -> Option<&str> {
        let Some(session) = &self.session else {
            return Some(&self.carried_over.as_ref()?.get(OptionCategory::Mode)?.value);
        };
        let mode = self.current_mode()?;
        let is_saved = self.capabilities.notes().mode_recall != Recall::Lost
            && session.saved_mode.as_deref() == Some(mode);
        (session.mode == ModeStanding::Settled && !is_saved).then_some(mode)
    }
}

/// Says that an option goes back to its last value, if that is a change.
fn announce(context: &mut ChatContext, option: &SessionOption, last: &str) {
    if let Some(value) = option.value_called(last).filter(|value| value.id != option.current) {
        context.notice(&format!("{}: {}, as it last was", option.name, value.name));
    }
}
