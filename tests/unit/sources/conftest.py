import copy

import pytest
from huggingface_hub import constants

from goodtok.sources import pins


@pytest.fixture
def hub(server, monkeypatch):
    """The server as this process's hub, whose client has read its address already."""
    monkeypatch.setattr(constants, "ENDPOINT", server.url)
    template = "/{repo_id}/resolve/{revision}/{filename}"
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", server.url + template)
    return server


@pytest.fixture
def pinned(monkeypatch):
    """goodtok's pins, for a test to add to."""
    known = copy.deepcopy(pins.known())
    monkeypatch.setattr(pins, "known", lambda: known)
    return known
