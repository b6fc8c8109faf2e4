//! What the agent offers: ways to sign in, earlier conversations, modes, models and commands.
//! It is read leniently, like all that an agent sends.

use jiff::{fmt::temporal::Pieces, tz::Offset};
use toolfold_agents::internal::json::{Json, Object, wire};

wire! {
    #[serde(rename_all = "camelCase")]
    struct Greeting {
        protocol_version: Json<'a>,
        agent_capabilities: Object<Capabilities<'a>>,
        agent_info: Object<Entry<'a>>,
        auth_methods: Json<'a>,
    }

    #[serde(rename_all = "camelCase")]
    struct Capabilities {
        load_session: Json<'a>,
        session_capabilities: Json<'a>,
        list: Json<'a>,
        resume: Json<'a>,
        close: Json<'a>,
    }

    /// An element of any of the agent's lists.
    #[serde(rename_all = "camelCase")]
    struct Entry {
        id: Json<'a>,
        value: Json<'a>,
        model_id: Json<'a>,
        session_id: Json<'a>,
        name: Json<'a>,
        title: Json<'a>,
        description: Json<'a>,
        category: Json<'a>,
        #[serde(rename = "type")]
        kind: Json<'a>,
        current_value: Json<'a>,
        options: Json<'a>,
        args: Json<'a>,
        env: Json<'a>,
        cwd: Json<'a>,
        updated_at: Json<'a>,
        #[serde(rename = "_meta")]
        meta: Json<'a>,
    }

    /// An answer or an update that tells of the session's state.
    #[serde(rename_all = "camelCase")]
    pub struct Report {
        pub session_id: Json<'a>,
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
        sessions: Json<'a>,
        pub next_cursor: Json<'a>,
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Named {
    pub id: String,
    pub name: String,
    pub description: String,
}

impl Named {
    fn of(entry: &Entry) -> Self {
        let id = entry.id.or(entry.value).or(entry.model_id).or(entry.name);
        Self {
            id: id.scalar().into_owned(),
            name: entry.name.or(id).scalar().into_owned(),
            description: entry.description.text().into_owned(),
        }
    }

    fn list(json: Json) -> Vec<Self> {
        let flatten = |entry: &Entry| match entry.options.exists() {
            true => entry.options.list().iter().map(Self::of).collect(),
            false => vec![Self::of(entry)],
        };
        json.list().iter().flat_map(flatten).collect()
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SignIn {
    pub method: Named,
    /// For a method that runs the agent in the terminal: what to add to its command.
    pub terminal: Option<Invocation>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Invocation {
    pub arguments: Vec<String>,
    pub variables: Vec<(String, String)>,
}

impl SignIn {
    fn of(entry: &Entry) -> Self {
        // Some agents keep these fields under `_meta`.
        let meta: Entry = entry.meta.parse();
        let terminal = [entry, &meta].into_iter().find(|entry| entry.kind.is("terminal"));
        let invocation = |entry: &Entry| Invocation {
            arguments: entry.args.items().iter().map(|word| word.text().into_owned()).collect(),
            variables: (entry.env.entries().into_iter())
                .map(|(name, value)| (name.into_owned(), value.text().into_owned()))
                .collect(),
        };
        Self { method: Named::of(entry), terminal: terminal.map(invocation) }
    }
}

/// The request that changes a knob.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Via {
    Select,
    Toggle,
    Mode,
    Model,
}

/// A setting of the session, such as its mode or its model.
#[derive(Clone, Debug)]
pub struct Knob {
    pub id: String,
    pub name: String,
    category: String,
    pub via: Via,
    pub current: String,
    pub values: Vec<Named>,
}

impl Knob {
    fn option(entry: &Entry) -> Option<Self> {
        let state =
            |id: &str, name: &str| Named { id: id.into(), name: name.into(), ..Named::default() };
        let (via, values) = match &*entry.kind.text() {
            "select" | "" => (Via::Select, Named::list(entry.options)),
            "boolean" => (Via::Toggle, vec![state("true", "On"), state("false", "Off")]),
            _ => return None,
        };
        let Named { id, name, .. } = Named::of(entry);
        let category = entry.category.or(entry.id).text().into_owned();
        Some(Self { id, name, category, via, current: entry.current_value.scalar().into(), values })
    }

    fn legacy(name: &str, via: Via, current: Json, values: Json) -> Self {
        let (id, current) = (name.to_lowercase(), current.text().into_owned());
        Self {
            category: id.clone(),
            id,
            name: name.into(),
            via,
            current,
            values: Named::list(values),
        }
    }

    pub fn current_name(&self) -> &str {
        let value = self.values.iter().find(|value| value.id == self.current);
        value.map_or(&self.current, |value| &value.name)
    }
}

/// A conversation that can be resumed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Earlier {
    pub id: String,
    pub title: String,
    pub when: String,
}

impl Earlier {
    /// An ISO 8601 time is shown to the minute, in the agent's own zone. Other text is kept.
    pub fn time(&self) -> String {
        let Ok(pieces) = Pieces::parse(&self.when) else { return self.when.clone() };
        let Some(time) = pieces.time() else { return self.when.clone() };
        let zone = if pieces.to_numeric_offset() == Some(Offset::UTC) { " UTC" } else { "" };
        format!("{}{zone}", pieces.date().to_datetime(time).strftime("%Y-%m-%d %H:%M"))
    }
}

#[derive(Default)]
pub struct Offer {
    /// What the agent calls itself.
    pub name: Option<String>,
    pub can_load: bool,
    pub can_resume: bool,
    pub can_list: bool,
    pub can_close: bool,
    pub sign_ins: Vec<SignIn>,
    pub knobs: Vec<Knob>,
    pub commands: Vec<Named>,
    /// How many per cent of the context are used.
    pub context: Option<i64>,
}

impl Offer {
    /// From the answer to `initialize`. Fails with the version if it is not 1.
    pub fn from_greeting(result: Json) -> Result<Self, i64> {
        let greeting: Greeting = result.parse();
        if let Some(version) = greeting.protocol_version.int().filter(|version| *version != 1) {
            return Err(version);
        }
        let sessions: Capabilities = greeting.agent_capabilities.session_capabilities.parse();
        let has = |capability: Json| capability.is_object() || capability.is_true();
        Ok(Self {
            name: greeting.agent_info.title.or(greeting.agent_info.name).string().map(String::from),
            can_load: greeting.agent_capabilities.load_session.is_true(),
            can_resume: has(sessions.resume),
            can_list: has(sessions.list),
            can_close: has(sessions.close),
            sign_ins: greeting.auth_methods.list().iter().map(SignIn::of).collect(),
            ..Self::default()
        })
    }

    /// `category` is `mode` or `model`.
    pub fn knob(&self, category: &str) -> Option<&Knob> {
        self.knobs.iter().find(|knob| knob.category == category)
    }

    pub fn set(&mut self, id: &str, value: &str) {
        let knobs = self.knobs.iter_mut().filter(|knob| knob.id == id);
        knobs.for_each(|knob| value.clone_into(&mut knob.current));
    }

    pub fn take_in(&mut self, report: &Report) {
        if report.config_options.exists() {
            let options = report.config_options.list::<Entry>();
            let older = std::mem::replace(
                &mut self.knobs,
                options.iter().filter_map(Knob::option).collect(),
            );
            let legacy =
                older.into_iter().filter(|knob| matches!(knob.via, Via::Mode | Via::Model));
            legacy.for_each(|knob| self.add_legacy(knob));
        }
        let (modes, models) = (report.modes.parse::<Report>(), report.models.parse::<Report>());
        if modes.available_modes.exists() {
            self.add_legacy(Knob::legacy(
                "Mode",
                Via::Mode,
                modes.current_mode_id,
                modes.available_modes,
            ));
        }
        if models.available_models.exists() {
            let (current, values) = (models.current_model_id, models.available_models);
            self.add_legacy(Knob::legacy("Model", Via::Model, current, values));
        }
        if let (Some(mode), Some(knob)) = (report.current_mode_id.string(), self.knob("mode")) {
            self.set(&knob.id.clone(), &mode);
        }
        if report.available_commands.exists() {
            self.commands = Named::list(report.available_commands);
        }
        if let (Some(used), Some(size @ 1..)) = (report.used.int(), report.size.int()) {
            self.context = Some(used.saturating_mul(100).saturating_add(size / 2) / size);
        }
    }

    /// Options supersede the older lists of modes and models.
    fn add_legacy(&mut self, knob: Knob) {
        self.knobs.retain(|other| other.via != knob.via);
        if self.knob(&knob.category).is_none() {
            self.knobs.push(knob);
        }
    }
}

impl Report<'_> {
    /// The conversations in an answer to `session/list`, with times that sort as text.
    pub fn conversations(&self, directory: &str) -> Vec<Earlier> {
        let is_here = |entry: &&Entry| {
            entry.cwd.string().is_none_or(|cwd| std::path::Path::new(&*cwd) == directory)
        };
        let earlier = |entry: &Entry| Earlier {
            id: entry.session_id.text().into_owned(),
            title: entry.title.or(entry.session_id).text().into_owned(),
            when: entry.updated_at.text().into_owned(),
        };
        self.sessions.list::<Entry>().iter().filter(is_here).map(earlier).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_is_shown_to_the_minute_and_other_text_as_it_is() {
        for (when, shown) in [
            ("2026-01-02T10:00:59.123Z", "2026-01-02 10:00 UTC"),
            ("2026-01-02T10:00:00+00:00", "2026-01-02 10:00 UTC"),
            ("2026-01-02T10:00:00+02:00", "2026-01-02 10:00"),
            ("2026-01-02", "2026-01-02"),
            ("last Tuesday", "last Tuesday"),
        ] {
            let session = Earlier { id: String::new(), title: String::new(), when: when.into() };
            assert_eq!(session.time(), shown);
        }
    }
}
