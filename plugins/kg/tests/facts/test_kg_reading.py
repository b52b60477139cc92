import bz2
import gzip
import lzma

import pandas as pd
import pytest

from ruleweave import UserError
from ruleweave_kg import read_facts
from ruleweave_kg.facts.reading import read_atoms

FACTS = [("007", "works at", "NA"), ("Zoë", "in", "New York")]
TSV = "007\tworks at\tNA\nZoë\tin\tNew York\n"


@pytest.fixture
def read(tmp_path):
    def read(text, name="facts.txt", **settings):
        (tmp_path / name).write_bytes(text.encode() if isinstance(text, str) else text)
        return [*read_facts(tmp_path / name, **settings)]

    return read


@pytest.mark.parametrize(
    "text",
    [
        TSV,
        TSV + TSV,
        "\ufeff# a comment\r\n\r\n" + TSV.replace("\n", "\t\r\n"),
        "head\trelation\ttail\n" + TSV,
        '"007"\t"works at"\t"NA"\n"Zoë"\t"in"\t"New York"\n',
        '007,works at,NA\nZoë, in, "New York"',
        "Our facts\nSource;Object;Predicate;Subject\nweb;NA;works at;007\nweb;New York;in;Zoë\n",
        ",head_id,relation,tail_id\n0,007,works at,NA\n1,Zoë,in,New York\n",
        "\ts\tp\to\tnote\n0\t007\tworks at\tNA\t\n1\tZoë\tin\tNew York\tsince May\n",
        '007 "works at" NA\nZoë  in "New York"\n',
        "% Prolog\n'works at'('007', NA). % why\nin(Zoë, \"New York\")\n",
        "`works at`(007,NA).\np(X, Y) :-\n  q(X, Z),\n  q(Z, Y).\n:- dynamic.\nin(Zoë, New York).",
        "/* not(a, fact).\n*/ 'works at'(007, NA). in(Zoë, New York).\n?-in(X, Y).",
        "p(X, Y) :- % see (a)\n q(X, Y)\n ;\n r(X, Y). `works at`(007,NA).\nin(Zoë, New York).",
        "`works at`(007,NA)\np(X, Y)\n  :- q(X, Y)\nin(Zoë, New York)",
        "head_type,head,relation_type,relation,tail_type,tail\nP,007,x,works at,P,NA\n"
        "P,Zoë,x,in,P,New York\n",
        "# made by NumPy\n# head tail relation\n007\tNA\tworks at\nZoë\tNew York\tin\n",
        "Entity\tAttribute\tValue\n" + TSV,
        TSV.replace("\n", " .\n"),
    ],
)
def test_every_form_gives_the_same_facts(read, text):
    assert read(text) == FACTS


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_compressed_files(read, suffix, module):
    assert read(module.compress(TSV.encode()), f"facts.tsv.{suffix}") == FACTS


def test_tables_and_tuples(tmp_path):
    frame = pd.DataFrame(FACTS, columns=["s", "p", "o"])
    frame[["o", "s", "p"]].to_parquet(tmp_path / "facts.parquet")
    for source in (iter(FACTS), pd.DataFrame(FACTS), frame, tmp_path / "facts.parquet"):
        assert [*read_facts(source)] == FACTS
    assert [*read_facts([(1, "r", "x"), ("a", "r", 2)])] == [("1", "r", "x"), ("a", "r", "2")]


def test_names_keep_their_quotes_brackets_and_case(read):
    text = '12" pizza\tis\t"Heroes"\nMars_(god)\tIs\tmars_(god)\n"#tag"\tis\t"say ""hi"""\n'
    assert read(text) == [
        ('12" pizza', "is", '"Heroes"'),
        ("Mars_(god)", "Is", "mars_(god)"),
        ("#tag", "is", 'say "hi"'),
    ]
    assert read("in(cocos_(keeling), 'it''s, ok').") == [("cocos_(keeling)", "in", "it's, ok")]


@pytest.mark.parametrize(
    ("text", "last"),
    [
        ("head,relation,tail\na,r,x;y", ("a", "r", "x;y")),
        ('"ann","x;y","x;y"', ("ann", "x;y", "x;y")),
        ("a;b,r,c;d", ("a;b", "r", "c;d")),
        ("Roe, J;knows;Doe, J", ("Roe, J", "knows", "Doe, J")),
        ('"a,b" r "c,d"', ("a,b", "r", "c,d")),
    ],
)
def test_a_name_may_hold_another_separator(read, text, last):
    assert read(text) == [last]


def test_one_name_in_two_encodings_is_one_entity():
    for head in ("Zo\u00eb", "Zoe\u0308"):
        assert read_facts([(head, "r", "Zoe\u0308")]).entities == ("Zo\u00eb",)


def test_n_triples_keep_blank_nodes_and_literals_as_written(read):
    text = '#a,b,c\n_:b1 <ex:p> "007"^^<ex:int> .\n<ex:a>\t<ex:p> "two\\nlines"@en . # why\n'
    assert read(text) == [("_:b1", "ex:p", '"007"^^<ex:int>'), ("ex:a", "ex:p", '"two\\nlines"@en')]


def test_an_odd_iri_is_a_name_and_is_not_logged(read, caplog):
    assert read("<ex:\x1b[2J|a> <ex:p> <ex:\\u00e9> .") == [("ex:\x1b[2J|a", "ex:p", "ex:é")]
    assert not caplog.records


@pytest.mark.parametrize(
    ("header", "rows"),
    [
        ("person,kin,relative", ["a,r,b"]),
        ("person,kin,relative", ["a,r,b", "b,r,c", "x,alone,y"]),
        ("0,1,2", ["a,r,b", "b,r,c"]),
        ("person,relation,kind", ["a,is,person"]),
        ("person,kin,kind", [f"a{n},is,person" for n in range(25)]),
    ],
)
def test_an_unusual_header_is_asked_about(read, header, rows):
    with pytest.raises(UserError, match=r":1: .* may be a header or a fact"):
        read(text := "\n".join([header, *rows]))
    assert read(text, header=True) == read(text, header=False)[1:] != []


def test_a_relation_of_other_facts_shows_that_a_first_row_is_one(read):
    known = read_facts([("x", "likes", "y")])
    assert len(read("ann,likes,bob\ncy,knows,dee", beside=known)) == 2


def test_where_two_columns_are_named_the_third_is_the_other(read):
    rows = [("source", "target", "kind"), ("a", "b", "likes")]
    text = "\n".join(map(",".join, rows))
    assert read(text, header=True) == [("a", "likes", "b")]
    assert [*read_facts(pd.DataFrame(rows[1:], columns=rows[0]))] == [("a", "likes", "b")]
    with pytest.raises(UserError, match="may be a header or a fact"):
        read(text)


@pytest.mark.parametrize("form", ["{};{};{}", "{};{};{};", "{}|{}|{}|"])
def test_names_may_have_commas_between_other_marks(read, form):
    facts = [("Lee, Ann", "knows", "Ray, Bob"), ("Ray, Bob", "knows", "Lee, Ann")]
    assert read("\n".join(form.format(*fact) for fact in facts)) == facts


def test_a_first_fact_that_looks_like_a_header_is_not_dropped(read):
    text = "Source,type,Object\nSink,type,Object\n"
    with pytest.raises(UserError, match="may be a header or a fact"):
        read(text)
    assert read(text, header=False) == read("head,relation,tail\n" + text)
    assert len(read("start,leads to,end\nend,leads to,exit\n")) == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TSV + "\nNew York in USA\n", r":4: .* has 1 field\(s\), not 3"),
        ("a\tr\tb\tc\n" + TSV, r":1: .* has 4 field"),
        ("h,r,t\na,r,b\nb,r\n", r":3: .* has 2 field"),
        ("Lee, Ann;knows;Ray, Bob;2020\n", r":1: .* has 4 field"),
        ("a,x;y,x;y\n", ":1: .* may be split at ';' or at ','"),
        ("a,r,b\nb,,c\n", ":2: column 'relation' is blank"),
        ("h,r,t\na,r,b\nh,r,t\n", ":3: .* repeats the header"),
        (TSV + "#tag\tin\tx\n", ":3: .* may be a comment or a fact"),
        ("a;r;b\n#tag;in;x\n", ":2: .* may be a comment or a fact"),
        ("r(a, b).\nmale(a).\n", ":2: .* 2 fields"),
        ("r(a, b).\nr(a, b, c).\n", ":2: .* 2 fields"),
        ("r(a, b).\nr(a, b). ~r(b, c).\n", ":2: .* not a fact"),
        ("r(a, b).\nr(" + '"a", ' * 100, ":2: .* not a fact"),
        ("r(a, b).\nr(a; b).\n", ":2: .* not a fact"),
        ("r(a, b),0.9\nr(b, c),0.8\n", ":1: .* in brackets"),
        ("<ex:a> <ex:p> <ex:\\uD800> .\n", ":1: .* is not N-Triples"),
        ("<ex:a> <ex:p> <ex:\\UFFFFFFFF> .\n", ":1: .* is not N-Triples"),
        ("<ex:a> <p> <ex:q> <ex:b> .\n", ":1: .* is not N-Triples"),
        ("(ann, likes, bob)\n(bob, likes, cy)\n", ":1: .* in brackets"),
        ("head,relation,tail,label\na,r,b,1\na,r,c,0\n", ":3: column 'label' says"),
        ("r(a, b).\n0.3::r(b, c).\n", ":2: .* probability"),
        ("<ex:a> <ex:p> <ex:b> .\n<ex:a> <ex:p> .\n", ":2: .* is not N-Triples"),
        ("@prefix ex: <ex:> .\n", ":1: .* is not N-Triples"),
        ("head,relation,tail\n", "no facts"),
        ("p(X, Y) :- q(X, Y).\n", "no facts"),
        ("", "no facts"),
    ],
)
def test_a_mistake_gets_its_line(read, text, message):
    with pytest.raises(UserError, match=message):
        read(text)


def test_a_predicate_with_two_arities_gets_its_line(tmp_path):
    (path := tmp_path / "facts.pl").write_text("r(a, b).\ns(a).\nr(a).\n")
    with pytest.raises(UserError, match=r"facts\.pl:3: 'r' comes with one argument and with two"):
        read_atoms(path)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ([("a", "r", "b"), ("a", "r")], "row 1: expected"),
        (["abc"], "row 0: expected"),
        ([{"a", "r", "b"}], "row 0: expected"),
        (None, "expected a path"),
        ([("a", "r", None)], "row 0: column 'tail' is blank"),
        ([("a", "r", "b\nc")], "line break"),
        ([], "no facts"),
        (pd.DataFrame({"x": [1], "y": [2]}), "Give three"),
    ],
)
def test_mistakes_in_memory(source, message):
    with pytest.raises(UserError, match=message):
        read_facts(source)
