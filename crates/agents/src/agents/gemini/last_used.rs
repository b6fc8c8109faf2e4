//! The model that a log last names. It never names the mode.

use crate::{
    acp::client::LastUsed,
    json::{Json, Members},
};

pub fn read(lines: &mut dyn Iterator<Item = String>) -> LastUsed {
    let model =
        |line: String| Some(Json::new(&line).parse::<Members>().get("model").string()?.into());
    LastUsed { mode: None, model: lines.filter_map(model).last() }
}
