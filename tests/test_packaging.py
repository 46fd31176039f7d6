import json
import os
import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path, PurePosixPath

import pydantic
import pytest

from tests.conftest import ROOT
from tests.support.scripted import street_graph, write_json

SETUPTOOLS = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]
FOLDERS = SETUPTOOLS["package-dir"]
NOT_SHIPPED = {ROOT / "review" / "page"}
"""The page's source. Its bundle in review/static is what is shipped."""


def files_in(folder):
    for path in folder.iterdir():
        if path.is_file():
            yield path
        elif path.name != "__pycache__" and path not in NOT_SHIPPED:
            yield from files_in(path)


def sources():
    """By their paths in the wheel."""
    return {
        PurePosixPath(*package.split("."), path.relative_to(ROOT / folder)): path
        for package, folder in FOLDERS.items()
        for path in files_in(ROOT / folder)
    }


def test_pyproject_maps_every_top_level_folder():
    folders = {path.parent.name for path in ROOT.glob("*/__init__.py")} - {"tests"}
    assert folders == set(FOLDERS.values()), "mend [tool.setuptools.package-dir] in pyproject.toml"


def test_pyproject_lists_every_package():
    packages = {".".join(path.parent.parts) for path in sources() if path.suffix == ".py"}
    assert packages == set(SETUPTOOLS["packages"]), "mend `packages` in pyproject.toml"


def test_pyproject_lists_every_data_file():
    patterns, files = SETUPTOOLS["package-data"], sources()
    listed = {
        path
        for inside, module in files.items()
        if inside.name == "__init__.py"
        for pattern in [*patterns["*"], *patterns.get(".".join(inside.parent.parts), ())]
        for path in module.parent.glob(pattern)
    }
    forgotten = [str(at) for at, path in files.items() if at.suffix != ".py" and path not in listed]
    assert forgotten == [], "add these to [tool.setuptools.package-data] in pyproject.toml"


@pytest.mark.slow
def test_the_wheel_holds_every_file_under_one_name_and_runs_elsewhere(tmp_path, street_video):
    checkout = tmp_path / "checkout"
    for folder in FOLDERS.values():
        made = shutil.ignore_patterns("__pycache__", "node_modules")
        shutil.copytree(ROOT / folder, checkout / folder, ignore=made)
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, checkout)
    subprocess.run(
        [sys.executable, "-m", "build", "-wn", checkout], check=True, capture_output=True
    )
    with zipfile.ZipFile(next((checkout / "dist").glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
        shipped = {name for name in wheel.namelist() if ".dist-info/" not in name}
    assert shipped == set(map(str, sources()))

    # Without `site`, the editable install of the checkout is out of reach.
    command = [sys.executable, "-S", "-c", "from impact_cycle.cli import main; main()"]
    graph = write_json(tmp_path / "graph.json", street_graph())
    libraries = Path(pydantic.__file__).parents[1]
    path = os.pathsep.join(map(str, [tmp_path / "site", libraries]))
    status = subprocess.check_output(
        [*command, "run", street_video, "--graph", graph, "--backend", "none", "--json"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": path},
    )
    assert json.loads(status)["questions"] == 9
