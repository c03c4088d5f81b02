"""The tests run on the installed wheel, each in an empty folder whose name has a space."""

import pytest


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    path = tmp_path / "my földer"
    path.mkdir()
    monkeypatch.chdir(path)
    return path
