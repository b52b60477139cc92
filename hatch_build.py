"""Make the root distribution depend on every package in this repository."""

import os
from pathlib import Path
from typing import Any

from hatchling.metadata.plugin.interface import MetadataHookInterface


class Members(MetadataHookInterface):
    """Refer to members by path, or by exact version in a release build."""

    def update(self, metadata: dict[str, Any]) -> None:
        root = Path(self.root)
        found = [*root.glob("packages/*/pyproject.toml"), *root.glob("plugins/*/pyproject.toml")]
        if not found:  # An unpacked sdist: PKG-INFO already holds the pins.
            return
        release = os.environ.get("RULEWEAVE_RELEASE") == "1"
        metadata["dependencies"] = [
            f"ruleweave-{member.name}=={metadata['version']}"
            if release
            else f"ruleweave-{member.name} @ {member.as_uri()}"
            for member in sorted(path.parent for path in found)
        ]
