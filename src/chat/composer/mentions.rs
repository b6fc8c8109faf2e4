//! `@path` in a prompt: how it is written, and the links that go to the agent.

use std::path::Path;

use url::Url;

use crate::chat::connection::Link;

/// How a path is written in a prompt.
pub fn spell(path: &str) -> String {
    if path.contains(char::is_whitespace) { format!("@\"{path}\"") } else { format!("@{path}") }
}

/// A link to each file that `prompt` mentions and that exists.
pub fn links(prompt: &str, directory: &Path) -> Vec<Link> {
    let mut links: Vec<Link> = Vec::new();
    for (at, _) in prompt.match_indices('@') {
        if prompt[..at].chars().next_back().is_some_and(|c| !c.is_whitespace() && c != '(') {
            continue;
        }
        let rest = &prompt[at + 1..];
        let word = match rest.strip_prefix('"') {
            Some(quoted) => quoted.split('"').next(),
            None => rest.split(char::is_whitespace).next(),
        };
        let word = word.unwrap_or_default();
        let found = [word, word.trim_end_matches(['.', ',', ';', ':', '?', '!', ')'])]
            .into_iter()
            .find(|name| !name.is_empty() && directory.join(name).exists());
        if let Some(name) = found.filter(|name| links.iter().all(|link| link.name != *name))
            && let Some(uri) = uri(&directory.join(name))
        {
            links.push(Link { name: name.to_owned(), uri: uri.into() });
        }
    }
    links
}

/// `None` if the path is not absolute. A folder that is written with its slash keeps it.
fn uri(path: &Path) -> Option<Url> {
    if path.as_os_str().as_encoded_bytes().ends_with(b"/") {
        Url::from_directory_path(path).ok()
    } else {
        Url::from_file_path(path).ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_files_that_exist_are_linked_and_each_once() {
        let folder = tempfile::tempdir().unwrap();
        for name in ["a b.txt", "c.rs"] {
            std::fs::write(folder.path().join(name), "").unwrap();
        }
        let prompt = format!("see {}, @c.rs? @c.rs me@c.rs @nobody", spell("a b.txt"));
        let links = links(&prompt, folder.path());
        assert_eq!(links.iter().map(|link| &link.name).collect::<Vec<_>>(), ["a b.txt", "c.rs"]);
        assert!(links[0].uri.starts_with("file:///") && links[0].uri.ends_with("/a%20b.txt"));
    }

    #[test]
    fn a_uri_escapes_what_would_end_its_path_and_keeps_a_folders_slash() {
        let uri = |path: &str| uri(Path::new(path)).unwrap().to_string();
        assert_eq!(uri("/shop/ü #1?%.txt"), "file:///shop/%C3%BC%20%231%3F%25.txt");
        assert_eq!(uri("/shop/src/"), "file:///shop/src/");
    }
}
