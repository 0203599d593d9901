import pytest

from ragu_core import configuration as core
from ragu_core.settings import Settings
from ragu_sim import configuration as simulated


def test_a_loop_of_ones_own_gets_plain_defaults_whatever_the_shift():
    assert core.configure({}) == Settings()
    settings = core.configure({"robot": "aloha", "sim.shift": "offset"})
    assert (settings.task, settings.sim.scene) == ("", "")
    assert (settings.policy, settings.control) == (Settings().policy, Settings().control)


@pytest.mark.parametrize("layers", [core, simulated])
def test_a_change_overrides_the_file_which_overrides_the_method(tmp_path, layers):
    file = tmp_path / "mine.yaml"
    file.write_text("guidance: {enabled: true}")
    assert not layers.configure({}, method="base").guidance.enabled
    assert layers.configure({}, method="base", file=file).guidance.enabled
    assert not layers.configure({"guidance.enabled": False}, file=file).guidance.enabled


def test_only_a_simulated_run_gets_a_scene_and_its_looser_guards():
    offset, usual_m = {"sim.shift": "offset"}, Settings().control.table_margin_m
    assert simulated.configure({}).sim.scene == "franka/banana-in-bowl"
    assert simulated.configure({}).control.table_margin_m == usual_m
    assert simulated.configure(offset).control.table_margin_m > usual_m
    on_hardware = {**offset, "hardware": True}
    assert simulated.configure(on_hardware) == core.configure(on_hardware)
