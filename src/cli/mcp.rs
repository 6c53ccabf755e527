//! `mcp`: the server on this process's standard streams.

use std::io;

use tokio_util::io::SyncIoBridge;
use tokio_util::sync::CancellationToken;

use super::stream::Blocking;
use super::{Exit, Invocation, open_engine, output};
use crate::mcp::{ProjectChoice, Server};

const BUFFER: usize = 64 << 10;

pub async fn run(invocation: &Invocation) -> Exit {
    let env = invocation.engine.loader.services.config.env().clone();
    let project = ProjectChoice::new(invocation.directory.clone(), invocation.is_directory_named, &env);
    let server =
        Server::new(project, move |directory| open_engine(directory, env.clone()), output::for_shell);
    let [(input, from_stdin), (output, to_stdout)] = [(); 2].map(|()| tokio::io::duplex(BUFFER));
    let (mut from_stdin, mut to_stdout) = (SyncIoBridge::new(from_stdin), SyncIoBridge::new(to_stdout));
    // A read of stdin cannot be cancelled, so nothing waits for this thread.
    std::thread::spawn(move || io::copy(&mut Blocking(io::stdin()), &mut from_stdin));
    let stop = CancellationToken::new();
    let until_closed = stop.clone().drop_guard();
    let written = tokio::task::spawn_blocking(move || {
        let _until_closed = until_closed;
        io::copy(&mut to_stdout, &mut Blocking(io::stdout()))
    });
    #[cfg(unix)]
    tokio::spawn(stop_when_orphaned(stop.clone()));
    server.run(input, output, stop).await;
    drop(written.await);
    Exit::Done
}

/// A killed client's other children may keep our stdin open.
#[cfg(unix)]
async fn stop_when_orphaned(stop: CancellationToken) {
    use std::os::unix::process::parent_id;

    let client = parent_id();
    while parent_id() == client {
        tokio::time::sleep(std::time::Duration::from_secs(1)).await;
    }
    stop.cancel();
}
