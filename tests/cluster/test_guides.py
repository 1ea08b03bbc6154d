"""The guides' commands, and what is installed for people to read: manual pages and completion."""

import re
import shutil
import subprocess

import pytest

from harness import BUILD, REPOSITORY

GUIDES = "user-guide.md", "admin-guide.md", "from-slurm.md", "quick-start.zh.md"


@pytest.mark.parametrize("guide", GUIDES)
def test_a_guides_commands_work_and_print_what_it_shows(new_cluster, guide):
    """In a `console` block, "$ " starts a command, "> " goes on with it, and the rest is output."""
    text = (REPOSITORY / "docs" / guide).read_text()
    lines = "".join(
        re.findall(r"^```console\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
    ).splitlines()
    commands = [line[2:] for line in lines if line.startswith(("$ ", "> "))]
    result = new_cluster().attempt("", "\n".join(["set -ex", *commands]))
    assert commands and result.code == 0, result.err
    assert {line for line in lines if not line.startswith(("$ ", "> "))} <= set(result.lines)


def test_links_between_pages_lead_somewhere():
    for page in [REPOSITORY / "README.md", *REPOSITORY.glob("docs/*.md")]:
        for name, anchor in re.findall(r"\]\(([\w./-]+\.md)#?([\w-]*)\)", page.read_text()):
            headings = re.findall(r"^#+ (.*)", (page.parent / name).read_text(), re.MULTILINE)
            anchors = [
                re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in headings
            ]
            assert not anchor or anchor in anchors, f"{page.name} to {name}#{anchor}"


def test_the_example_configuration_is_sound(site):
    result = site.run(f"yhctld --check -f {REPOSITORY}/examples/etc/slurm.conf")
    assert result.out.endswith("0 errors, 0 warnings, 0 notes\n")


@pytest.fixture(scope="module")
def prefix(programs):
    folder = programs.parent / "prefix"
    subprocess.run(
        ["cmake", "--install", BUILD, "--prefix", folder], check=True, capture_output=True
    )
    yield folder
    shutil.rmtree(folder)


def read_manual(path):
    env = {"MANWIDTH": "500", "LC_ALL": "C.UTF-8", "PATH": "/usr/bin"}
    done = subprocess.run(
        ["man", "--warnings", "-l", path], env=env, capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (0, ""), path
    return done.stdout


def test_each_command_has_a_manual_page_with_all_its_options(site, prefix):
    for command in [*prefix.glob("bin/yh*"), *prefix.glob("sbin/[cy]*"), prefix / "bin/srun"]:
        (page,) = prefix.glob(f"share/man/man[18]/{command.name}.?")
        text = read_manual(page)
        assert all(option in text for option in site.run(f"{command} --usage=words").lines)


@pytest.mark.parametrize(
    "page, sources",
    [
        ("slurm.conf", "global_keys.c nodes.c partitions.c"),
        ("cgroup.conf", "cgroup.c"),
        ("gres.conf", "gres_file.c"),
        ("topology.conf", "switches.c"),
        ("slurmdbd.conf", "dbd.c"),
    ],
)
def test_a_files_manual_page_has_each_key_that_has_an_effect(prefix, page, sources):
    text = read_manual(prefix / f"share/man/man5/{page}.5yhrm")
    tables = "".join(
        next(REPOSITORY.glob(f"conf/**/{name}")).read_text() for name in sources.split()
    )
    rows = re.findall(r'^\t\{"([A-Z]\w+)",\s+(?:"\w+",\s+)?([A-Z_]+|\.parse)', tables, re.MULTILINE)
    keys = [key for key, kind in rows if kind != "UNIMPLEMENTED"]
    assert keys and [key for key in keys if key not in text] == []


@pytest.mark.parametrize(
    "words, offered",
    [
        ("yhrun --ntasks-per-n", ["--ntasks-per-node="]),
        ("sbatch --partition = de", ["debug"]),
        ("yhrun -w cn3", ["cn3"]),
        ("yhcontrol reconf", ["reconfigure"]),
    ],
)
def test_completion_knows_options_verbs_and_the_cluster(cluster, prefix, words, offered):
    name, *_ = each = words.split()
    script = f"""source {prefix}/share/bash-completion/completions/{name}
        complete -p {name} >/dev/null
        COMP_WORDS=({words}) COMP_CWORD={len(each) - 1}; _yhrm {name} {each[-1]} {each[-2]}
        printf '%s\\n' "${{COMPREPLY[@]}}" """
    assert cluster.run("", script).lines == offered
