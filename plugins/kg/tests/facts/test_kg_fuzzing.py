"""Whatever a file of facts holds, it is read or gets a message with its name."""

from hypothesis import given, settings
from hypothesis import strategies as st

from ruleweave import UserError
from ruleweave_kg import read_facts

FILES = [
    'Our facts\nhead,relation,tail\nann,likes,bob\n"cy, jr",likes,ann\n',
    "id;subject;predicate;object;label\n1;ann;likes;bob;1\n2;bob;likes;cy;1\n",
    '# head relation tail\nann\tlikes\tbob\nbob\tlikes\t"c""y"\n',
    "% Prolog\nlikes(ann, 'b''ob'). likes(bob, cy).\np(X, Y) :- q(X, Y).\n/* c */ r(a, b).\n",
    '<ex:a> <ex:p> _:b .\n_:b <ex:p> "x\\u00e9"@fr .\n<ex:\\u00e9> <ex:p> "1"^^<ex:int> .\n',
]
PIECES = [
    *"\t\n\r ,;|\"'`()[]<>.#%\\\0é\ufeff\u2028",
    ":-",
    "::",
    "/*",
    "\\uD800",
    "head",
    "sep=",
    "",
]
EDITS = st.tuples(st.floats(0, 1), st.integers(0, 12), st.sampled_from(PIECES))


def mutated(text, edits):
    for share, cut, piece in edits:
        at = int(share * len(text))
        text = text[:at] + piece + text[at + cut :]
    return text


@settings(max_examples=100, derandomize=True, database=None, deadline=None)
@given(st.sampled_from(FILES), st.lists(EDITS, max_size=5), st.sampled_from([None, True, False]))
def test_a_mutated_file_is_read_or_named(tmp_path_factory, text, edits, header):
    (path := tmp_path_factory.getbasetemp() / "mutated").write_bytes(mutated(text, edits).encode())
    try:
        names = [name for fact in read_facts(path, header) for name in fact]
    except UserError as error:
        names = [str(error).startswith(str(path))]
    assert names
    assert all(names)
