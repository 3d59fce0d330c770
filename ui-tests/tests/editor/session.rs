//! What a user does in an editor. A place is a piece of the text, with `$` where the cursor is.

use crate::server::Server;
use serde_json::{Value, json};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

pub struct Session {
    server: MutexGuard<'static, Server>,
    pub text: String,
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn string(value: &Value) -> String {
    value.as_str().unwrap_or_default().into()
}

impl Session {
    pub fn open(text: &str) -> Self {
        static SERVER: LazyLock<Mutex<Server>> = LazyLock::new(|| Mutex::new(Server::start()));
        let mut server = SERVER.lock().unwrap_or_else(PoisonError::into_inner);
        server.set_text(text);
        Self { server, text: text.into() }
    }

    pub fn replace(&mut self, old: &str, new: &str) {
        assert!(self.text.contains(old), "the text lacks `{old}`");
        self.text = self.text.replacen(old, new, 1);
        self.server.set_text(&self.text);
    }

    fn ask(&mut self, method: &str, place: &str, mut parameters: Value) -> Value {
        let start = self.text.find(&place.replace('$', "")).unwrap_or_else(|| panic!("the text lacks `{place}`"));
        let before = &self.text[..start + place.find('$').unwrap()];
        let (line, character) = (before.matches('\n').count(), before.rsplit('\n').next().unwrap().len());
        parameters["position"] = json!({ "line": line, "character": character });
        parameters["textDocument"] = self.server.document.clone();
        self.server.request(&format!("textDocument/{method}"), &parameters)
    }

    fn offset(&self, position: &Value) -> usize {
        let [line, column] = ["line", "character"].map(|name| position[name].as_u64().unwrap() as usize);
        self.text.split_inclusive('\n').take(line).map(str::len).sum::<usize>() + column
    }

    /// The text from the start of `range` to the end of that line.
    fn line_from(&self, range: &Value) -> String {
        self.text[self.offset(&range["start"])..].lines().next().unwrap_or_default().into()
    }

    /// For each error and warning, the text from its start to the end of that line, and its message.
    pub fn diagnostics(&mut self) -> Vec<(String, String)> {
        let report = self.ask("diagnostic", "$", json!({}));
        let marks = list(&report["items"]).iter().filter(|item| item["severity"].as_u64() <= Some(2));
        marks.map(|item| (self.line_from(&item["range"]), string(&item["message"]))).collect()
    }

    pub fn hover(&mut self, place: &str) -> String {
        string(&self.ask("hover", place, json!({}))["contents"]["value"])
    }

    /// Where each definition is: its line from the name on, or the name of another file.
    pub fn definitions(&mut self, place: &str) -> Vec<String> {
        let found = self.ask("definition", place, json!({}));
        let describe = |target: &Value| match target["uri"] == self.server.document["uri"] {
            true => self.line_from(&target["range"]),
            false => string(&target["uri"]).rsplit('/').next().unwrap().into(),
        };
        list(&found).iter().map(describe).collect()
    }

    /// The text as it would be after the renaming.
    pub fn renamed(&mut self, place: &str, name: &str) -> String {
        let found = self.ask("rename", place, json!({ "newName": name }));
        let mut edits = list(&found["documentChanges"][0]["edits"]).to_vec();
        edits.sort_by_key(|edit| self.offset(&edit["range"]["start"]));
        edits.iter().rev().fold(self.text.clone(), |mut text, edit| {
            let [start, end] = ["start", "end"].map(|end| self.offset(&edit["range"][end]));
            text.replace_range(start..end, &string(&edit["newText"]));
            text
        })
    }

    pub fn completions(&mut self, place: &str) -> Vec<String> {
        list(&self.ask("completion", place, json!({}))["items"])
            .iter()
            .map(|item| string(&item["filterText"]))
            .collect()
    }

    pub fn signature(&mut self, place: &str) -> String {
        string(&self.ask("signatureHelp", place, json!({}))["signatures"][0]["label"])
    }
}
