import pytest

from ruleweave import Split, UserError

GRAPHML = """<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<key id="w" for="edge" attr.name="weight" attr.type="double"><default>3</default></key>
<key id="a" for="node" attr.name="age" attr.type="int"/>
<key id="s" for="node" attr.name="split" attr.type="string"/>
<graph edgedefault="directed">
<node id="007"><data key="a">41</data><data key="s">test</data></node><node id="Zoë"/>
<edge id="e1" source="Zoë" target="007"><data key="w">0.5</data></edge>
<edge id="e2" source="Zoë" target="007"/>
</graph></graphml>"""
SECOND = '</graph><graph><node id="x"/></graph>'
GML = """Creator "a graph [ of mine"
graph [
  node [ id 1 label "Zoë" graphics [ x 1.5 ] ]
  node [ id 2 label "Al" ]
  edge [ source 1 target 2 value 4 ]
  edge [ source 2 target 1 ]
]"""


def test_graphml_keeps_direction_parallel_edges_and_defaults(read, links):
    graph = read("graphml", {"g.graphml.gz": GRAPHML})
    assert links(graph) == [("Zoë", "007", 0.5), ("Zoë", "007", 3)]
    assert [*graph.edges["edge"].columns] == ["weight"]
    assert [*graph.column("node", "age").spelled()] == ["41", ""]
    assert [*graph.nodes["node"].split] == [Split.TEST, Split.UNUSED]


def test_an_entity_neither_reads_a_file_nor_fills_the_memory(read, tmp_path):
    (tmp_path / "age.txt").write_text("41")
    outside = f'<!ENTITY e9 SYSTEM "{(tmp_path / "age.txt").as_uri()}">'
    nested = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    cases = {outside: "undefined entity", f'<!ENTITY e0 "{"1" * 1000}">{nested}': "amplification"}
    for entities, reason in cases.items():
        with pytest.raises(UserError, match=f"not sound GraphML .*{reason}"):
            read("graphml", f"<!DOCTYPE graphml [{entities}]>" + GRAPHML.replace("41", "&e9;"))


def test_gml_is_undirected_unless_it_says_otherwise(read, links):
    graph = read("gml", GML, id="label", weight="value")
    assert links(graph) == [("Zoë", "Al", 4), ("Zoë", "Al", 1), ("Al", "Zoë", 4), ("Al", "Zoë", 1)]
    assert [*graph.column("node", "graphics_x").spelled()] == ["1.5", ""]
    directed = read("gml", GML.replace("graph [\n", "graph [ directed 1\n"))
    assert links(directed) == [("1", "2"), ("2", "1")]


def test_an_edge_with_no_weight_weighs_one_whatever_the_case(read, links):
    graph = read("gml", GML.replace("value", "Weight"))
    assert [weight for *_, weight in links(graph)] == [4, 1, 4, 1]


def test_attributes_follow_their_nodes_into_a_table(read):
    graph = read("gml", {"g.gml": GML, "n.csv": "id,club\n2,a\n3,b\n1,b\n"}, nodes="n.csv")
    assert [*graph.column("node", "label").spelled()] == ["Al", "", "Zoë"]


@pytest.mark.parametrize(
    ("form", "text", "options", "message"),
    [
        ("graphml", GRAPHML[:-12], {}, r"graph\.txt:9: not sound GraphML"),
        ("graphml", GRAPHML.replace("41", "old"), {}, "not sound GraphML .*'old'"),
        ("graphml", GRAPHML.replace('target="007"/', 'target="7"/'), {}, "no node has the id '7'"),
        ("graphml", GRAPHML.replace('id="Zoë"', 'id="007"'), {}, "two nodes have the id '007'"),
        ("graphml", GRAPHML.replace('"e2"', '"e1"'), {}, "parallel edges with one id"),
        ("graphml", GRAPHML.replace("</graph>", SECOND), {}, "several or nested graphs"),
        ("gml", GML[:-9], {}, "not sound GML"),
        ("gml", GML.replace("id 2", "id @"), {}, r"graph\.txt:4: not sound GML"),
        ("gml", GML.replace("target 2", "target 9"), {}, "undefined target 9"),
        ("gml", GML.replace("Al", "Zoë"), {"id": "label"}, "two nodes have the label 'Zoë'"),
        ("gml", GML, {"id": "lable"}, "Did you mean 'label'"),
        ("gml", "graph " + "[ a " * 5000, {}, "not sound GML"),
    ],
    ids=range(12),
)
def test_markup_mistakes(read, form, text, options, message):
    with pytest.raises(UserError, match=message):
        read(form, text, **options)
