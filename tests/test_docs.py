"""The docs against the files and the commands that they name."""

import re
from pathlib import Path

import pytest
from typer.main import get_command

from photolocate_service.cli.main import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.+)", prose(page).lower(), flags=re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_anchors_resolve(page):
    for link in re.findall(r"]\((?!https?:)([^)]+)\)", prose(page)):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_the_readme_links_to_every_page():
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in prose(PAGES[0])] == []


def test_the_reference_lists_each_command_with_its_options():
    table = prose(ROOT / "docs/reference.md").split("| Command |")[1].split("\n\n")[0]
    listed = {
        name: set(re.findall(r"`(--[\w-]+)", rest))
        for name, rest in re.findall(r"^\| \[?`([\w-]+)(.*)", table, flags=re.MULTILINE)
    }
    assert listed == {
        name: {flag for option in command.params for flag in option.opts if flag.startswith("--")}
        for name, command in get_command(app).commands.items()
    }
