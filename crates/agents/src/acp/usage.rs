//! Tokens, cost, title and model, as far as ACP has a place for them.

use toolfold_core::{Event, Usage};

use super::wire::Update;
use crate::{
    decode::usage::{self, of_total, sum},
    json::{Json, Object, wire},
};

wire! {
    #[serde(rename_all = "camelCase")]
    pub struct AcpTokens {
        input_tokens: Json<'a>,
        output_tokens: Json<'a>,
        total_tokens: Json<'a>,
    }

    /// Of a conversation that has been opened, or in an update.
    #[serde(rename_all = "camelCase")]
    struct SessionOptions {
        config_options: Json<'a>,
        models: Object<ModelOption<'a>>,
    }

    #[serde(rename_all = "camelCase")]
    struct ModelOption {
        category: Json<'a>,
        current_value: Json<'a>,
        current_model_id: Json<'a>,
    }

    struct AcpCost {
        amount: Json<'a>,
        currency: Json<'a>,
    }
}

impl AcpTokens<'_> {
    /// For agents that count cached input apart.
    pub fn with_cached_input(&self) -> Usage {
        let output = sum([self.output_tokens]);
        Usage::new(
            sum([self.total_tokens]).saturating_sub(output).max(sum([self.input_tokens])),
            output,
        )
    }

    /// For agents that count reasoning apart.
    pub fn with_reasoning(&self) -> Usage {
        of_total(self.input_tokens, self.output_tokens, self.total_tokens)
    }
}

/// The model that an answer names among the conversation's settings.
pub fn model_in_answer(result: Json) -> Option<Event> {
    let settings: SessionOptions = result.parse();
    model(settings.config_options, settings.models.current_model_id)
}

fn model(options: Json, otherwise: Json) -> Option<Event> {
    let option =
        options.list::<ModelOption>().into_iter().find(|option| option.category.is("model"));
    let name = option.map_or(otherwise, |option| option.current_value).string()?;
    // These leave the choice to the agent.
    (name != "default" && name != "auto").then(|| Event::Model(name.into_owned()))
}

/// What an update of the main conversation tells that is not drawn.
pub fn in_update(kind: &str, update: &Update) -> Option<Event> {
    match kind {
        "usage_update" => {
            let cost: AcpCost = update.cost.parse();
            let amount = usage::dollars(cost.amount)?;
            cost.currency.is("USD").then_some(Event::TotalCostUsd(amount))
        }
        "session_info_update" => {
            update.title.string().map(|title| Event::Title(title.into_owned()))
        }
        "config_option_update" => model(update.config_options, Json::default()),
        _ => None,
    }
}
