import contextlib
import os

import pytest
from hypothesis import HealthCheck, settings

from infotheory._base import kernels

os.environ.setdefault("MPLBACKEND", "Agg")

settings.register_profile(
    "default",
    derandomize=True,
    deadline=None,
    max_examples=60,
    database=None,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("default")


def pytest_addoption(parser):
    parser.addoption("--compiled", action="store_true", help="compile every kernel at once")


@pytest.fixture(autouse=True, scope="session")
def _compile_if_asked(request):
    asked = request.config.getoption("--compiled")
    with kernels.compiling("always") if asked else contextlib.nullcontext():
        yield


@pytest.fixture(params=["python", "compiled"])
def both_ways(request):
    """Run the test with every kernel as plain Python, and again with every kernel compiled."""
    with kernels.compiling("never" if request.param == "python" else "always"):
        yield
