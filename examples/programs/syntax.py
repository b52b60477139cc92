"""The parts of Python's syntax tree that become nodes, and the names that they carry."""

import ast
from collections.abc import Iterator

FUNCTIONS = ast.FunctionDef, ast.AsyncFunctionDef
COMPREHENSIONS = ast.ListComp, ast.SetComp, ast.GeneratorExp, ast.DictComp
_SCOPES = *FUNCTIONS, *COMPREHENSIONS, ast.Lambda, ast.ClassDef
_IDLE = {"ctx", "op", "ops", "annotation", "returns", "type_params"}
_MERE_NAMES = ast.Attribute, ast.keyword, ast.Constant
_NAMED = {
    ast.Name: "id",
    ast.Attribute: "attr",
    ast.MatchMapping: "rest",
    **dict.fromkeys((ast.arg, ast.keyword), "arg"),
    **dict.fromkeys((*FUNCTIONS, ast.ClassDef, ast.ExceptHandler), "name"),
    **dict.fromkeys((ast.MatchAs, ast.MatchStar), "name"),
}


def outermost(tree: ast.AST) -> Iterator[ast.FunctionDef | ast.AsyncFunctionDef]:
    """Yield the functions and methods of a module. Those inside them are parts of them."""
    for child in ast.iter_child_nodes(tree):
        if isinstance(child, FUNCTIONS):
            yield child
        elif not isinstance(child, ast.expr):
            yield from outermost(child)


def children(node: ast.AST) -> Iterator[tuple[str, ast.AST]]:
    """Yield each child with its role. Docstrings, annotations and mere wrappers are left out."""
    for field in node._fields:
        if field in _IDLE or not (value := getattr(node, field, None)):
            continue
        for place, child in enumerate(value if isinstance(value, list) else [value]):
            if not isinstance(child, ast.AST):
                continue
            role = f"{type(node).__name__}.{field}.{min(place, 2)}"
            if isinstance(child, ast.arguments):
                yield from children(child)
            elif not isinstance(child, ast.Expr):
                yield role, child
            elif not isinstance(child.value, ast.Constant):
                yield role, child.value


def descend(tree: ast.AST) -> Iterator[tuple[ast.AST, ast.AST, str]]:
    """Yield each node with its parent and role, parents first. The root is its own parent."""
    pending = [(tree, tree, "")]
    while pending:
        yield (found := pending.pop())
        pending += [(child, found[0], role) for role, child in children(found[0])][::-1]


def kind(node: ast.AST) -> str:
    """Return a node's class with its operators, such as `BinOp Add` or `Name Store`."""
    if isinstance(node, ast.Constant):
        return f"Constant {type(node.value).__name__}"
    parts = node, getattr(node, "ctx", None), getattr(node, "op", None), *getattr(node, "ops", ())
    return " ".join([type(part).__name__ for part in parts if part])


def spelling(node: ast.AST) -> str:
    """Return the name or short constant that a node carries, if any."""
    if isinstance(node, ast.Constant):
        is_huge = isinstance(node.value, int) and node.value.bit_length() > 64
        return "" if is_huge else str(node.value)[:30]
    if isinstance(node, ast.alias):
        return node.asname or node.name.partition(".")[0]
    return (getattr(node, _NAMED[type(node)]) or "") if type(node) in _NAMED else ""


def binds(node: ast.AST) -> bool:
    """Tell whether a node gives its `spelling` a value."""
    if isinstance(node, ast.Name):
        return not isinstance(node.ctx, ast.Load)
    return not isinstance(node, _MERE_NAMES) and bool(spelling(node))


def local_names(scope: ast.AST) -> set[str]:
    """Return the variables that belong to a function, class or comprehension."""
    bound, foreign, pending = set(), set(), [child for _, child in children(scope)]
    while pending:
        if binds(node := pending.pop()):
            bound.add(spelling(node))
        if isinstance(node, ast.Global | ast.Nonlocal):
            foreign.update(node.names)
        if not isinstance(node, _SCOPES):
            pending += [child for _, child in children(node)]
    return bound - foreign
