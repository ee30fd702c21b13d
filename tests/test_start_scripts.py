"""start.sh and test.sh, on a copy in a folder with a space, with a stand-in for pip."""

import importlib.util
import io
import json
import os
import shutil
import subprocess
import sysconfig
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
PIP = """
import os, sys
if "install" in sys.argv:
    print("pip installs", *sys.argv)
    sys.exit("OFFLINE" in os.environ)
"""
APP = "import json, os, sys; print(json.dumps([os.getcwd(), sys.argv[1:]])); sys.exit(3)"

pytestmark = pytest.mark.skipif(os.name == "nt", reason="runs the shell scripts")


@pytest.fixture
def copy(tmp_path):
    root = tmp_path / "my apps" / "ltbias"
    (root / "packaging").mkdir(parents=True)
    for name in "start.sh", "test.sh", "packaging/launch.sh", "packaging/bootstrap.py":
        shutil.copy(ROOT / name, root / name)
    (root / "pyproject.toml").write_text("")
    (root / "packaging/constraints.txt").write_text("")
    venv.create(root / ".venv", symlinks=True)
    (root / ".venv/.ltbias-qt").touch()  # leave this system's packages alone
    modules = Path(sysconfig.get_path("purelib", "venv", {"base": root / ".venv"}))
    for name, code in ("pip", PIP), ("ltbias_gui", APP), ("pytest", APP):
        (modules / f"{name}.py").write_text(code)
    return root


@pytest.fixture
def bootstrap():
    spec = importlib.util.spec_from_file_location("bootstrap", ROOT / "packaging/bootstrap.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def run(script, *arguments, cwd=None, **variables):
    env = os.environ | {"PYTHONPATH": ""} | variables
    return subprocess.run([script, *arguments], cwd=cwd, env=env, capture_output=True, text=True)


def installs(script, **variables):
    return "pip installs" in run(script, "list", **variables).stderr


def test_a_command_keeps_its_arguments_folder_output_and_status(copy, tmp_path):
    (tmp_path / "json.py").write_text("raise SystemExit('the wrong module')")
    (tmp_path / "link").symlink_to(copy / "start.sh")
    done = run(tmp_path / "link", "export", "a b", "$x *", "", cwd=tmp_path)
    assert json.loads(done.stdout) == [str(tmp_path), ["export", "a b", "$x *", ""]]
    assert done.returncode == 3


def test_it_installs_only_when_something_changed(copy):
    start, test = copy / "start.sh", copy / "test.sh"
    assert [installs(script) for script in (start, start, test, test, start)] == [1, 0, 1, 0, 0]
    for name in "pyproject.toml", "packaging/constraints.txt":
        (copy / name).write_text("# changed")
        assert str(copy / "packaging/constraints.txt") in run(start, "list").stderr
    moved = copy.rename(copy.with_name("moved"))
    assert installs(moved / "start.sh")


def test_the_tests_run_in_parallel(copy):
    assert json.loads(run(copy / "test.sh", "-x").stdout)[1] == ["--numprocesses=auto", "-x"]


@pytest.mark.parametrize(
    ("system", "version", "advice"),
    [("win-arm64", (3, 13), "the x64 Python"), ("win-amd64", (3, 99), "Python 3.15")],
)
def test_a_python_without_wheels_is_told_which_to_install(
    bootstrap, monkeypatch, tmp_path, capsys, system, version, advice
):
    monkeypatch.setattr(bootstrap, "VENV", tmp_path / "venv")
    monkeypatch.setattr(bootstrap, "succeeds", lambda *command, quiet=False: False)
    with monkeypatch.context() as pretending:
        pretending.setattr("sysconfig.get_platform", lambda: system)
        pretending.setattr("sys.version_info", version)
        assert bootstrap.main("start", "list") == 1
    said = capsys.readouterr().err
    assert f"Install {advice} from" in said
    assert "Installing" not in said


def test_beside_a_python_that_is_too_new_an_older_one_is_used(bootstrap, monkeypatch):
    monkeypatch.setattr(bootstrap, "objection", lambda: "Too new.")
    monkeypatch.setattr(bootstrap, "succeeds", lambda name, *_, quiet: name == "python3.12")
    assert bootstrap.fitting_python() == ["python3.12"]


def test_nothing_is_compiled(copy):
    assert "--only-binary=:all:" in run(copy / "start.sh", "list").stderr


def test_an_install_that_broke_off_is_done_again(copy):
    done = run(copy / "start.sh", "list", OFFLINE="1")
    assert (done.returncode, done.stdout) == (1, "")
    assert "Check your internet connection" in done.stderr
    assert installs(copy / "start.sh")


@pytest.mark.parametrize(
    ("apt", "user", "answer", "runs"),
    [(True, 0, "", "env"), (True, 1, "y\n", "sudo"), (True, 1, "\n", None), (False, 0, "", None)],
)
def test_system_packages_need_consent_unless_root(
    bootstrap, monkeypatch, capsys, apt, user, answer, runs
):
    commands = []
    terminal = io.StringIO(answer)
    terminal.isatty = lambda: True
    monkeypatch.setattr(bootstrap, "succeeds", lambda *command: commands.append(command))
    monkeypatch.setattr("shutil.which", lambda name: apt)
    monkeypatch.setattr("os.geteuid", lambda: user)
    monkeypatch.setattr("sys.stdin", terminal)
    bootstrap.install_system_packages({"libEGL.so.1": "libegl1"})
    assert "libEGL.so.1" in capsys.readouterr().err
    assert [(c[0], c[-1]) for c in commands[-1:]] == ([(runs, "libegl1")] if runs else [])
