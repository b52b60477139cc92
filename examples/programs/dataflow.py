"""Which reads and writes of a variable may be the last before a mention."""

from collections import defaultdict

from .control import Variable
from .function import Function


class LastAccess:
    """The `reads` or the `writes` that reach each step, found as reaching definitions are.

    A set of steps is a whole number with a bit for each.
    """

    def __init__(self, function: Function, access: str) -> None:
        steps, self.function = function.steps, function
        variables = {
            number: (name := function.names[row], steps[number].scope[name])
            for row, number in function.mentions.items()
            if getattr(steps[number], access)
        }
        self.accesses: dict[Variable, int] = defaultdict(int)
        for number, variable in variables.items():
            self.accesses[variable] |= 1 << number
        self.before, after, settled = [0] * len(steps), [0] * len(steps), None
        while settled != after:
            settled = after.copy()
            for number, step in enumerate(steps):
                for previous in step.previous:
                    self.before[number] |= after[previous]
                after[number] = self.before[number]
                if number in variables:
                    after[number] = after[number] & ~self.accesses[variables[number]] | 1 << number

    def __call__(self, row: int, name: str) -> list[int]:
        """Return the rows of the last accesses to the variable `name` before a mention."""
        steps, number, rows = self.function.steps, self.function.mentions[row], []
        found = self.before[number] & self.accesses[name, steps[number].scope[name]]
        while found:
            rows.append(self.function.rows[steps[last := found.bit_length() - 1].node])
            found ^= 1 << last
        return rows
