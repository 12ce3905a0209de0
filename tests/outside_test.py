"""What lies outside a whole program's run: the machine, other processes and signals."""

import os
import re
import socketserver
import subprocess
import threading
import time

from support import BUILD, RiffleTest

PROGRAM = BUILD / "fixtures" / "programs" / "outside"


class SlowEcho(socketserver.BaseRequestHandler):
    def handle(self):
        while byte := self.request.recv(1):
            time.sleep(0.01)
            self.request.send(byte)


class OutsideTest(RiffleTest):
    def search(self, probe, expect, runs=200, **options):
        words = ["run", "--runs", runs, "--seed", 1, "--no-shrink", "--json", "--", PROGRAM, probe]
        return self.riffle(*words, stdin=subprocess.DEVNULL, expect=expect, **options)

    def machine_in(self, run):
        return tuple(map(int, re.search(r"(\d+) cores at (\d+)", run.text).groups()))

    def test_a_run_sees_this_machine_and_a_replay_sees_the_recorded_one(self):
        began = int(time.time())
        run = self.search("tells-of-the-machine", 1, runs=1)
        cores, clock = self.machine_in(run)
        self.assertEqual(cores, len(os.sched_getaffinity(0)))
        self.assertTrue(began - 1 <= clock <= time.time(), clock)

        case = self.dir / run.result["findings"][0]["case"]
        recorded = case.read_text()
        self.assertIn(f"cores {cores}\nclock {clock}\n", recorded)
        month = 30 * 86400
        for machine in [(1, clock - month), (cores + 70, clock + month)]:
            edited = "cores {}\nclock {}\n".format(*machine)
            case.write_text(recorded.replace(f"cores {cores}\nclock {clock}\n", edited))
            words = ["replay", case, "--", PROGRAM, "tells-of-the-machine"]
            replay = self.riffle(*words, stdin=subprocess.DEVNULL, expect=1)
            self.assertEqual(self.machine_in(replay), machine)

    def test_what_hangs_natively_is_a_deadlock(self):
        for probe, waiter in [
            ("closes-under-a-reader", "thread-1 waits in io"),
            ("closes-under-a-poll", "thread-1 waits in io"),
            ("replaces-under-a-reader", "thread-1 waits in io"),
            ("forks-past-a-lock", "A forked child wants a lock"),
            ("awaits-a-child-that-never-posts", "main waits in sem-wait"),
            ("deadlocks-under-an-alarm", "main wants a lock held by main"),
        ]:
            with self.subTest(probe):
                run = self.search(probe, 1)
                self.assertEqual(run.rules, ["deadlock"])
                self.assertIn(waiter, run.text)

    def test_a_blocked_reader_keeps_its_socket_open_until_it_returns(self):
        self.search("writes-after-a-close", 0)

    def test_the_clock_waits_for_a_server_that_is_no_child(self):
        with socketserver.UnixStreamServer(str(self.dir / "server"), SlowEcho) as server:
            threading.Thread(target=server.serve_forever, args=[0.01]).start()
            try:
                self.search("asks-a-server", 0, runs=12)
            finally:
                server.shutdown()

    def test_an_alarm_ends_a_wait_in_virtual_time(self):
        self.search("awaits-an-alarm", 0)
        self.search("sleeps-past-an-alarm", 0)

    def test_a_wait_for_a_signal_that_nothing_handles_is_a_deadlock(self):
        for call in ("pause", "sigsuspend", "sigwait", "sigwaitinfo"):
            run = self.search("awaits-a-signal", 1, env={"CALL": call})
            self.assertIn("main waits for a signal", run.stderr)
