import keyring
import keyring.backend
import keyring.backends.fail
import keyring.backends.null
import keyring.core
import pytest

from ltbias_gui.errors import LtbiasError
from ltbias_gui.servers.keys import load_key, save_key


class InMemory(keyring.backend.KeyringBackend):
    priority = 0

    def __init__(self):
        self.saved = {}

    def get_password(self, *account):
        return self.saved.get(account)

    def set_password(self, service, name, password):
        self.saved[service, name] = password

    def delete_password(self, *account):
        del self.saved[account]


@pytest.fixture(autouse=True)
def no_real_keys(monkeypatch):
    monkeypatch.delenv("LTBIAS_API_KEY", raising=False)
    monkeypatch.setattr(keyring.core, "_keyring_backend", InMemory())


def test_a_key_belongs_to_one_server_however_its_address_is_typed():
    save_key("localhost:5001/v1", " secret\n")
    assert load_key("http://localhost:5001/") == "secret"
    assert load_key("localhost:5002") == load_key("not an address") == ""
    save_key("localhost:5001", "")
    save_key("localhost:5001", "")
    assert load_key("localhost:5001") == ""


def test_the_environment_outranks_the_keyring(monkeypatch):
    save_key("localhost:5001", "stored")
    monkeypatch.setenv("LTBIAS_API_KEY", "given")
    assert load_key("localhost:5001") == "given"


@pytest.mark.parametrize("backend", [keyring.backends.fail, keyring.backends.null])
def test_without_a_keyring_only_saving_fails(backend):
    keyring.set_keyring(backend.Keyring())
    with pytest.raises(LtbiasError, match="LTBIAS_API_KEY") as failure:
        save_key("localhost:5001", "secret")
    assert "secret" not in str(failure.value)
    save_key("localhost:5001", "")
    assert load_key("localhost:5001") == ""
