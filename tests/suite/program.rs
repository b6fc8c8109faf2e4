//! Runs the binary with pipes.

use std::{
    fs,
    io::Write,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_toolfold");

pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests").join(name)
}

pub fn recording(name: &str) -> String {
    fixture("recordings").join(name).display().to_string()
}

/// A HOME, which is also the working directory.
pub struct Home(TempDir);

#[derive(Debug, PartialEq, Eq)]
pub struct Output {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Home {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self) -> PathBuf {
        self.0.path().canonicalize().unwrap()
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, bytes).unwrap();
        path
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command
            .env_clear()
            .env("HOME", self.path())
            .env("PATH", "/usr/bin:/bin")
            .current_dir(self.path());
        command
    }

    pub fn run(&self, arguments: &[&str], input: impl AsRef<[u8]>) -> Output {
        finish(self.command(BINARY).args(arguments), input.as_ref())
    }
}

pub fn finish(command: &mut Command, input: &[u8]) -> Output {
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut stdin = child.stdin.take().unwrap();
    let output = std::thread::scope(|scope| {
        scope.spawn(move || stdin.write_all(input));
        child.wait_with_output().unwrap()
    });
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Output {
        code: output.status.code().unwrap_or(-1),
        stdout: text(output.stdout),
        stderr: text(output.stderr),
    }
}

pub fn run(arguments: &[&str], input: impl AsRef<[u8]>) -> Output {
    Home::new().run(arguments, input)
}

/// The drawing of a recording, which must come without a warning.
pub fn drawing(name: &str) -> String {
    let output = run(&[&recording(name)], "");
    assert_eq!((output.code, &*output.stderr), (0, ""), "{name}");
    output.stdout
}

/// One call and its result, in Claude Code's stream.
pub fn claude_call(id: &str, name: &str, input: serde_json::Value, result: &str) -> String {
    let call = serde_json::json!({"type": "tool_use", "id": id, "name": name, "input": input});
    let result = serde_json::json!({"type": "tool_result", "tool_use_id": id, "content": result});
    let asked = serde_json::json!({"type": "assistant", "session_id": "s", "message": {"id": id, "content": [call]}});
    format!(
        "{asked}\n{}\n",
        serde_json::json!({"type": "user", "session_id": "s", "message": {"content": [result]}})
    )
}

pub fn claude_text(text: &str) -> String {
    let message = serde_json::json!({"content": [{"type": "text", "text": text}]});
    format!("{}\n", serde_json::json!({"type": "assistant", "session_id": "s", "message": message}))
}

/// The records as lines of JSON.
pub fn jsonl(records: &[serde_json::Value]) -> String {
    records.iter().map(|record| format!("{record}\n")).collect()
}

/// What `summary --json` says of these records.
pub fn summary_of(records: &[serde_json::Value]) -> serde_json::Value {
    serde_json::from_str(&run(&["summary", "--json"], jsonl(records)).stdout).unwrap()
}
