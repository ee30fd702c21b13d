import pytest

from ltbias_gui.errors import LtbiasError
from ltbias_gui.servers.address import parse_address
from ltbias_gui.servers.cost import may_cost_money
from ltbias_gui.servers.server import connect
from ltbias_gui.vocab import Vocabularies
from tests.servers.standin import KINDS, TOKENIZE, StandIn

TEXTS = ("smirk", " smirk", "smirk ухмылка", "\n\nShe", "  two", "", " ", "…—😏")


@pytest.mark.parametrize(
    ("typed", "origin", "api"),
    [
        ("localhost:5001", "http://localhost:5001", "/v1"),
        (" http://127.0.0.1:8080/v1/ ", "http://127.0.0.1:8080", "/v1"),
        ("5001", "http://127.0.0.1:5001", "/v1"),
        ("0.0.0.0:8000", "http://127.0.0.1:8000", "/v1"),
        ("[::1]:8080/#", "http://[::1]:8080", "/v1"),
        ("HTTP://Gaming-PC:80/v1/chat/completions", "http://gaming-pc", "/v1"),
        ("models.example/api/v1?key=secret", "https://models.example", "/api/v1"),
        ("models.example:443", "https://models.example", "/v1"),
        ("bücher.example/ü", "https://xn--bcher-kva.example", "/%C3%BC/v1"),
    ],
)
def test_addresses_as_people_type_them(typed, origin, api):
    address = parse_address(typed)
    assert (address.origin, address.api_paths[0]) == (origin, api)


@pytest.mark.parametrize(
    "typed",
    ["", "file:///secret", "ftp://secret", "my secret", "a:secret", "me:secret@pc", "[", "a..b"],
)
def test_what_is_no_address_is_refused_without_being_quoted(typed):
    with pytest.raises(LtbiasError) as refusal:
        parse_address(typed)
    assert "secret" not in str(refusal.value)


def test_only_addresses_outside_the_private_network_may_cost_money():
    free = ("localhost:1", "192.168.1.4:5001", "100.100.1.2", "[::1]", "pc.local", "den", "")
    assert not any(map(may_cost_money, free))
    assert all(map(may_cost_money, ("api.example", "https://localhost.example/v1")))


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_is_recognised(vocabulary, kind):
    with StandIn(vocabulary, kind) as standin:
        server = connect(standin.url)
        assert (server.backend.id, server.model) == (kind, "stand-in-7b")
        assert server.can_tokenize == (kind in TOKENIZE)
        assert standin.replies == 0


@pytest.mark.parametrize("ending", ["/", "/v1", "/api", "/api/v1", "/v1/chat/completions"])
def test_the_api_is_found_from_any_usual_ending(vocabulary, ending):
    with StandIn(vocabulary, "koboldcpp") as standin:
        server = connect(standin.url.removeprefix("http://") + ending)
        assert server.tokenize(" smirk") == vocabulary.encode(" smirk")


@pytest.mark.parametrize("kind", TOKENIZE)
@pytest.mark.parametrize(("family", "dummy_space"), [("smollm2", False), ("mistral-v1", True)])
def test_text_is_tokenized_as_a_continuation(load, home, kind, family, dummy_space):
    vocabulary = load(family)
    with StandIn(vocabulary, kind, dummy_space=dummy_space) as standin:
        server = connect(standin.url)
        assert list(map(server.tokenize, TEXTS)) == vocabulary.encode_many(TEXTS)
        assert Vocabularies(home).identify_by_probe(server.tokenize).family == family


def test_a_gateway_may_lack_the_tokenize_route(vocabulary):
    with StandIn(vocabulary, missing=("/tokenize",)) as standin:
        assert not connect(standin.url).can_tokenize
    with StandIn(vocabulary, "ollama") as standin, pytest.raises(LtbiasError, match="no route"):
        connect(standin.url).tokenize("smirk")


def test_the_loaded_model_outranks_the_list_and_the_typed_name(vocabulary):
    with StandIn(vocabulary, "tabby", other_models=("on-disk",)) as standin:
        assert connect(standin.url, model="on-disk").model == "stand-in-7b"


def test_one_of_many_models_is_never_guessed(vocabulary):
    with StandIn(vocabulary, "generic", other_models=("costly",)) as standin:
        assert connect(standin.url, likely_model="Stand-In-7B").model == "stand-in-7b"
        with pytest.raises(LtbiasError, match="2 models, such as costly"):
            connect(standin.url, likely_model="other").write("Hi", 1, chat=True, temperature=1)
        assert standin.replies == 0


def test_an_api_without_a_model_list_needs_the_name(vocabulary):
    with StandIn(vocabulary, "generic", missing=("/v1/models",)) as standin:
        with pytest.raises(LtbiasError, match="no list of models"):
            connect(standin.url)
        assert connect(standin.url, model="x").write("Hi", 1, chat=True, temperature=1).text
