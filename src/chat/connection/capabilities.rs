//! What the agent says of itself in its answer to `initialize`.

use toolfold_agents::internal::json::{Json, Object, wire};

use super::entry::{Entry, Named};
use crate::chat::effect::Invocation;

wire! {
    #[serde(rename_all = "camelCase")]
    struct Greeting {
        protocol_version: Json<'a>,
        agent_capabilities: Object<AgentCapabilities<'a>>,
        agent_info: Object<Entry<'a>>,
        auth_methods: Json<'a>,
    }

    #[serde(rename_all = "camelCase")]
    struct AgentCapabilities {
        load_session: Json<'a>,
        session_capabilities: Json<'a>,
    }

    struct SessionCapabilities {
        list: Json<'a>,
        resume: Json<'a>,
        close: Json<'a>,
    }
}

/// A way to sign in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SignIn {
    pub method: Named,
    /// For a method that runs the agent in the terminal: what to add to its command.
    pub terminal: Option<Invocation>,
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

#[derive(Default)]
pub struct Capabilities {
    /// What the agent calls itself.
    pub name: Option<String>,
    /// Whether it can open a conversation again and replay it.
    pub can_load: bool,
    /// Whether it can open a conversation again without replaying it.
    pub can_resume: bool,
    pub can_list: bool,
    pub can_close: bool,
    pub sign_ins: Vec<SignIn>,
}

impl Capabilities {
    /// Fails with the version of the protocol if it is not 1.
    pub fn from_greeting(result: Json) -> Result<Self, i64> {
        let greeting: Greeting = result.parse();
        if let Some(version) = greeting.protocol_version.int().filter(|version| *version != 1) {
            return Err(version);
        }
        let sessions: SessionCapabilities =
            greeting.agent_capabilities.session_capabilities.parse();
        let has = |capability: Json| capability.is_object() || capability.is_true();
        Ok(Self {
            name: greeting.agent_info.title.or(greeting.agent_info.name).string().map(String::from),
            can_load: greeting.agent_capabilities.load_session.is_true(),
            can_resume: has(sessions.resume),
            can_list: has(sessions.list),
            can_close: has(sessions.close),
            sign_ins: greeting.auth_methods.list().iter().map(SignIn::of).collect(),
        })
    }

    pub fn can_reopen(&self) -> bool {
        self.can_load || self.can_resume
    }
}
