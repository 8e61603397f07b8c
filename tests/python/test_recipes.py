"""Text, plain tables and two-mode data, from the files to the clusters."""

import json
import pickle
from pathlib import Path

import kithmap
import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits, make_blobs, make_moons
from sklearn.metrics import normalized_mutual_info_score as nmi
from sklearn.metrics import roc_auc_score

EXAMPLE = Path(__file__).resolve().parents[2] / "assets" / "example"
PAPERS = pd.read_csv(EXAMPLE / "papers.csv")
TOPICS = pd.read_csv(EXAMPLE / "labels.csv")["label"]
RANDOM_EDGES = pd.DataFrame(
    np.random.default_rng(0).integers(600, size=(900, 2)), columns=["from", "to"]
)


def names(model):
    return [profile["name"] for profile in model.profiles_]


def test_words_find_and_name_the_groups_that_the_links_do_not_show():
    model = kithmap.Cluster(n_clusters=4, name_column="name").fit(RANDOM_EDGES, nodes=PAPERS)
    assert nmi(TOPICS, model.labels_) > 0.55
    assert not any(word in name for name in names(model) for word in ["using", "tools", "survey"])
    assert [source["column"] for source in model.run_["contributions"]] == [None, "title"]
    first = model.profiles_[0]
    assert first["medoid_name"] == PAPERS["name"][first["medoid"]]
    assert first["medoid_name"] in model.report()

    restored = pickle.loads(pickle.dumps(model))
    assert restored.recluster(4).profiles_ == model.profiles_
    newer = pd.concat([PAPERS, pd.DataFrame({"id": [600], "title": ["Volcanoes: their lavas"]})])
    volcanic = model.labels_[PAPERS["title"].str.contains("lava")]
    assert restored.predict(RANDOM_EDGES, nodes=newer)[600] == np.bincount(volcanic).argmax()


def test_vectors_train_and_described_words_name():
    vectors = np.eye(4).repeat(4, axis=1)[TOPICS] + np.random.default_rng(0).normal(
        0, 0.3, (600, 16)
    )
    model = kithmap.Cluster(describe="title").fit(nodes=PAPERS, features=vectors)
    assert nmi(TOPICS, model.labels_) > 0.95
    assert any('name_column="name"' in note for note in model.notes_)
    for profile in model.profiles_:
        assert {(trait["column"], trait["trained"]) for trait in profile["traits"]} == {
            ("title", False)
        }
        assert profile["name"].startswith(profile["traits"][0]["value"])


def test_short_cells_are_text_on_request():
    table = pd.DataFrame(
        {"tag": PAPERS["title"].str.split().str[-1] + " " + PAPERS["name"].str[-2:]}
    )
    kinds = [
        kithmap.Embed(text=text).fit(RANDOM_EDGES, nodes=table).run_["input"]["columns"][0]["type"]
        for text in [(), "tag"]
    ]
    assert kinds == ["categorical", "text"]


def test_with_features_a_low_confidence_marks_the_misplaced_but_is_called_no_chance():
    pixels, digits = load_digits(return_X_y=True)
    model = kithmap.Cluster().fit(features=pixels)
    usual = pd.Series(digits).groupby(model.labels_).transform(lambda found: found.mode()[0])
    is_right = (usual == digits).to_numpy()
    assert roc_auc_score(is_right, model.confidences_) > 0.66
    assert (model.confidences_ < 0.05).mean() < 0.02
    assert "no exact chance" in model.report()
    assert "no exact chance" not in kithmap.Cluster().fit(EXAMPLE / "edges.csv").report()


def test_digits_as_a_matrix_a_table_and_a_map(command, tmp_path):
    pixels, digits = load_digits(return_X_y=True)
    assert nmi(digits, kithmap.Cluster(n_clusters=10).fit_predict(features=pixels)) > 0.87
    pd.DataFrame(pixels.astype(int)).add_prefix("px").to_csv(tmp_path / "table.csv", index=False)
    for program, least in [("cluster", 0.87), ("map", 0.65)]:
        command(f"{program} --nodes table.csv -k 10 -o {program}")
        assert nmi(digits, pd.read_csv(tmp_path / program / "clusters.csv")["cluster"]) > least
    command("recluster cluster -k 10 -o again")
    assert (tmp_path / "again/profiles.csv").read_text() == (
        tmp_path / "cluster/profiles.csv"
    ).read_text()
    sources = json.loads((tmp_path / "again/run.json").read_text())["contributions"]
    assert [source["source"] for source in sources] == ["links", "numeric columns"]


def test_awkward_tables():
    random = np.random.default_rng(0)
    points, groups = make_blobs([600, 100, 40], centers=[[0, 0], [9, 9], [-9, 8]], random_state=0)
    assert nmi(groups, kithmap.Cluster().fit_predict(features=points)) == 1
    points, groups = make_moons(600, noise=0.05, random_state=0)
    assert nmi(groups, kithmap.Cluster(n_clusters=2).fit_predict(nodes=pd.DataFrame(points))) == 1
    assert kithmap.Cluster().fit(features=random.normal(size=(600, 8))).structure_ == "none"
    answers = np.where(
        random.random((600, 6)) < 0.7, TOPICS.to_numpy()[:, None], random.integers(4, size=(600, 6))
    )
    survey = pd.DataFrame(np.array(list("abcd"))[answers])
    assert nmi(TOPICS, kithmap.Cluster().fit_predict(nodes=survey)) > 0.8
    with pytest.raises(ValueError, match="no edges"):
        kithmap.Cluster().fit(features=np.ones((30, 4)))


def test_a_tables_new_rows_are_not_taken_for_the_old_rows_of_their_numbers():
    points, groups = make_blobs(400, 5, centers=4, random_state=1)
    model = kithmap.Cluster().fit(features=points[:300])
    assert nmi(groups, np.r_[model.labels_, model.predict(features=points[300:])]) == 1
    assert (model.predict(features=points[:300]) == model.labels_).all()
    embed = kithmap.Embed().fit(features=points[:300])
    with pytest.raises(ValueError, match="was not in the fitted"):
        embed.transform(features=points[300:])


def test_unrelated_numeric_columns_stay_out_of_the_block():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(600, 60))).add_prefix("x")
    table.iloc[:, :20] += 1.5 * random.normal(size=(4, 20))[TOPICS]
    model = kithmap.Cluster().fit(pd.read_csv(EXAMPLE / "edges.csv"), nodes=table)
    (note,) = (note for note in model.notes_ if "as one block" in note)
    assert 16 <= int(note.split()[0]) <= 21
    assert nmi(TOPICS, model.labels_) > 0.99


def test_segments_hold_both_kinds_and_are_named_by_their_own_products():
    purchases = pd.read_csv(EXAMPLE / "purchases.csv")
    model = kithmap.Cluster().fit(purchases)
    customers = model.sides_ == "customer"
    assert nmi(model.ids_[customers].astype(int) % 3, model.labels_[customers]) > 0.9
    assert not any(
        word in name for name in names(model) for word in ["milk", "bread", "eggs", "around"]
    )
    assert all(min(profile["sides"].values()) > 0 for profile in model.profiles_)

    numbered = purchases.assign(product=pd.factorize(purchases["product"])[0])
    with pytest.raises(ValueError, match="two_mode=True"):
        kithmap.Cluster().fit(numbered)
    ids = np.arange(1, 121)
    table = pd.DataFrame(
        {"customer": ids, "home": np.array(list("abc"))[ids % 3], "coin": ids // 3 % 2 == 0}
    )
    model = kithmap.Cluster(two_mode=True).fit(numbered, nodes=table)
    assert (model.ids_[6], model.sides_[6], model.side_ids_[6]) == ("customer:7", "customer", "7")
    used = {source["column"]: source["is_used"] for source in model.run_["contributions"]}
    assert (used["home"], used["coin"]) == (True, False)
    assert (pickle.loads(pickle.dumps(model)).recluster().labels_ == model.labels_).all()
