import pytest

from ruleweave import Split, UserError

BANNER = "%%MatrixMarket matrix "


@pytest.mark.parametrize(
    "files",
    [
        "1 007 0.5\n007 3 1\n",
        {"g.txt.gz": "\ufeff# Nodes: 3\r\n% more\r\n1\t007\t0.5\r\n\r\n007\t3\t1\r\n"},
        "  1   007\t0.5 \r007 3 1",
        "1 007 0,5\n007 3 1\n",
        "1,007,0.5,\n,,\n007,3,1,\n",
        '"1";"007";"0,5"\n"007";"3";"1"\n',
        "dst,src,weight\n007,1,0.5\n3,007,1\n",
        "```text\n1 007 0.5\n007 3 1\n```\n",
        "1 007 {'weight': 0.5}\n007 3 {}\n",
        "1,007,{'weight': np.float64(0.5)}\n007,3,{'weight': 1}\n",
        "from to weight\n1 007 0.5\n007 3 1\n",
        "Our links\n\nWeight,Target,Source\n0.5,007,1\n1,3,007\n",
    ],
)
def test_edge_lists_as_they_are_written(read, links, files):
    assert links(read("edgelist", files)) == [("1", "007", 0.5), ("007", "3", 1)]


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ('1" pipe,2" valve\n2" valve,3" tee\n', ['1" pipe', '2" valve', '3" tee']),
        ('source target weight\n"a x" "b y" 0,5\n"b y" "c z" 1,5\n', ["a x", "b y", "c z"]),
    ],
)
def test_only_a_quote_at_its_start_encloses_a_field(read, text, ids):
    assert [*read("edgelist", text).nodes["node"].ids] == ids


def test_ids_may_have_spaces_between_tabs(read, links):
    graph = read("edgelist", "Al B\tNA\n", symmetric=True, node_set="person", edge_set="knows")
    assert links(graph, "knows") == [("Al B", "NA"), ("NA", "Al B")]


def test_spellings_that_an_export_changes_are_one_node(read, links):
    graph = read("edgelist", "3,Zo\u00eb\nAl B,3.0\nZoe\u0308,Al\u00a0B\n03,3.5\n")
    assert links(graph) == [("3", "Zoë"), ("Al B", "3"), ("Zoë", "Al B"), ("03", "3.5")]
    assert [*graph.nodes["node"].ids] == ["3", "Zoë", "Al B", "03", "3.5"]
    joined = read("edgelist", {"g.txt": "1.0 2.0\n", "n.csv": "id\n2\n1\n"}, nodes="n.csv")
    assert links(joined) == [("1", "2")]


def test_ids_that_numpy_wrote_as_floats_find_their_nodes(read, links):
    files = {"g.txt": "1.000e+00 1.200e+01\n12 1e3\n", "n.csv": "id\n1\n12\n1000\n1e3\n"}
    assert links(read("edgelist", files, nodes="n.csv")) == [("1", "12"), ("12", "1e3")]


@pytest.mark.parametrize(
    "text",
    ["a b\nc d\nd e", "1 2\n3 400\n400 5", "ann bo\ncy di\ned flo", "ann bo 2\ncy di 1\ndi ed 1"],
)
def test_a_lone_first_edge_that_is_no_header_is_kept(read, text):
    assert len(read("edgelist", text).edges["edge"]) == 3


def test_hashtags_are_ids_in_quotes(read, links):
    assert links(read("edgelist", '"#ml" "#ai"\n')) == [("#ml", "#ai")]


def test_networkx_dictionaries_become_columns(read):
    graph = read("edgelist", "a b {'kind': 'old, dear'}\nb c {}\n")
    assert [*graph.column("edge", "kind").spelled()] == ["old, dear", ""]


def test_a_column_named_split_is_the_split(read):
    edges = read("edgelist", "source,target,Split\na,b,train\nb,c,test\n").edges["edge"]
    assert ([*edges.split], [*edges.columns]) == ([Split.TRAIN, Split.TEST], [])


def test_lines_are_counted_through_a_long_file(read):
    with pytest.raises(UserError, match=":300002: '3' has 1 field"):
        read("edgelist", "# Edges\r\n" + "10 20\r\n" * 300_000 + "3")


def test_a_cut_archive_is_refused(read, tmp_path):
    read("edgelist", {"g.gz": "1 2\n"})
    (tmp_path / "cut.gz").write_bytes((tmp_path / "g.gz").read_bytes()[:-9])
    with pytest.raises(UserError, match=r"cut\.gz: cannot read"):
        read("edgelist", "", path="cut.gz")


def test_further_columns_are_named(read):
    graph = read("edgelist", "a b 2024-01-02 3\n", columns=["day", "calls"], weight="calls")
    assert graph.column("edge", "day").kind == "date"
    assert graph.edges["edge"].weight == "calls"


def test_an_unusual_header_is_asked_about(read, links):
    with pytest.raises(UserError, match=r"graph\.txt:1: .*`header: true`"):
        read("edgelist", "u,v\n1,2\n")
    assert links(read("edgelist", "u,v\n1,2\n", header=True)) == [("1", "2")]
    assert links(read("edgelist", "u,v\n1,2\n", header=False)) == [("u", "v"), ("1", "2")]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("1 2\n2 3\n3\n", {}, ":3: '3' has 1 field"),
        ("1 2 3 4\n", {}, ":1: .*`columns: "),
        ("1 2 1\n# c\n2 3 x\n", {}, ":3: 'x' in column 'weight' is not a number"),
        ("1 2 1\n", {"weight": "wieght"}, "Did you mean 'weight'"),
        ("1 2\n", {"types": {"a": "class"}}, "no column 'a' for `types:`"),
        ("1 2\n", {"keep_na": "a"}, "no column 'a' for `keep_na:`"),
        ("person,friend\nAl,Bo\nBo,Cy\n", {}, ":1: .*`header: true`"),
        ("who,whom,kind\nAl,Bo,x\nBo,Cy,y\n", {"weight": None}, ":1: .*`header: true`"),
        ("", {"path": "links.xlsx"}, "a workbook"),
        ("# nothing\n", {}, "the file is empty"),
        ("1 2 1\n2 3 n/a\n", {}, ":2: 'weight' is blank"),
        ("", {"header": True}, "the file is empty"),
        ("1 2 friend\n", {}, ":1: 'friend' .*`weight: null`"),
        ("1 2\n#N/A 3\n", {}, ":2: .* a spreadsheet's error"),
        ("#ml #ai\nstats #ml\n", {}, ":2: .* starts like a comment"),
        ("source a\na target\nsource target\n", {}, ":3: .*`header: false`"),
        ("1 2 {}\n2 3 {'weight': \n", {}, ":2: .* dictionary"),
        ("1 2 {}\n2 3 {'weight': heavy}\n", {}, ":2: .* dictionary"),
    ],
)
def test_edge_list_mistakes(read, text, options, message):
    with pytest.raises(UserError, match=message):
        read("edgelist", text, **options)


def test_a_node_table_is_joined_by_id(read, links):
    files = {"g.txt": "2 0\n", "n.csv": "id,label,part\n1,x,val\n0,y,train\n2,x,test\n"}
    graph = read("edgelist", files, nodes={"path": "n.csv", "split": "part"})
    assert links(graph) == [("2", "0")]
    assert [*graph.nodes["node"].ids] == ["1", "0", "2"]
    assert [*graph.nodes["node"].split] == [Split.VAL, Split.TRAIN, Split.TEST]
    with pytest.raises(UserError, match="no row for '5'"):
        read("edgelist", files | {"g.txt": "2 5\n"}, nodes="n.csv")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "coordinate real general\n% c\n3 3 2\n1 2 .5\n1 2 +1e+1",
            [("1", "2", 0.5), ("1", "2", 10)],
        ),
        ("coordinate pattern symmetric\n3 3 2\n2 1\n3 3\n", [("2", "1"), ("3", "3"), ("1", "2")]),
        ("coordinate integer skew-symmetric\n3 3 1\n2 1 4\n", [("2", "1", 4), ("1", "2", -4)]),
        ("array real general\n3 3\n0\n2\n" + "0\n" * 7, [("2", "1", 2)]),
        ("coordinate real general\n3 3 0\n", []),
    ],
)
def test_matrix_entries_are_edges_from_row_to_column(read, links, text, expected):
    graph = read("matrix_market", {"m.mtx.gz": BANNER + text})
    assert links(graph) == expected
    assert [*graph.nodes["node"].ids] == ["1", "2", "3"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("coordinate real general\n2 2 99999999999\n1 1 1\n", ":2: .* 99,999,999,999 entries"),
        ("array real general\n999999 999999\n1\n", "but the file has 1"),
        ("coordinate pattern general\n9999999999 9999999999 1\n1 1\n", "raise `isolated:`"),
        ("coordinate real general\n2 2 1\n1 2 1,5\n", ":3: '1 2 1,5' is no real entry"),
        ("coordinate pattern general\n% c\n2 2 2\n1 2\n3 1\n", ":5: Row index out of bounds"),
        ("coordinate pattern general\n2 3 1\n1 2\n", "2 × 3"),
        ("coordinate complex general\n1 1 1\n1 1 0 1\n", "real, integer or pattern"),
    ],
)
def test_matrix_mistakes(read, text, message):
    with pytest.raises(UserError, match=message):
        read("matrix_market", BANNER + text)
