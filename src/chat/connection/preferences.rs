//! The mode, model and other options that the user has chosen. An agent begins each conversation
//! with its own defaults, so they are set again before the first prompt of every one.

use super::{
    Connection, Decision, OptionCategory, OptionId, Pending, Phase, SessionOption,
    messages::protocol,
};
use crate::chat::context::ChatContext;

#[derive(Clone, PartialEq, Eq)]
enum OptionKey {
    Category(OptionCategory),
    Other(OptionId),
}

#[derive(Clone)]
struct Preference {
    target: OptionKey,
    /// A value's id or name.
    value: String,
}

#[derive(Default)]
pub struct Preferences(Vec<Preference>);

impl Preferences {
    pub fn new(mode: Option<String>, model: Option<String>) -> Self {
        let mut preferences = Self::default();
        for (category, value) in [(OptionCategory::Mode, mode), (OptionCategory::Model, model)] {
            preferences.set(OptionKey::Category(category), value);
        }
        preferences
    }

    fn set(&mut self, target: OptionKey, value: Option<String>) {
        self.0.retain(|preference| preference.target != target);
        self.0.extend(value.map(|value| Preference { target, value }));
        // The model is first, as it decides the other options. The mode is last, so none resets it.
        self.0.sort_by_key(|preference| match preference.target {
            OptionKey::Category(OptionCategory::Model) => 0,
            OptionKey::Other(_) => 1,
            OptionKey::Category(OptionCategory::Mode) => 2,
        });
    }
}

impl Connection {
    /// Keeps an option's value for the conversations to come.
    pub(super) fn remember(&mut self, id: &OptionId, value: String) {
        let is_for = |category: &OptionCategory| {
            self.offer.option_for(*category).is_some_and(|option| option.id == *id)
        };
        let category = [OptionCategory::Mode, OptionCategory::Model].into_iter().find(is_for);
        self.preferences
            .set(category.map_or(OptionKey::Other(id.clone()), OptionKey::Category), Some(value));
    }

    /// Answers [`Decision::Unavailable`]. No value leaves the choice to the agent.
    pub fn prefer(
        &mut self,
        context: &mut ChatContext,
        category: OptionCategory,
        value: Option<String>,
    ) {
        self.preferences.set(OptionKey::Category(category), value);
        self.configure(context, 0);
    }

    fn option_of(&self, preference: &Preference) -> Option<&SessionOption> {
        match &preference.target {
            OptionKey::Category(category) => self.offer.option_for(*category),
            OptionKey::Other(id) => self.offer.option(id),
        }
    }

    /// Sets the preferences from this one on, one at a time. After the last the agent is idle.
    pub(super) fn configure(&mut self, context: &mut ChatContext, at: usize) {
        let (Some(session), Some(preference)) = (&self.session, self.preferences.0.get(at)) else {
            return self.enter(context, Phase::Idle);
        };
        let option = self.option_of(preference);
        let Some((option, value)) =
            option.zip(option.and_then(|option| option.value_called(&preference.value)))
        else {
            return self.cannot_configure(context, at, "it has none of that name");
        };
        let method = protocol::set_option(&session.id, option, &value.id);
        let pending = Pending::Configure { at, option: option.id.clone(), value: value.id.clone() };
        self.enter(context, Phase::Opening);
        self.request(context, method, pending);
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
        let Some(preference) = self.preferences.0.get(at) else {
            return self.configure(context, at);
        };
        let (name, value, option) =
            (&self.name, &preference.value, self.option_of(preference).cloned());
        match &preference.target {
            &OptionKey::Category(category) => {
                let why = if option.is_some() { why } else { "it offers no choice" };
                let problem = format!("{name} cannot use the {category} `{value}`: {why}.");
                self.enter(context, Phase::Choosing);
                self.ask_user(Decision::Unavailable { problem, category, option });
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
