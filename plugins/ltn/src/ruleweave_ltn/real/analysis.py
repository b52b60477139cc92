"""What can be told of a resolved formula before it sees data: its guards and its leanings."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from ruleweave.logic import syntax as s
from ruleweave_ltn.real import nodes as n
from ruleweave_ltn.real.symbols import Symbols

Guards = tuple[s.Node, ...]


def with_guards(node: s.Node, symbols: Symbols) -> s.Node:
    """Mark what the data settles as `Crisp`, and make it the guard of its quantifier if it can be.

    Those are the crisp conditions of `forall ...: conditions -> ...`, and the crisp operands of
    `exists ...: ... & ...` and of the counting quantifiers.
    """
    if not _is_learned(node, symbols):
        return n.Crisp(node, span=node.span)
    if isinstance(node, s.Compare):
        return n.Smooth(node.operator, node.left, node.right, span=node.span)
    if isinstance(node, n.Atom | n.Named):
        return node
    if not isinstance(node, s.Quantified):
        return node.map(lambda child: with_guards(child, symbols))
    body = with_guards(node.body, symbols)
    if node.quantifier != "forall":
        guards, rest = _split(body)
        return replace(node, guards=_as_one(guards), body=rest or s.TRUE)
    if not isinstance(body, s.Implies):
        return replace(node, body=body)
    guards, rest = _split(body.body)
    unguarded = replace(body, body=rest) if rest else body.head
    return replace(node, guards=_as_one(guards), body=unguarded)


def _as_one(guards: Guards) -> Guards:
    return (n.Crisp(s.And(guards)),) if len(guards) > 1 else guards


def _split(node: s.Node) -> tuple[Guards, s.Node | None]:
    """Return the crisp operands of a conjunction, and the rest of it if there is any."""
    if isinstance(node, n.Crisp):
        return (node,), None
    if not isinstance(node, s.And):
        return (), node
    parts = [_split(operand) for operand in node.operands]
    rest = tuple(rest for _, rest in parts if rest)
    guards = tuple(guard for guards, _ in parts for guard in guards)
    return guards, rest[0] if len(rest) == 1 else replace(node, operands=rest)


def _is_learned(node: s.Node, symbols: Symbols) -> bool:
    match node:
        case n.Applied(name) if name not in symbols.observed:
            return True
        case n.Named(name) | n.Each(domain=str(name)):
            return name in symbols.constants and symbols.constants[name].trainable
        case n.Each(domain=tuple(terms)):
            return any(_is_learned(term, symbols) for term in terms)
        case _ if isinstance(node, n.Lookup) or n.is_identity(node):
            # These ask which individual a variable names, not where training has put it.
            return False
        case s.Quantified():
            return _is_learned(node.body, symbols)
    return any(_is_learned(child, symbols) for child in node.children())


def uses(node: s.Node, guards: Guards = ()) -> Iterator[tuple[n.Applied, Guards]]:
    """Yield each call of a network, with the guards that must hold for it to matter."""
    if isinstance(node, n.Applied):
        yield node, guards
    if isinstance(node, s.Quantified):
        guards += node.guards
    for child in node.children():
        yield from uses(child, () if isinstance(node, n.Crisp) else guards)


def one_sided(formulas: Iterable[s.Node], symbols: Symbols) -> dict[str, bool]:
    """Return the predicates that satisfy every formula best by being always true, or false."""
    wanted: dict[str, set[int]] = defaultdict(set)
    for formula in formulas:
        for name, sign in _leanings(formula, 1):
            wanted[name] |= {sign} if sign else {1, -1}
    # Unless they have a sigmoid each, classes may be taken to compete.
    return {
        name: signs == {1}
        for name, signs in wanted.items()
        if len(signs) == 1
        and (
            not symbols.predicates[name].classes or symbols.predicates[name].activation == "sigmoid"
        )
    }


def _leanings(node: s.Node, sign: int) -> Iterator[tuple[str, int]]:
    match node:
        case n.Crisp():
            return
        case n.Atom():
            yield node.call.name, sign
        case s.Iff() | s.Xor() | s.Quantified("exactly"):
            sign = 0
        case s.Not() | s.Quantified("atmost"):
            sign = -sign
    for place, child in enumerate(node.children()):
        yield from _leanings(child, -sign if isinstance(node, s.Implies) and not place else sign)
