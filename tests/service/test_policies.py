from types import SimpleNamespace

import pytest

from photolocate_service.deployments.scaling import replicas_for_load


@pytest.mark.parametrize(
    ("loads", "wanted"),
    [([], 1), ([0.9], 1), ([1.1], 2), ([3.5, 3.5], 7), ([0.2, 0.2], 2), ([0.1, 0.1], 1)],
)
def test_a_replica_is_added_when_busy_and_kept_until_nearly_idle(loads, wanted):
    reports = {"load": dict(enumerate(loads))}
    context = SimpleNamespace(aggregated_metrics=reports, target_num_replicas=len(loads))
    assert replicas_for_load(context)[0] == wanted
