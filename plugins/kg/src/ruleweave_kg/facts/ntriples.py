"""Facts in N-Triples. An IRI is only a name: nothing is fetched."""

import re
from typing import Any

import numpy as np
import pyarrow as pa
from rdflib.exceptions import ParserError
from rdflib.plugins.parsers import ntriples

from ruleweave.io.formats.lines import Lines
from ruleweave.io.table import Table
from ruleweave_kg.facts.headers import PARTS

_IRI = re.compile(r'<([^\s"<>:]+:[^\s"<>]*)>')


class _Parser(ntriples.W3CNTriplesParser):
    """Keeps blank nodes and literals as written, which rdflib would rename and normalise.

    It would also let an IRI run past its bracket, and log each that it could not write again.
    """

    def __init__(self) -> None:
        super().__init__(sink=self)  # type: ignore[arg-type]
        self.terms: list[str] = []

    def triple(self, *terms: str) -> None:
        self.terms += map(str, terms)

    def uriref(self) -> Any:
        # Encoding refuses an escape for half a character.
        return self.peek("<") and ntriples.unquote(self.eat(_IRI)[1]).encode().decode()

    def nodeid(self, bnode_context: Any = None) -> Any:
        return self.peek("_") and self.eat(ntriples.r_nodeid)[0]

    def literal(self) -> Any:
        return self.peek('"') and self.eat(ntriples.r_literal)[0]


def ntriples_columns(lines: Lines) -> Table:
    parser = _Parser()
    for at, line in enumerate(lines.text.to_pylist()):
        parser.line = line
        try:
            parser.parseline()
        except (ParserError, ValueError, OverflowError):
            problem = "is not N-Triples: a subject, a predicate, an object and a full stop."
            lines[at:].refuse(np.array([True]), problem)
    columns = {part: pa.array(parser.terms[at::3], pa.string()) for at, part in enumerate(PARTS)}
    return Table(lines.origin, columns, lines.numbers)
