import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

SHARED = Path(__file__).resolve().parents[2] / "shared"
os.environ.setdefault("OMP_NUM_THREADS", "1")  # the test processes already fill the cores

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=25, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_runtest_setup(item):
    if item.get_closest_marker("shared") and not SHARED.is_dir():
        pytest.skip("../shared is absent")


@pytest.fixture(scope="session")
def shared():
    """The folder of third-party data. A test that uses it is marked `shared`."""
    return SHARED


@pytest.fixture(scope="session")
def cases():
    """The folder of small hard cases."""
    return Path(__file__).parent / "cases"
