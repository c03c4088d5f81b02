//! Long work runs on other threads, without the GIL. The calling thread polls periodically, to
//! notice Ctrl-C and to stop a Python function that does not terminate.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, Weak};
use std::thread;
use std::time::Duration;

use dreamcoder::Interrupt;
use dreamcoder::cli::STACK;
use dreamcoder_language::Deadline;
use pyo3::create_exception;
use pyo3::exceptions::PyBaseException;
use pyo3::prelude::*;

use crate::bridge::{Bridge, lock};

const PERIOD: Duration = Duration::from_millis(25);

create_exception!(dreamcoder, Overdue, PyBaseException, "A primitive has run for too long.");

/// A thread that calls Python. It is read and changed only with the GIL.
struct Watch {
    /// Python's name for the thread.
    id: u64,
    /// The deadline of its current call, and whether `Overdue` has been raised in it.
    call: Mutex<Option<(Deadline, bool)>>,
}

static WATCHES: Mutex<Vec<Weak<Watch>>> = Mutex::new(Vec::new());

thread_local! {
    static WATCH: Arc<Watch> = {
        let id = Python::attach(|py| py.import("_thread")?.call_method0("get_ident")?.extract());
        let watch = Arc::new(Watch { id: id.unwrap_or_default(), call: Mutex::default() });
        lock(&WATCHES).push(Arc::downgrade(&watch));
        watch
    };
}

/// Runs `work`, which must end soon after its interrupt is raised. The interrupt is raised when a
/// signal handler or `tick` raises, or `bridge` has a fault; that error is then the result.
pub fn supervise<T: Send>(
    py: Python<'_>,
    bridge: &Bridge,
    tick: Option<&Py<PyAny>>,
    work: impl FnOnce(&Interrupt) -> T + Send,
) -> PyResult<T> {
    let interrupt = Interrupt::default();
    let look = |py: Python<'_>| {
        stop_overdue_calls(py)?;
        py.check_signals()?;
        tick.filter(|_| !interrupt.is_raised()).map(|tick| tick.call0(py)).transpose()?;
        bridge.take_fault().map_or(Ok(()), Err)
    };
    let (result, error) = py.detach(|| {
        thread::scope(|scope| {
            // Nothing is sent: the channel closes when the work ends.
            let (sender, receiver) = mpsc::channel::<()>();
            let work = || {
                let (_sender, mut work, mut result) = (sender, Some(work), None);
                host(&mut || result = work.take().map(|work| work(&interrupt)));
                result.expect("the work was done")
            };
            let worker = thread::Builder::new().stack_size(STACK).spawn_scoped(scope, work)?;
            let mut error = None;
            while receiver.recv_timeout(PERIOD) == Err(RecvTimeoutError::Timeout) {
                if let Err(raised) = Python::attach(look) {
                    interrupt.raise();
                    error.get_or_insert(raised);
                }
            }
            let result = worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            Ok::<_, PyErr>((result, error))
        })
    })?;
    error.or(bridge.take_fault()).map_or(Ok(result), Err)
}

/// Keeps a Python thread state for this thread during `work`. Creating one for each call would take
/// ten times as long as the call.
pub fn host(work: &mut (dyn FnMut() + Send)) {
    Python::attach(|py| py.detach(work));
}

/// Runs `call`, in which [`Overdue`] is raised once `deadline` has passed.
pub fn watched<T>(py: Python<'_>, deadline: Deadline, call: impl FnOnce() -> T) -> T {
    WATCH.with(|watch| {
        let outer = lock(&watch.call).replace((deadline, false));
        let result = call();
        if let Some((_, true)) = std::mem::replace(&mut *lock(&watch.call), outer) {
            // Absorb an exception that came too late for this call, so that it cannot hit the next.
            let _ = py.eval(c"(lambda: None)()", None, None);
        }
        result
    })
}

fn stop_overdue_calls(py: Python<'_>) -> PyResult<()> {
    let watches: Vec<_> = {
        let mut all = lock(&WATCHES);
        all.retain(|watch| watch.strong_count() > 0);
        all.iter().filter_map(Weak::upgrade).collect()
    };
    let is_overdue = |watch: &Watch| lock(&watch.call).as_ref().is_some_and(|c| c.0.has_passed());
    for watch in watches.iter().filter(|watch| is_overdue(watch)) {
        let ctypes = py.import("ctypes")?;
        let raise = ctypes.getattr("pythonapi")?.getattr("PyThreadState_SetAsyncExc")?;
        let id = ctypes.call_method1("c_ulong", (watch.id,))?;
        let exception = ctypes.call_method1("py_object", (py.get_type::<Overdue>(),))?;
        // Check again: the lines above may have released the GIL, and those below do not.
        if is_overdue(watch) {
            lock(&watch.call).iter_mut().for_each(|(_, is_told)| *is_told = true);
            raise.call1((id, exception))?;
        }
    }
    Ok(())
}
