// The extension module has it already.
#[cfg(not(feature = "python"))]
#[global_allocator]
static ALLOCATOR: kithmap::cli::HugePages = kithmap::cli::HugePages;

fn main() -> std::process::ExitCode {
    // SAFETY: there is no other thread yet.
    unsafe { kithmap::cli::expect_no_display() };
    kithmap::cli::run(std::env::args_os()).into()
}
