//! Agents that toolfold can start by name, and knows nothing else of.

use crate::agent::{Agent, Profile};

pub struct AcpOnly(&'static Profile);

macro_rules! agents {
    ($($constant:ident: $name:literal, $title:literal, $launch:expr, $install:literal;)*) => {$(
        pub const $constant: AcpOnly = AcpOnly(&Profile {
            name: $name,
            title: $title,
            launch: &$launch,
            install: $install,
            headless: None,
            export: None,
        });
    )*};
}

agents! {
    DROID: "droid", "Droid", ["droid", "exec", "--output-format", "acp"], "npm install -g droid";
    GOOSE: "goose", "Goose", ["goose", "acp"], "brew install block-goose-cli";
    KIRO: "kiro", "Kiro", ["kiro-cli", "acp"], "curl -fsSL https://cli.kiro.dev/install | bash";
    VIBE: "vibe", "Mistral Vibe", ["vibe-acp"], "uv tool install mistral-vibe";
}

impl Agent for AcpOnly {
    fn profile(&self) -> &'static Profile {
        self.0
    }
}
