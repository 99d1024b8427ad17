import pytest

from tests.frameworks.samples import METADATA


@pytest.fixture(params=["in memory", "on disk"])
def path(request, tmp_path):
    return tmp_path / "index" if request.param == "on disk" else None


@pytest.fixture(params=METADATA.values(), ids=METADATA)
def metadata(request):
    return request.param


def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.parent.name == "frameworks":
            item.add_marker(pytest.mark.unsanitized)
