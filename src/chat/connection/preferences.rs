//! The mode, model and other options that the user has chosen. An agent begins each conversation
//! with its own defaults, so they are set again before the first prompt of every one.

use super::{
    Connection, Decision, ModeStanding, OptionCategory, OptionId, Pending, Phase, SessionOption,
    messages::protocol,
};
use crate::chat::context::ChatContext;

#[derive(Clone, PartialEq, Eq)]
pub(super) enum OptionKey {
    Category(OptionCategory),
    Other(OptionId),
}

/// Where a preference comes from, which decides how it counts for a resumed conversation.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ChosenBy {
    Settings,
    /// A flag, until the first conversation has begun with it.
    Flag,
    Chat,
    /// It is what the conversation had before, and need not be set where it still holds.
    History,
}

#[derive(Clone)]
pub(super) struct Preference {
    pub target: OptionKey,
    /// A value's id or name.
    pub value: String,
    pub chosen_by: ChosenBy,
}

/// In the order in which they are set.
#[derive(Clone, Default)]
pub struct Preferences(pub(super) Vec<Preference>);

impl Preferences {
    /// A value replaces the one before.
    pub fn with(mut self, by: ChosenBy, mode: Option<String>, model: Option<String>) -> Self {
        for (category, value) in [(OptionCategory::Mode, mode), (OptionCategory::Model, model)] {
            if let Some(value) = value {
                self.set(OptionKey::Category(category), value, by);
            }
        }
        self
    }

    pub(super) fn get(&self, category: OptionCategory) -> Option<&Preference> {
        self.0.iter().find(|preference| preference.target == OptionKey::Category(category))
    }

    pub(super) fn unset(&mut self, target: &OptionKey) {
        self.0.retain(|preference| preference.target != *target);
    }

    pub(super) fn set(&mut self, target: OptionKey, value: String, chosen_by: ChosenBy) {
        self.unset(&target);
        self.0.push(Preference { target, value, chosen_by });
        // The model is first, as it decides the other options. The mode is last, so none resets it.
        self.0.sort_by_key(|preference| match preference.target {
            OptionKey::Category(OptionCategory::Model) => 0,
            OptionKey::Other(_) => 1,
            OptionKey::Category(OptionCategory::Mode) => 2,
        });
    }
}

impl Connection {
    pub(super) fn key_of(&self, id: &OptionId) -> OptionKey {
        let is_for = |category: &OptionCategory| {
            self.offer.option_for(*category).is_some_and(|option| option.id == *id)
        };
        let category = [OptionCategory::Mode, OptionCategory::Model].into_iter().find(is_for);
        category.map_or(OptionKey::Other(id.clone()), OptionKey::Category)
    }

    /// Keeps an option's value for the conversations to come.
    pub(super) fn remember(&mut self, id: &OptionId, value: String) {
        let key = self.key_of(id);
        if key == OptionKey::Category(OptionCategory::Mode)
            && matches!(self.mode_standing(), Some(ModeStanding::InDoubt { .. }))
        {
            self.set_mode_standing(ModeStanding::Settled);
        }
        self.preferences.set(key, value, ChosenBy::Chat);
    }

    /// Answers [`Decision::ChooseValue`]. No value leaves the choice to the agent.
    pub fn prefer(
        &mut self,
        context: &mut ChatContext,
        category: OptionCategory,
        value: Option<String>,
    ) {
        if category == OptionCategory::Mode {
            self.set_mode_standing(ModeStanding::BeingSet);
        }
        for preferences in [&mut self.preferences, &mut self.wanted] {
            match value.clone() {
                Some(value) => {
                    preferences.set(OptionKey::Category(category), value, ChosenBy::Chat)
                }
                None => preferences.unset(&OptionKey::Category(category)),
            }
        }
        self.configure(context, 0);
    }

    fn option_of(&self, preference: &Preference) -> Option<&SessionOption> {
        match &preference.target {
            OptionKey::Category(category) => self.offer.option_for(*category),
            OptionKey::Other(id) => self.offer.option(id),
        }
    }

    /// Sets what is wanted from this one on, one at a time. After the last the agent is idle.
    pub(super) fn configure(&mut self, context: &mut ChatContext, at: usize) {
        let (Some(session), Some(preference)) = (&self.session, self.wanted.0.get(at)) else {
            return self.finish_configuring(context);
        };
        let option = self.option_of(preference);
        if preference.chosen_by == ChosenBy::History
            && option.is_some_and(|option| option.current == preference.value)
        {
            return self.configure(context, at + 1);
        }
        let Some((option, value)) =
            option.zip(option.and_then(|option| option.value_called(&preference.value)))
        else {
            let is_ambiguous =
                option.is_some_and(|option| option.provided_as(&preference.value).len() > 1);
            let why =
                if is_ambiguous { "several providers have it" } else { "it has none of that name" };
            return self.cannot_configure(context, at, why);
        };
        let method = protocol::set_option(&session.id, option, &value.id);
        let pending = Pending::Configure { at, option: option.id.clone(), value: value.id.clone() };
        self.enter(context, Phase::Opening);
        self.request(context, method, pending);
    }

    fn finish_configuring(&mut self, context: &ChatContext) {
        self.wanted = Preferences::default();
        for flag in self.preferences.0.iter_mut().filter(|one| one.chosen_by == ChosenBy::Flag) {
            flag.chosen_by = ChosenBy::Chat;
        }
        if self.mode_standing() == Some(&ModeStanding::BeingSet) {
            self.set_mode_standing(ModeStanding::Settled);
        }
        self.enter(context, Phase::Idle);
    }

    /// The agent has agreed to `value`, and the offer is up to date.
    pub(super) fn configured(
        &mut self,
        context: &mut ChatContext,
        at: usize,
        option: &OptionId,
        value: &str,
    ) {
        match self.offer.option_for(OptionCategory::Mode).filter(|mode| mode.id == *option) {
            Some(mode) if mode.current != value => {
                let why = format!("it stays in {}", mode.current_name());
                self.cannot_configure(context, at, &why);
            }
            _ => self.configure(context, at + 1),
        }
    }

    /// No prompt goes to a mode or a model that the user has not asked for.
    pub(super) fn cannot_configure(&mut self, context: &mut ChatContext, at: usize, why: &str) {
        let Some(preference) = self.wanted.0.get(at) else {
            return self.configure(context, at);
        };
        let (name, value, option) =
            (&self.name, &preference.value, self.option_of(preference).cloned());
        match &preference.target {
            // Models are retired, and another one gives no more freedom.
            OptionKey::Category(OptionCategory::Model)
                if preference.chosen_by == ChosenBy::History =>
            {
                context.notice(&format!("{name} cannot use the model `{value}` again: {why}"));
                self.configure(context, at + 1);
            }
            &OptionKey::Category(category) => {
                let why = if option.is_some() { why } else { "it offers no choice" };
                let problem = format!("{name} cannot use the {category} `{value}`: {why}.");
                self.enter(context, Phase::Choosing);
                self.ask_user(Decision::ChooseValue { problem, category, option });
            }
            OptionKey::Other(id) => {
                context.notice(&format!(
                    "{name} cannot set {} to `{value}` again: {why}",
                    id.as_str()
                ));
                self.configure(context, at + 1);
            }
        }
    }
}
