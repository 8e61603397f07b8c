//! Drivers print to standard error as they look for displays and cards that are not there.

/// Runs `work` with the process's standard error closed off.
#[cfg(unix)]
pub fn hushed<T>(work: impl FnOnce() -> T) -> T {
    use std::os::fd::OwnedFd;
    use std::sync::{Mutex, PoisonError};

    use rustix::stdio::{dup2_stderr, stderr};

    struct Restore(OwnedFd);
    impl Drop for Restore {
        fn drop(&mut self) {
            let _ = dup2_stderr(&self.0);
        }
    }

    // A second thread would save the closed one, and put that back.
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    let restore = rustix::io::fcntl_dupfd_cloexec(stderr(), 3).map(Restore);
    if let (Ok(_), Ok(null)) = (&restore, std::fs::File::options().write(true).open("/dev/null")) {
        let _ = dup2_stderr(null);
    }
    work()
}

#[cfg(not(unix))]
pub fn hushed<T>(work: impl FnOnce() -> T) -> T {
    work()
}
