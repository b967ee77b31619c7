"""Pyodide and numpy in the user's cache, and the command that runs a child on them."""

import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator, Mapping
from hashlib import sha256
from pathlib import Path

import click
from filelock import FileLock
from platformdirs import user_cache_path

from perceptutor.grader.runners import Unconfined

PYODIDE = "314.0.8"
PYODIDE_FILES = ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "python_stdlib.zip")
PYODIDE_SHA256 = "ea874bc218ae27c127993b8f70cc922598f025b63c9a66a5a78d6536e4490efc"  # joined
NUMPY = "2.6.0"
NUMPY_SHA256 = "25d2d483a1f15de63ea4a840f2ba0995bcf6e752a51394d67d3460632022a7fc"
PLATFORM = ("--platform", "pyemscripten_2026_0_wasm32", "--python-version", "3.14")

HERE = Path(__file__).resolve().parent
# Left to itself, Deno goes online, reads a project's files and leaves a copy of itself behind.
ALONE = dict.fromkeys(
    ("DENO_NO_UPDATE_CHECK", "DENO_NO_PACKAGE_JSON", "DENO_DISABLE_NODE_SHIM", "NO_COLOR"), "1"
)
FLAGS = ("--no-prompt", "--no-config", "--no-lock", "--no-remote", "--no-npm", "--no-code-cache")
# Most children are over before optimising or collecting garbage would pay. Deno refuses a flag that
# its V8 does not know, which is why its minor version is pinned.
TUNING = (
    "--wasm-tiering-budget=1500000000,--no-wasm-inlining,--wasm-num-compilation-tasks=1,--no-opt,"
    "--no-maglev,--single-threaded-gc,--min-semi-space-size=16,--initial-old-space-size=200"
)


def deno() -> str:
    try:
        from deno import find_deno_bin
    except ImportError:
        raise Unconfined(
            "The WebAssembly runner is not installed. In Perceptutor's folder, run: "
            'pip install ".[wasm]"'
        ) from None
    return str(find_deno_bin())


def folder() -> Path:
    return user_cache_path("perceptutor", False).resolve() / f"pyodide-{PYODIDE}-numpy-{NUMPY}"


def command(image: str, heap_mb: int) -> list[str]:
    readable = str(folder()).replace(",", ",,")  # a single comma would start another path
    return [
        *(deno(), "run", *FLAGS, f"--allow-read={readable}"),
        f"--v8-flags={TUNING},--wasm-max-mem-pages={heap_mb * 16}",
        *(str(HERE / "child.mjs"), str(folder()), image),
    ]


def packed(files: Mapping[str, bytes]) -> Iterator[bytes]:
    """Files for a child's own file system, as child.mjs reads them."""
    for piece in [*(part for path in files for part in (path.encode(), files[path])), b""]:
        yield len(piece).to_bytes(4)
        yield piece


def image() -> Path:
    """The memory of a Python that has loaded numpy and our code. It is made when first needed."""
    ours = {f"/ours/python/{p.name}": p.read_bytes() for p in HERE.parents[1].glob("python/*.py")}
    ours["/ours/image.py"] = (HERE / "image.py").read_bytes()
    made_from = b"".join(packed(dict(sorted(ours.items()))))
    digest = sha256(made_from + (HERE / "child.mjs").read_bytes()).hexdigest()
    path = folder() / f"{digest[:16]}.image"
    if path.exists():
        return path
    program, cache = deno(), folder().parent
    cache.mkdir(parents=True, exist_ok=True)
    with FileLock(cache / "runtime.lock"), tempfile.TemporaryDirectory(dir=cache) as work:
        if not folder().exists():
            _fetch(program, Path(work))
        if not path.exists():  # another worker may have made it meanwhile
            draft = Path(work, "image")
            draft.write_bytes(_make_image(made_from, work))
            for old in folder().glob("*.image"):
                old.unlink()
            draft.replace(path)
    return path


def _make_image(made_from: bytes, work: str) -> bytes:
    environment = os.environ | ALONE | {"DENO_DIR": work}
    made = subprocess.run(
        command("make", 512), input=made_from, capture_output=True, env=environment
    )
    if made.returncode:
        raise Unconfined(
            f"The WebAssembly runner did not start ({_last_words(made.stderr)}). Delete "
            f"{folder()} and grade again."
        )
    return made.stdout


def _fetch(program: str, work: Path) -> None:
    """Deno and pip do the fetching, because they know the user's registries and proxies."""
    (draft := work / "runtime").mkdir()
    _download(
        f"1 of 2, Pyodide {PYODIDE} (6 MB)",
        [program, "cache", "--no-config", "--no-lock", f"npm:pyodide@{PYODIDE}"],
        work,
    )
    package = next(work.rglob(PYODIDE_FILES[0])).parent
    for name in PYODIDE_FILES:
        shutil.copyfile(package / name, draft / name)
    _verify("Pyodide", [draft / name for name in PYODIDE_FILES], PYODIDE_SHA256)
    pip = [sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary", ":all:"]
    _download(f"2 of 2, numpy {NUMPY} (6 MB)", [*pip, *PLATFORM, f"numpy=={NUMPY}"], work)
    wheel = next(work.glob("numpy*.whl")).replace(draft / "numpy.whl")
    _verify("numpy", [wheel], NUMPY_SHA256)
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(draft, [name for name in archive.namelist() if name.endswith(".so")])
    draft.replace(folder())


def _download(what: str, words: list[str], work: Path) -> None:
    click.echo(f"Fetching what runs students' code safely, this once: {what}", err=True)
    certificates = {"DENO_TLS_CA_STORE": "system,mozilla"}  # a campus proxy has its own
    environment = certificates | os.environ | ALONE | {"DENO_DIR": str(work)}
    done = subprocess.run(words, cwd=work, env=environment, capture_output=True)
    if done.returncode:
        raise Unconfined(
            f"Pyodide {PYODIDE} (from npm) and numpy {NUMPY} for WebAssembly (from PyPI) could not "
            f"be fetched ({_last_words(done.stderr)}). Connect to the internet and grade again, or "
            f"copy {folder()} from a computer that has graded with --runner wasm."
        )


def _verify(what: str, files: list[Path], pinned: str) -> None:
    if sha256(b"".join(file.read_bytes() for file in files)).hexdigest() != pinned:
        raise Unconfined(
            f"The {what} that was fetched is not the published one, so it was thrown away. Check "
            "your index and proxy settings, and grade again."
        )


def _last_words(output: bytes) -> str:
    lines = output.decode(errors="replace").splitlines()
    words = [line.strip() for line in lines if line.strip() and not line.strip().startswith("at ")]
    return words[-1][:200] if words else "no reason was given"
