fn main() -> std::process::ExitCode {
    kithmap::cli::run(std::env::args_os()).into()
}
