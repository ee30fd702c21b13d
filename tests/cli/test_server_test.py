import pytest

from ltbias_gui.vocab import Vocabularies
from tests.live import llama_server  # noqa: F401
from tests.servers.standin import StandIn


@pytest.mark.parametrize(("options", "applied"), [({}, True), ({"ignores_bias": True}, False)])
def test_the_live_test(cli, home, options, applied):
    with StandIn(Vocabularies(home).load("smollm2"), **options) as server:
        result = cli(
            f"test list.txt --model smollm2 --json --server {server.url}", status=int(not applied)
        )
        assert cli(f"identify {server.url} --json")["family"] == "smollm2"
    assert (result["tokenizer_matches"], result["bias_applied"]) == (True, applied)


def test_the_live_test_on_a_real_server(cli, llama_server):  # noqa: F811
    test = f"test list.txt --bias -100 --json --server {llama_server} --model"
    right, wrong = cli(test, "smollm2"), cli(test, "llama3", status=1)
    assert (right["tokenizer_matches"], right["bias_applied"]) == (True, True)
    assert wrong["tokenizer_matches"] is False
    found = cli(f"identify {llama_server} --json")
    assert (found["family"], found["confidence"]) == ("smollm2", "exact")


def test_a_profile_for_another_server_fails_but_a_bare_list_fits_any(cli, home, tmp_path):
    (tmp_path / "phrases.txt").write_text("barely above a whisper\n")
    cli("new Noir --model smollm2 --bias -100 --add", "barely above a whisper")
    with StandIn(Vocabularies(home).load("smollm2"), "llamacpp") as server:
        result = cli(f"test Noir --json --server {server.url}", status=1)
    assert result["string_bans_applied"] is False
    with StandIn(Vocabularies(home).load("smollm2"), "koboldcpp") as server:
        result = cli(f"test phrases.txt --bias -100 --json --server {server.url}")
    assert result["string_bans_applied"] is True


def test_a_profile_for_openrouter_asks_as_its_export_does_at_any_address(cli, home):
    cli("new Noir --model smollm2 --to openrouter --add whisper")
    with StandIn(Vocabularies(home).load("smollm2"), "generic") as server:
        cli(f"test Noir --compare --json --server {server.url}")
    biased = [body for _, body, _ in server.requests if body and "logit_bias" in body]
    assert len(biased) > 8
    assert all(body["provider"] == {"require_parameters": True} for body in biased)


def test_a_failed_dial_keeps_the_diagnosis_and_the_comparison(cli, home):
    cli("new Noir --model smollm2 --to llamacpp --bias -100 --add whisper")
    with StandIn(Vocabularies(home).load("smollm2"), logprobs=False) as server:
        result = cli(f"test Noir --compare --dial Her --json --server {server.url}", status=1)
    assert result["bias_applied"] is True
    assert len(result["comparison"]["pairs"]) == 8
    assert "next_tokens" not in result


def test_no_comparison_is_paid_for_while_the_relay_may_not_rewind(cli, home, monkeypatch):
    monkeypatch.setattr("ltbias_gui.servers.cost.may_cost_money", lambda url: True)
    cli("new Noir --model smollm2 --to relay --add whisper")
    with StandIn(Vocabularies(home).load("smollm2")) as server:
        result = cli(f"test Noir --compare --json --server {server.url}", status=1)
    assert result["bias_applied"] is True
    assert "comparison" not in result
    assert server.replies <= 10


def test_compare_through_the_relay_on_a_real_server(cli, llama_server):  # noqa: F811
    cli("new Noir --model smollm2 --to relay --bias -100 --add", "of the")
    prompt = "Finish this: The Lord of the Rings is one of the"
    result = cli(f"test Noir --compare --json --server {llama_server} --prompt", prompt)
    comparison = result["comparison"]
    assert "applied by the relay" in comparison["verdict"]
    assert comparison["before"]["cliches"] > comparison["after"]["cliches"] == 0
    assert comparison["after"]["words"]
