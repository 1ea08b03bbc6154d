"""The table in docs/compatibility.md covers the manual, and names only tests that exist."""

import re
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[2]
LINES = (REPOSITORY / "docs" / "compatibility.md").read_text().splitlines()
ROWS = [[cell.strip() for cell in line.split("|")[1:-1]] for line in LINES if line[:2] == "| "][1:]


def exists(reference):
    match = re.fullmatch(r"`([\w/]+\.(py|c))(?:::(\w+))?`", reference)
    if not match:
        return False
    name, language, test = match.groups()
    file = REPOSITORY / "tests" / ("cluster" if language == "py" else "unit") / name
    definition = rf"\ndef {test}\(" if language == "py" else rf"\n(TEST\(|static void ){test}\b"
    return file.is_file() and (not test or re.search(definition, file.read_text()))


def test_each_test_that_is_named_exists():
    references = [each for *_, tests in ROWS if tests for each in tests.split("<br>")]
    assert references
    assert [each for each in references if not exists(each)] == []


def test_each_feature_that_is_claimed_names_a_test():
    assert [row[1] for row in ROWS if row[2].startswith("Yes") and not row[4]] == []


def test_each_chapter_has_rows():
    chapters = {row[0].split(".")[0] for row in ROWS if not row[0].startswith("**")}
    assert chapters == {str(number) for number in range(1, 18)}
