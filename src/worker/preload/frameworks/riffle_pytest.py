"""The plugin by which `riffle test` lists pytest's tests, and runs one.

It asks which one only after collection, so that every run of every test is forked from there.
protocol/test.h and protocol/test_verdict.h have the names and marks that it shares with riffle.
"""

from __future__ import annotations

import ctypes
import hashlib
import os
import sys
from typing import Any, NoReturn

import pytest

LONGEST_NAME = 160

# A pytest that a test starts must not meet them.
listing = os.environ.pop("RIFFLE_TEST_LISTING", None)
native_choice = os.environ.pop("RIFFLE_TEST", "")
os.environ["PYTEST_PLUGINS"] = os.environ.get("PYTEST_PLUGINS", "").partition(",")[2]
if not os.environ["PYTEST_PLUGINS"]:
    del os.environ["PYTEST_PLUGINS"]

runtime = ctypes.CDLL(None)
report_file = os.dup(2)
uncollected: list[str] = []
reports: list[Any] = []


def name_of(node_id: str) -> str:
    name = node_id.replace("\n", " ")
    data = name.encode(errors="replace")
    if len(data) <= LONGEST_NAME:
        return name
    start = data[: LONGEST_NAME - 12].decode(errors="ignore")
    return f"{start}...{hashlib.sha256(data).hexdigest()[:8]}"


def end(status: int, text: str = "") -> NoReturn:
    """Leaves out the interpreter's shutdown, which would be most of a run's time."""
    for stream in (sys.__stdout__, sys.__stderr__):
        if stream is not None and not stream.closed:
            stream.flush()
    os.write(report_file, text.encode(errors="replace"))
    os._exit(status)


def list_tests(path: str, items: list[Any]) -> NoReturn:
    with open(path, "w", encoding="utf-8", errors="replace") as file:
        file.writelines(f"broken 0 {name_of(node_id)}\n" for node_id in uncollected)
        file.writelines(f"test 0 {name_of(item.nodeid)}\n" for item in items)
        file.write("end\n")
    end(0)


def chosen_test() -> str:
    if not hasattr(runtime, "rf_chosen_test"):
        return native_choice
    runtime.rf_chosen_test.restype = ctypes.c_char_p
    name: bytes = runtime.rf_chosen_test()
    return name.decode(errors="replace")


def last_place_shown(failure: Any) -> Any:
    """pytest's traceback leaves out unittest's own frames, where every such failure is raised."""
    entries = getattr(getattr(failure, "reprtraceback", None), "reprentries", [])
    return getattr(entries[-1], "reprfileloc", None) if entries else None


def describe(report: Any) -> str:
    crash = getattr(report.longrepr, "reprcrash", None)
    if crash is None:
        path, line, message = report.location[0], (report.location[1] or 0) + 1, report.longreprtext
    else:
        place = last_place_shown(report.longrepr) or crash
        path, line, message = place.path, place.lineno, crash.message
    printed = "".join(content for _, content in report.sections)
    return f"\n{printed}{report.longreprtext}\n\n{path}:{line}: Failure\n{message}\n\n"


def run_test(session: Any, item: Any) -> NoReturn:
    session.items = [item]
    item.config.hook.pytest_runtest_protocol(item=item, nextitem=None)
    for report in reports:
        if report.failed:
            end(1, describe(report))
    is_skipped = any(report.skipped and not hasattr(report, "wasxfail") for report in reports)
    end(0, "\n[  SKIPPED ]\n" if is_skipped else "")


def keep_to_one_process(options: Any) -> None:
    """Capturing by descriptor holds files open for writing, which no runs could share."""
    if getattr(options, "capture", None) == "fd":
        options.capture = "sys"
    if hasattr(options, "numprocesses"):
        options.numprocesses, options.dist, options.tx = 0, "no", []


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config: Any) -> Any:
    keep_to_one_process(early_config.known_args_namespace)
    yield


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_cmdline_main(config: Any) -> Any:
    keep_to_one_process(config.option)
    yield


def pytest_collectreport(report: Any) -> None:
    if report.failed:
        uncollected.append(report.nodeid)


def pytest_runtest_logreport(report: Any) -> None:
    reports.append(report)


@pytest.hookimpl(tryfirst=True)
def pytest_runtestloop(session: Any) -> NoReturn:
    if listing is not None:
        list_tests(listing, session.items)
    items = {name_of(item.nodeid): item for item in session.items}
    name = chosen_test()
    if name in items:
        run_test(session, items[name])
    if hasattr(runtime, "rf_refuse_test"):
        runtime.rf_refuse_test(b"pytest collects no such test")
    end(1, "pytest collects no such test\n")
