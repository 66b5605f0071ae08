//! `npc-senses lsp`: a language server for def, level and scenario files.
//!
//! Faults come from the same code as `check`'s. Completion, hover and go to definition must work on
//! text that is not yet RON, so they have a forgiving parser of their own (`tokens`, `syntax`). Its
//! tree is laid over shapes that are taken from the library's types (`grammar`, `words`).

mod completion;
mod def_sets;
mod definition;
mod diagnostics;
mod files;
mod game;
mod grammar;
mod hover;
mod names;
mod project;
mod roles;
mod server;
mod syntax;
mod text;
mod tokens;
mod words;

use std::{path::Path, time::Duration};

use lsp_server::{Connection, Message};
use lsp_types::notification::{Exit, Notification};

use self::{
    files::Files,
    names::Names,
    project::Project,
    server::Server,
    text::Text,
    words::{Word, words},
};
use crate::Failure;

/// How often an idle server looks for changes on disk. Not every editor reports them.
const POLL_INTERVAL: Duration = Duration::from_secs(1);

#[derive(clap::Args)]
pub struct Args {
    /// Changes nothing. Some editors always pass it
    #[arg(long)]
    stdio: bool,
}

/// A place in a file that the editor asks about.
struct Cursor<'a> {
    files: &'a Files,
    path: &'a Path,
    text: Text,
    offset: usize,
    project: Project,
    names: Names,
}

impl Cursor<'_> {
    /// The word that it is in, or at the end of.
    fn word(&self) -> Option<Word<'_>> {
        let words = words(&self.text.content, self.project.kind, &self.project.game.grammar);
        words
            .into_iter()
            .rfind(|it| (it.token.span.start..=it.token.span.end).contains(&self.offset))
    }
}

pub fn serve(_: &Args) -> Result<(), Failure> {
    let (connection, threads) = Connection::stdio();
    let was_shut_down = talk(&connection)?;
    drop(connection);
    threads.join()?;
    if was_shut_down { Ok(()) } else { Err("the editor left without a `shutdown` request".into()) }
}

/// Answers until the editor leaves. True if it has asked to shut down.
fn talk(connection: &Connection) -> Result<bool, Failure> {
    let mut server = Server::new();
    let send =
        |message: Message| connection.sender.send(message).map_err(|_| "the editor has gone");
    loop {
        // Edits that are already waiting are taken in together, and checked once.
        let wait = if server.has_news { Duration::ZERO } else { POLL_INTERVAL };
        match connection.receiver.recv_timeout(wait) {
            Ok(Message::Request(request)) => {
                if server.has_news {
                    server.diagnose().into_iter().try_for_each(send)?;
                }
                send(server.answer(request).into())?;
            }
            Ok(Message::Notification(it)) if it.method == Exit::METHOD => break,
            Ok(Message::Notification(notification)) => server.take_in(notification),
            Ok(Message::Response(_)) => {}
            Err(error) if error.is_timeout() => server.diagnose().into_iter().try_for_each(send)?,
            Err(_) => break,
        }
    }
    Ok(server.is_shut_down())
}
