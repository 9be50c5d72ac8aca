import os
import re

import pytest
from typer.main import get_command
from typer.testing import CliRunner

from photolocate.methods import PRESETS
from photolocate_service.cli.main import app
from tests.support import photolocate

COMMANDS = get_command(app).commands


@pytest.mark.parametrize("name", COMMANDS)
def test_usage_marks_an_argument_as_repeated_or_optional_once(name):
    shown = CliRunner().invoke(app, [name, "--help"]).output
    [usage] = (line for line in shown.splitlines() if "Usage:" in line)
    assert not re.search(r"\[\[|\.\.\.[]}]\.\.\.", usage)
    assert all(parameter.help for parameter in COMMANDS[name].params)


def test_short_help_names_the_methods_and_says_that_rebuild_keeps_the_librarys():
    run = photolocate("rebuild", "-h", env=os.environ | {"COLUMNS": "250"})
    assert run.returncode == 0
    assert ", ".join(PRESETS) in run.stdout
    assert "the library's own" in run.stdout
