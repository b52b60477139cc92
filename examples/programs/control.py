"""The order in which a function may read and write its variables."""

import ast
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

from .syntax import binds, children, local_names, spelling

Variable = tuple[str, ast.AST]
"""A name, and the function, class or comprehension that it belongs to."""


@dataclass(frozen=True)
class Step:
    """A `node` that mentions a variable or, without one, a place where paths meet.

    `previous` are the steps that may come just before, and `scope` has each visible name's owner.
    """

    previous: set[int]
    scope: Mapping[str, ast.AST]
    node: ast.AST | None = None
    reads: bool = False
    writes: bool = False


class ControlFlow(ast.NodeVisitor):
    """Lists the `steps` of a function. `now` are those that may have been the last so far."""

    def __init__(self, function: ast.AST) -> None:
        self.steps, self.now, self.scope = [Step(set(), {})], {0}, {}
        self.loops: list[dict[type, set[int]]] = []
        self.visit(function)

    def step(self, node: ast.AST | None = None, reads: bool = False, writes: bool = False) -> int:
        if node is None or spelling(node) in self.scope:
            self.steps.append(Step(set(self.now), self.scope, node, reads, writes))
            self.now = {len(self.steps) - 1}
        return len(self.steps) - 1

    def run(self, nodes: Iterable[ast.AST | None], start: set[int] | None = None) -> set[int]:
        self.now = self.now if start is None else start
        for node in filter(None, nodes):
            self.visit(node)
        return self.now

    @contextmanager
    def inside(self, owner: ast.AST) -> Iterator[None]:
        outer, self.scope = self.scope, {**self.scope, **dict.fromkeys(local_names(owner), owner)}
        yield
        self.scope = outer

    @contextmanager
    def loop(self) -> Iterator[dict[type, set[int]]]:
        head, jumps = self.step(), {ast.Break: set(), ast.Continue: set()}
        self.loops.append(jumps)
        yield jumps
        self.steps[head].previous.update(self.now, self.loops.pop()[ast.Continue])
        self.now = {head}

    def generic_visit(self, node: ast.AST) -> None:
        self.run(child for _, child in children(node))
        if isinstance(node, ast.Name) or binds(node):
            self.step(node, reads=not binds(node), writes=binds(node))
        elif isinstance(node, ast.Return | ast.Raise | ast.Break | ast.Continue):
            if self.loops and type(node) in self.loops[-1]:
                self.loops[-1][type(node)] |= self.now
            self.now = set()

    def visit_Assign(self, node: ast.Assign) -> None:
        self.run([node.value, *node.targets])

    def visit_NamedExpr(self, node: ast.NamedExpr | ast.AnnAssign) -> None:
        self.run([node.value, node.target] if node.value else [])

    def visit_AugAssign(self, node: ast.AugAssign) -> None:
        if isinstance(node.target, ast.Name):
            self.visit(node.value)
            self.step(node.target, reads=True, writes=True)
        else:
            self.generic_visit(node)

    def visit_Dict(self, node: ast.Dict) -> None:
        self.run(each for pair in zip(node.keys, node.values, strict=True) for each in pair)

    def visit_If(self, node: ast.If) -> None:
        fork = self.run([node.test])
        self.now = self.run(node.body, fork) | self.run(node.orelse, fork)

    def visit_IfExp(self, node: ast.IfExp) -> None:
        self.visit(ast.If(node.test, [node.body], [node.orelse]))

    def visit_BoolOp(self, node: ast.BoolOp) -> None:
        self.now = set().union(*(self.run([value]) for value in node.values))

    def visit_Match(self, node: ast.Match) -> None:
        fork = self.run([node.subject])
        self.now = fork.union(*(self.run([case], fork) for case in node.cases))

    def visit_While(self, node: ast.While) -> None:
        with self.loop() as jumps:
            tested = self.run([node.test])
            self.run(node.body)
        endless = isinstance(node.test, ast.Constant) and node.test.value
        self.now = self.run(node.orelse, set() if endless else tested) | jumps[ast.Break]

    def visit_For(self, node: ast.For | ast.AsyncFor) -> None:
        self.visit(node.iter)
        with self.loop() as jumps:
            self.run([node.target, *node.body])
        self.now = self.run(node.orelse) | jumps[ast.Break]

    def visit_Try(self, node: ast.Try | ast.TryStar) -> None:
        """Any step may raise, and so lead to a handler or to `finally`."""
        first = self.step()
        ends, tried = self.run(node.body), set(range(first, len(self.steps)))
        ends = self.run(node.orelse, ends).union(*(self.run([h], tried) for h in node.handlers))
        self.run(node.finalbody, set(range(first, len(self.steps))) if node.finalbody else ends)

    def visit_ExceptHandler(self, node: ast.ExceptHandler) -> None:
        self.run([node.type])
        self.step(node, writes=True)
        self.run(node.body)

    def visit_ListComp(self, node: ast.ListComp | ast.DictComp) -> None:
        """The same as loops, but that only the first iterable is outside its scope."""
        body = [child for _, child in children(node) if not isinstance(child, ast.comprehension)]
        for each in reversed(node.generators):
            for test in reversed(each.ifs):
                body = [ast.If(test, body, [])]
            body = [ast.For(each.target, each.iter, body, [])]
        self.visit(each.iter)
        with self.inside(node), self.loop():
            self.run([each.target, *body[0].body])

    def visit_FunctionDef(self, node: ast.AST) -> None:
        """Its body may run here, or never. Defaults and decorators are outside its scope."""
        parts: dict[bool, list[ast.AST]] = {True: [], False: []}
        for role, child in children(node):
            parts[isinstance(child, ast.arg) or ".body." in role].append(child)
        fork = self.run(parts[False])
        with self.inside(node):
            self.now = self.run(parts[True]) | fork
        self.step(node, writes=True)

    visit_AnnAssign, visit_AsyncFor, visit_TryStar = visit_NamedExpr, visit_For, visit_Try
    visit_SetComp = visit_GeneratorExp = visit_DictComp = visit_ListComp
    visit_AsyncFunctionDef = visit_Lambda = visit_ClassDef = visit_FunctionDef
