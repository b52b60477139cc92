"""Opening `.keras` files, which may come from anyone."""

import json
import re
from collections.abc import Iterable
from importlib.resources import as_file, files
from os import PathLike
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import keras

from ruleweave import UserError

_HOLDING_CODE = ("Lambda", "__lambda__", "TFSMLayer", "TorchModuleWrapper")
_ARITHMETIC = re.compile(r"(builtins|keras\.(activations|losses|metrics|ops(\.\w+)?))\.\w+")
_MOST_INFLATED = 100


def load_model(path: str | PathLike[str], classes: Iterable[Any] = ()) -> Any:
    """Load a `.keras` file, and run no code of the file's own. The model is not compiled.

    It may name Keras's layers and arithmetic, whatever is registered with Keras, and `classes`.

    Raises:
        UserError: If it names anything else, has a `Lambda` layer, or is damaged.
    """
    known = {each.__name__: each for each in classes if isinstance(each, type)}
    try:
        with ZipFile(path := Path(path)) as archive, archive.open("config.json") as config:
            json.loads(config.read(_MOST_INFLATED * path.stat().st_size), object_hook=_inert)
        return keras.saving.load_model(path, known, compile=False, safe_mode=True)
    except Exception as error:  # A damaged file may fail in any way.
        innermost = str(error).rpartition("Exception encountered: ")[2]
        cause = innermost.strip().partition("\n")[0][:300]
        raise UserError(f"{path}: the model does not load. {cause}") from error


def load_shipped(package: str, path: str) -> Any:
    """Load a `.keras` file by its path in a package. Its classes must have been imported."""
    with as_file(files(package) / path) as file:
        return load_model(file)


def _inert(entry: dict[str, Any]) -> dict[str, Any]:
    """Keras's safe mode takes most of Keras's own functions, and any library can switch it off."""
    if not {"class_name", "config"} <= entry.keys():
        return entry
    if (name := entry["class_name"]) == "function":
        name = f"{entry.get('module')}.{entry['config']}"
        fine = _ARITHMETIC.fullmatch(name) or keras.saving.get_registered_object(entry["config"])
    else:
        fine = name.isidentifier() and name not in _HOLDING_CODE
    if not fine:
        raise UserError(f"It holds {name!r}, which could run code. Use a layer class instead.")
    return entry
