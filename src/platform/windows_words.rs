//! Splits a command line as it is written on Windows. It is a file apart so that Unix can test it.

/// Only double quotes group words. Backslashes and apostrophes are part of a path.
pub fn split_words(line: &str) -> Option<Vec<String>> {
    let mut is_quoted = false;
    let words = line.split(|c: char| {
        is_quoted ^= c == '"';
        c.is_whitespace() && !is_quoted
    });
    let words = words.filter(|word| !word.is_empty()).map(|word| word.replace('"', "")).collect();
    (!is_quoted).then_some(words)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_keeps_its_backslashes_and_in_quotes_its_spaces() {
        let words = split_words(r#" "C:\Program Files\Vim\vim.exe"  -u \\host\O'Neil\rc "" "#);
        let expected = [r"C:\Program Files\Vim\vim.exe", "-u", r"\\host\O'Neil\rc", ""];
        assert_eq!(words.unwrap(), expected);
        assert_eq!(split_words(r#""C:\never closed"#), None);
    }
}
