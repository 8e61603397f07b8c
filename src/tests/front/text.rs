//! Which columns are text, and the terms that they give.

use crate::graph::Vocabulary;
use crate::tests::support::graph;

/// The type of a column of this name, whose cell in each of 200 rows `cell` gives.
fn type_of(name: &str, cell: impl Fn(usize, [&str; 3]) -> String) -> &'static str {
    const WORDS: [&str; 7] = ["Amber", "Birch", "Cedar", "Delta", "Ember", "Fjord", "Grove"];
    let row =
        |row: usize| format!("{row}\t{}\n", cell(row, [1, 7, 49].map(|by| WORDS[row / by % 7])));
    let graph =
        graph("0 1\n1 2\n", &format!("id\t{name}\n{}", String::from_iter((0..200).map(row))));
    graph.attributes.columns().next().unwrap().schema.kind.name()
}

#[test]
fn sentences_are_text_and_ids_addresses_names_and_lists_are_not() {
    assert_eq!(
        type_of("a", |row, [a, b, c]| format!(
            "The {a} of {b}{} a {c} story",
            [";", ",", ":", "."][row % 4]
        )),
        "text"
    );
    assert_eq!(type_of("a", |row, _| format!("深度学习在图像识别中的应用研究{row}")), "text");
    assert_eq!(type_of("a", |_, [a, b, c]| format!("{a} {b} de la {c}")), "categorical");
    assert_eq!(
        type_of("a", |_, [a, b, c]| format!("Dr. {a} {b} {c} <{a}@example.org>")),
        "categorical"
    );
    assert_eq!(type_of("full_name", |_, all| all.join(" ").to_lowercase()), "categorical");
    assert_eq!(type_of("a", |_, [a, b, c]| format!("{a}.{b}.{c}@example.org")), "categorical");
    assert_eq!(type_of("a", |row, [a, b, c]| format!("{a}-{b}-{c}-{row}")), "categorical");
    assert_eq!(
        type_of("Home address", |row, [a, b, _]| format!("{row} {a} road in {b}")),
        "categorical"
    );
    assert_eq!(type_of("a", |_, [a, ..]| format!("two adults and one {a}")), "categorical");
    assert_eq!(type_of("a", |_, [a, b, c]| format!("old {a};new {b};odd {c}")), "list");
}

fn terms(cells: &[&str]) -> Vec<String> {
    let mut terms = Vec::from_iter(Vocabulary::fit(cells).0.terms.iter().map(str::to_owned));
    terms.sort();
    terms
}

#[test]
fn terms_are_recurring_words_without_fillers_and_common_pairs() {
    let cells =
        ["Tools for card games, using me@example.org", "A CARD GAME (me@example.org)", "lonely"];
    assert_eq!(terms(&[&cells[..2], &cells[1..2], &cells[2..]].concat()), ["card", "game"]);
    assert_eq!(terms(&[cells[1]; 5]), ["card", "card game", "game"]);
    assert_eq!(
        terms(&["Die Katze und der Hund", "Das ist mit den Katzen für die Katze"]),
        ["katze"]
    );
    assert_eq!(terms(&["Кошка и собака", "кошка не на окне, а в доме"]), ["кошка"]);
    assert_eq!(terms(&["kot się już śpi, że też", "kot się już też"]), ["kot"]);
    assert_eq!(terms(&["war bank sell stop ban end"; 2]).len(), 6);
    assert_eq!(terms(&["图像识别", "语音识别"]), ["识别"]);
}

#[test]
fn a_saved_term_counts_though_it_is_now_a_stop_word() {
    let saved = Vocabulary { terms: ["cannot"].into_iter().collect(), ..Vocabulary::fit(&[]).0 };
    assert_eq!(saved.count(&["I cannot pay"]).row(0), [(0, 1.0)]);
}

#[test]
fn other_cells_are_counted_in_the_same_terms() {
    let cells = [
        "card games",
        "card game",
        "card game",
        "Card game",
        "a card game, a card",
        "board game",
        "board",
    ];
    let (vocabulary, rows) = Vocabulary::fit(&cells);
    assert_eq!(vocabulary.count(&cells), rows);
    let counted = vocabulary.count(&["Boards, and gaming with dice"]);
    let found = counted.row(0).iter().map(|&(term, _)| vocabulary.terms.get(term));
    assert!(found.eq(["game", "board"]));
}
