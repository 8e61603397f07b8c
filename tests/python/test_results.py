"""The tables, frames, pictures and exports in which results leave."""

import anndata
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from kithmap import Cluster, Embed, load
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

CHANCES = [0.8, 0.05, 0.002]


@pytest.fixture(scope="module")
def teams():
    """Four departments of five teams, with weights and one node without a link."""
    chances = [[CHANCES[(a != b) + (a // 5 != b // 5)] for b in range(20)] for a in range(20)]
    graph = nx.Graph(nx.stochastic_block_model([15] * 20, chances, seed=0).edges)
    for a, b, data in graph.edges(data=True):
        data["weight"] = 1 + (a + b) % 3 / 2
    for node, data in graph.nodes(data=True):
        data |= {"team": f"={node // 15}x", "department": f"Köln {'ABCD'[node // 75]}"}
    graph.add_node(300)
    return graph


@pytest.fixture(scope="module")
def model(teams):
    return Cluster(dimensions=32).fit(teams)


def test_each_node_has_its_degree_inside_share_and_participation(teams, model):
    nodes = model.to_frame().set_index("id")
    for node, row in nodes.drop(300).iterrows():
        weights = pd.Series({other: data["weight"] for other, data in teams[node].items()})
        shares = weights.groupby(nodes.cluster).sum() / weights.sum()
        expected = [len(weights), shares.get(row.cluster, 0), 1 - (shares**2).sum()]
        assert list(row[["degree", "inside_share", "participation"]]) == pytest.approx(
            expected, abs=1e-6
        )
    assert nodes.degree[300] == 0 and nodes.loc[300, ["inside_share", "participation"]].isna().all()


def test_the_links_between_clusters_add_up(teams, model):
    edges, cluster_of = (
        nx.to_pandas_edgelist(teams),
        dict(zip(model.ids_, model.labels_, strict=True)),
    )
    ends = np.sort(edges[["source", "target"]].map(cluster_of.get))
    expected = edges.weight.groupby(list(ends.T)).agg(["size", "sum"])
    found = model.to_frame("cluster_links")
    assert list(found) == ["cluster", "other", "links", "weight", "lift"]
    assert set(found.cluster[found.cluster == found.other]) == set(model.labels_)
    found = found[found.links > 0].set_index(["cluster", "other"])
    assert list(found.index) == list(expected.index)
    assert found[["links", "weight"]].to_numpy().tolist() == expected.to_numpy().tolist()
    volumes = pd.Series(dict(teams.degree(weight="weight"))).groupby(cluster_of).sum()
    for (a, b), row in found.iterrows():
        by_chance = volumes[a] * volumes[b] / volumes.sum() / (1 + (a == b))
        assert row.lift == pytest.approx(row.weight / by_chance, rel=1e-5)


def test_the_tree_has_every_level_and_finer_clusters_have_their_own_names(model):
    tree, levels = model.to_frame("tree"), model.to_frame("levels")
    assert list(tree) == ["level", "cluster", "parent", "size", "name", "traits"]
    assert tree.groupby("level").size().tolist() == list(levels.nunique())[1:]
    for row in tree.itertuples():
        members = levels[levels[f"level_{row.level}"] == row.cluster]
        assert len(members) == row.size
        assert (
            set(members[f"level_{row.level - 1}"]) == {row.parent}
            if row.level
            else row.parent is pd.NA
        )
    shown = tree[tree.level == model.run_["level"]].set_index("cluster").name
    assert dict(shown) == {profile["cluster"]: profile["name"] for profile in model.profiles_}
    assert not tree.duplicated(["level", "name"]).any()
    of_teams = tree[tree["size"] == 15]
    assert of_teams.name.nunique() == 20 and of_teams.name.str.startswith("team: ").all()
    assert of_teams.traits.str.contains("department: ").all()


@pytest.mark.parametrize("table", ["clusters", "cluster_links", "tree", "levels", "layout"])
def test_a_frame_is_the_file(model, table, tmp_path):
    model.save(tmp_path / "run", export="layout")
    saved = pd.read_csv(tmp_path / f"run/{table}.csv", dtype_backend="numpy_nullable")
    polars = model.to_frame(table, "polars").to_pandas()
    for frame in [model.to_frame(table), polars, load(tmp_path / "run").to_frame(table)]:
        pd.testing.assert_frame_equal(
            frame.replace("", None).convert_dtypes(), saved, check_dtype=False, atol=1e-6
        )


def test_a_table_that_is_not_there_is_refused(teams, model):
    with pytest.raises(ValueError, match="one of: clusters, cluster_links"):
        model.to_frame("edges")
    with pytest.raises(ValueError, match="no levels"):
        model.recluster(3).to_frame("levels")
    assert model.recluster(3).to_frame("tree")["size"].sum() == 301
    assert list(Embed(dimensions=8).fit(teams).to_frame()) == ["id", "x", "y"]


def test_the_plot_has_the_reports_places_and_colours(teams):
    model = Cluster(dimensions=32).fit(teams)
    model.profiles_[0]["name"] = "from $5_ to $9^"
    axes = model.plot(Figure().subplots())
    axes.figure.draw_without_rendering()
    [dots] = axes.collections
    assert np.array_equal(dots.get_offsets(), model.to_frame("layout")[["x", "y"]])
    colours = dict(zip(model.labels_, map(to_hex, dots.get_facecolors()), strict=True))
    assert all(
        f'data-cluster="{n}" style="--c:{colour}"' in model.report()
        for n, colour in colours.items()
    )
    assert axes.get_legend().get_texts()[0].get_text() == "0  from $5_ to $9^"


def test_the_exports_are_drawn_and_named(teams, tmp_path):
    model = Cluster(dimensions=32, name_column="team").fit(teams)
    model.save(tmp_path / "run", export=["gexf", "graphml"])
    gexf, graphml = (
        nx.read_gexf(tmp_path / "run/graph.gexf"),
        nx.read_graphml(tmp_path / "run/graph.graphml"),
    )
    names = {profile["cluster"]: profile["name"] for profile in model.profiles_}
    for node, cluster, levels in zip(model.ids_, model.labels_, model.levels_, strict=True):
        a, b = gexf.nodes[str(node)], graphml.nodes[str(node)]
        assert [a["viz"]["position"][axis] for axis in "xy"] == [b["x"], b["y"]]
        assert [a["viz"]["color"][part] for part in "rgb"] == [b[part] for part in "rgb"]
        for data in [a, b]:
            assert data["label"] == teams.nodes[node].get("team", str(node))
            assert data["cluster_name"] == names[cluster]
            assert data["cluster_color"] == "#{r:02x}{g:02x}{b:02x}".format(**b)
            assert [data[f"level_{level}"] for level in range(len(levels))] == list(levels)
    xs = [graphml.nodes[str(node)]["x"] for node in model.ids_]
    assert np.corrcoef(xs, model.to_frame("layout").x)[0, 1] > 0.999


def test_the_exports_keep_each_types_directions(tmp_path):
    rows = [
        ("a", "b", "pays", 2.0),
        ("b", "a", "calls", 3.0),
        ("a", "b", "calls", 4.0),
        ("c", "b", "pays", 5.0),
    ]
    edges = pd.DataFrame(rows, columns=["source", "target", "kind", "weight"])
    model = Cluster(1, directed=True, layer_column="kind", layer_weight={"calls": 0})
    model.fit(edges).save(tmp_path / "first")
    load(tmp_path / "first").save(tmp_path / "run", export=["gexf", "graphml"])
    for graph in [
        nx.read_gexf(tmp_path / "run/graph.gexf"),
        nx.read_graphml(tmp_path / "run/graph.graphml"),
    ]:
        found = [(a, b, data["type"], data["weight"]) for a, b, data in graph.edges(data=True)]
        assert graph.is_directed() and sorted(found) == sorted(rows)


def test_a_name_leads_with_words():
    graph = nx.Graph(nx.planted_partition_graph(4, 120, 0.1, 0.002, seed=0).edges)
    for node, data in graph.nodes(data=True):
        data |= {"lon": node + 0.5, "country": f"{'ABCD'[node // 120]}{'stuvwx'[node % 6]}"}
    assert all(
        profile["name"].startswith("country: ") for profile in Cluster().fit(graph).profiles_
    )


@pytest.mark.parametrize("form", [np.asarray, scipy.sparse.csr_matrix])
@pytest.mark.parametrize("has_components", [True, False])
def test_genes_name_the_clusters_of_cells_and_results_go_back(form, has_components, tmp_path):
    kinds = np.arange(400) % 4
    rates = 0.3 + 5 * (np.arange(60) // 5 == kinds[:, None])
    counts = np.log1p(np.random.default_rng(0).poisson(rates)).astype("f4")
    obs = pd.DataFrame(
        {"kind": pd.Categorical.from_codes(kinds, list("TBNM")), "secret": "x"},
        [f"cell{row}" for row in range(400)],
    )
    cells = anndata.AnnData(
        form(counts), obs, pd.DataFrame(index=[f"G{gene}" for gene in range(60)])
    )
    if has_components:
        cells.obsm["X_pca"] = np.linalg.svd(counts - counts.mean(0), full_matrices=False)[0][:, :3]
    model = Cluster(describe="kind").fit(cells)
    model.save(tmp_path / "run")
    assert model.n_clusters_ == 4
    for profile in load(tmp_path / "run").profiles_:
        [kind] = set(kinds[model.labels_ == profile["cluster"]])
        phrases = {trait["phrase"]: trait["trained"] for trait in profile["traits"]}
        assert phrases == {f"kind: {'TBNM'[kind]}": False} | {
            f"G{5 * kind + at} high": True for at in range(5)
        }
        assert profile["name"].split(",")[0] in phrases
    assert b"secret" not in (tmp_path / "run/model.kithmap").read_bytes()

    some = cells[::-3].copy()
    some.obs["kithmap_level_11"] = 0
    model.annotate(some)
    some.write_h5ad(tmp_path / "cells.h5ad")
    assert list(some.obs.kithmap) == list(map(str, model.labels_[::-3]))
    assert list(some.obs.kithmap_level_0) == list(map(str, model.levels_[::-3, 0]))
    assert np.array_equal(some.obsm["X_kithmap"], model.embedding_[::-3])
    assert "kithmap_level_11" not in some.obs and len(some.uns["kithmap_colors"]) == 4
    with pytest.raises(ValueError, match="'cell1' is not in this model"):
        Embed(dimensions=8).fit(cells[::2].copy()).annotate(cells)
    with pytest.raises(ValueError, match=r"Its columns are \['kind', 'secret'\]"):
        Cluster(describe="kin").fit(cells)
    del cells.obs["kind"]
    assert Cluster().fit(cells, previous=model).n_clusters_ == 4


def test_a_cell_without_a_high_gene_lacks_them_all_and_names_may_repeat():
    kinds = np.arange(300) % 3
    counts = (kinds[:, None] == np.arange(3)) * (np.arange(300)[:, None] >= 60) * np.float32(5)
    counts[0, 0] = np.nan
    with pytest.warns(UserWarning, match="not unique"):
        cells = anndata.AnnData(counts, pd.DataFrame(index=list(map(str, np.arange(300) // 2))))
    cells.var_names = list("ABC")
    cells.obsm["X_pca"] = np.random.default_rng(0).normal(20 * np.eye(3)[kinds])
    model = Cluster(3).fit(cells)
    traits = [profile["traits"][0] for profile in model.profiles_]
    assert sorted((it["phrase"], it["filled"], it["share"]) for it in traits) == [
        (f"{gene} high", 100, 0.8) for gene in "ABC"
    ]
    model.annotate(cells)
    assert list(cells.obs.kithmap) == list(map(str, model.labels_))


@pytest.mark.parametrize("name", ["label", "Label"])
def test_a_column_labels_the_export_only_if_it_holds_names(name, tmp_path):
    graph = nx.Graph(nx.ring_of_cliques(4, 8).edges)
    for values, attribute in [("spam{}", "label"), ("spam", f"{name} (input)")]:
        nx.set_node_attributes(graph, {node: values.format(node) for node in graph}, name)
        Cluster().fit(graph).save(tmp_path / "run", force=True, export=["gexf"])
        node = nx.read_gexf(tmp_path / "run/graph.gexf").nodes["3"]
        assert node[attribute] == values.format(3) and node["label"].endswith("3")


def test_the_heaviest_weights_have_a_lift():
    graph = nx.ring_of_cliques(4, 8)
    plain = Cluster(4).fit(graph).to_frame("cluster_links")
    nx.set_edge_attributes(graph, 1e308, "weight")
    assert np.allclose(Cluster(4).fit(graph).to_frame("cluster_links").lift, plain.lift)
