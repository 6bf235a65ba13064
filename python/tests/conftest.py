"""Generated data, made and served by the `toolkit` command that the wheel installs."""

import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import pytest

TOOLKIT = Path(sys.executable).with_name("toolkit")


def _run(*words: object) -> str:
    return subprocess.run([TOOLKIT, *map(str, words)], capture_output=True, text=True, check=True).stdout


@pytest.fixture(scope="session")
def toolkit() -> Callable[..., str]:
    return _run


@pytest.fixture(scope="session")
def corpus(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("corpus")
    _run("generate", "corpus", "--sites", 12, "--pages", 10, "--out", folder / "c")
    return folder / "c"


@pytest.fixture(scope="session")
def site(tmp_path_factory: pytest.TempPathFactory) -> Iterator[str]:
    folder = tmp_path_factory.mktemp("sites") / "s"
    _run("generate", "sites", "--sites", 1, "--listings", 20, "--out", folder)
    with subprocess.Popen(
        [TOOLKIT, "serve", folder / "site-001", "--port", "0"], stdout=subprocess.PIPE, text=True
    ) as server:
        assert server.stdout
        yield server.stdout.readline().strip()
        server.terminate()
