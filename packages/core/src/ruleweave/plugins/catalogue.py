"""Which of the project's own distributions gives which component, for when one is missing."""

from ruleweave.errors import UserError

_OPTIMISED = ("maxsat", "rules", "color", "maxcut", "mis", "mvc", "clique")
_CONSTRAINED = ("sat", "sudoku", *_OPTIMISED)

FOLDERS: dict[str, dict[str, tuple[str, ...]]] = {
    "packages/keras": {"task": ("predict",), "model": ("mlp", "cnn")},
    "packages/testing": {"command": ("new-plugin",)},
    "plugins/gnn": {
        "layer": (
            *("gcn", "gat", "gatv2", "transformer", "sage", "gin"),
            *("rgcn", "ggnn", "mpnn", "fixed_point"),
        ),
        "model": ("appnp",),
    },
    "plugins/ltn": {
        "regularizer": ("logic",),
        "semantics": ("probability", "product", "stable_product", "godel", "lukasiewicz", "log"),
    },
    "plugins/rbm": {
        "energy": ("rbm",),
        "inference": ("rbm",),
        "learner": ("rbm",),
        "reader": ("promoters",),
    },
    "plugins/pointer": {
        "solver": (
            *("tsp.auto", "tsp.polish", "tsp.greedy", "tsp.nearest", "tsp.farthest"),
            *("tsp.attention", "tsp.pointer"),
        ),
    },
    "plugins/solve": {
        "solver": (
            *(f"{each}.{how}" for each in _CONSTRAINED for how in ("auto", "exact", "polish")),
            *(f"{each}.{how}" for each in _OPTIMISED for how in ("greedy", "random")),
            "sat.walk",
            *("sat.neurosat", "color.gnn", "sudoku.rrn", "mis.tree", "mvc.tree", "clique.tree"),
            *(f"{each}.neural" for each in _CONSTRAINED),
            "sat.neural_walk",
        ),
    },
    "plugins/kg": {
        "scorer": ("complex", "distmult", "rotate", "transe", "ntn"),
        "task": ("link",),
        "reader": ("facts",),
        "command": ("ask", "learn", "mine"),
    },
    "plugins/chem": {"reader": ("smiles",), "model": ("dmpnn",)},
    "plugins/text": {"reader": ("text",)},
}


class MissingPlugin(UserError):
    """A component of the project's own whose distribution is not installed."""


def offered(kinds: tuple[str, ...]) -> dict[str, str]:
    """Return the folder of each of our components of these kinds, by name."""
    return {
        name: folder
        for folder, names in FOLDERS.items()
        for kind in kinds
        for name in names.get(kind, ())
    }


def how_to_install(folder: str) -> str:
    # Paths, never names: on a package index, the names may belong to a stranger.
    needs = ["packages/keras"] if folder.startswith("plugins/") else []
    paths = " ".join(f"./{each}" for each in (*needs, folder))
    return (
        f"ruleweave-{folder.rpartition('/')[2]}, which is not installed. "
        f"In a clone of ruleweave, run: pip install {paths}"
    )
