from ruleweave_testing import parametrize_with_checks

FILES = {
    "nodes.csv": "id,size,label\na,1.5,x\nb,,y\nc,2,x\n",
    "edges.csv": "source,target\na,b\nb,c\n",
    "TOY/TOY_A.txt": "1, 2\n2, 1\n3, 4\n4, 3\n",
    "TOY/TOY_graph_indicator.txt": "1\n1\n2\n2\n",
    "TOY/TOY_graph_labels.txt": "0\n1\n",
}
TABLES = {"nodes": {"row": {"path": "nodes.csv", "id": "id"}}, "edges": {"link": "edges.csv"}}


@parametrize_with_checks("ruleweave-core", options={"tables": TABLES, "tu": {"path": "TOY"}})
def test_conformance(check, tmp_path, monkeypatch):
    for name, text in FILES.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.chdir(tmp_path)
    check()
