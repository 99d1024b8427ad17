import dask
import pytest
from distributed import Client, LocalCluster

from tests.corpus import zipf_texts
from tests.dask.partitioning import split

CUTS = {"whole": [], "bag": [0, 1, 1, 30, 31, 90, 160, 185, 221, 230], "series": [0, 99, 99]}

# Killing is meant here, and a busy machine is no sign that a worker has died.
CLUSTER_SETTINGS = {
    "distributed.scheduler.allowed-failures": 20,
    "distributed.comm.timeouts.connect": "120s",
    "distributed.deploy.lost-worker-timeout": "1h",
    "distributed.worker.profile.enabled": False,
}


@pytest.fixture(scope="session")
def cluster():
    with (
        dask.config.set(CLUSTER_SETTINGS),
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},  # or it still takes a fixed port
        ) as cluster,
    ):
        yield cluster


@pytest.fixture
def on_cluster(cluster):
    """A client, which is Dask's default for this test alone."""
    with Client(cluster) as client:
        client.wait_for_workers(2, timeout=120)
        yield client


@pytest.fixture(params=["default", "cluster"])
def scheduler(request):
    """Run the test without a cluster, and on one."""
    if request.param == "cluster":
        request.getfixturevalue("on_cluster")


@pytest.fixture(scope="session")
def texts():
    """Texts with near and exact copies far apart, which tie, and with missing values."""
    texts = zipf_texts(150, words=12)
    texts += [f"{text} 绿茶" for text in texts[:30]] + texts[:40] + texts[:10]
    texts[3], texts[70], texts[200] = None, "", float("nan")
    return texts


@pytest.fixture(
    params=["default whole", "default bag", "default series", "cluster bag", "cluster series"]
)
def spread(request):
    """A way to partition a list, and a scheduler to run on."""
    scheduler, kind = request.param.split()
    if scheduler == "cluster":
        request.getfixturevalue("on_cluster")
    return lambda values: split(values, CUTS[kind], "series" if kind == "series" else "bag")
