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
