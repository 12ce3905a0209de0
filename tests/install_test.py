"""An installed riffle, used from outside the checkout. It is installed once, and then moved."""

import os
import re
import shlex
import shutil
import subprocess
import tarfile
import tempfile
import unittest
from pathlib import Path

from support import BUILD, ROOT, RiffleTest, listed

HOME = Path(tempfile.mkdtemp(prefix="riffle-install-"))
PREFIX = HOME / "moved here"
EXAMPLES = PREFIX / "share/doc/riffle/examples"
PROJECTS = ROOT / "tests/projects"
STRICT = ["-Wall", "-Wextra", "-pedantic", "-Werror"]


def compiler(language):
    record = next(BUILD.glob(f"CMakeFiles/*/CMake{language}Compiler.cmake")).read_text()
    return re.search(rf'CMAKE_{language}_COMPILER "(.+)"', record)[1]


CC, CXX = compiler("C"), compiler("CXX")
USER_ENV = {
    "CC": CC,
    "CXX": CXX,
    "CMAKE_GENERATOR": "Ninja",
    "PATH": f"{PREFIX}/bin:{os.environ['PATH']}",
    "PKG_CONFIG_PATH": f"{PREFIX}/lib/pkgconfig",
}
# Trying the compiler takes a second, so only some tests do.
TRUSTED = [f"-DRIFFLE_PROBED_{sanitizer}={CC}" for sanitizer in ("address", "thread")]
TRUSTED_CXX = [flag.replace(CC, CXX) for flag in TRUSTED]


def setUpModule():
    unittest.addModuleCleanup(shutil.rmtree, HOME)
    install = ["cmake", "--install", BUILD, "--prefix", HOME / "first"]
    subprocess.run(install, check=True, stdout=subprocess.DEVNULL)
    (HOME / "first").rename(PREFIX)


class UserTest(RiffleTest):
    def command(self, *words, expect=0, env=None, **options):
        return super().command(*words, expect=expect, env={**USER_ENV, **(env or {})}, **options)

    def riffle(self, *words, **options):
        return self.command("riffle", *words, **options)

    def copy(self, project):
        shutil.copytree(project, self.dir, dirs_exist_ok=True)

    def build(self, *flags, **options):
        self.command("cmake", "-B", "build", *flags, **options)
        return self.command("cmake", "--build", "build")

    def ctest(self, expect=0):
        return self.command("ctest", "--test-dir", "build", "-V", "--no-tests=error", expect=expect)

    def search(self, command, target, *flags, runs=2000, **options):
        return self.riffle(command, target, "--runs", runs, "--seed", 1, *flags, **options)

    def paste_replay_command(self, run):
        command = re.search(r"replay: +(.+)", run.text)[1]
        return self.command("sh", "-c", command, expect=1)

    def pkg_config(self, *packages):
        self.need(shutil.which("pkg-config"), "pkg-config")
        return shlex.split(self.command("pkg-config", "--cflags", "--libs", *packages).stdout)

    def refusal(self, *flags, **options):
        run = self.command("cmake", "-B", "build", *flags, expect=1, **options)
        return " ".join(run.text.split())


class InstalledFiles(UserTest):
    def test_nothing_refers_to_the_checkout_or_the_build_tree(self):
        places = [f"{ROOT}/{name}".encode() for name in os.listdir(ROOT)] + [bytes(BUILD) + b"/"]
        for path in PREFIX.rglob("*"):
            if path.is_symlink():
                self.assertIn(PREFIX.resolve(), path.resolve(strict=True).parents)
            elif path.is_file() and bytes(ROOT) in (content := path.read_bytes()):
                self.assertEqual([p for p in places if p in content], [], path)
            elif path.is_file():
                self.assertFalse(places[-1] in content, path)

    def test_every_target_but_arrows_is_there(self):
        for flags in [], ["--bugs"]:
            built = {t["target"] for t in listed(*flags) if not t["target"].startswith("arrow-")}
            installed = self.riffle("list", "--json", *flags).results
            self.assertEqual({t["target"] for t in installed}, built)
            for target in installed:
                self.assertIn(PREFIX.resolve(), Path(target["folder"]).parents)

    def test_every_helper_of_the_command_is_there(self):
        for folder in "lib/riffle", "libexec/riffle-bench":
            built = {name for name in os.listdir(BUILD / folder) if "arrow" not in name}
            self.assertEqual(set(os.listdir(PREFIX / folder)), built)

    def test_built_in_targets_fuzz_stress_and_replay(self):
        self.assertGreater(self.search("fuzz", "merge", "--json", runs=300).result["runs"], 0)
        self.assertGreater(self.search("stress", "download", "--json", runs=10).result["runs"], 0)
        self.assertIn(
            " 0 failed", self.riffle("replay", PREFIX / "libexec/riffle/http-body/corpus").text
        )
        found = self.search("fuzz", "merge-lost-error", runs=50000, expect=1)
        self.assertIn("error-lost", self.paste_replay_command(found).text)

    def test_each_header_stands_alone_in_c_and_cxx(self):
        self.need(shutil.which("g++"), "g++")
        headers = sorted((PREFIX / "include/riffle").glob("*.h"))
        self.assertEqual(len(headers), len(list((ROOT / "src/include/riffle").glob("*.h"))))
        for c, cxx in (CC, CXX), ("gcc", "g++"):
            flags = [*STRICT, "-fsyntax-only", f"-I{PREFIX}/include"]
            self.command(c, "-std=c11", *flags, "-xc", *headers)
            self.command(cxx, "-std=c++11", *flags, "-xc++", *headers)


class Examples(UserTest):
    def find_then_fix(self, name, rule, *flags):
        target = f"build/riffle/{name}"
        self.build(f"-DCMAKE_C_FLAGS={' '.join(STRICT)}", *flags)
        self.assertRegex(self.ctest().text, r"(?s)Nothing was tested.*Skipped")

        found = self.search("fuzz", target, "--only", rule, expect=1)
        self.assertIn(rule, self.paste_replay_command(found).text)
        case = f"out/{name}/{rule}.case"
        self.paste_replay_command(self.riffle("shrink", "--target", target, case, expect=1))
        corpus = self.dir / "corpus" / name
        corpus.mkdir(parents=True)
        self.assertIn("Skipped", self.ctest().text)
        shutil.copy(self.dir / case, corpus)
        self.assertIn(f"FAIL {name}: {rule}", self.ctest(expect=8).text)

        self.command("patch", "-p1", "--fuzz=0", "-i", "fix.patch")
        self.command("cmake", "--build", "build")
        self.assertIn("1 passed, 0 failed", self.ctest().text)
        self.assertGreaterEqual(self.search("fuzz", target, "--json").result["runs"], 2000)
        self.search("stress", target, runs=20)

    def test_the_stream_example_loses_an_error_until_fixed(self):
        self.copy(EXAMPLES / "stream")
        self.assertLess(len((self.dir / "adapter.c").read_text().splitlines()), 100)
        self.find_then_fix("prefetch", "error-lost")

    def test_the_download_example_truncates_until_fixed(self):
        self.copy(EXAMPLES / "download")
        self.find_then_fix("fetcher", "data-truncated", *TRUSTED)

    def test_the_test_example_exceeds_its_limit_until_fixed(self):
        self.copy(EXAMPLES / "test")
        self.find_then_fix("slots", "assertion", *TRUSTED)

    def test_the_program_example_deadlocks_until_fixed(self):
        self.copy(EXAMPLES / "program")
        self.command("cc", "-g", "-pthread", "prefetch.c", "-o", "flawed")
        found = self.riffle("run", "--runs", 2000, "--seed", 1, "--", "./flawed", expect=1)
        self.assertIn("deadlock", self.paste_replay_command(found).text)
        self.riffle("cc", "-g", "-pthread", "-DFIXED", "prefetch.c", "-o", "fixed")
        self.riffle("run", "--runs", 200, "--seed", 1, "--", "./fixed")


class OwnTargets(UserTest):
    def test_libraries_are_instrumented_with_their_own_settings(self):
        self.copy(PROJECTS / "layers")
        self.build("-DCMAKE_BUILD_TYPE=Release", *TRUSTED_CXX)
        by_name = {"RIFFLE_TARGETS": "build/riffle"}
        for rule, sanitizer in ("memory-error", "address"), ("data-race", "thread"):
            flags = ["--only", rule, "--sanitizer", sanitizer]
            found = self.search("fuzz", "layers", *flags, expect=1, env=by_name)
            self.assertIn(rule, self.paste_replay_command(found).text)

        (self.dir / "test/cases").mkdir()
        (self.dir / "test/cases/simplest").write_bytes(b"\0")
        self.assertIn("1 passed, 0 failed", self.ctest().text)
        self.assertNotIn(b"__sanitizer", (self.dir / "build/lib/libouter.so").read_bytes())

    def test_preempt_gives_every_build_the_same_new_points(self):
        self.copy(PROJECTS / "preempt")
        self.build(*TRUSTED)
        self.search("fuzz", "build/riffle/coarse")
        self.search("fuzz", "build/riffle/fine", "--sanitizer", "none", expect=1)
        for sanitizer in "address", "thread", "none":
            flags = ["--target", "build/riffle/fine", "--sanitizer", sanitizer, "--json"]
            replayed = self.riffle("replay", *flags, "out/fine/assertion.case", expect=1).result
            self.assertEqual(replayed["verdict"], "reproduced")
            self.assertNotIn("diverged_at", replayed)

    def test_a_library_from_a_later_directory_is_refused(self):
        self.copy(PROJECTS / "layers")
        lists = self.dir / "CMakeLists.txt"
        lib = "add_subdirectory(lib)\n"
        lists.write_text(lists.read_text().replace(lib, "") + lib)
        self.assertIn("cannot instrument layers::facade", self.refusal(*TRUSTED_CXX))

    def test_gcc_is_refused_with_advice(self):
        self.copy(EXAMPLES / "test")
        self.assertRegex(self.refusal(env={"CC": "gcc"}), "needs clang 19.*gcc.*CC=clang-19")

    def test_a_mistaken_call_shows_the_usage(self):
        self.copy(EXAMPLES / "test")
        lists = self.dir / "CMakeLists.txt"
        lists.write_text(lists.read_text().replace("SOURCES", "SOURCE"))
        self.assertRegex(self.refusal(), 'unexpected "SOURCE.*Usage')

    def test_pkg_config_builds_a_target(self):
        self.copy(EXAMPLES / "stream")
        (self.dir / "mine").mkdir()
        (self.dir / "mine/target.txt").write_text("name mine\nfuzz\nstress\nsanitizer thread\n")
        flags = self.pkg_config("riffle-thread")
        self.command(CC, "adapter.c", "prefetch.c", *flags, "-o", "mine/mine-thread")
        found = self.search("fuzz", "./mine", expect=1)
        self.assertIn("error-lost", self.paste_replay_command(found).text)
        alone = self.command("mine/mine-thread", "-runs=20000", "-seed=1", expect=None, timeout=600)
        self.assertIn("riffle: error-lost", alone.text)
        self.assertNotEqual(alone.code, 0)


class NightTest(UserTest):
    def green_night_then_red(self, riffle, env=None):
        """Of the example, which is built. It gives the red report."""
        for status in 0, 1:
            for shard in "1/2", "2/2":
                words = ["nightly", "--runs", 100, "--seed", 1, "--jobs", 1, "--shard", shard]
                self.command(riffle, *words, env=env, expect=status)
            report = self.command(riffle, "report", "out/nightly", "--json", expect=status).result
            self.assertTrue(report["complete"])
            verdicts = {target["target"]: target["verdict"] for target in report["targets"]}
            searched = dict.fromkeys(["two-buyers", "tickets", "tickets-faults"], report["verdict"])
            self.assertEqual(verdicts, {"no-buyer": "skipped", **searched})
            if status == 0:
                self.command("patch", "-p1", "--fuzz=0", "-i", "bug.patch")
                self.command("cmake", "--build", "build")
        for finding in report["findings"]:
            self.assertTrue(finding["appeared"])
            self.assertRegex(finding["place"], r"^tickets.c:\d+$")
            self.command("sh", "-c", finding["replay"], env=env, expect=1)


class SmallPackage(NightTest):
    def test_it_is_under_20_mib_and_gives_a_night_with_no_clang_llvm_or_python(self):
        prefix = self.dir / "small"
        self.command("cmake", "--install", BUILD, "--component", "riffle", "--prefix", prefix)
        self.assertLess(int(self.command("du", "-sk", prefix).stdout.split()[0]), 20 * 1024)
        for path in "man/man1/riffle.1", "bash-completion/completions/riffle":
            self.assertIn("riffle", (prefix / "share" / path).read_text())
        self.copy(prefix / "share/doc/riffle/examples/nightly")
        self.assertEqual(len((self.dir / "riffle.plan").read_text().splitlines()), 10)
        self.build(env={"CC": "gcc"})
        for name in "addr2line", "ctest", "env", "sh":
            (prefix / "bin" / name).symlink_to(shutil.which(name))
        self.green_night_then_red(prefix / "bin/riffle", env={"PATH": str(prefix / "bin")})


class Libraries(UserTest):
    def test_gcc_links_them_through_find_package(self):
        self.copy(PROJECTS / "libraries")
        self.build(env={"CC": "gcc"})
        self.assertEqual(self.command("build/main").stdout, "one PENDING\n")

    def test_gcc_links_them_through_pkg_config(self):
        self.need((PREFIX / "lib/libriffle_http.a").exists(), "the HTTP transport")
        flags = self.pkg_config("riffle-stream", "riffle-http")
        source = PROJECTS / "libraries/main.c"
        self.command("gcc", source, "-Wl,--require-defined=rf_http_open", *flags, "-o", "main")
        self.assertEqual(self.command("./main").stdout, "one PENDING\n")


class FetchContent(NightTest):
    def fetch_in_place_of_find_package(self):
        """The repository holds the working tree, committed or not."""
        self.need(shutil.which("git"), "git")
        origin = self.dir / "origin"
        for folder in "cmake", "drivers", "fuzz", "src", "stress":
            shutil.copytree(ROOT / folder, origin / folder)
        shutil.copy(ROOT / "CMakeLists.txt", origin)
        git = ["git", "-C", origin, "-c", "user.name=test", "-c", "user.email=test@localhost"]
        for words in ["init", "-b", "main"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "All"]:
            self.command(*git, *words)
        fetch = f"""include(FetchContent)
            FetchContent_Declare(riffle GIT_REPOSITORY {origin.as_uri()} GIT_TAG main)
            FetchContent_MakeAvailable(riffle)"""
        lists = self.dir / "CMakeLists.txt"
        lists.write_text(lists.read_text().replace("find_package(riffle REQUIRED)", fetch))

    def test_gcc_alone_builds_the_libraries(self):
        self.copy(PROJECTS / "libraries")
        self.fetch_in_place_of_find_package()
        built = self.build("-DCMAKE_BUILD_TYPE=Debug", env={"CC": "gcc", "CXX": "false"})
        self.assertEqual(self.command("build/main").stdout, "one PENDING\n")
        self.assertNotRegex(built.text, "sched|http")

    def test_gcc_alone_builds_the_command_and_it_gives_a_night(self):
        self.copy(EXAMPLES / "nightly")
        with (self.dir / "CMakeLists.txt").open("a") as lists:
            lists.write("find_package(riffle REQUIRED)\nadd_dependencies(tickets riffle::riffle)\n")
        self.fetch_in_place_of_find_package()
        self.build("-DCMAKE_BUILD_TYPE=None", env={"CC": "gcc", "CXX": "false"})
        self.green_night_then_red("build/_deps/riffle-build/bin/riffle")

    def test_it_builds_a_target_and_none_of_ours(self):
        self.copy(EXAMPLES / "test")
        self.fetch_in_place_of_find_package()
        self.command("cmake", "-B", "build", "-DCMAKE_BUILD_TYPE=Debug", "-DRIFFLE_SANITIZERS=none")
        # The command is the same as in any build, and costs more to compile than all the rest.
        planned = self.command("ninja", "-C", "build", "-t", "commands", "all").stdout
        self.assertIn("-o _deps/riffle-build/bin/riffle ", planned)
        self.assertNotRegex(planned, "libexec|unit-|riffle-fetch")
        self.command("cmake", "--build", "build", "--target", "slots-none")
        alone = self.command("build/riffle/slots/slots-none", "-runs=20000", "-seed=1", expect=None)
        self.assertIn("riffle: assertion", alone.text)


class Packages(UserTest):
    def pack(self, generator, pattern, *flags):
        """Without the built-in targets, which take minutes to compress."""
        part = "CPACK_COMPONENTS_ALL=riffle"
        config = BUILD / "CPackConfig.cmake"
        self.command(
            "cpack", "--config", config, "-G", generator, "-D", part, "-B", self.dir, *flags
        )
        (package,) = self.dir.glob(pattern)
        return package

    def test_the_tarball_runs_where_it_is_unpacked(self):
        package = self.pack("TGZ", "riffle-*.tar.gz")  # the same files, compressed sooner
        self.command("tar", "-xf", package)
        top = package.name.removesuffix(".tar.gz")
        with tarfile.open(package) as archive:
            self.assertIn(f"{top}/lib/cmake/riffle/riffleConfig.cmake", archive.getnames())
        self.assertIn("riffle", self.command(f"{top}/bin/riffle", "--version").stdout)

    def test_the_deb_depends_on_what_its_commands_load(self):
        self.need(shutil.which("dpkg-shlibdeps"), "dpkg-dev")
        package = self.pack("DEB", "riffle_*.deb", "-D", "CPACK_DEBIAN_COMPRESSION_TYPE=none")
        depends = self.command("dpkg-deb", "--field", package, "Depends").stdout
        for needed in "libc6", "libjansson4", "libcurl4", "liblz4-1", "binutils":
            self.assertIn(needed, depends)
        pulled_in = self.command("dpkg-deb", "--field", package, "Depends", "Recommends").stdout
        self.assertNotRegex(pulled_in, "clang|llvm-|python")
        contents = self.command("dpkg-deb", "--contents", package).stdout
        self.assertRegex(contents, r"-rwxr-xr-x root/root .* \./usr/bin/riffle\n")
