//! `kithmap walk`.

use crate::support::Scratch;

#[test]
fn walk_writes_a_file_or_a_pipe() {
    let scratch = Scratch::new();
    scratch.file("edges.csv", "source,target\nNew York,b\nb,c\n");
    scratch.file("nodes.csv", "id\nalone\nb\n");
    let command = "walk edges.csv --nodes nodes.csv --directed --num-walks 2 --q 3 --separator tab";
    let piped = scratch.run(command);
    let mut lines = Vec::from_iter(piped.lines());
    lines.sort_unstable();
    assert_eq!(
        lines,
        ["New York\tb\tc", "alone", "b\tc", "c"].map(|line| [line; 2]).as_flattened()
    );
    assert_eq!(scratch.run(&format!("{command} -o walks.txt")), "Wrote 8 walks to walks.txt\n");
    assert_eq!(scratch.text("walks.txt"), piped);
    for (options, words) in [
        ("", "\"New York\" holds the separator"),
        (" -o walks.txt", "the file exists"),
        (" -o edges.csv --force", "this run's input"),
        (" --p 0", "--p cannot be 0"),
        (" --q nan", "--q cannot be NaN"),
    ] {
        scratch.refuses(&format!("walk edges.csv{options}"), words);
    }

    let mut child = std::process::Command::new(env!("CARGO_BIN_EXE_kithmap"));
    let arguments =
        "walk edges.csv --separator comma --num-walks 100000 --walk-length 5000 -q".split(' ');
    let mut child = child
        .args(arguments)
        .current_dir(scratch.folder())
        .stdout(std::process::Stdio::piped())
        .spawn()
        .unwrap();
    drop(child.stdout.take());
    assert!(child.wait().unwrap().success(), "a reader that has gone is no error");
}
