"""What the tests of `riffle client` and `riffle serve` share."""

from pathlib import Path

from support import BUILD, RiffleTest, fixture

DRIVER = fixture("flawed-driver")
FETCH = BUILD / "bin" / "riffle-fetch"

# Values of the draws `.fault` and `.hits`.
THROTTLED, REFUSED, RESET, RESET_IN_BODY, SHORT_BODY, STALL, TRICKLE = range(1, 8)
STALE, CORRUPT, GONE, EXPIRED, OVERSIZED, CUT_AT_FRAME = range(8, 14)
EVERY_RETRY, ONE_TOO_MANY, FOR_EVER = range(1, 4)


def draws_in(path):
    lines = (line.split() for line in Path(path).read_text().splitlines())
    return {words[1]: int(words[2]) for words in lines if words[0] == "draw"}


class ServerTest(RiffleTest):
    def setUp(self):
        super().setUp()
        built = "no fault server" not in self.riffle("serve", "--time", "0").stderr
        self.need(built and Path(DRIVER).exists(), "libmicrohttpd, liblz4 or libcurl")

    def case(self, draws, options=None, rule=None):
        """Writes a client's case, and gives its path."""
        lines = ["riffle-case 1", "target client", *([f"rule {rule}"] if rule else [])]
        settings = {"repeats": 2, "stall-ms": 50, **(options or {})}
        lines += [f"option {name} {value}" for name, value in settings.items()]
        lines += [f"draw {name} {value}" for name, value in draws.items()]
        path = self.dir / "given.case"
        path.write_text("\n".join([*lines, "schedule free", "end", ""]))
        return path
