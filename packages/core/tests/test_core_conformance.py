from ruleweave_testing import parametrize_with_checks

FILES = {
    "nodes.csv": "id,size,label\na,1.5,x\nb,,y\nc,2,x\n",
    "edges.csv": "source,target\na,b\nb,c\n",
}
TABLES = {"nodes": {"row": {"path": "nodes.csv", "id": "id"}}, "edges": {"link": "edges.csv"}}


@parametrize_with_checks("ruleweave-core", options={"tables": TABLES})
def test_conformance(check, tmp_path, monkeypatch):
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    monkeypatch.chdir(tmp_path)
    check()
