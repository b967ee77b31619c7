"""The labs' project as `check` can know it: from a handout's outline and the student's folder."""

from collections.abc import Sequence
from pathlib import Path

from perceptutor.grader.reading.code_files import Code
from perceptutor.grader.reading.text import decode
from perceptutor.grader.runners import Cases
from perceptutor.problems.lab import HOMEWORK, LabFile, Project
from perceptutor.templates.handouts.outline import Task


def project_in(folder: Path, tasks: Sequence[Task]) -> Project:
    labs = [task for task in tasks if "cases" in task]
    gapped: dict[str, list[str]] = {path: [] for task in labs for path in task.get("modules", ())}
    for task in labs:
        for name, path in _files_of(task).items():
            gapped.setdefault(path, []).append(name)
    files = {
        path: LabFile(path, (), (), (), handed_out=b"" if path == HOMEWORK else b"?", gapped=names)
        for path, names in gapped.items()
    }
    given: dict[str, Path] = {}
    for name in (name for task in labs for name in task["data"]):
        inside = [path for path in (folder / name).rglob("*") if path.is_file()]
        given |= {p.relative_to(folder).as_posix(): p.resolve() for p in inside or [folder / name]}
    scripts = {
        name: path for name, path in given.items() if path.is_file() and path.suffix == ".py"
    }
    modules = {name: decode(path.read_bytes() or b" ") for name, path in scripts.items()}
    modules |= {_cases_path(task): task["cases"] for task in labs if task["cases"]}
    data = {name: path for name, path in given.items() if name not in modules}
    return Project(folder, files, modules, data, given)


def cases_for(task: Task, project: Project, code: Code) -> Cases:
    homes = {name: code.homes.get((path, name), path) for name, path in _files_of(task).items()}
    main, paths = homes[task["name"]], [_cases_path(task)]
    data = {name: path for name, path in project.data.items() if path.is_file()}
    return Cases("cases", data, task["patience"], main, paths, homes)


def _files_of(task: Task) -> dict[str, str]:
    return {**task.get("others", {}), task["name"]: task.get("file", HOMEWORK)}


def _cases_path(task: Task) -> str:
    return str(task.get("cases_path", f"the cases of {task['name']}"))  # some handouts do not say
