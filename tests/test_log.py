import sys

from ltbias_gui import __main__, log


def test_a_fault_is_logged_by_place_and_type_without_its_text(home, monkeypatch, capsys):
    secret = "sk-" + "12345"

    def fail(arguments):
        raise RuntimeError from KeyError(secret)

    monkeypatch.setattr("ltbias_gui.cli.main.run", fail)
    monkeypatch.setattr(sys, "argv", ["ltbias", "list"])
    assert __main__.main() == 1
    assert capsys.readouterr().err == log.fault_message(home) + "\n"
    written = log.path(home).read_text()
    assert "KeyError" in written and "in fail" in written and secret not in written


def test_the_log_is_bounded(home):
    log.start(home)
    for _ in range(40):
        log.warn("x" * 100_000)
    assert (
        1_000_000 < sum(file.stat().st_size for file in home.data.glob("errors.log*")) < 1_600_000
    )
