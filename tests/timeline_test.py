"""What a failure looks like: on a terminal, on a page and in gdb."""

import html
import os
import pty
import re
import shutil
import subprocess
from html.parser import HTMLParser

from support import BUILD, RIFFLE, ROOT, RiffleTest, fixture, lost_error_case

LOST_ERROR = lost_error_case()
DEADLOCK = [ROOT / "tests/cases/version-1.case", "--target", fixture("faulty")]


def line_of(path, text, after=""):
    source = path.read_text()
    return source[: source.index(text, source.index(after))].count("\n") + 1


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.words = set(), []
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        self.tags |= {tag, *dict(attrs)}

    def handle_data(self, data):
        self.words.append(data.strip())


class TimelineTest(RiffleTest):
    def finding(self, *words, **options):
        return self.riffle(*words, "--json", expect=1, **options).result["findings"][0]

    def test_it_names_the_unlock_that_opens_the_window(self):
        planted = BUILD / "bugs/merge-lost-error/src/lib/stream/merge.c"
        place = f"merge.c:{line_of(planted, 'rf_unlock')}"
        finding = self.finding("replay", LOST_ERROR)
        self.assertEqual(finding["place"], place)
        story = rf"source 0 fails.*unlock A +{place} \w+\n[ \d|]+-- preempted --.*pull #.*: end"
        self.assertRegex(finding["timeline"], re.compile(story, re.S))
        self.assertLessEqual(max(map(len, finding["timeline"].splitlines())), 100)

    def test_a_deadlock_shows_who_holds_what_and_who_waits_where(self):
        first = line_of(ROOT / "tests/faulty/faulty.c", "pthread_mutex_lock", "void deadlock")
        timeline = self.finding("replay", *DEADLOCK, env={"FAULT": "deadlock"})["timeline"]
        for thread, held, wanted in (("worker-0", "A", "B"), ("worker-1", "B", "A")):
            self.assertRegex(
                timeline,
                rf"{thread} +holds lock {held} +faulty.c:{first} deadlock\n"
                rf" +waits for lock {wanted} +faulty.c:{first + 1} deadlock\n",
            )

    def test_a_sanitizers_finding_is_placed_by_its_report(self):
        words = ["fuzz", fixture("faulty"), "--fresh", "--runs", 2000, "--seed", 1]
        finding = self.finding(*words, env={"FAULT": "use-after-free"})
        line = line_of(ROOT / "tests/faulty/faulty.c", "add(*block)")
        self.assertEqual(finding["place"], f"faulty.c:{line}")
        self.assertIn("heap-use-after-free", finding["report"])

    def on_terminal(self, **env):
        ours, theirs = pty.openpty()
        env = {**os.environ, "TERM": "xterm", "NO_COLOR": "", **env}
        words = [RIFFLE, "replay", LOST_ERROR]
        with subprocess.Popen(words, stdout=theirs, stderr=subprocess.DEVNULL, env=env):
            shown = b""
            while b"1 failed" not in shown:
                shown += os.read(ours, 4096)
        os.close(ours)
        os.close(theirs)
        return shown

    def test_colour_is_only_for_a_terminal_that_wants_it(self):
        self.assertIn(b"\033[33m-- preempted", self.on_terminal())
        self.assertNotIn(b"\033", self.on_terminal(NO_COLOR="1"))
        self.assertNotIn("\033", self.riffle("replay", LOST_ERROR, expect=1).text)

    def test_the_page_stands_alone_with_lanes_and_lifetimes(self):
        case = shutil.copy(LOST_ERROR, self.dir / "<img src=x>.case")
        self.riffle("replay", case, "--html", "page.html", expect=1)
        page = Page((self.dir / "page.html").read_text())
        self.assertFalse(page.tags & {"script", "link", "img", "src", "href"})
        self.assertLessEqual({"consumer", "worker-1", "source 0", "future 1"}, set(page.words))
        self.assertIn("<img src=x>.case", " ".join(page.words))

    def test_each_source_line_on_the_page_opens_to_its_code(self):
        self.riffle("replay", LOST_ERROR, "--html", "page.html", expect=1)
        text = (self.dir / "page.html").read_text()
        self.assertNotRegex(text, r"<small>\w+\.c:\d+")
        opened = dict(re.findall(r"popovertarget=([\w-]+)>(stage\.c:\d+)<", text))
        self.assertTrue(opened)
        source = (ROOT / "src/lib/stream/stage.c").read_text().splitlines()
        for name, place in opened.items():
            marked = re.search(rf"(?s) id={name}>.*?<mark>(.*?)</mark>", text)[1]
            self.assertEqual(html.unescape(marked), source[int(place.split(":")[1]) - 1])

    def test_the_page_replaces_only_a_page(self):
        case = shutil.copy(LOST_ERROR, self.dir / "a.case")
        run = self.riffle("replay", "--html", case, LOST_ERROR, expect=2)
        self.assertIn("no HTML page", run.stderr)
        self.assertEqual(case.read_text(), LOST_ERROR.read_text())


class DebuggerTest(RiffleTest):
    def debug(self, script, *words, **options):
        """Gives gdb's answer to each line of the script. With no terminal, it reads the script."""
        self.need(shutil.which("gdb"), "gdb")
        options = {
            "input": "\n".join(["set width 0", *script, ""]),
            "start_new_session": True,
            **options,
        }
        return self.riffle("replay", *words, expect=1, **options).stdout.split("(gdb)")[2:]

    def test_it_stops_at_the_violation_with_each_thread_named_and_in_the_subject(self):
        stacks = self.debug(["thread apply all backtrace"], "--gdb", LOST_ERROR)[0]
        threads = dict(re.findall(r'Thread \d+ \(.*?"(.+?)"\):\n((?:#.*\n)+)', stacks))
        self.assertRegex(threads["consumer"], r'rf_fail .*"error-lost"')
        self.assertRegex(threads["worker-1"], r"on_inner_answer .* at \S*merge\.c:\d+")

    def test_break_at_stops_at_a_step_of_the_timeline_first(self):
        timeline = self.riffle("replay", LOST_ERROR, expect=1).stdout
        step = re.search(r"(\d+)[ |]+-- preempted", timeline)[1]
        script = ["backtrace", "continue", "backtrace"]
        early, _, late = self.debug(script, "--break-at", step, LOST_ERROR)[:3]
        self.assertIn("on_inner_answer", early)
        self.assertNotIn("rf_fail", early)
        self.assertIn("rf_fail", late)

    def test_at_a_deadlock_every_thread_shows_its_wait(self):
        script = ["thread apply all backtrace"]
        stacks = self.debug(script, "--gdb", *DEADLOCK, env={"FAULT": "deadlock"})[0]
        self.assertEqual(len(re.findall(r"\bdeadlock \(.* at tests/faulty/faulty.c", stacks)), 2)

    def test_without_gdb_it_says_so(self):
        run = self.riffle("replay", "--gdb", LOST_ERROR, env={"PATH": str(self.dir)}, expect=2)
        self.assertIn("gdb is not in PATH", run.stderr)
