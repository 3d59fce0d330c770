//! A small LSP client, with one rust-analyzer for all tests.

use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{ChildStdin, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;
use std::{env, fs, thread};

/// How long to wait for a message. It is long, since the first answer waits for the macros to be built.
const PATIENCE: Duration = Duration::from_secs(900);

/// LSP's error codes for a request that was cancelled because the text changed. Such a request is sent again.
const OVERTAKEN: [i64; 2] = [-32801, -32802];

pub struct Server {
    input: ChildStdin,
    messages: Receiver<Value>,
    pub document: Value,
    count: u64,
}

/// A crate that depends on warpsmith, as a user's does.
fn project() -> PathBuf {
    let repository = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let root = Path::new(env!("CARGO_TARGET_TMPDIR")).join("editor");
    let package = "[package]\nname = 'user'\nedition = '2024'\n[workspace]";
    fs::create_dir_all(root.join("src")).unwrap();
    fs::write(
        root.join("Cargo.toml"),
        format!("{package}\n[dependencies]\nwarpsmith.path = {:?}", repository.join("runtime")),
    )
    .unwrap();
    fs::copy(repository.join("Cargo.lock"), root.join("Cargo.lock")).unwrap();
    fs::write(root.join("src/lib.rs"), "").unwrap();
    root
}

fn uri(path: &Path) -> String {
    let escape = |byte: &u8| match *byte {
        byte if byte.is_ascii_alphanumeric() || b"/-_.".contains(&byte) => char::from(byte).to_string(),
        byte => format!("%{byte:02X}"),
    };
    format!("file://{}", path.as_os_str().as_encoded_bytes().iter().map(escape).collect::<String>())
}

fn read_message(output: &mut impl BufRead) -> Option<Value> {
    let headers: Vec<_> = output.lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let mut body = vec![0; headers.iter().find_map(|line| line.strip_prefix("Content-Length: "))?.parse().ok()?];
    output.read_exact(&mut body).ok()?;
    serde_json::from_slice(&body).ok()
}

impl Server {
    /// The server ends when this process does, since its input closes.
    pub fn start() -> Self {
        let program = env::var_os("TEST_RUST_ANALYZER").expect("run these through .ci/rust-analyzer");
        let root = project();
        let mut command = Command::new(program);
        let mut child = command
            .current_dir(&root)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let (input, mut output) = (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()));
        let (sender, messages) = channel();
        thread::spawn(move || {
            while read_message(&mut output).is_some_and(|message| sender.send(message).is_ok()) {}
            child.wait()
        });
        let file = uri(&root.join("src/lib.rs"));
        let mut server = Self { input, messages, document: json!({ "uri": file }), count: 0 };
        // With no check on saving, every diagnostic is rust-analyzer's own.
        let options = json!({ "checkOnSave": false, "cachePriming": { "enable": false }, "cargo": { "targetDir": root.join("target") } });
        let capabilities =
            json!({ "experimental": { "serverStatusNotification": true }, "textDocument": { "diagnostic": {} } });
        server.request(
            "initialize",
            &json!({ "rootUri": uri(&root), "capabilities": capabilities, "initializationOptions": options }),
        );
        server.notify("initialized", &json!({}));
        let status = server.wait_for(|message| message["params"]["quiescent"] == true);
        assert_eq!(status["params"]["health"], "ok", "{status}");
        let document = json!({ "uri": file, "languageId": "rust", "version": 0, "text": "" });
        server.notify("textDocument/didOpen", &json!({ "textDocument": document }));
        server
    }

    /// Changes the open file, and does not save it.
    pub fn set_text(&mut self, text: &str) {
        self.count += 1;
        let document = json!({ "uri": self.document["uri"], "version": self.count });
        self.notify(
            "textDocument/didChange",
            &json!({ "textDocument": document, "contentChanges": [{ "text": text }] }),
        );
    }

    pub fn request(&mut self, method: &str, parameters: &Value) -> Value {
        loop {
            self.count += 1;
            let id = self.count;
            self.send(&json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": parameters }));
            let mut answer = self.wait_for(|message| message["id"] == id && message["method"].is_null());
            match answer["error"]["code"].as_i64() {
                None => return answer["result"].take(),
                Some(code) => assert!(OVERTAKEN.contains(&code), "{method} {parameters}: {answer}"),
            }
        }
    }

    fn notify(&mut self, method: &str, parameters: &Value) {
        self.send(&json!({ "jsonrpc": "2.0", "method": method, "params": parameters }));
    }

    fn send(&mut self, message: &Value) {
        let body = message.to_string();
        write!(self.input, "Content-Length: {}\r\n\r\n{body}", body.len()).unwrap();
    }

    fn wait_for(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            let message = self.messages.recv_timeout(PATIENCE).expect("rust-analyzer stopped answering");
            if is_wanted(&message) {
                return message;
            }
        }
    }
}
