from ruleweave_testing import parametrize_with_checks

FILES = {
    "nodes.csv": "id,size,label\na,1.5,x\nb,,y\nc,2,x\n",
    "edges.csv": "source,target\na,b\nb,c\n",
    "TOY/TOY_A.txt": "1, 2\n2, 1\n3, 4\n4, 3\n",
    "TOY/TOY_graph_indicator.txt": "1\n1\n2\n2\n",
    "TOY/TOY_graph_labels.txt": "0\n1\n",
    "c.content": "a 1 x\nb 0 y\n",
    "c.cites": "a b\n",
    "g.txt": "a b\n",
    "g.gml": "graph [ node [ id 1 ] ]",
    "g.graphml": '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">'
    '<graph><node id="a"/></graph></graphml>',
    "g.mtx": "%%MatrixMarket matrix coordinate pattern general\n2 2 1\n1 2\n",
}
PATHS = {
    "tu": "TOY",
    "linqs": "c.content",
    "edgelist": "g.txt",
    "gml": "g.gml",
    "graphml": "g.graphml",
    "matrix_market": "g.mtx",
}
OPTIONS = {name: {"path": path} for name, path in PATHS.items()}
TABLES = {"nodes": {"row": {"path": "nodes.csv", "id": "id"}}, "edges": {"link": "edges.csv"}}


@parametrize_with_checks("ruleweave-core", options={"tables": TABLES, **OPTIONS})
def test_conformance(check, tmp_path, monkeypatch):
    for name, text in FILES.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.chdir(tmp_path)
    check()
