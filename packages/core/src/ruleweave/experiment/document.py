"""An experiment as the user wrote it: plain values, and where each stands in its file."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any, Self

import yaml

from ruleweave.errors import UserError
from ruleweave.files import read_text

Key = tuple[str | int, ...]

_JSON_SCALAR = re.compile(r"true|false|-?(0|[1-9][0-9]{0,17})(\.[0-9]+)?")
_BACKSLASH = "Write a path with /, and put single quotes round text that has a backslash."
_HINTS = {
    "'\\t'": "Use spaces, not tabs.",
    "'`'": "Delete any ``` line, and put quotes round each rule.",
    "escape": _BACKSLASH,
    "expected ',' or": "Close the bracket, and put quotes round each rule.",
    "another document": "Delete this `---` line.",
    "": "Indent with spaces, put a space after each key's colon, and quotes round each rule.",
}


@dataclass(frozen=True)
class Document:
    """Settings from a YAML file or a dict. `marks` has the line and column of each key's value."""

    values: Mapping[str, Any]
    name: str = "experiment"
    folder: Path = Path()
    marks: Mapping[Key, tuple[int, int]] = field(default_factory=dict)

    @classmethod
    def of(cls, source: str | PathLike[str] | Mapping[str, Any]) -> Self:
        if isinstance(source, Mapping):
            return cls(source)
        path = Path(source)
        reader = _Reader(read_text(path), str(path))
        if not isinstance(values := reader.read(), dict):
            raise UserError(f"{path}: expected keys such as `data:` and `predict:`.")
        return cls(values, str(path), path.parent, reader.marks)

    def overriding(self, settings: Iterable[str]) -> Self:
        """Apply settings of the form `train.seed=1`, whose values are YAML."""
        values, marks = self.values, self.marks
        for setting in settings:
            path, sign, text = setting.partition("=")
            if not (sign and all(key := tuple(path.strip().split(".")))):
                raise UserError(f"--set {setting}: expected KEY=VALUE, as in train.seed=1.")
            values = _with(values, key, _Reader(text, f"--set {path}").read())
            marks = {other: mark for other, mark in marks.items() if other[: len(key)] != key}
        return replace(self, values=values, marks=marks)

    def place(self, key: Key) -> str:
        """Return `file:line: key.path`, with the line of the nearest key that is in the file."""
        ends = range(len(key), 0, -1)
        line = next((f":{self.marks[key[:n]][0]}" for n in ends if key[:n] in self.marks), "")
        return f"{self.name}{line}: {'.'.join(map(str, key))}"


def _with(values: Any, key: tuple[str, ...], new: Any, above: Key = ()) -> Any:
    if not key:
        return new
    if isinstance(values, list) and key[0].isdecimal() and (at := int(key[0])) < len(values):
        return [*values[:at], _with(values[at], key[1:], new, (*above, at)), *values[at + 1 :]]
    if not isinstance(values, Mapping):
        values = {} if values is None else {_shorthand(above): values}
    return {**values, key[0]: _with(values.get(key[0]), key[1:], new, (*above, key[0]))}


def _shorthand(key: Key) -> str:
    """Return the setting that a lone value stands for: a table's path, or else a name."""
    return "path" if key[:1] == ("data",) else "name"


class _Reader:
    """YAML's structure with JSON's scalars, so that `007`, `no` and `12:30` stay text."""

    def __init__(self, text: str, name: str) -> None:
        # Text from a web page has no-break spaces, which YAML does not take for spaces.
        self.text, self.name = text.replace("\u00a0", " ").rstrip("\x1a"), name
        self.marks: dict[Key, tuple[int, int]] = {}
        self.budget = self.most = 1000 + 10 * len(text)
        self.typed = not re.search("^ruleweave:", text, re.MULTILINE)  # A run wrote the others.

    def read(self) -> Any:
        try:
            self.loader = yaml.SafeLoader(self.text)
            root = self.loader.get_single_node()
            return None if root is None else self._value(root, ())
        except yaml.MarkedYAMLError as error:
            raise self._invalid(error) from error
        except yaml.reader.ReaderError as error:
            line = self.text.count("\n", 0, error.position) + 1
            character = repr(self.text[error.position])
            raise UserError(f"{self.name}:{line}: YAML forbids {character}. Delete it.") from error
        except RecursionError:
            raise UserError(f"{self.name}: this is nested too deeply, or holds itself.") from None

    def _value(self, node: yaml.Node, key: Key) -> Any:
        self.budget -= 1 + (len(node.value) // 10 if isinstance(node, yaml.ScalarNode) else 0)
        if self.budget < 0:
            raise self._error(
                node,
                f"aliases expand to far more than the file could hold: over {self.most:,} values. "
                "Use fewer of them.",
            )
        if node.tag not in self.loader.yaml_constructors:
            raise self._error(
                node, f"the tag {node.tag!r} is not allowed. Put the value in quotes."
            )
        quoted = isinstance(node, yaml.ScalarNode) and node.style in ("'", '"')
        block = isinstance(node, yaml.ScalarNode) and node.style in ("|", ">")
        start = node.start_mark
        self.marks.setdefault(
            key, (start.line + 1 + block, 1 if block else start.column + 1 + quoted)
        )
        if isinstance(node, yaml.SequenceNode):
            return [self._value(item, (*key, at)) for at, item in enumerate(node.value)]
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, key)
        self._check_typing(node)
        if node.tag.endswith(":null"):
            return None
        plain = not (quoted or block) and _JSON_SCALAR.fullmatch(node.value)
        return json.loads(node.value) if plain else node.value

    def _mapping(self, node: yaml.MappingNode, key: Key) -> dict[str, Any]:
        merged: dict[str, Any] = {}
        own: dict[str, Any] = {}
        for name, value in node.value:
            if not isinstance(name, yaml.ScalarNode):
                raise self._error(name, "a key must be a word. Put quotes round each rule.")
            self._check_typing(name)
            if name.value == "<<":
                for base in value.value if isinstance(value, yaml.SequenceNode) else [value]:
                    if not isinstance(base, yaml.MappingNode):
                        raise self._error(base, "only a mapping can be merged.")
                    merged = self._value(base, key) | merged
            elif name.value in own:
                raise self._error(name, f"the key {name.value!r} is given twice.")
            else:
                if not isinstance(value, yaml.ScalarNode):
                    self.marks[*key, name.value] = name.start_mark.line + 1, 1
                own[name.value] = self._value(value, (*key, name.value))
        return merged | own

    def _check_typing(self, node: yaml.Node) -> None:
        """Refuse text that YAML accepts, but not as it was meant."""
        if not (self.typed and isinstance(node, yaml.ScalarNode)):
            return
        if node.style is None and node.value.startswith(tuple("“”„‘")):
            raise self._error(node, "YAML does not know curly quotes. Type straight ones.")
        if node.style == '"' and re.search("[\0\a\b\f\v\ud800-\udfff]", node.value):
            raise self._error(node, f"a backslash here makes a control character. {_BACKSLASH}")

    def _invalid(self, error: yaml.MarkedYAMLError) -> UserError:
        mark, start = error.problem_mark or error.context_mark, error.context_mark
        place = f"{self.name}:{mark.line + 1}:{mark.column + 1}" if mark else self.name
        problem = error.problem or ""
        hint = next(hint for sign, hint in _HINTS.items() if sign in problem)
        # What is left unfinished is noticed only on a later line.
        if start and re.search("simple key|flow (sequence|mapping)|quoted", error.context or ""):
            problem += f", in what starts on line {start.line + 1}"
        return UserError(f"{place}: this is not valid YAML: {problem}. {hint}")

    def _error(self, node: yaml.Node, problem: str) -> UserError:
        return UserError(f"{self.name}:{node.start_mark.line + 1}: {problem}")
