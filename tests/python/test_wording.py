"""Notes and errors name settings as Python has them, and leave the user's text alone."""

import kithmap
import networkx as nx
import numpy as np
import pandas as pd
import pytest

GRAPH = nx.karate_club_graph()


def test_errors_name_parameters_with_their_values(tmp_path):
    with pytest.raises(ValueError, match='Pass negative="drop" to keep'):
        kithmap.Embed().fit([(1, 2, -1.0)])
    with pytest.raises(ValueError, match='feature_rows="id" or feature_rows="order"'):
        kithmap.Embed().fit(nx.path_graph([2, 0, 1]), features=np.eye(3))
    with pytest.raises(ValueError, match=r"Similarities go to kernels\."):
        kithmap.Map(2).fit(dissimilarities=np.eye(3))
    (tmp_path / "mine").touch()
    with pytest.raises(ValueError, match="pass force=True to replace"):
        kithmap.Embed().fit(GRAPH).save(tmp_path)


def test_notes_name_parameters_also_after_loading(tmp_path):
    nodes = pd.DataFrame({"id": range(34), "--threads": np.arange(34) % 2})
    model = kithmap.Cluster(2, describe="--threads").fit(GRAPH, nodes=nodes)
    model.save(tmp_path / "run")
    for notes in [model.notes_, kithmap.load(tmp_path / "run").assign(GRAPH, nodes=nodes).notes_]:
        (note,) = (note for note in notes if note.startswith('column "--threads"'))
        assert note.endswith("not used, as describe names it")


def test_an_option_that_python_lacks_is_the_command_lines(tmp_path):
    path = tmp_path / "--threads -k.csv"
    path.write_bytes(b"a,b\nb,\xe9\n")
    with pytest.raises(ValueError, match="as in the command line's --encoding") as refusal:
        kithmap.Embed().fit(path)
    assert str(refusal.value).startswith(f"{path}, line 2")
