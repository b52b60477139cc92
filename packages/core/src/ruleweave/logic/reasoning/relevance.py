"""Turning a ProbLog program into a question about just the ground atoms that matter."""

from collections.abc import Iterable, Iterator, Mapping

from ruleweave.limits import Limits
from ruleweave.logic import syntax as s
from ruleweave.logic.reasoning.problog import Program, open_atoms
from ruleweave.logic.reasoning.question import Question, atom_names
from ruleweave.logic.reasoning.tabling import Grounder
from ruleweave.logic.reasoning.terms import Values, atom_name, ground_name, known, value


def program_question(
    program: Program, given: Mapping[s.Call, int], limits: Limits, source: str
) -> Question:
    """Ask about the program's queries or, if it has none, about every atom that might hold."""
    grounder = Grounder(program, limits.steps)
    queries: list[str] = []
    evidence: list[s.Statement] = []
    for request in program.requests:
        proofs = grounder.solve(request.body, {})
        if request.truth is None:
            queries += _instances(request.atom, [values for values, _ in proofs], grounder)
            continue
        for values, assumed in proofs:
            for atom in map(s.Call, _instances(request.atom, [values], grounder)):
                seen = s.Implies(s.And(assumed), atom if request.truth else s.Not(atom))
                evidence.append(s.Statement(seen, weight="hard", span=request.span))
    if all(request.truth is not None for request in program.requests):
        queries = [n for atom in open_atoms(program) for n in _instances(atom, [{}], grounder)]
    for atom in given:
        program.check(atom)
        grounder.solve(atom, {})
    known_atoms = {ground_name(atom): truth for atom, truth in given.items()}
    observed = (name for each in evidence for name in atom_names(each.formula))
    choices = {name: choice for choice in grounder.choices.values() for name in choice}
    needed = [*_needed([*queries, *observed, *known_atoms], grounder)]
    return Question(
        queries=[*dict.fromkeys(queries)],
        statements=evidence,
        given=known_atoms,
        choices=[
            *{id(choices[name]): choices[name] for name in needed if name in choices}.values()
        ],
        definitions={name: _definition(name, grounder) for name in needed if name not in choices},
        source=source,
    )


def _instances(atom: s.Call, cases: Iterable[Values], grounder: Grounder) -> list[str]:
    """Name an atom's ground instances that might hold, or the atom itself if it is ground."""
    found: list[Values] = []
    for values in cases:
        answers = [each for each, _ in grounder.solve(atom, values)]
        is_ground = all(known(argument, values) is not None for argument in atom.arguments)
        found += [values] if is_ground else answers
    rows = [[value(argument, each) for argument in atom.arguments] for each in found]
    rows.sort(key=lambda row: [(isinstance(constant, str), constant) for constant in row])
    return [atom_name(atom.name, row) for row in rows]


def _definition(name: str, grounder: Grounder) -> s.Node:
    bodies = grounder.bodies[name]
    return s.TRUE if () in bodies else s.Or(tuple(map(s.And, bodies)))


def _needed(roots: Iterable[str], grounder: Grounder) -> Iterator[str]:
    """Yield the atoms that the roots depend on, each after those that it leads to."""
    seen: set[str] = set()
    stack = [("", iter(roots))]
    while stack:
        if (name := next(stack[-1][1], None)) is None:
            if finished := stack.pop()[0]:
                yield finished
        elif name not in seen:
            seen.add(name)
            stack.append((name, atom_names(_definition(name, grounder))))
