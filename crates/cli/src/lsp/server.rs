//! The protocol: which requests and notifications are known, and what each does.

use std::path::PathBuf;

use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use lsp_types::{
    notification::{self as told, Notification as _},
    request::{self as asked, Request as _},
    *,
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, from_value};

use super::{
    Cursor,
    completion::complete,
    definition::{BuiltInCopies, definition},
    diagnostics::Diagnostics,
    files::{Files, path_of},
    game::Games,
    hover::hover,
    project::Project,
};

type Answer = Result<Value, (ErrorCode, String)>;

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Starting,
    Running,
    ShutDown,
}

pub struct Server {
    phase: Phase,
    files: Files,
    games: Games,
    diagnostics: Diagnostics,
    copies: BuiltInCopies,
    /// Whether the editor has said anything since the files were last checked.
    pub has_news: bool,
}

impl Server {
    pub fn new() -> Self {
        let (files, diagnostics, copies) = Default::default();
        Self {
            phase: Phase::Starting,
            files,
            games: Games::new(),
            diagnostics,
            copies,
            has_news: false,
        }
    }

    pub fn is_shut_down(&self) -> bool {
        self.phase == Phase::ShutDown
    }

    pub fn answer(&mut self, Request { id, method, params }: Request) -> Response {
        let refuse = |code, why: &str| Err((code, format!("`{method}` {why}")));
        let answer = match (self.phase, method.as_str()) {
            (Phase::Starting, asked::Initialize::METHOD) => self.initialize(params),
            (Phase::Starting, _) => {
                refuse(ErrorCode::ServerNotInitialized, "came before `initialize`")
            }
            (Phase::ShutDown, _) => refuse(ErrorCode::InvalidRequest, "came after `shutdown`"),
            (_, asked::Initialize::METHOD) => refuse(ErrorCode::InvalidRequest, "came twice"),
            (_, asked::Shutdown::METHOD) => {
                self.phase = Phase::ShutDown;
                Ok(Value::Null)
            }
            (_, asked::Completion::METHOD) => {
                self.at_cursor(params, |cursor, _| Some(complete(cursor).unwrap_or_default()))
            }
            (_, asked::HoverRequest::METHOD) => self.at_cursor(params, |cursor, _| hover(cursor)),
            (_, asked::GotoDefinition::METHOD) => self.at_cursor(params, definition),
            _ => refuse(ErrorCode::MethodNotFound, "is not supported"),
        };
        match answer {
            Ok(result) => Response::new_ok(id, result),
            Err((code, message)) => Response::new_err(id, code as i32, message),
        }
    }

    /// A notification has no reply, so a malformed one is reported on standard error.
    pub fn take_in(&mut self, Notification { method, params }: Notification) {
        if self.phase == Phase::Running
            && let Err(error) = self.apply(&method, params)
        {
            eprintln!("`{method}` is passed over: {error}");
        }
    }

    /// The diagnostics that the editor does not have yet.
    pub fn diagnose(&mut self) -> Vec<Message> {
        self.has_news = false;
        if self.phase != Phase::Running {
            return Vec::new();
        }
        let publish = |it| Notification::new(told::PublishDiagnostics::METHOD.into(), it).into();
        self.diagnostics.update(&self.files, &mut self.games).into_iter().map(publish).collect()
    }

    fn initialize(&mut self, params: Value) -> Answer {
        /// Only what is needed, so that no oddity in an editor's capabilities stops the server.
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Roots {
            workspace_folders: Option<Vec<WorkspaceFolder>>,
            root_uri: Option<Url>,
        }
        if let Ok(Roots { workspace_folders, root_uri }) = from_value(params) {
            self.files.roots = folders(workspace_folders.unwrap_or_default());
            self.files.roots.extend(root_uri.as_ref().and_then(path_of));
        }
        self.phase = Phase::Running;
        let version = Some(env!("CARGO_PKG_VERSION").to_owned());
        let server_info = Some(ServerInfo { name: "npc-senses".to_owned(), version });
        reply(InitializeResult { capabilities: capabilities(), server_info })
    }

    fn apply(&mut self, method: &str, params: Value) -> serde_json::Result<()> {
        let touched = match method {
            told::DidOpenTextDocument::METHOD => {
                let DidOpenTextDocumentParams { text_document } = from_value(params)?;
                let uri = text_document.uri.clone();
                self.files.open(text_document);
                Some(uri)
            }
            told::DidChangeTextDocument::METHOD => {
                let DidChangeTextDocumentParams { text_document, content_changes } =
                    from_value(params)?;
                self.files.change(&text_document.uri, text_document.version, content_changes);
                Some(text_document.uri)
            }
            told::DidSaveTextDocument::METHOD => {
                Some(from_value::<DidSaveTextDocumentParams>(params)?.text_document.uri)
            }
            told::DidCloseTextDocument::METHOD => {
                let DidCloseTextDocumentParams { text_document } = from_value(params)?;
                self.files.open.remove(&text_document.uri);
                Some(text_document.uri)
            }
            told::DidChangeWorkspaceFolders::METHOD => {
                let DidChangeWorkspaceFoldersParams { event } = from_value(params)?;
                let removed = folders(event.removed);
                self.files.roots.retain(|root| !removed.contains(root));
                self.files.roots.extend(folders(event.added));
                None
            }
            // Such as word of a change on disk, which the next check finds by itself.
            _ => None,
        };
        self.diagnostics.awaited.extend(touched);
        self.has_news = true;
        Ok(())
    }

    /// The answer is null for a file that is not there, or is of no kind that is served.
    fn at_cursor<T: Serialize>(
        &mut self,
        params: Value,
        answer: impl FnOnce(&Cursor, &mut BuiltInCopies) -> Option<T>,
    ) -> Answer {
        let TextDocumentPositionParams { text_document, position } =
            from_value(params).map_err(|error| (ErrorCode::InvalidParams, error.to_string()))?;
        let (files, uri) = (&self.files, &text_document.uri);
        let path = files.open.get(uri).map(|it| it.path.clone()).or_else(|| path_of(uri));
        reply(path.and_then(|path| {
            let (project, text) = (Project::of(&path, files, &mut self.games)?, files.text(&path)?);
            let (offset, names) = (text.offset(position), project.names(files));
            answer(&Cursor { files, path: &path, text, offset, project, names }, &mut self.copies)
        }))
    }
}

fn reply(result: impl Serialize) -> Answer {
    serde_json::to_value(result).map_err(|error| (ErrorCode::InternalError, error.to_string()))
}

fn folders(folders: Vec<WorkspaceFolder>) -> Vec<PathBuf> {
    folders.iter().filter_map(|folder| path_of(&folder.uri)).collect()
}

fn capabilities() -> ServerCapabilities {
    let sync = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::FULL),
        save: Some(TextDocumentSyncSaveOptions::Supported(true)),
        ..Default::default()
    };
    let trigger_characters = Some(["\"", "(", "/"].map(String::from).into());
    let workspace_folders = Some(WorkspaceFoldersServerCapabilities {
        supported: Some(true),
        change_notifications: Some(OneOf::Left(true)),
    });
    ServerCapabilities {
        text_document_sync: Some(sync.into()),
        completion_provider: Some(CompletionOptions { trigger_characters, ..Default::default() }),
        hover_provider: Some(true.into()),
        definition_provider: Some(OneOf::Left(true)),
        workspace: Some(WorkspaceServerCapabilities { workspace_folders, file_operations: None }),
        ..Default::default()
    }
}
