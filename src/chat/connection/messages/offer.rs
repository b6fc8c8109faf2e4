//! What the agent offers in a session: options such as its mode and model, and commands.

use std::fmt;

use toolfold_agents::internal::json::{Json, wire};

use super::{
    element::{ListElement, Named},
    ids::OptionId,
};

wire! {
    /// An answer or an update that tells of the session's state.
    #[serde(rename_all = "camelCase")]
    struct SessionState {
        config_options: Json<'a>,
        modes: Json<'a>,
        models: Json<'a>,
        current_mode_id: Json<'a>,
        current_model_id: Json<'a>,
        available_modes: Json<'a>,
        available_models: Json<'a>,
        available_commands: Json<'a>,
        used: Json<'a>,
        size: Json<'a>,
    }
}

/// The options that have a command and a place in the status row of their own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OptionCategory {
    Mode,
    Model,
}

impl OptionCategory {
    /// The protocol's word for it.
    fn as_str(self) -> &'static str {
        match self {
            Self::Mode => "mode",
            Self::Model => "model",
        }
    }
}

impl fmt::Display for OptionCategory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

/// Which request changes an option.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Setter {
    Select,
    Toggle,
    /// Before the protocol had options, modes and models each had a list and a request of their own.
    Legacy(OptionCategory),
}

/// A setting of the session, such as its mode or its model.
#[derive(Clone, Debug)]
pub struct SessionOption {
    pub id: OptionId,
    pub name: String,
    category: String,
    pub(in crate::chat::connection) setter: Setter,
    /// The id of one of the values.
    pub current: String,
    pub values: Vec<Named>,
}

impl SessionOption {
    /// `None` for a type of option that we cannot show.
    fn of(entry: &ListElement) -> Option<Self> {
        let state =
            |id: &str, name: &str| Named { id: id.into(), name: name.into(), ..Named::default() };
        let (setter, values) = match &*entry.kind.text() {
            "select" | "" => (Setter::Select, Named::list(entry.options)),
            "boolean" => (Setter::Toggle, vec![state("true", "On"), state("false", "Off")]),
            _ => return None,
        };
        let Named { id, name, .. } = Named::of(entry);
        let category = entry.category.or(entry.id).text().into_owned();
        let current = entry.current_value.scalar().into();
        Some(Self { id: OptionId::new(id), name, category, setter, current, values })
    }

    fn legacy(category: OptionCategory, name: &str, current: Json, values: Json) -> Self {
        Self {
            id: OptionId::new(category.as_str()),
            name: name.into(),
            category: category.as_str().into(),
            setter: Setter::Legacy(category),
            current: current.text().into_owned(),
            values: Named::list(values),
        }
    }

    /// Whether it only says how the model thinks, and so nothing of what the agent may do.
    pub fn tunes_model(&self) -> bool {
        matches!(&*self.category, "thought_level" | "model_config" | "speed")
    }

    pub fn current_name(&self) -> &str {
        let value = self.values.iter().find(|value| value.id == self.current);
        value.map_or(&self.current, |value| &value.name)
    }

    /// The value with this id, or else with this id or name in any case, or else the only one that
    /// has this name after its provider.
    pub fn value_called(&self, name: &str) -> Option<&Named> {
        let is_like = |value: &&Named| {
            [&value.id, &value.name].iter().any(|word| word.eq_ignore_ascii_case(name))
        };
        self.values
            .iter()
            .find(|value| value.id == name)
            .or_else(|| self.values.iter().find(is_like))
            .or_else(|| match self.provided_as(name)[..] {
                [only] => Some(only),
                _ => None,
            })
    }

    /// The values whose id is `PROVIDER/` and then this name.
    pub fn provided_as(&self, name: &str) -> Vec<&Named> {
        let ending = format!("/{}", name.to_lowercase());
        self.values.iter().filter(|value| value.id.to_lowercase().ends_with(&ending)).collect()
    }
}

#[derive(Default)]
pub struct Offer {
    options: Vec<SessionOption>,
    commands: Vec<Named>,
    context_used: Option<i64>,
}

impl Offer {
    pub fn options(&self) -> &[SessionOption] {
        &self.options
    }

    pub fn option(&self, id: &OptionId) -> Option<&SessionOption> {
        self.options.iter().find(|option| option.id == *id)
    }

    pub fn option_for(&self, category: OptionCategory) -> Option<&SessionOption> {
        self.options.iter().find(|option| option.category == category.as_str())
    }

    pub fn commands(&self) -> &[Named] {
        &self.commands
    }

    /// How many per cent of the model's context are used.
    pub fn context_used(&self) -> Option<i64> {
        self.context_used
    }

    pub(in crate::chat::connection) fn forget_context_used(&mut self) {
        self.context_used = None;
    }

    pub(in crate::chat::connection) fn set(&mut self, id: &OptionId, value: &str) {
        for option in self.options.iter_mut().filter(|option| option.id == *id) {
            value.clone_into(&mut option.current);
        }
    }

    /// Takes in whatever an answer or an update says of the session.
    pub(in crate::chat::connection) fn update(&mut self, json: Json) {
        let state: SessionState = json.parse();
        if state.config_options.exists() {
            let entries = state.config_options.list::<ListElement>();
            let options = entries.iter().filter_map(SessionOption::of).collect();
            for older in std::mem::replace(&mut self.options, options) {
                self.add_legacy(older);
            }
        }
        let modes: SessionState = state.modes.parse();
        if modes.available_modes.exists() {
            let (current, values) = (modes.current_mode_id, modes.available_modes);
            self.add_legacy(SessionOption::legacy(OptionCategory::Mode, "Mode", current, values));
        }
        let models: SessionState = state.models.parse();
        if models.available_models.exists() {
            let (current, values) = (models.current_model_id, models.available_models);
            self.add_legacy(SessionOption::legacy(OptionCategory::Model, "Model", current, values));
        }
        if let Some(mode) = state.current_mode_id.string()
            && let Some(option) = self.option_for(OptionCategory::Mode)
        {
            self.set(&option.id.clone(), &mode);
        }
        if state.available_commands.exists() {
            self.commands = Named::list(state.available_commands);
        }
        if let (Some(used), Some(size @ 1..)) = (state.used.int(), state.size.int()) {
            self.context_used = Some(used.saturating_mul(100).saturating_add(size / 2) / size);
        }
    }

    /// Adds an option from the older lists of modes and models, unless a real option supersedes it.
    /// Any other option is left out.
    fn add_legacy(&mut self, option: SessionOption) {
        let Setter::Legacy(category) = option.setter else { return };
        self.options.retain(|other| other.setter != option.setter);
        if self.option_for(category).is_none() {
            self.options.push(option);
        }
    }
}
