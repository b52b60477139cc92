"""Finding the files of a format that has several."""

from pathlib import Path

from ruleweave.errors import UserError, listing
from ruleweave.files import opening, plain_name


def find_files(path: Path, endings: tuple[str, ...]) -> dict[str, Path]:
    """Return a data set's files by what follows its name, given its folder or one of `endings`."""
    with opening(path):
        path.stat()
        folder = path if path.is_dir() else path.parent
        files = {_name(file): file for file in sorted(folder.iterdir())[::-1]}
    chosen = files if path.is_dir() else [_name(path)]
    names = {
        name.removesuffix(ending)
        for name in chosen
        for ending in endings
        if name.endswith(ending) and not name.startswith(".")
    }
    if len(names) != 1:
        found = f"has several data sets ({listing(sorted(names))})" if names else "is no data set"
        raise UserError(f"{path}: this {found}. Give the file NAME{endings[0]}, or its folder.")
    name = names.pop()
    needed = {ending: folder / (name + ending) for ending in endings}
    return needed | {key[len(name) :]: file for key, file in files.items() if key.startswith(name)}


def _name(path: Path) -> str:
    plain = Path(plain_name(path))
    return plain.stem + plain.suffix.lower()
