fn main() -> std::process::ExitCode {
    // Without this variable, Mesa's search for a display prints errors that mean nothing here.
    if cfg!(target_os = "linux") && std::env::var_os("XDG_RUNTIME_DIR").is_none() {
        // SAFETY: no other thread exists yet.
        unsafe { std::env::set_var("XDG_RUNTIME_DIR", "/nonexistent") };
    }
    kithmap::cli::run(std::env::args_os()).into()
}
