//! Runs futures off the JavaScript thread and settles their promises.
//!
//! The runtimes are ours and are never shut down. One process can hold several JavaScript
//! environments (OpenCode 1.x runs the server plugin in a Worker), and any may end first.

use std::any::Any;
use std::panic::AssertUnwindSafe;
use std::sync::{LazyLock, Once};

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use napi::bindgen_prelude::{Object, ToNapiValue};
use napi::{Env, Error, Result};
use tokio::runtime::{Builder, Runtime};

type Threads = LazyLock<std::io::Result<Runtime>>;

/// One thread is quicker than two: settling a promise holds locks that JavaScript needs, and a second
/// thread would run the next hook before the first had let go of them.
static FOR_HOOKS: Threads = LazyLock::new(|| start("honcho-hooks", 1));
static FOR_CHORES: Threads = LazyLock::new(|| start("honcho-chores", 2));

fn start(name: &str, threads: usize) -> std::io::Result<Runtime> {
    Builder::new_multi_thread().worker_threads(threads).thread_name(name).enable_all().build()
}

/// The default hook prints over the TUI. A panic reaches the user as a notice instead.
pub fn silence_panics() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| std::panic::set_hook(Box::new(|_| {})));
}

/// Only a literal message is shown. A formatted one may quote the text that was being handled.
fn describe(panic: &(dyn Any + Send)) -> Error {
    Error::from_reason(format!("internal error: {}", panic.downcast_ref::<&str>().unwrap_or(&"a panic")))
}

/// A promise of `future`'s result, rejected if it panics.
pub fn promise<T>(env: &Env, future: impl Future<Output = T> + Send + 'static) -> Result<Object<'_>>
where
    T: ToNapiValue + Send + 'static,
{
    settle(env, &FOR_HOOKS, future.boxed())
}

/// As [`promise`], for what may be long, such as an import. It holds up no hook.
pub fn chore<T>(env: &Env, future: impl Future<Output = T> + Send + 'static) -> Result<Object<'_>>
where
    T: ToNapiValue + Send + 'static,
{
    settle(env, &FOR_CHORES, future.boxed())
}

/// Boxed, so that the runtime's code is not repeated for each hook.
fn settle<'e, T: ToNapiValue + Send + 'static>(
    env: &'e Env,
    threads: &Threads,
    future: BoxFuture<'static, T>,
) -> Result<Object<'e>> {
    let runtime = threads.as_ref().map_err(|error| Error::from_reason(error.to_string()))?;
    let (deferred, promise) = env.create_deferred()?;
    let task = async move {
        // The system often wakes this thread in place of JavaScript's, which has a few microseconds left to run.
        std::thread::yield_now();
        match AssertUnwindSafe(future).catch_unwind().await {
            Ok(value) => deferred.resolve(move |_| Ok(value)),
            Err(panic) => deferred.reject(describe(&*panic)),
        }
    };
    runtime.spawn(task.boxed());
    Ok(promise)
}
