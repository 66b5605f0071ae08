//! A small editor: a folder of files, and the real server.

use std::{
    collections::BTreeMap,
    fs,
    io::BufReader,
    path::{Path, PathBuf},
    process::{Child, ChildStdin, Command, Stdio},
    sync::mpsc::{Receiver, channel},
    time::Duration,
};

use lsp_server::{Message, Notification, Request, Response};
use lsp_types::Url;
use serde_json::{Value, json};
use tempfile::TempDir;

const PROGRAM: &str = env!("CARGO_BIN_EXE_npc-senses");
const PATIENCE: Duration = Duration::from_secs(60);

pub struct Editor {
    folder: TempDir,
    server: Child,
    input: ChildStdin,
    output: Receiver<Message>,
    diagnostics: BTreeMap<Url, Vec<Value>>,
    count: i32,
}

impl Editor {
    /// With the folder as its workspace.
    pub fn with(files: &[(&str, &str)]) -> Self {
        let mut editor = Self::uninitialized(files);
        editor.initialize(json!(editor.uri("")));
        editor
    }

    pub fn uninitialized(files: &[(&str, &str)]) -> Self {
        let mut command = Command::new(PROGRAM);
        let mut server =
            command.arg("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (sender, output) = channel();
        let mut stdout = BufReader::new(server.stdout.take().unwrap());
        std::thread::spawn(move || {
            while let Some(message) = Message::read(&mut stdout).expect("only the protocol") {
                _ = sender.send(message);
            }
        });
        let (folder, input) =
            (TempDir::with_prefix("my gäme ").unwrap(), server.stdin.take().unwrap());
        let editor = Self { folder, server, input, output, diagnostics: BTreeMap::new(), count: 0 };
        files.iter().for_each(|(name, text)| editor.write(name, text));
        editor
    }

    pub fn initialize(&mut self, root: Value) {
        self.ask("initialize", json!({"rootUri": root, "capabilities": {}}));
        self.tell("initialized", json!({}));
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn uri(&self, name: &str) -> Url {
        Url::from_file_path(self.path(name)).unwrap()
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    pub fn tell(&mut self, method: &str, params: Value) {
        Message::from(Notification::new(method.into(), params)).write(&mut self.input).unwrap();
    }

    pub fn request(&mut self, method: &str, params: Value) -> Result<Value, i32> {
        self.count += 1;
        let request = Request::new(self.count.into(), method.into(), params);
        Message::from(request).write(&mut self.input).unwrap();
        loop {
            if let Some(response) = self.receive() {
                return response.response_result.map_err(|error| error.code);
            }
        }
    }

    pub fn ask(&mut self, method: &str, params: Value) -> Value {
        self.request(method, params).unwrap()
    }

    /// Waits for one message.
    pub fn receive(&mut self) -> Option<Response> {
        match self.output.recv_timeout(PATIENCE).expect("a message from the server") {
            Message::Response(response) => return Some(response),
            Message::Notification(Notification { params, .. }) => {
                let uri = params["uri"].as_str().unwrap().parse().unwrap();
                self.diagnostics.insert(uri, params["diagnostics"].as_array().unwrap().clone());
            }
            Message::Request(request) => panic!("the server asked for {request:?}"),
        }
        None
    }

    /// Opens a file with this text, which is not saved.
    pub fn open(&mut self, name: &str, text: &str) -> &mut Self {
        let file = json!({"uri": self.uri(name), "languageId": "ron", "version": 0, "text": text});
        self.tell("textDocument/didOpen", json!({"textDocument": file}));
        self
    }

    pub fn open_saved(&mut self, name: &str) -> &mut Self {
        self.open(name, &fs::read_to_string(self.path(name)).unwrap())
    }

    pub fn edit(&mut self, name: &str, text: &str) -> &mut Self {
        let file = json!({"uri": self.uri(name), "version": self.count});
        let change = json!({"textDocument": file, "contentChanges": [{"text": text}]});
        self.tell("textDocument/didChange", change);
        self
    }

    pub fn close(&mut self, name: &str) -> &mut Self {
        self.tell("textDocument/didClose", json!({"textDocument": {"uri": self.uri(name)}}));
        self
    }

    /// The server checks what it has been told before it answers any request.
    pub fn diagnostics(&mut self, name: &str) -> Vec<Value> {
        _ = self.request("no/such/method", Value::Null);
        self.diagnostics.get(&self.uri(name)).cloned().unwrap_or_default()
    }

    /// Each as `line:column: message`, counted from 1.
    pub fn faults(&mut self, name: &str) -> Vec<String> {
        let line = |it: &Value| {
            let at = |part: &str| it["range"]["start"][part].as_u64().unwrap() + 1;
            format!("{}:{}: {}", at("line"), at("character"), it["message"].as_str().unwrap())
        };
        self.diagnostics(name).iter().map(line).collect()
    }

    /// Opens a text in which `|` marks the cursor, and asks about that place.
    pub fn at(&mut self, method: &str, name: &str, marked: &str) -> Value {
        let (before, after) = marked.split_once('|').unwrap();
        self.open(name, &format!("{before}{after}"));
        self.ask_after(method, name, before)
    }

    pub fn ask_after(&mut self, method: &str, name: &str, before: &str) -> Value {
        let column = before.rsplit('\n').next().unwrap().encode_utf16().count();
        let position = json!({"line": before.matches('\n').count(), "character": column});
        let params = json!({"textDocument": {"uri": self.uri(name)}, "position": position});
        self.ask(&format!("textDocument/{method}"), params)
    }

    pub fn offers(&mut self, name: &str, marked: &str) -> Vec<String> {
        let items = self.at("completion", name, marked);
        items.as_array().unwrap().iter().map(|it| it["label"].as_str().unwrap().into()).collect()
    }

    pub fn hover(&mut self, name: &str, marked: &str) -> String {
        self.at("hover", name, marked)["contents"]["value"].as_str().unwrap_or("").to_owned()
    }

    /// The file, and the text from the definition to the end of its line.
    pub fn definition(&mut self, name: &str, marked: &str) -> (PathBuf, String) {
        let place = self.at("definition", name, marked);
        let path = Url::parse(place["uri"].as_str().unwrap()).unwrap().to_file_path().unwrap();
        let at = |part: &str| place["range"]["start"][part].as_u64().unwrap() as usize;
        let text = fs::read_to_string(&path).unwrap_or_else(|_| marked.replace('|', ""));
        (path, text.lines().nth(at("line")).unwrap().chars().skip(at("character")).collect())
    }

    /// What `npc-senses check` prints when it is run in the folder, and whether it passes.
    pub fn check(&self, arguments: &str) -> (String, bool) {
        let mut command = Command::new(PROGRAM);
        let run = command
            .arg("check")
            .args(arguments.split(' '))
            .current_dir(&self.folder)
            .output()
            .unwrap();
        (String::from_utf8([run.stdout, run.stderr].concat()).unwrap(), run.status.success())
    }

    pub fn exit(mut self) -> Option<i32> {
        self.tell("exit", Value::Null);
        self.server.wait().unwrap().code()
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        // As an editor would, so that the server deletes its temporary files.
        _ = Message::from(Request::new(0.into(), "shutdown".into(), ())).write(&mut self.input);
        _ = Message::from(Notification::new("exit".into(), ())).write(&mut self.input);
        _ = self.server.wait();
    }
}

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap()
}

pub const NONE: [&str; 0] = [];
