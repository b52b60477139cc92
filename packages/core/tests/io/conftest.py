import pytest

from ruleweave.io.options import TablesOptions
from ruleweave.io.tables import read_tables


@pytest.fixture
def read(tmp_path):
    """Read a `data:` block whose paths are in the test's folder."""
    return lambda **data: read_tables(
        TablesOptions.model_validate(data, context={"folder": tmp_path})
    )


@pytest.fixture
def nodes(tmp_path, read):
    """Save a file, and read it as a node set."""

    def save_and_read(content, name="nodes.csv", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read(nodes={"n": {"path": name, **options}}).nodes["n"]

    return save_and_read
