"""tools/check-folders, on small projects that keep or break each rule."""

import json
import subprocess
from pathlib import Path

import pytest

CHECK_FOLDERS = Path(__file__).resolve().parents[2] / "tools" / "check-folders"


class Project:
    def __init__(self, root):
        self.root = root
        self.build = root / "build"
        self.build.mkdir()
        self.commands = []

    def write(self, name, text):
        file = self.root / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
        return file

    def add_function(self, name, calls=None):
        """Compiles a file with one function, named for it, that may call another file's."""
        text = f"void {calls}(void);\n" if calls else ""
        body = f"{calls}();" if calls else ""
        source = self.write(name, f"{text}void {Path(name).stem}(void) {{ {body} }}\n")
        command = ["gcc", "-o", f"{source.stem}.o", "-c", str(source)]
        subprocess.run(command, cwd=self.build, check=True)
        self.commands.append(
            {"directory": str(self.build), "command": " ".join(command), "file": str(source)})

    def check(self):
        (self.build / "compile_commands.json").write_text(json.dumps(self.commands))
        result = subprocess.run([CHECK_FOLDERS, "--root", self.root], capture_output=True,
                                text=True)
        assert result.returncode == (1 if result.stderr else 0)
        return result.stderr


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


def test_a_folder_may_include_itself_lower_rows_and_the_system(project):
    project.write("node/step/a.h",
                  '#include "node/b.h"\n#include "base/io/c.h"\n#include <sys/types.h>\n')
    assert project.check() == ""


@pytest.mark.parametrize("file, line, problem", [
    ("base/io/a.c", '#include "wire/b.h"', "wire/ is not below base/"),
    ("node/a.h", '#include "ctl/b.h"', "ctl/ is not below node/"),
    ("pmi/a.c", "# include <cli/b.h>", "cli/ is not below pmi/"),
    ("wire/proto/a.proto", 'import "ctl/b.proto";', "ctl/ is not below wire/"),
    ("base/a.c", '#include "base/../cli/b.h"', "from the project's root"),
    ("cli/a.c", '#include "tests/unit/unit.h"', "in a product folder"),
])
def test_any_other_include_is_named_by_file_and_line(project, file, line, problem):
    project.write(file, f"\n{line}\n")
    report = project.check()
    assert report.startswith(f"{file}:2: ")
    assert problem in report


def test_calls_that_run_one_way_pass(project):
    project.add_function("ctl/first.c", calls="second")
    project.add_function("ctl/second.c", calls="third")
    project.add_function("ctl/third.c")
    assert project.check() == ""


def test_a_circle_through_subfolders_is_shown_step_by_step(project):
    project.add_function("ctl/first.c", calls="second")
    project.add_function("ctl/job/second.c", calls="third")
    project.add_function("ctl/sched/fit/third.c", calls="first")
    project.add_function("ctl/bystander.c", calls="first")
    heading, *steps = project.check().splitlines()
    assert heading == "ctl/ has a circle of calls:"
    assert sorted(step.strip() for step in steps) == [
        "ctl/first.c uses second of ctl/job/second.c",
        "ctl/job/second.c uses third of ctl/sched/fit/third.c",
        "ctl/sched/fit/third.c uses first of ctl/first.c",
    ]


def test_every_separate_circle_is_reported(project):
    for one, other in ("a", "b"), ("b", "a"), ("c", "d"), ("d", "c"):
        project.add_function(f"node/{one}.c", calls=other)
    assert project.check().count("circle") == 2


def test_an_unfinished_build_does_not_pass(project):
    project.add_function("base/first.c")
    (project.build / "first.o").unlink()
    assert "needs a finished build" in project.check()
