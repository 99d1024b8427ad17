import os
import signal

import pytest
from hypothesis import HealthCheck, settings

import tfidf_c
from tfidf_c._native.base import use_vectors

# The frameworks read these when they are first imported.
for name in ("HAYSTACK_TELEMETRY_ENABLED", "LANGSMITH_TRACING", "LANGCHAIN_TRACING_V2"):
    os.environ[name] = "false"

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# Tests send Ctrl-C, which a shell has its background jobs ignore.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(params=["vector", "portable"])
def cpu_path(request):
    """Run the test on each CPU path."""
    use_vectors(request.param == "vector")
    yield request.param
    use_vectors(True)


@pytest.fixture
def set_threads():
    """``tfidf_c.set_threads``, undone after the test."""
    yield tfidf_c.set_threads
    tfidf_c.set_threads(None)
