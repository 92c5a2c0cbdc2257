"""API keys."""

import re

import pytest

from atomunc_core.errors import InvalidRequest
from atomunc_service.access import ApiKeys
from atomunc_service.errors import Unauthorized
from atomunc_service.settings import Settings
from tests.service.comparing import failure
from tests.service.server import running

OPEN = {"/health/live", "/health/ready", "/v2/health/live", "/v2/health/ready"}


def test_every_route_but_the_probes_and_pages_wants_a_key(store, folder):
    with running(folder, default_model="demo", api_keys="first-key,second-key") as server:
        client = server.client
        paths = client.get("/openapi.json").json()["paths"]
        assert {"/predict", "/metrics", "/v2/models/{name}/infer"} < paths.keys()
        for path, operations in paths.items():
            for method, operation in operations.items():
                reply = client.request(method, re.sub(r"{\w+}", "1", path), content="not JSON")
                assert reply.status_code == (200 if path in OPEN else 401), path
                assert ("security" in operation) == (path not in OPEN)
        assert [client.get(path).status_code for path in ("/", "/docs")] == [200, 200]

        def predict(key):
            headers = {"Authorization": f"Bearer {key}"}
            return client.post("/predict", json={"smiles": "C"}, headers=headers)

        assert failure(predict("first")) == (401, "unauthorized")
        assert predict("first").headers["www-authenticate"] == "Bearer"
        assert [predict(key).status_code for key in ("first-key", "second-key")] == [200, 200]
        assert "-key" not in server.log_path.read_text()


def test_keys_come_from_a_file_as_an_editor_saves_it(tmp_path):
    path = tmp_path / "keys"
    path.write_bytes(b"\xef\xbb\xbfone\r\n# the screening group\r\n\r\n two \r\n")
    keys = ApiKeys(Settings(api_keys="three", api_keys_file=path))
    for header in ("Bearer one", "bearer two", "Bearer  three"):
        keys.check(header)
    for header in (None, "Bearer", "Bearer ", "Bearer screening", "Basic one", "one", "Bearer é"):
        with pytest.raises(Unauthorized):
            keys.check(header)


def test_a_source_with_no_key_does_not_leave_the_server_open(tmp_path):
    (tmp_path / "empty").touch()
    for source in ("", " , "):
        with pytest.raises(InvalidRequest, match="holds no key"):
            ApiKeys(Settings(api_keys=source))
    for name in ("empty", "missing"):
        with pytest.raises(InvalidRequest, match="ATOMUNC_API_KEYS_FILE"):
            ApiKeys(Settings(api_keys_file=tmp_path / name))
