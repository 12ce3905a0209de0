"""A pytest suite. Each time that it is really imported, it says so to the FIFO in $STARTS."""

import os
import threading
import time
import unittest
from pathlib import Path

import pytest

if "STARTS" in os.environ:
    Path(os.environ["STARTS"]).write_text("x")


def tickets_sold(buyers: int, is_racy: bool) -> int:
    lock = threading.Lock()
    sold: list[int] = []

    def take() -> None:
        with lock:
            if not sold and not is_racy:
                sold.append(1)
            has_one = not sold
        time.sleep(0)
        with lock:
            if has_one:
                sold.append(1)

    threads = [threading.Thread(target=take) for _ in range(buyers)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    return len(sold)


@pytest.mark.parametrize("number", range(5))
def test_no_thread(number: int) -> None:
    assert number < 5


def test_skips_late() -> None:
    tickets_sold(2, False)
    pytest.skip("not here")


@pytest.mark.parametrize("name", ["one", "two " * 100])
def test_sound(name: str, tmp_path: Path) -> None:
    assert not (tmp_path / "sold").exists()
    (tmp_path / "sold").write_text(name)
    assert tickets_sold(2, False) == 1


@pytest.mark.xfail(strict=True)
def test_known_to_fail() -> None:
    assert tickets_sold(2, False) == 5


class TestRacy:
    def test_oversells(self) -> None:
        assert tickets_sold(2, True) == 1


class Buyers(unittest.TestCase):
    def test_racy_as_unittest(self) -> None:
        self.assertEqual(tickets_sold(2, is_racy=True), 1)


def test_broken() -> None:
    assert tickets_sold(2, False) == 5
