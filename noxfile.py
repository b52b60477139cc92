"""A session for each environment of tox.ini, where the matrix is defined."""

import configparser
import itertools
import re
import shlex
from collections.abc import Iterator

import nox

nox.options.default_venv_backend = "uv"
nox.options.error_on_missing_interpreters = True

TOX = configparser.ConfigParser(interpolation=None)
TOX.read("tox.ini")
PROJECT = nox.project.load_toml("pyproject.toml")


def listed() -> Iterator[str]:
    """Yield the names in `env_list`, with their braces multiplied out."""
    for pattern in re.findall(r"(?:[\w-]|\{.*?\})+", TOX["tox"]["env_list"]):
        choices = [part.split(",") for part in re.split(r"[{}]", pattern)]
        yield from map("".join, itertools.product(*choices))


def setting(name: str, key: str) -> list[str]:
    """Return the lines of a setting that apply to an environment."""
    text = TOX.get(f"testenv:{name}", key, fallback=TOX["testenv"].get(key, ""))
    text = re.sub(r"\{\[(\w+)\](\w+)\}", lambda match: TOX[match[1]][match[2]], text)
    lines = [re.fullmatch(r"(?:([\w,]+): )?(.+)", line) for line in text.splitlines()]
    factors = set(name.split("-"))
    return [line[2] for line in lines if line and (not line[1] or factors & {*line[1].split(",")})]


def define(name: str) -> None:
    def session(session: nox.Session) -> None:
        env = dict(line.split(" = ") for line in setting(name, "set_env"))

        def words(line: str) -> list[str]:
            line = re.sub(r"\{env:(\w+)\}", lambda match: env[match[1]], line)
            return shlex.split(line.replace("{posargs}", shlex.join(session.posargs)))

        tools = nox.project.dependency_groups(PROJECT, *setting(name, "dependency_groups"))
        session.install(*tools, *words(" ".join(setting(name, "deps"))), env=env)
        for command in setting(name, "commands"):
            session.run(*words(command), env=env)

    session.__doc__ = setting(name, "description")[0]
    pythons = [f"3.{minor}" for minor in re.findall(r"^py3(\d+)", name)]
    python = next(iter(pythons or setting(name, "base_python")), None)
    nox.session(session, name=name, python=python, default=name in listed())


sections = [section.partition(":")[2] for section in TOX if section.startswith("testenv:")]
for environment in dict.fromkeys([*listed(), *sections]):
    define(environment)
