"""Print pip constraints that hold what users install to the lowest versions that we declare."""

import re
import tomllib
from pathlib import Path

project = tomllib.loads(Path("pyproject.toml").read_text())["project"]
extras = [project["optional-dependencies"][name] for name in ("plot", "progress", "dask", "cli")]
for requirement in sorted({own for group in [project["dependencies"], *extras] for own in group}):
    name, least = re.split(r"(?:\[.*\])?>=", requirement)
    print(f"{name}=={least}.*")
