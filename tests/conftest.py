import os

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _own_store(tmp_path_factory):
    """No test reads the developer's settings or writes to their models."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("ATOMUNC_")]:
            patch.delenv(name)
        patch.setenv("ATOMUNC_STORE", str(tmp_path_factory.mktemp("default-store")))
        yield
