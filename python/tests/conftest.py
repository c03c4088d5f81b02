"""The tests run on the installed wheel, each in an empty folder whose name has a space."""

import signal

import pytest

# A shell's background jobs ignore Ctrl-C, and the tests that send it would wait for an hour.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    path = tmp_path / "my földer"
    path.mkdir()
    monkeypatch.chdir(path)
    return path
