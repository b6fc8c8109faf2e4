//! The elements of the agent's lists. They are read leniently, like all that an agent sends.

use toolfold_agents::internal::json::{Json, wire};

wire! {
    /// An element of any of the agent's lists.
    #[serde(rename_all = "camelCase")]
    pub struct ListElement {
        pub id: Json<'a>,
        pub value: Json<'a>,
        pub model_id: Json<'a>,
        pub session_id: Json<'a>,
        pub name: Json<'a>,
        pub title: Json<'a>,
        pub description: Json<'a>,
        pub category: Json<'a>,
        #[serde(rename = "type")]
        pub kind: Json<'a>,
        pub current_value: Json<'a>,
        pub options: Json<'a>,
        pub group: Json<'a>,
        pub args: Json<'a>,
        pub env: Json<'a>,
        pub cwd: Json<'a>,
        pub updated_at: Json<'a>,
        #[serde(rename = "_meta")]
        pub meta: Json<'a>,
    }
}

/// A command, a way to sign in, or one of an option's values.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Named {
    pub id: String,
    pub name: String,
    pub description: String,
    /// The name of the group that it is listed in, if any.
    pub group: String,
}

impl Named {
    pub(in crate::chat::connection) fn of(entry: &ListElement) -> Self {
        let id = entry.id.or(entry.value).or(entry.model_id).or(entry.name);
        Self {
            id: id.scalar().into_owned(),
            name: entry.name.or(id).scalar().into_owned(),
            description: entry.description.text().into_owned(),
            group: String::new(),
        }
    }

    /// A list in which groups are replaced by their members.
    pub(in crate::chat::connection) fn list(json: Json) -> Vec<Self> {
        let flatten = |entry: &ListElement| {
            if entry.options.exists() {
                let group = entry.name.or(entry.group).text();
                let member =
                    |member: &ListElement| Self { group: group.to_string(), ..Self::of(member) };
                entry.options.list().iter().map(member).collect()
            } else {
                vec![Self::of(entry)]
            }
        };
        json.list().iter().flat_map(flatten).collect()
    }
}
