"""PyTorch Geometric itself, which is too large for the usual checks. See docs/architecture.md."""

import networkx as nx
import pytest
import torch
from kithmap import Embed
from torch_geometric.data import Data
from torch_geometric.transforms import ToDense, ToSparseTensor
from torch_geometric.utils import from_networkx

GRAPH = from_networkx(nx.karate_club_graph())
LINKS = {"edge_index": GRAPH.edge_index, "x": torch.eye(34)}


@pytest.mark.parametrize(
    ("data", "is_weighted"),
    [
        (GRAPH, True),
        (Data(**LINKS), False),
        (Data(**LINKS, edge_weight=GRAPH.weight.float().requires_grad_()), True),
        (Data(**LINKS, edge_attr=GRAPH.weight[:, None]), True),
        (Data(**LINKS, edge_attr=torch.rand(156, 3)), False),
        (ToDense()(Data(**LINKS)), False),
        (ToDense()(Data(**LINKS, edge_attr=GRAPH.weight.float())), True),
        (ToDense()(Data(**LINKS, edge_attr=GRAPH.weight[:, None].float())), True),
        (ToSparseTensor()(Data(**LINKS, edge_weight=GRAPH.weight.float())), True),
    ],
)
def test_each_form_gives_the_same_graph(data, is_weighted):
    found = Embed(dimensions=4, num_walks=1).fit(data).run_["input"]
    assert (found["nodes"], found["edges"], found["weighted"]) == (34, 78, is_weighted)
