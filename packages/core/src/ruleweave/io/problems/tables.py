"""Graphs in the files that `data:` reads too: tables of edges, GML, GraphML and Matrix Market."""

import csv
import re
from typing import Any

from ruleweave.errors import UserError
from ruleweave.experiment.sources import read
from ruleweave.graph.graph import Graph
from ruleweave.io.problems.columns import choose_ends, choose_weight
from ruleweave.io.problems.contents import Content
from ruleweave.io.problems.matrices import read_matrix
from ruleweave.io.problems.objects import from_graph
from ruleweave.problems.simple import SimpleGraph

_DECORATED = re.compile(r"[\[({].*[\])}],?|[\])}]|\w+ +(<?-+>?|[–→]) +\w+;?|\w+: [\w ,]*")
_PAIRED = re.compile(r"u\nv|([a-z]{2}[a-z _]*?)[ _]?(?:1\n\1[ _]?2|(?<=[ _])a\n\1[ _]?b)", re.I)
_WORD = re.compile(r"([^\W\d][\w ]*)?")
_NUMBERS = re.compile(r'[\s"]*+\d[-+.\de,;|"\s]*+', re.I)
_LONGEST = 10_000
"""The characters of a line that are looked at."""
_SETTING = re.compile(r"^((?:(?!`[a-z]+[:`]).)*)(, or |, and | or, |\. )[^`]*`[a-z]+[:`].*")
"""Advice on a setting of `data:`, which `solve` does not have, after the rest of a message."""


def read_table(content: Content, text: str, weighted: bool) -> SimpleGraph:
    """Read an edge on each line of a text that has no comments, perhaps below a header."""
    if _DECORATED.fullmatch(text.rstrip().rpartition("\n")[2].strip()):
        problem = "each line needs just the two ends of an edge, and perhaps its weight: 'a b 2'."
        content.refuse(problem, text.rstrip().count("\n") + 1)
    first, _, rest = text.strip().partition("\n")
    mark = next(iter(re.findall("[,;\t|]", first)), " ")
    names, below = (_cells(line, mark) for line in (first, rest.lstrip().partition("\n")[0]))
    if header := _is_header(names, below, rest):
        if matrix := read_matrix(rest.encode(), weighted, [*filter(None, names)]):
            return matrix
        choose_ends(names, rest.count("\n") + 1, content.origin)
    return read_format("edgelist", content, weighted, header=header or None)


def read_format(name: str, content: Content, weighted: bool, **options: Any) -> SimpleGraph:
    options |= {"format": name, "weight": "weight" if weighted else None}
    try:
        with content.file() as path:
            graph = read({"path": path, **options})
            return from_graph(_with_weights(graph, content.origin) if weighted else graph)
    except UserError as error:
        message = re.sub("say `header.*", "start with a header of source and target.", str(error))
        raise UserError(_SETTING.sub(r"\1.", message)) from None


def _with_weights(graph: Graph, origin: str) -> Graph:
    columns = graph.edges["edge"].columns
    numeric = (key for key, column in columns.items() if column.kind == "number")
    return graph.update("edge", weight=choose_weight([*columns], numeric, origin))


def _cells(line: str, mark: str) -> list[str]:
    cells = next(csv.reader([line[:_LONGEST]], delimiter=mark, skipinitialspace=True))
    return [cell.strip() for cell in cells]


def _is_header(names: list[str], below: list[str], rest: str) -> bool:
    """Know a header by names such as exam1 and exam2 that no vertex is like, or above numbers."""
    if pair := _PAIRED.fullmatch("\n".join(names[:2])):
        return not re.search(rf"(?i)(?<!\w){pair[1] or '[uv]'}(?![^\W\d_])", rest)
    worded = len(names) > 1 and all(map(_WORD.fullmatch, names))
    weighed = len(names) == len(below) == 3 and _NUMBERS.fullmatch(below[2].lstrip("-+."))
    return bool(worded and (weighed or _NUMBERS.fullmatch(rest)))
