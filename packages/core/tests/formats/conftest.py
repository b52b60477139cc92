import gzip

import pytest

import ruleweave as rw


@pytest.fixture
def read(tmp_path, monkeypatch):
    """Write `files`, or one file of this text, and read them in a format."""
    monkeypatch.chdir(tmp_path)

    def read(form, files, **options):
        files = {"graph.txt": files} if isinstance(files, str) else files
        for name, text in files.items():
            pack = gzip.compress if name.endswith(".gz") else bytes
            (tmp_path / name).write_bytes(pack(text.encode()))
        path = "." if form in ("tu", "linqs") else next(iter(files))
        return rw.read({"format": form, "path": path, **options})

    return read


@pytest.fixture
def links():
    """List an edge set as the ids of its ends, followed by the weight if it has one."""

    def links(graph, name="edge"):
        edges = graph.edges[name]
        senders = graph.nodes[edges.source].ids[edges.senders]
        receivers = graph.nodes[edges.target].ids[edges.receivers]
        weights = [edges.columns[edges.weight].values] if edges.weight else []
        return [*zip(senders, receivers, *weights, strict=True)]

    return links
