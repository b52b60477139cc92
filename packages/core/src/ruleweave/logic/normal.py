"""The normal form for grounding: what can be joined moves from a body into guards."""

from collections.abc import Iterator
from dataclasses import replace

from ruleweave.logic import syntax as s
from ruleweave.logic.nesting import deep_recursion
from ruleweave.logic.typed import Cell, Ranging, Related, Rule, edges_read, learned_cells


@deep_recursion()
def rule_scope(rule: Rule, keep_classes: bool = False) -> s.Quantified:
    """Return a rule as one `forall`, each of whose guarded rows is a grounding.

    With `keep_classes`, a variable such as C in `topic(X, C)` stays quantified over a target's
    classes, as fuzzy logic wants. Without, the target's value takes its place where it can.
    """
    formula = rule.formula
    while isinstance(formula, s.Quantified) and formula.quantifier == "forall":
        formula = formula.body
    whole = s.Quantified("forall", formula.free_variables, formula, span=rule.span)
    return scope(whole, keep_classes)


def scope(node: s.Quantified, keep_classes: bool = False) -> s.Quantified:
    """Normalise a quantifier and all below it."""
    variables, body = node.variables, node.body
    if node.quantifier in ("forall", "exists"):
        variables, body = _define_values(node, keep_classes)
        # Values get a quantifier of their own, so that a grounding is a tuple of nodes.
        values = tuple(variable for variable in variables if not _is_node(variable))
    else:
        values = ()
    for variable in variables:
        if isinstance(variable, Ranging) and variable.set is None:
            raise variable.span.error(
                f"{variable.spelling} could be any number. Define it in the rule's body, as in "
                f"{variable.spelling} = ..."
            )
    nodes = tuple(variable for variable in variables if variable not in values)
    guards, body = _find_guards(node.quantifier, nodes, body, values)
    body = _normalise(body, keep_classes)
    if values:
        body = s.Quantified(node.quantifier, values, body, span=node.span)
    guards = [_normalise(guard, keep_classes) for guard in guards]
    return replace(node, variables=nodes, guards=tuple(guards), body=body)


def simplify(node: s.Node) -> s.Node:
    """Flatten chains, and fold `true` and `false` into the connectives around them."""
    if isinstance(node, s.Compare | Related):
        return node
    match node := node.map(simplify):
        case s.And(operands) | s.Or(operands):
            flat = [*_operands(type(node), operands)]
            absorbing = s.FALSE if isinstance(node, s.And) else s.TRUE
            if absorbing in flat:
                return absorbing
            return flat[0] if len(flat) == 1 else replace(node, operands=tuple(flat))
        case s.Not(s.Not(inner)) | s.Implies(s.TRUE, inner):
            return inner
        case s.Not(s.TRUE):
            return s.FALSE
        case s.Not(s.FALSE) | s.Implies(s.FALSE, _):
            return s.TRUE
    return node


def conjuncts(node: s.Node) -> tuple[s.Node, ...]:
    return node.operands if isinstance(node, s.And) else (node,)


def _operands(connective: type[s.Node], nodes: tuple[s.Node, ...]) -> Iterator[s.Node]:
    for node in nodes:
        yield from node.children() if type(node) is connective else (node,)


def _normalise(node: s.Node, keep_classes: bool) -> s.Node:
    if not isinstance(node, s.Quantified):
        return node.map(lambda child: _normalise(child, keep_classes))
    done = scope(node, keep_classes)
    if done.variables or done.quantifier not in ("forall", "exists"):
        return done
    if done.quantifier == "exists":
        return simplify(s.And((*done.guards, done.body)))
    return simplify(s.Implies(s.And(done.guards), done.body))


def _is_node(variable: s.Node) -> bool:
    return isinstance(variable, Ranging) and variable.is_node


def _conditions(quantifier: str, body: s.Node) -> Iterator[tuple[s.Node, bool]]:
    """Yield what must hold for a row to matter, and whether the user wrote it as a condition."""
    if quantifier != "forall":
        yield from ((each, True) for each in conjuncts(body))
    elif isinstance(body, s.Implies):
        yield from ((each, True) for each in conjuncts(body.body))
        yield from _conditions(quantifier, body.head)
    else:
        for option in body.operands if isinstance(body, s.Or) else (body,):
            if isinstance(option, s.Not):
                yield from ((each, False) for each in conjuncts(option.operand))


def _define_values(node: s.Quantified, keep_classes: bool) -> tuple[tuple[s.Variable, ...], s.Node]:
    """Apply the one-point rule: where `V = term` must hold, write the term for V."""
    variables, body = node.variables, node.body
    while True:
        definitions = [
            (condition, variable, term)
            for condition, _ in _conditions(node.quantifier, body)
            if isinstance(condition, s.Compare) and condition.operator == "="
            for variable, term in (condition.children(), reversed([*condition.children()]))
            if variable in variables and not _is_node(variable)
            if variable not in term.free_variables
            if not (keep_classes and learned_cells(term) and _has_classes(variable))
        ]
        if not definitions:
            return variables, body
        # An observed term goes first, as it leaves more to be joined.
        condition, variable, term = min(definitions, key=lambda each: bool(learned_cells(each[2])))
        # Comparing an observed cell to itself still tells that it is not blank.
        cells = [each for each in term.walk() if isinstance(each, Cell) and not each.learned]
        observed = cells if learned_cells(term) else [term]
        kept = (s.Compare("=", each, each, span=condition.span) for each in observed)
        edges = s.And((*kept, *needed_edges(condition)))
        body = simplify(s.substitute(body, {condition: edges, variable: term}))
        variables = tuple(each for each in variables if each != variable)


def _has_classes(variable: s.Node) -> bool:
    return isinstance(variable, Ranging) and variable.classes


def _find_guards(
    quantifier: str, nodes: tuple[s.Variable, ...], body: s.Node, values: tuple[s.Variable, ...]
) -> tuple[list[s.Node], s.Node]:
    """Return the guards of a quantifier over `nodes`, and what is left of its body."""
    guards: dict[s.Node, None] = {}
    unjoined = set(nodes)

    def add(guard: s.Node) -> None:
        guards.update(dict.fromkeys(needed_edges(guard)))
        guards[guard] = None
        if _joins(guard):
            unjoined.difference_update(guard.free_variables)

    def narrows(guard: s.Node) -> bool:
        return _joins(guard) and not unjoined.isdisjoint(guard.free_variables)

    conditions = [*_conditions(quantifier, body)]
    for condition, written in conditions:
        if _is_observed(condition, values) and (written or narrows(condition)):
            add(condition)
        elif unjoined:
            for part in conjuncts(simplify(_relaxed(condition, values))):
                if narrows(part):
                    add(part)
    if quantifier == "forall":
        # `weight(X, Y) > 0` is about the pairs that have an edge, as nothing else says which.
        unstated = set(nodes).difference(*(each.free_variables for each, _ in conditions))
        for edge in edges_read(body):
            ends = set(edge.free_variables)
            if ends & unstated and ends <= set(body.free_variables):
                add(edge.atom)
                unstated -= ends
    return [*guards], simplify(s.substitute(body, dict.fromkeys(guards, s.TRUE)))


def _joins(guard: s.Node) -> bool:
    """Tell whether a guard can give its variables' values without trying every combination."""
    if isinstance(guard, s.Not) or (isinstance(guard, s.Compare) and guard.operator != "="):
        return False
    return isinstance(guard, Related) or len(guard.free_variables) > 1


def _is_observed(node: s.Node, values: tuple[s.Variable, ...]) -> bool:
    free = node.free_variables
    return not learned_cells(node) and not any(v in values or _has_classes(v) for v in free)


def _relaxed(node: s.Node, values: tuple[s.Variable, ...]) -> s.Node:
    """Return an observed formula that holds wherever `node` could, whatever is predicted."""
    if _is_observed(node, values):
        return node
    if isinstance(node, s.And | s.Or):
        return node.map(lambda operand: _relaxed(operand, values))
    if isinstance(node, s.Quantified) and node.quantifier == "exists":
        body = simplify(_relaxed(node.body, values))
        used = tuple(each for each in node.variables if each in body.free_variables)
        return replace(node, variables=used, body=body) if used else body
    return s.And(needed_edges(node))


def needed_edges(node: s.Node) -> tuple[s.Node, ...]:
    """Return the atoms of the edges without which a comparison is false."""
    return tuple(edge.atom for edge in edges_read(node)) if isinstance(node, s.Compare) else ()
