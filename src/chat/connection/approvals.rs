//! The agent's requests for permission, and what becomes of a call while it is being asked about.

use serde_json::{Value, json};
use toolfold_agents::internal::{
    acp::wire::{Params, PermissionChoice},
    json::Json,
};

use super::{
    AgentChange, Approval, Connection, RequestId, RpcReply, change::PermissionOption,
    forms::NativeQuestion,
};
use crate::chat::context::ChatContext;

pub const REQUEST_PERMISSION: &str = "session/request_permission";

fn value(json: Json) -> Value {
    serde_json::from_str(json.raw()).unwrap_or_default()
}

/// Agents add and leave out arguments from one mention to the next, which changes nothing.
fn contradicts(new: &Value, old: &Value) -> bool {
    match (new, old) {
        (Value::Null, _) | (_, Value::Null) => false,
        (Value::Object(new), Value::Object(old)) => {
            new.iter().any(|(key, new)| old.get(key).is_some_and(|old| old != new))
        }
        _ => new != old,
    }
}

/// Whether a title is only the arguments once more, as JSON: whole, or cut and after the tool's name.
fn repeats_arguments(title: &str, arguments: Json) -> bool {
    let after_name = title.split_once(": ").filter(|(name, _)| !name.contains(' '));
    let start = after_name.map_or("", |(_, rest)| rest.trim_end_matches("..."));
    arguments.is_object()
        && (value(Json::new(title)) == value(arguments)
            || (!start.is_empty() && arguments.raw().starts_with(start)))
}

impl Connection {
    pub(super) fn ask_permission(
        &mut self,
        context: &mut ChatContext,
        request: RequestId,
        params: &Params,
    ) {
        let asked = params.asked_call();
        let option = |option: &PermissionChoice| {
            Some(PermissionOption {
                id: option.option_id.string()?.into(),
                name: option.name.or(option.option_id).text().into(),
                kind: option.kind.text().into(),
            })
        };
        let options: Vec<_> =
            params.options.list::<PermissionChoice>().iter().filter_map(option).collect();
        let path = context.path_to(&params.session_id.text(), &asked.tool_call_id.text());
        let inquiries = (self.capabilities.notes().inquiries)(&asked);
        if !inquiries.is_empty() && options.iter().any(|option| option.kind == "allow_once") {
            self.native_questions
                .insert(request.clone(), NativeQuestion::Permission(options, inquiries.len()));
            return self.report(AgentChange::Inquires { request, path, inquiries });
        }
        let call = context.transcript().waiting(&path).cloned().map(Box::new);
        let (title, arguments) = (asked.title.text(), value(asked.raw_input));
        let title = match &call {
            // The transcript does not draw every call, and then the request must speak for itself.
            None => format!("{title}\n{}", asked.raw_input.scalar()).trim().to_owned(),
            Some(_) if repeats_arguments(&title, asked.raw_input) => String::new(),
            Some(_) => title.into_owned(),
        };
        let names_call = asked.tool_call_id.or(asked.raw_input).exists() && call.is_some();
        if options.is_empty() || (title.is_empty() && !names_call) {
            return self.refuse_unreadable(context, &request);
        }
        self.asked_arguments.insert(path.clone(), arguments);
        self.report(AgentChange::AsksApproval(Approval { request, title, path, call, options }));
    }

    /// Without an answer the agent would wait for ever.
    pub(super) fn refuse_unreadable(&mut self, context: &mut ChatContext, request: &RequestId) {
        self.respond(context, request, RpcReply::InvalidParams);
        context
            .error(&format!("{} sent a request that cannot be read, and was refused", self.name));
    }

    /// `update` is the JSON of the update in `params`.
    pub(super) fn watch_call<'a>(
        &mut self,
        context: &mut ChatContext,
        params: &Params,
        update: impl FnOnce() -> Json<'a>,
    ) {
        if self.asked_arguments.is_empty() {
            return;
        }
        let session = params.session_id.text();
        let path = context.path_to(&session, &params.update.tool_call_id.text());
        let Some(old) = self.asked_arguments.get_mut(&path) else { return };
        let new = value(params.update.raw_input);
        let has_other_arguments = contradicts(&new, old);
        if has_other_arguments || old.is_null() {
            *old = new;
        }
        if has_other_arguments && context.transcript().waiting(&path).is_some() {
            // The decoder keeps an edit's diff against later arguments, unless they come as a request.
            let restated = json!({"sessionId": session, "toolCall": value(update())});
            context.note_with(REQUEST_PERMISSION, restated);
        }
        self.report(AgentChange::CallUpdated { path, has_other_arguments });
    }

    /// No question is open any more.
    pub fn stop_watching_calls(&mut self) {
        self.asked_arguments.clear();
    }
}
