"""A folder that is missing from pyproject.toml drops out of the wheel without a word."""

import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
MAPPED = ("grader", "problems", "solutions", "templates")


def test_the_wheel_holds_every_file_of_the_tree(tmp_path):
    for folder in ("perceptutor", *MAPPED):
        litter = shutil.ignore_patterns("__pycache__")
        shutil.copytree(ROOT / folder, tmp_path / folder, symlinks=True, ignore=litter)
    tree = {
        Path("perceptutor" * (folder in MAPPED), path.relative_to(tmp_path)).as_posix()
        for folder in ("perceptutor", *MAPPED)
        for path in (tmp_path / folder).rglob("*")
        if path.is_file()
    }
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, tmp_path)
    build = "from setuptools.build_meta import build_wheel; build_wheel('dist')"
    subprocess.run([sys.executable, "-c", build], cwd=tmp_path, check=True, capture_output=True)
    (wheel,) = (tmp_path / "dist").iterdir()
    assert {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info" not in name} == tree
