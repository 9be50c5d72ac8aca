import subprocess
import sys
from pathlib import Path

from tests.support import LUND


def load_test(service, report, *options):
    command = [sys.executable, "-m", "loadtest.load", "smoke", "--url", service.url, *options]
    root = Path(__file__).parents[2]
    return subprocess.run([*command, "--report", report], cwd=root, capture_output=True, text=True)


def test_a_short_load_test_passes_and_leaves_the_library_as_it_was(service, client, tmp_path):
    done = load_test(service, report := tmp_path / "report.html")
    assert done.returncode == 0, done.stdout + done.stderr
    assert "<svg" in report.read_text()
    assert client.info()["photos"] == 52


def test_a_missed_target_fails_the_run(service, tmp_path):
    (table := tmp_path / "wrong.csv").write_text(f"path,place\n{LUND},paris\n")
    done = load_test(service, tmp_path / "report.html", "--queries", table)
    assert (done.returncode, "MISSED" in done.stdout) == (1, True)
