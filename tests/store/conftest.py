import pytest
from obstore.store import LocalStore

from tests.store.site import Site


@pytest.fixture
def site(tmp_path):
    """A folder. tests/real/test_store_s3.py runs the same tests with a bucket in its place."""
    folder = tmp_path / "store"
    return Site(str(folder), LocalStore(folder, mkdir=True), tmp_path / "built-in")
