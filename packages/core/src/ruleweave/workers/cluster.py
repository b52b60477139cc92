"""Who the workers are, as `TF_CONFIG` tells it."""

import json
import math
import os
import re
from dataclasses import dataclass
from typing import Any, Self

from ruleweave.errors import UserError, listing

TIMEOUT = "RULEWEAVE_WORKER_TIMEOUT"
_ROLES = ("chief", "master", "worker")
_ADDRESS = re.compile(r"([\w.-]+|\[[0-9A-Fa-f:.]+\]):([0-9]{1,5})", re.ASCII)
_LOOPBACK = re.compile(r"(localhost|127(\.[0-9]+){3}|\[::1\]):[0-9]+", re.IGNORECASE)
_FORM = '{"cluster": {"worker": ["HOST:PORT", ...]}, "task": {"type": "worker", "index": 0}}'


@dataclass(frozen=True)
class Cluster:
    """Every worker's `host:port` with the chief's first, and this worker's place among them.

    Attributes:
        timeout: The seconds for which a worker may be absent at the start, or silent later.
    """

    addresses: tuple[str, ...]
    index: int
    timeout: float = 120.0

    @classmethod
    def from_environment(cls) -> Self | None:
        """Return the cluster that this process belongs to, unless it is alone."""
        text = os.environ.get("TF_CONFIG", "").strip()
        try:
            config = json.loads(text or "{}")
        except (ValueError, RecursionError) as error:
            raise _malformed(f"it is not JSON ({error})") from None
        if config == {}:
            return None
        roles = _roles(_part(config, "cluster"))
        addresses = tuple(address for each in roles.values() for address in each)
        if len(addresses) == 1:
            return None
        if twice := sorted({each for each in addresses if addresses.count(each) > 1}):
            raise _malformed(f"it lists {listing(twice)} twice")
        return cls(addresses, addresses.index(_own(_part(config, "task"), roles)), _timeout())

    @property
    def port(self) -> int:
        return int(self.addresses[self.index].rpartition(":")[2])

    @property
    def local(self) -> bool:
        """Whether the others reach this worker on loopback, so that no other machine need."""
        return bool(_LOOPBACK.fullmatch(self.addresses[self.index]))

    def config(self) -> str:
        """Return the `TF_CONFIG` of this worker."""
        task = {"type": "worker", "index": self.index}
        return json.dumps({"cluster": {"worker": self.addresses}, "task": task})

    def name(self, index: int) -> str:
        return f"worker {index} ({self.addresses[index]})"


def _part(config: Any, key: str) -> dict[str, Any]:
    if not (isinstance(config, dict) and isinstance(part := config.get(key), dict) and part):
        raise _malformed(f'it has no "{key}" object')
    return part


def _roles(cluster: dict[str, Any]) -> dict[str, list[str]]:
    for role, addresses in cluster.items():
        if role not in _ROLES:
            raise _malformed(f'it has {role!r} tasks, but only a "chief" and "worker" tasks train')
        if not (isinstance(addresses, list) and addresses):
            raise _malformed(f"its {role!r} is not a list of addresses")
        for address in addresses:
            found = isinstance(address, str) and _ADDRESS.fullmatch(address)
            if not (found and 0 < int(found[2]) < 2**16):
                raise _malformed(f"{address!r} is not HOST:PORT, with a port from 1 to 65535")
    if len(cluster.get("chief", []) + cluster.get("master", [])) > 1:
        raise _malformed("it has more than one chief")
    return {role: cluster[role] for role in _ROLES if role in cluster}


def _own(task: dict[str, Any], roles: dict[str, list[str]]) -> str:
    role, index = task.get("type"), task.get("index")
    if not (isinstance(role, str) and role in roles):
        raise _malformed(f"the task's type is {role!r}, but the cluster has {listing(roles)}")
    if str(index) not in map(str, range(count := len(roles[role]))):
        raise _malformed(f"the task's index is {index!r}, not a number from 0 to {count - 1}")
    return roles[role][int(str(index))]


def _timeout() -> float:
    text = os.environ.get(TIMEOUT) or str(Cluster.timeout)
    if not (re.fullmatch(r"[0-9]+(\.[0-9]*)?", text) and 1 <= float(text) < math.inf):
        raise UserError(f"{TIMEOUT} must be a number of seconds, at least 1, not {text!r}.")
    return float(text)


def _malformed(problem: str) -> UserError:
    return UserError(f"TF_CONFIG: {problem}. Unset it to train alone, or write it as\n  {_FORM}")
