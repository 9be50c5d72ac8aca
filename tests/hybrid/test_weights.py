import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from safetensors.numpy import save_file

from loadtest.processes import free_port
from photolocate import Library
from photolocate.errors import InputError, ModelError
from photolocate.methods import choose_method
from photolocate.network.weights import WEIGHTS_FILE, find_weights, with_weights
from tests.support import BERLIN, LUND, photolocate


def test_the_library_records_its_weights(hybrid, method):
    assert hybrid.info().settings["weights"] == method.weights
    assert len(method.weights) == 64


def test_a_folder_of_the_same_weights_needs_no_hub(method, tmp_path):
    (tmp_path / WEIGHTS_FILE).symlink_to(find_weights(method))
    library = Library.create(tmp_path / "a", method="hybrid", settings={"model": tmp_path})
    assert library.snapshot().method == replace(method, model=str(tmp_path))


def test_other_weights_are_refused(method, tmp_path):
    save_file({"other": np.zeros(3)}, tmp_path / WEIGHTS_FILE)
    with pytest.raises(ModelError, match="not the weights that built this library"):
        with_weights(replace(method, model=str(tmp_path), weights="0" * 64))


@pytest.mark.parametrize(
    ("write", "message"),
    [
        (lambda path: None, "a folder that holds model.safetensors"),
        (lambda path: path.write_text("<html>"), "not a DINOv2 model"),
        (lambda path: save_file({"other": np.zeros(3)}, path), "not a DINOv2 model"),
    ],
)
def test_unusable_weights_are_named_and_leave_no_library(tmp_path, write, message):
    write(tmp_path / WEIGHTS_FILE)
    with pytest.raises(ModelError, match=message):
        Library.create(tmp_path / "a", method="hybrid", settings={"model": tmp_path})
    assert not (tmp_path / "a").exists()


def test_a_model_is_no_setting_of_other_methods():
    with pytest.raises(InputError, match="model has no effect on vwg"):
        choose_method("vwg", {"model": "dinov2-base"})


def test_the_hub_is_needed_only_once(hybrid, tmp_path):
    unreachable = os.environ | {"HF_ENDPOINT": f"http://127.0.0.1:{free_port()}"}
    assert "located" in photolocate("locate", hybrid.path, BERLIN, env=unreachable).stdout
    fresh = unreachable | {"HF_HOME": str(tmp_path), "HF_HUB_OFFLINE": "1"}
    done = photolocate("locate", hybrid.path, LUND, env=fresh)
    assert done.returncode == 2
    assert "connect to it once" in done.stderr


def test_without_the_extra_the_message_names_it(library):
    hide = "import sys; sys.modules['onnxruntime'] = None"
    run = "from photolocate_service.cli.main import main; main()"
    command = [sys.executable, "-c", f"{hide}; {run}", "rebuild", library.path, "--method=hybrid"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert done.returncode == 2
    assert "pip install 'photolocate[hybrid]'" in done.stderr
    assert library.locate(LUND).place == "lund"
