//! The one optional settings file, and the agents that can be started by name.
//!
//! Only the user's own configuration directory is read: a project can never name a command.

use std::{
    borrow::Cow,
    collections::{BTreeMap, BTreeSet},
    io::ErrorKind::{NotADirectory, NotFound},
    path::PathBuf,
};

use etcetera::BaseStrategy;
use serde::Deserialize;
use toml::Spanned;
use toolfold_agents::internal::agents;

use crate::error::{Error, Result, ResultExt};

#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    default_agent: Option<Spanned<String>>,
    pub max_rows: Option<usize>,
    #[serde(default)]
    agents: BTreeMap<Spanned<String>, Entry>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    /// A built-in agent needs none.
    command: Option<Spanned<Vec<String>>>,
    mode: Option<String>,
    model: Option<String>,
}

/// How to start an agent.
#[derive(Clone, Debug)]
pub struct Launch {
    pub name: String,
    pub program: String,
    pub arguments: Vec<String>,
    /// The shell command that installs the program, for a built-in agent.
    pub install: Option<&'static str>,
    /// The id or name of the mode that each conversation begins in.
    pub mode: Option<String>,
    pub model: Option<String>,
}

impl Launch {
    /// `None` for an empty command line.
    pub fn of(name: &str, command: &[impl AsRef<str>]) -> Option<Self> {
        let mut words = command.iter().map(|word| word.as_ref().to_owned());
        Some(Self {
            name: name.to_owned(),
            program: words.next()?,
            arguments: words.collect(),
            install: None,
            mode: None,
            model: None,
        })
    }
}

fn path() -> Option<PathBuf> {
    let directory = etcetera::choose_base_strategy().ok()?.config_dir();
    directory.is_absolute().then(|| directory.join("toolfold/config.toml"))
}

pub fn history_path() -> Option<PathBuf> {
    let base = etcetera::choose_base_strategy().ok()?;
    Some(base.state_dir().unwrap_or_else(|| base.data_dir()).join("toolfold/history.jsonl"))
}

/// The text of a file in UTF-8, or in the encoding that its byte order mark names.
fn decode(bytes: &[u8]) -> Result<Cow<'_, str>> {
    let (text, encoding, is_invalid) = encoding_rs::UTF_8.decode(bytes);
    if is_invalid {
        let error = Error::new(format!("it is not valid {}", encoding.name()));
        return Err(error.hint("save it as UTF-8"));
    }
    Ok(text)
}

impl Settings {
    pub fn load() -> Result<Self> {
        let Some(path) = path() else { return Ok(Self::default()) };
        let unreadable = || format!("cannot read {}", path.display());
        let bytes = match std::fs::read(&path) {
            Err(error) if matches!(error.kind(), NotFound | NotADirectory) => Vec::new(),
            other => other.with_context(unreadable)?,
        };
        let text = decode(&bytes).with_context(unreadable)?;
        Self::parse(&text).with_context(|| path.display().to_string())
    }

    fn parse(text: &str) -> Result<Self> {
        let mistake = |at: usize, why: &str| {
            let number = text.bytes().take(at).filter(|byte| *byte == b'\n').count();
            let line = text.lines().nth(number).unwrap_or_default();
            Error::new(format!("line {}: {why}", number + 1)).hint_below(format!("  {line}"))
        };
        let settings: Self = toml::from_str(text).map_err(|error| {
            let why = error
                .message()
                .replace("usize", "a whole number, 0 or more")
                .replace("a sequence", "a list of strings");
            mistake(error.span().map_or(0, |span| span.start), &why)
        })?;
        for (name, entry) in &settings.agents {
            let at = match &entry.command {
                Some(command) if command.get_ref().is_empty() => command.span().start,
                None if agents::named(name.get_ref()).is_none() => name.span().start,
                _ => continue,
            };
            return Err(mistake(at, "`command` must name a program"));
        }
        if let Some(name) = &settings.default_agent
            && let Err(error) = settings.agent(name.get_ref())
        {
            return Err(mistake(name.span().start, &format!("`default_agent`: {error}")));
        }
        Ok(settings)
    }

    pub fn default_agent(&self) -> Option<&str> {
        self.default_agent.as_ref().map(|name| name.get_ref().as_str())
    }

    /// The built-in agents and the user's own, by name.
    pub fn agents(&self) -> impl Iterator<Item = Launch> {
        let built_in = agents::ALL.iter().map(|agent| agent.profile().name);
        let own = self.agents.keys().map(|name| name.get_ref().as_str());
        built_in.chain(own).collect::<BTreeSet<_>>().into_iter().filter_map(|name| self.find(name))
    }

    pub fn agent(&self, name: &str) -> Result<Launch> {
        self.find(name).ok_or_else(|| {
            if let Some(agent) = agents::named(name) {
                return Error::new(format!("{} has no command for ACP", agent.profile().title))
                    .hint(format!("set one as `command` under [agents.{name}] in your settings"));
            }
            let names: Vec<String> = self.agents().map(|launch| launch.name).collect();
            Error::new(format!("no agent is called `{name}`"))
                .hint(format!("choose from {}", names.join(", ")))
        })
    }

    fn find(&self, name: &str) -> Option<Launch> {
        let entry = self.agents.get(name);
        let launch = match entry.and_then(|entry| entry.command.as_ref()) {
            Some(command) => Launch::of(name, command.get_ref())?,
            None => {
                let profile = agents::named(name)?.profile();
                Launch { install: Some(profile.install), ..Launch::of(name, profile.launch)? }
            }
        };
        let (mode, model) =
            entry.map(|entry| (entry.mode.clone(), entry.model.clone())).unwrap_or_default();
        Some(Launch { mode, model, ..launch })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn settings_add_agents_and_a_default() {
        let text = "\u{feff}default_agent = 'mine'\r\nmax_rows = 0\r\n[agents.mine]\r\ncommand = ['run', '--acp']\r\n";
        let settings = Settings::parse(&decode(text.as_bytes()).unwrap()).unwrap();
        let launch = settings.agent(settings.default_agent().unwrap()).unwrap();
        assert_eq!(
            (launch.program.as_str(), launch.arguments, settings.max_rows),
            ("run", vec!["--acp".to_owned()], Some(0))
        );
    }

    #[test]
    fn a_built_in_agent_takes_a_mode_and_a_model_without_a_command() {
        let name = agents::ALL[0].profile().name;
        let settings = Settings::parse(&format!("[agents.{name}]\nmode = 'plan'\nmodel = 'big'"));
        let launch = settings.unwrap().agent(name).unwrap();
        assert_eq!((launch.mode.as_deref(), launch.model.as_deref()), (Some("plan"), Some("big")));
        assert!(launch.install.is_some());
    }

    #[test]
    fn a_byte_order_mark_is_honoured_and_invalid_text_is_named_as_the_cause() {
        let utf16: Vec<u8> = "\u{feff}# é".encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_eq!(decode(&utf16).unwrap(), "# é");
        let error = decode(b"# \xe9").unwrap_err();
        assert_eq!(error.to_string(), "it is not valid UTF-8; save it as UTF-8");
    }

    #[test]
    fn a_mistake_names_the_key_and_the_line() {
        let cases = [
            ("\nmax_row = 1", "line 2", "max_row"),
            ("\n\nmax_rows = -1", "line 3", "max_rows"),
            ("[agents.a]\ncommand = 'a --acp'", "line 2", "command"),
            ("[agents.a]\ncommand = []", "line 2", "command"),
            ("\n[agents.a]\nmode = 'plan'", "line 2", "command"),
            ("default_agent = 'nobody'", "line 1", "default_agent"),
        ];
        for (text, line, key) in cases {
            let message = Settings::parse(text).unwrap_err().to_string();
            assert!(message.starts_with(line) && message.contains(key), "{message}");
        }
    }
}
