"""The values of function-free terms, and the names of ground atoms."""

import math
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeAlias

from ruleweave.errors import UserError
from ruleweave.logic import syntax as s
from ruleweave.logic.evaluate import calculate
from ruleweave.logic.source import Source, Span

Value: TypeAlias = str | int | float
Values: TypeAlias = Mapping[str, Value]
"""The value of each variable that has one."""

FUNCTIONS: dict[tuple[str, int], Callable[..., Any]] = {
    ("abs", 1): abs,
    ("min", 2): min,
    ("max", 2): max,
    ("floor", 1): math.floor,
    ("ceiling", 1): math.ceil,
    ("sqrt", 1): math.sqrt,
    ("exp", 1): math.exp,
    ("log", 1): math.log,
}
_WORD = re.compile(r"[^\W\d_]\w*")


def atom_name(predicate: str, arguments: Iterable[Value]) -> str:
    """Spell a ground atom with no spaces, as `path(1,a)`."""
    spelled = ",".join(map(_spell, arguments))
    name = predicate if re.fullmatch(r"\w+", predicate) else f"`{predicate}`"
    return f"{name}({spelled})" if spelled else name


def ground_name(atom: s.Node) -> str:
    """Return the name of an atom that is written with constants alone."""
    if not isinstance(atom, s.Call):
        raise atom.span.error("expected an atom, such as rain or friend(ann, bob).")
    for argument in atom.arguments:
        check_argument(argument)
        if isinstance(argument, s.Variable):
            raise argument.span.error(
                f"variables are not supported here, as no data says what {argument.spelling} "
                "ranges over. Write out each ground atom."
            )
    return atom_name(atom.name, (value(argument, {}) for argument in atom.arguments))


def check_argument(term: s.Node) -> None:
    if isinstance(term, s.Arithmetic):
        raise term.span.error("arithmetic in an argument is not supported. Name it with 'is'.")
    if s.literal(term) is None and not isinstance(term, s.Variable):
        raise term.span.error("compound terms are not supported: an argument is one value.")


def check_term(term: s.Node) -> None:
    for node in term.walk():
        if not isinstance(node, s.Call) or not node.arguments:
            continue
        if (node.name, len(node.arguments)) not in FUNCTIONS:
            known = ", ".join(name for name, _ in FUNCTIONS)
            raise node.span.error(f"compound terms are not supported. The functions are {known}.")


def known(term: s.Node, values: Values) -> Value | None:
    """Return the value of a term, or `None` for a variable that has none yet."""
    return values.get(term.name) if isinstance(term, s.Variable) else value(term, values)


def value(term: s.Node, values: Values) -> Value:
    match term:
        case s.Variable(name) if name in values:
            return values[name]
        case s.Variable():
            raise term.span.error(
                f"{term.spelling} has no value here. Bind it first, with an atom in the body."
            )
        case s.Constant(text) if not term.is_numeral:
            return text
        case s.Call(name, ()):
            return name
    try:
        if isinstance(term, s.Constant):
            found = int(term.text) if term.text.lstrip("-").isdecimal() else float(term.text)
        elif isinstance(term, s.Call):
            function = FUNCTIONS[term.name, len(term.arguments)]
            found = function(*[number(argument, values) for argument in term.arguments])
        else:
            found = calculate(term, lambda leaf: number(leaf, values))
        if math.isfinite(found):
            return int(found) if found == int(found) else found
    except UserError:
        raise
    except (ArithmeticError, ValueError):
        pass
    raise term.span.error("this has no finite value: it divides by zero, or is out of range.")


def number(term: s.Node, values: Values) -> int | float:
    if isinstance(found := value(term, values), str):
        raise term.span.error(f"expected a number, but this is {found!r}.")
    return found


def number_term(text: str) -> s.Constant:
    """Return a constant that `value` reads as a number, as it does one written without quotes."""
    return s.Constant(text, span=Span(Source(text), 0, len(text)))


def _spell(constant: Value) -> str:
    if not isinstance(constant, str) or (_WORD.fullmatch(constant) and not constant[0].isupper()):
        return str(constant)
    return "'" + re.sub(r"(['\\])", r"\\\1", constant) + "'"
