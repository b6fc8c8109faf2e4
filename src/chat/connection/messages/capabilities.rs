//! What the agent says of itself in its answer to `initialize`.

use toolfold_agents::internal::{
    Agent,
    acp::client::{ClientNotes, ImageLimits, Steering},
    agents,
    json::{Json, Members, Object, wire},
};

use super::element::{ListElement, Named};
use crate::chat::effect::AgentCommand;

wire! {
    #[serde(rename_all = "camelCase")]
    struct InitializeResult {
        protocol_version: Json<'a>,
        agent_capabilities: Object<AgentCapabilities<'a>>,
        agent_info: Object<ListElement<'a>>,
        auth_methods: Json<'a>,
        #[serde(rename = "_meta")]
        meta: Object<Members<'a>>,
    }

    #[serde(rename_all = "camelCase")]
    struct AgentCapabilities {
        load_session: Json<'a>,
        session_capabilities: Json<'a>,
        prompt_capabilities: Object<PromptCapabilities<'a>>,
        #[serde(rename = "_meta")]
        meta: Json<'a>,
    }

    #[serde(rename_all = "camelCase")]
    struct PromptCapabilities {
        image: Json<'a>,
        embedded_context: Json<'a>,
    }

    struct SessionCapabilities {
        list: Json<'a>,
        resume: Json<'a>,
        close: Json<'a>,
        fork: Json<'a>,
    }
}

/// A way to sign in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SignIn {
    pub method: Named,
    /// For a method that runs the agent in the terminal: what to add to its command.
    pub terminal: Option<AgentCommand>,
}

impl SignIn {
    fn of(entry: &ListElement, notes: &ClientNotes) -> Self {
        // Some agents keep these fields under `_meta`.
        let meta: ListElement = entry.meta.parse();
        // An older extension names a whole command.
        let whole = entry.meta.parse::<Members>().get("terminal-auth");
        let program = whole.parse::<Members>().get("command").string();
        let (terminal, program) = match [entry, &meta].into_iter().find(|it| it.kind.is("terminal"))
        {
            None if program.is_some() => (Some(&whole.parse()), program.map(String::from)),
            found => (found, None),
        };
        let dropped_flags = notes.acp_flags_to_drop;
        let invocation = |entry: &ListElement| AgentCommand {
            program,
            dropped_flags,
            arguments: if dropped_flags.is_empty() {
                entry.args.items().iter().map(|word| word.text().into_owned()).collect()
            } else {
                Vec::new()
            },
            variables: (entry.env.entries().into_iter())
                .map(|(name, value)| (name.into_owned(), value.text().into_owned()))
                .collect(),
        };
        Self { method: Named::of(entry), terminal: terminal.map(invocation) }
    }
}

fn advertises_steering(meta: &Members) -> bool {
    meta.get("steering").parse::<Members>().get("supported").is_true()
}

fn notes_on(agent: Option<&'static dyn Agent>) -> &'static ClientNotes {
    agent.map_or(&ClientNotes::NONE, |agent| agent.client_notes())
}

#[derive(Default)]
pub struct Capabilities {
    /// What the agent calls itself.
    pub name: Option<String>,
    /// The agent, if toolfold knows it by that name.
    pub agent: Option<&'static dyn Agent>,
    pub steering: Steering,
    /// `None` if it takes no images.
    pub images: Option<ImageLimits>,
    pub takes_embedded_files: bool,
    /// Whether it can open a conversation again and replay it.
    pub can_load: bool,
    /// Whether it can open a conversation again without replaying it.
    pub can_resume: bool,
    pub can_list: bool,
    pub can_close: bool,
    pub can_fork: bool,
    pub sign_ins: Vec<SignIn>,
}

impl Capabilities {
    /// Fails with the version of the protocol if it is not 1. `started_as` stands in for an agent
    /// that does not name itself.
    pub fn from_greeting(result: Json, started_as: &str) -> Result<Self, i64> {
        let greeting: InitializeResult = result.parse();
        if let Some(version) = greeting.protocol_version.int().filter(|version| *version != 1) {
            return Err(version);
        }
        let sessions: SessionCapabilities =
            greeting.agent_capabilities.session_capabilities.parse();
        let has = |capability: Json| capability.is_object() || capability.is_true();
        let own_name =
            greeting.agent_info.name.string().unwrap_or(started_as.into()).to_lowercase();
        let agent = agents::ALL.iter().copied().find(|agent| agent.has_acp_name(&own_name));
        let (notes, prompts) = (notes_on(agent), &greeting.agent_capabilities.prompt_capabilities);
        Ok(Self {
            agent,
            steering: match notes.steering {
                Steering::None if advertises_steering(&greeting.meta) => Steering::Request,
                own => own,
            },
            images: has(prompts.image)
                .then(|| (notes.image_limits)(greeting.agent_capabilities.meta)),
            takes_embedded_files: has(prompts.embedded_context),
            name: greeting.agent_info.title.or(greeting.agent_info.name).string().map(String::from),
            can_load: greeting.agent_capabilities.load_session.is_true(),
            can_resume: has(sessions.resume),
            can_list: has(sessions.list),
            can_close: has(sessions.close),
            can_fork: has(sessions.fork),
            sign_ins: greeting
                .auth_methods
                .list()
                .iter()
                .map(|way| SignIn::of(way, notes))
                .collect(),
        })
    }

    pub fn notes(&self) -> &'static ClientNotes {
        notes_on(self.agent)
    }

    pub fn can_reopen(&self) -> bool {
        self.can_load || self.can_resume
    }
}
