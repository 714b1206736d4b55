"""`make install` and the Debian package, each used from outside the checkout."""

import os
import pty
import re
import select
import subprocess
import time

import pytest
from support import BUILD, ROOT, tacit

COMMANDS = re.findall(r"^  (\w+) +[A-Z]", tacit("--help").out, re.MULTILINE)


def run(*words, status=0, cwd=None, **variables):
    words = [str(word) for word in words]
    environment = {**os.environ, "MAKEFLAGS": "", **{name: str(value) for name, value in variables.items()}}
    done = subprocess.run(words, cwd=cwd, env=environment, capture_output=True, text=True, check=False)
    assert done.returncode == status, done.stderr
    return done


def make(*words, **settings):
    # `-o all` takes the build as it is.
    return run("make", "-s", "-C", ROOT, f"BUILD={BUILD}", "-o", "all", *words, **settings)


def files_under(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if not path.is_dir())


def flags_of(command):
    return set(re.findall(r"^  (?:-\w, )?(--[\w-]+)", tacit(command, "--help").out, re.MULTILINE))


@pytest.fixture(scope="module")
def package():
    return make("deb").stdout.split("apt-get install ")[-1].strip()


@pytest.fixture(scope="module", params=["installed", "unpacked"])
def prefix(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    if request.param == "unpacked":
        run("dpkg-deb", "--extract", request.getfixturevalue("package"), folder)
        return folder / "usr"
    make("install", f"PREFIX={folder}/first place")
    return (folder / "first place").rename(folder / "moved")


def test_the_command_learns_and_reports(prefix, tmp_path):
    script = "tacit simulate | tacit learn - --db d.db && tacit report --db d.db -o d.html"
    assert "35123401\tQX-200\t" in run("/bin/sh", "-c", script, cwd=tmp_path, PATH=prefix / "bin").stdout
    assert "QX-200" in (tmp_path / "d.html").read_text()


def test_the_examples_link_through_pkg_config(prefix, tmp_path):
    flags = run(
        "pkg-config", "--cflags", "--libs", "tacit", PKG_CONFIG_LIBDIR=prefix / "lib/pkgconfig"
    ).stdout
    for source in (prefix / "share/doc/tacit/examples").glob("*.c"):
        run("cc", "-Wall", "-Werror", source, *flags.split(), "-lm", "-o", tmp_path / source.stem)
    (tmp_path / "day.tsv").write_bytes(tacit("simulate").bytes)
    done = run(
        "./learn_and_report", "d.db", "d.html", "day.tsv", cwd=tmp_path, LD_LIBRARY_PATH=prefix / "lib"
    )
    assert "35123401\tQX-200\n" in done.stdout
    assert "<svg" in (tmp_path / "d.html").read_text()


def test_lookups_link_without_libpcap_and_librdkafka(prefix, tmp_path):
    flags = run(
        "pkg-config", "--cflags", "--libs", "tacit-lookup", PKG_CONFIG_LIBDIR=prefix / "lib/pkgconfig"
    )
    run(
        "cc", prefix / "share/doc/tacit/examples/look_up.c", *flags.stdout.split(), "-o", tmp_path / "look_up"
    )
    tacit("learn", "-", "--db", tmp_path / "d.db", stdin=tacit("simulate").bytes)
    script = "./look_up d.db 351234011234564 35999999 && ldd look_up"
    printed = run("/bin/sh", "-c", script, cwd=tmp_path, LD_LIBRARY_PATH=prefix / "lib").stdout
    assert printed.startswith("35123401\tQorex QX-200\nunknown\n")
    assert "libsqlite3" in printed and not re.search("pcap|rdkafka|microhttpd", printed)


def test_the_engine_drivers_find_their_modules_and_the_command(prefix, tmp_path):
    drivers = prefix / "share/tacit/engines"
    for source in [ROOT / "engines/tacit-spark.py", *(ROOT / "engines/tacit_engines").glob("*.*")]:
        assert (drivers / source.relative_to(ROOT / "engines")).read_bytes() == source.read_bytes()
    # It reads these flags from the command, which is not on PATH.
    assert "--candidates" in run(prefix / "bin/tacit-hadoop", "learn", "--help", cwd=tmp_path).stdout


def test_each_header_stands_alone_in_c_and_cpp(prefix):
    headers = list((prefix / "include/tacit").iterdir())
    for language in (["cc", "-std=c99", "-xc"], ["c++", "-xc++"]):
        run(*language, "-pedantic", "-Werror", "-fsyntax-only", f"-I{prefix}/include", *headers)
    whole = (prefix / "include/tacit/tacit.h").read_text()
    assert [each.name for each in headers if f"<tacit/{each.name}>" not in whole] == ["tacit.h"]


def test_the_library_exports_its_api_and_nothing_else(prefix):
    text = "".join(header.read_text() for header in (prefix / "include/tacit").iterdir())
    declared = set(re.findall(r"^TACIT_API [^(;]*?(\w+)\(", text, re.MULTILINE))
    symbols = run("nm", "--dynamic", "--defined-only", "--just-symbols", prefix / "lib/libtacit.so").stdout
    assert "tacit_learn" in declared and set(symbols.split()) == declared
    assert "[libtacit.so.0]" in run("readelf", "--dynamic", prefix / "lib/libtacit.so.0").stdout


def test_every_command_has_a_manual_page_with_its_flags_and_examples(prefix):
    def manual(name):
        done = run("man", "--warnings", name, MANPATH=prefix / "share/man", MANWIDTH=300, LC_ALL="C.UTF-8")
        assert done.stderr == ""
        return done.stdout

    overview = manual("tacit")
    assert "learn" in COMMANDS
    for command in COMMANDS:
        page = manual(f"tacit-{command}")
        assert f"tacit-{command}(1)" in overview
        listed = re.findall(r"^ {7}(?:-\w, )?(--[\w-]+)", page.split("\nOPTIONS\n")[1], re.MULTILINE)
        assert set(listed) == flags_of(command) - {"--help"}
        for example in tacit(command, "--help").out.split("Examples:\n")[1].splitlines():
            assert example.strip() in page


class Shell:
    """An interactive shell, in which Tab is really pressed."""

    def __init__(self, words, setup, folder):
        self.terminal, theirs = pty.openpty()
        streams = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
        environment = {"PATH": os.environ["PATH"], "HOME": str(folder), "TERM": "dumb"}
        self.process = subprocess.Popen(["setsid", "-c", *words], cwd=folder, env=environment, **streams)
        os.close(theirs)
        self.type(f'{setup}; tacit() {{ echo "<<$*>>"; }}; tacit ready')

    def type(self, keys):
        """Returns the arguments that the line came to."""
        os.write(self.terminal, f"{keys}\n".encode())
        shown, deadline = "", time.monotonic() + 60
        while not (found := re.search(r"<<([^$<>]*)>>", shown)):
            assert select.select([self.terminal], [], [], max(deadline - time.monotonic(), 0))[0], shown
            shown += os.read(self.terminal, 65536).decode(errors="replace")
        return found[1]

    def close(self):
        self.process.kill()
        self.process.wait()
        os.close(self.terminal)


@pytest.mark.parametrize("name", ["bash", "zsh"])
def test_tab_completes_commands_flags_and_values(prefix, tmp_path, name):
    (tmp_path / "devices one.db").touch()
    if name == "bash":
        shell = Shell(["bash", "--norc"], f". {prefix}/share/bash-completion/completions/tacit", tmp_path)
    else:
        shell = Shell(
            ["zsh", "-f"], f"fpath=({prefix}/share/zsh/* $fpath); autoload compinit; compinit -uD", tmp_path
        )
    try:
        assert shell.type("tacit lea\t--stri\tdev\t") == "learn --strict devices one.db"
        assert shell.type("tacit learn --method j\t--output=c\t") == "learn --method jaccard --output=csv"
        assert shell.type("tacit report --db=dev\t-o dev\t") == "report --db=devices one.db -o devices one.db"
        assert shell.type("tacit learn --threads dev\t") == "learn --threads dev"
        assert shell.type("tacit report --meth\t") == "report --meth"
        assert shell.type("tacit help expl\t") == "help explain"
        for command in COMMANDS:
            assert shell.type(f"tacit {command} --qui\t") == f"{command} --quiet"
    finally:
        shell.close()


def test_uninstall_removes_what_was_staged_and_nothing_else(tmp_path):
    (tmp_path / "opt/x/bin").mkdir(parents=True)
    (tmp_path / "opt/x/bin/other").touch()
    where = [f"DESTDIR={tmp_path}", "PREFIX=/opt/x"]
    make("install", *where)
    assert "opt/x/bin/tacit" in files_under(tmp_path)
    make("install", "PREFIX=~/elsewhere", HOME=tmp_path / "home")
    run(tmp_path / "opt/x/bin/tacit-hadoop", "--help", PYTHONDONTWRITEBYTECODE="")
    make("uninstall", *where)
    assert files_under(tmp_path / "opt") == ["x/bin/other"]
    assert not list((tmp_path / "opt").rglob("*tacit*"))
    assert (tmp_path / "home/elsewhere/bin/tacit").exists()
    assert "not installed" in make("uninstall", *where, status=2).stderr


def test_the_package_names_its_libraries_and_belongs_to_root(package):
    depends = run("dpkg-deb", "--field", package, "Depends").stdout
    assert "libsqlite3-0" in depends and "-dev" not in depends
    assert run("dpkg-deb", "--field", package, "Version").stdout.split() == tacit("--version").out.split()[1:]
    for line in run("dpkg-deb", "--contents", package).stdout.splitlines():
        assert re.match(r"(drwxr-xr-x|-rwxr-xr-x|-rw-r--r--|lrwxrwxrwx) root/root .* \./usr/", line)
