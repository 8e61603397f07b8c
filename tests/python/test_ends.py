"""An edge table's ends are found from its cells, whatever the columns are called."""

import re
import shlex

import numpy as np
import pandas as pd
import pytest
from inspecting import GRAPH, file, inspect, lines, refusal, size
from kithmap import Embed

pytestmark = pytest.mark.usefixtures("beside_edges")

RANDOM = np.random.default_rng(0)
FIRST, SECOND = np.array(GRAPH.edges).T
WORDS = np.array([f"{a}a{b}o" for a in "bdfgk" for b in "lmnprstvz"])
COLUMNS = {
    "first": FIRST + 100,
    "second": SECOND + 100,
    "first word": WORDS[FIRST],
    "second word": WORDS[SECOND],
    "first land": WORDS[35 + FIRST % 7],
    "second land": WORDS[35 + SECOND % 7],
    "item": SECOND + 500,
    "item word": np.char.add("no ", WORDS[SECOND]),
    "shop": np.char.add("at ", RANDOM.choice(WORDS, 90)),
    "row": np.arange(90),
    "key": np.char.add("k", RANDOM.permutation(90).astype(str)),
    "rating": RANDOM.integers(1, 6, 90),
    "amount": RANDOM.integers(1000, 9000, 90),
    "price": RANDOM.random(90).round(3),
    "date": pd.date_range("2024-01-01", periods=90).strftime("%Y-%m-%d"),
    "year": 2001 + np.arange(90) // 30,
    "kind": RANDOM.choice(["red", "blue"], 90),
}


def table(header, columns):
    names = zip(header.split(","), columns.split(","), strict=True)
    return pd.DataFrame({name: COLUMNS[column] for name, column in names})


def edges_of(frame, ends):
    pairs = frame[ends.split(",")].astype(str).to_numpy()
    return len(set(pairs.flat)), len(set(map(frozenset, pairs)))


@pytest.mark.parametrize(
    ("header", "columns", "ends"),
    [
        ("winner,loser", "first word,second word", "winner,loser"),
        ("Sieger,Verlierer,Abstand", "first word,second word,rating", "Sieger,Verlierer"),
        ("payer,payee,amount", "first,second,amount", "payer,payee"),
        ("付款人,收款人,金额", "first word,second word,price", "付款人,收款人"),
        ("saison,domicile,extérieur", "year,first,second", "domicile,extérieur"),
        ("n,date,gauche,droite,type", "row,date,first,second,kind", "gauche,droite"),
        ("score,left,right", "price,first word,second word", "left,right"),
        ("who,where,whom,whither", "first word,first land,second word,second land", "who,whom"),
        ("a,b,a_land,b_land", "first,second,first land,second land", "a,b"),
        ("head,relation,tail", "first word,kind,second word", "head,tail"),
        ("orderID,productID,quantity", "first,item,rating", "orderID,productID"),
        ("Kunde,Artikel,Menge", "first,item,rating", "Kunde,Artikel"),
        ("cliente,fecha,producto", "first,date,item word", "cliente,producto"),
        ("sale,year,buyer,good,sum", "key,year,first word,item word,amount", "buyer,good"),
        ("user_id,item_id,item_name", "first,item,item word", "user_id,item_id"),
    ],
)
def test_an_ordinary_table_needs_no_option(header, columns, ends):
    frame = table(header, columns)
    assert size(file(frame.to_csv(index=False))) == edges_of(frame, ends)
    assert size(file(frame.to_csv(sep=";"))) == edges_of(frame, ends)
    assert size(file("#" + frame.to_csv(index=False, sep="\t"))) == edges_of(frame, ends)
    assert size(file(frame.to_csv(index_label=False))) == edges_of(frame, ends)
    run = Embed(dimensions=4, num_walks=1).fit(frame).run_
    assert (run["nodes"], run["edges"]) == edges_of(frame, ends)


@pytest.mark.parametrize(
    ("header", "columns"),
    [
        ("buyer,good,shop", "first word,item word,shop"),
        ("id,age,income", "row,rating,amount"),
        ("name,colour,height", "key,kind,price"),
        ("colour,land,stars,height", "kind,first land,rating,price"),
        ("number,word", "first,first word"),
    ],
)
def test_an_unclear_table_is_shown_with_the_option(header, columns):
    frame = table(header, columns)
    message = refusal(file(frame.to_csv(index=False)))
    assert "--source-column" in message
    assert all(f'"{cell}"' in message for cell in [*frame.columns, *frame.iloc[2]])


@pytest.mark.parametrize("layers", [1, 3, 25])
def test_a_layers_number_is_no_end(layers):
    rows = sorted([1 + at % layers, a, b, 1] for at, (a, b) in enumerate(GRAPH.edges))
    advice = re.search("first, or (.*) for the second", refusal(file(lines(rows))))
    assert size("file", *shlex.split(advice[1])) == (30, 90)


def test_numbers_in_both_columns_are_asked_about_only_if_each_may_count_its_own_kind():
    assert inspect(file(table("mentor,pupil", "first,second").to_csv(index=False)))["sides"] == {}
    ratings = pd.DataFrame({"Kunde": FIRST, "Film": 1 + SECOND % 9})
    assert "--two-mode yes" in refusal(file(ratings.to_csv(index=False)))


def test_a_first_edge_that_looks_like_a_header_is_kept():
    chain = [[f"{a}{b}", f"{b}{a}"] for a in WORDS for b in WORDS[:30] if a != b]
    assert size(file(lines([["winner", "loser"], *chain, ["loser", "other"]], ",")))[0] == (
        len({id_ for edge in chain for id_ in edge}) + 3
    )
    few = "ann,bob\ncid,dan\ndan,eve\neve,cid\n"
    assert "--header no" in refusal(file(few)) and size("file", "--header", "no") == (5, 4)


def test_baskets_are_asked_about_and_read():
    baskets = [RANDOM.choice(COLUMNS["shop"][:8], 1 + row % 4, replace=False) for row in range(40)]
    assert "--format baskets" in refusal(file(lines(baskets, ",")))
    found = inspect("file", "--format", "baskets", "--delimiter", ",")
    assert found["sides"] == {"basket": 40, "item": len(set(COLUMNS["shop"][:8]))}


def test_two_teams_scores_are_not_the_ends():
    home, away = np.array([RANDOM.choice(WORDS[:20], 2, replace=False) for _ in range(400)]).T
    scores = {name: RANDOM.integers(70, 140, 400) for name in ["score1", "score2"]}
    games = pd.DataFrame({"home": home, "away": away, **scores})
    assert size(file(games.to_csv(index=False))) == edges_of(games, "home,away")
    assert "home" in refusal(file(games[[*scores, "home", "away"]].to_csv(index=False)))


@pytest.mark.parametrize(("nodes", "heaviest"), [(300, 300), (2000, 1000), (500, 200)])
def test_sorted_edges_with_whole_weights_need_no_header(nodes, heaviest):
    pairs = sorted({(a, b) for a, b in RANDOM.integers(0, nodes, (20 * nodes, 2)) if a < b})
    rows = [[a, b, RANDOM.integers(1, heaviest)] for a, b in pairs]
    assert size(file(lines(rows))) == (len(np.unique(pairs)), len(pairs))


def test_contacts_with_their_classes_are_asked_about():
    rows = [
        [31220 + 20 * (at // 2), a, b, f"{a % 3}A", f"{b % 3}A"]
        for at, (a, b) in enumerate(GRAPH.edges)
    ]
    assert "--source-column 2 --target-column 3" in refusal(file(lines(rows)))


def test_an_address_is_no_columns_name():
    rows = [
        ["solo@x.org", "Other@y.org"],
        *([f"{WORDS[a]}@x.org", f"{WORDS[b]}@y.org"] for a, b in GRAPH.edges),
    ]
    assert size(file(lines(rows, ",")))[1] == 91


def test_a_first_edge_with_words_for_numbers_is_no_row_of_units():
    frame = table("source,target,amount,price", "first word,second word,amount,price").astype(str)
    frame.loc[0, ["amount", "price"]] = "unknown"
    assert size(file(frame.to_csv(index=False))) == (30, 90)


def test_a_few_equally_long_lists_of_neighbours_are_no_table():
    run = (
        Embed(dimensions=4, num_walks=1).fit({"ann": ["x", "y", "z"], "bob": ["x", "y", "w"]}).run_
    )
    assert (run["nodes"], run["edges"]) == (6, 6)


def test_headings_above_the_names_are_skipped():
    frame = table("winner,loser,margin", "first word,second word,price")
    assert size(file("Teams,,Result\n" + frame.to_csv(index=False))) == (30, 90)
