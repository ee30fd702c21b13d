"""The link's files, without a browser."""

import json
import shutil
import subprocess
from dataclasses import replace

import pytest

from ltbias_gui.cli.main import run
from ltbias_gui.errors import LtbiasError
from ltbias_gui.library.delivery import link_inbox, link_keeper, linking
from ltbias_gui.library.delivery.link_keeper import LinkUpkeep
from ltbias_gui.library.profiles import profiles
from ltbias_gui.link import handover, installation, names
from ltbias_gui.link.folder import read_setup
from ltbias_gui.profile import BAN, Entry, LastExport, Profile
from ltbias_gui.vocab import known_names, name_key
from tests.link.conftest import linked_data, make_install, planned, text_settings
from tests.vocab.test_names import NAMES

ENTRIES = (Entry("smirk", BAN), Entry("barely above a whisper", BAN))
SMIRK = 86124


@pytest.fixture
def tavern(tmp_path):
    return tmp_path / "SillyTavern"


@pytest.fixture
def user(tavern):
    return make_install(tavern, text_settings("llamacpp", "http://me:hunter2@127.0.0.1:8080"))


def create(workspace, name="Noir", model="llama3", **fields):
    return profiles.create(workspace.library, Profile(name, model, **{"entries": ENTRIES} | fields))


def tree(root):
    return {path: path.is_file() and path.read_bytes() for path in root.rglob("*")}


def test_each_connection_gets_the_plan_of_its_destination(workspace, tavern, user):
    profile = create(workspace)
    linking.link(workspace, tavern)
    for connection, destination in {
        "text/koboldcpp": "sillytavern-text/koboldcpp",
        "text/llamacpp": "sillytavern-text/llamacpp",
        "chat/openai": "sillytavern-chat/openai",
        "chat/custom": "sillytavern-chat",
    }.items():
        plan = workspace.plan(replace(profile, destination=destination))
        sent = planned(user, connection)
        assert (dict(sent["ids"]), sent["strings"]) == (plan.biases, list(plan.strings))
    assert planned(user, "text/koboldcpp")["strings"]
    (linked,) = linked_data(user)["profiles"]
    assert {"text/ollama", "chat/claude", "chat/deepseek"}.isdisjoint(linked["planFor"])
    assert "barely above a whisper" in linked["prompt"][0][1]


def test_removing_leaves_the_folder_as_it_was(workspace, tavern, user):
    create(workspace)
    before = tree(tavern)
    for path in (tavern, tavern / "data", user):
        linking.link(workspace, path)
        assert before.items() < tree(tavern).items()
    linking.unlink(workspace.library, tavern)
    assert tree(tavern) == before
    assert linking.refresh(workspace) == []
    with pytest.raises(LtbiasError, match="not linked"):
        linking.unlink(workspace.library, tavern)


def test_commands_keep_it_current(tavern, user, capsys):
    assert run(["new", "Noir", "--model", "llama3"]) == 0
    assert run(["link", str(tavern)]) == 0
    assert run(["edit", "Noir", "--add", "smirk", "--bias", "-7"]) == 0
    assert [SMIRK, -7] in planned(user)["ids"]
    assert run(["copy", "Noir", "--model", "qwen2", "--linked"]) == 0
    assert any([85024, -7] in planned(user, place=place)["ids"] for place in (0, 1))
    assert run(["delete", "Noir"]) == 0
    assert len(linked_data(user)["profiles"]) == 1
    capsys.readouterr()
    assert run(["link", str(tavern), "--remove", "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == {"removed": str(user)}


def test_a_failure_is_said_and_loses_no_edit(workspace, tavern, user, capsys):
    key = create(workspace).key
    linking.link(workspace, tavern)
    shutil.rmtree(tavern)
    assert run(["edit", "Noir", "--add", "ozone"]) == 0
    assert "link is not up to date" in capsys.readouterr().err
    assert workspace.library.profiles.get(key).entries[-1].text == "ozone"
    assert not tavern.exists()
    assert run(["link"]) == 1
    assert run(["link", str(tavern), "--remove"]) == 0


def test_only_what_changed_is_planned_again(workspace, tavern, user):
    noir, _ = create(workspace), create(workspace, "Other")
    linking.link(workspace, tavern)
    steps = []
    workspace.progress = lambda _, step: steps.append(step)
    profiles.save(workspace.library, noir, replace(noir, entries=ENTRIES[:1]))
    linking.refresh(workspace)
    assert steps == ["Planning “Noir”"]


def test_an_included_profile_is_followed_and_missed(workspace, tavern, user):
    base = create(workspace, "Base")
    noir = create(workspace, entries=(), includes=(base.key,))
    assert linking.link(workspace, tavern).profiles == ["Noir", "Base"]
    assert linking.link(workspace, tavern, [noir]).profiles == ["Noir"]
    assert [SMIRK, -100] in planned(user)["ids"]
    profiles.delete(workspace.library, base)
    (report,) = linking.refresh(workspace)
    assert planned(user)["ids"] == []
    assert report.warnings == linked_data(user)["profiles"][0]["warnings"]
    assert "“Base”, which is missing" in report.warnings[0]


def test_a_damaged_profile_keeps_its_last_plan(workspace, tavern, user):
    create(workspace)
    linking.link(workspace, tavern)
    (file,) = workspace.library.profiles.folder.glob("*.json")
    file.write_text("{")
    assert "last good version" in linking.refresh(workspace)[0].warnings[0]
    assert [SMIRK, -100] in planned(user)["ids"]


def test_damaged_files_are_written_again(workspace, tavern, user):
    create(workspace)
    linking.link(workspace, tavern)
    sound = tree(user)
    for name in (installation.DATA_FILE, installation.EXTENSION / "index.js"):
        (user / name).write_bytes(b"\xff{")
    linking.refresh(workspace)
    assert tree(user) == sound


def test_a_profile_without_a_tokenizer_has_its_strings(workspace, tavern, user):
    create(workspace, model="my-own-merge")
    linking.link(workspace, tavern)
    sent = planned(user, "text/tabby")
    assert (sent["ids"], "barely above a whisper" in sent["strings"]) == ([], True)


def test_folders_that_cannot_be_linked(workspace, tmp_path, tavern, user):
    (tmp_path / "empty").mkdir()
    (user / "user").touch()
    before = tree(tavern)
    for path, words in (
        (tmp_path / "gone", "not a folder"),
        (tmp_path / "empty", "no SillyTavern data"),
        (tavern, "Can't write"),
    ):
        with pytest.raises(LtbiasError, match=words):
            linking.link(workspace, path)
    assert (linking.links(workspace.library), tree(tavern)) == ({}, before)
    shutil.copytree(user.rename(user.with_name("ann")), user.with_name("bo"))
    with pytest.raises(LtbiasError, match="several users"):
        linking.link(workspace, tavern)


def test_an_address_with_a_password_is_not_kept(workspace, tavern, user, home):
    linking.link(workspace, tavern)
    assert "hunter2" not in (home.data / "settings.json").read_text()


@pytest.mark.parametrize(
    ("settings", "connection", "address", "model"),
    [
        (
            text_settings("koboldcpp", "http://127.0.0.1:1"),
            "text/koboldcpp",
            "http://127.0.0.1:1",
            "Last",
        ),
        (
            {
                "main_api": "openai",
                "oai_settings": {"chat_completion_source": "openrouter", "openrouter_model": "a/b"},
            },
            "chat/openrouter",
            "",
            "a/b",
        ),
        ({"main_api": "novel"}, "", "", "Last"),
        ({"main_api": 3, "oai_settings": []}, "", "", "Last"),
    ],
)
def test_what_the_folder_says(tavern, settings, connection, address, model):
    setup = read_setup(make_install(tavern, settings, "Last", ["Mira Vale"]))
    assert setup[1:4] == (connection, address, model)
    assert setup.cast == ("Mira Vale",)


@pytest.mark.parametrize(("api", "model"), [("llamacpp", "Last"), ("claude", "")])
def test_only_the_connected_apis_replies_name_the_model(tavern, api, model):
    user = make_install(tavern, text_settings("llamacpp", ""), "Last", api=api)
    assert read_setup(user).model == model


def test_of_two_profiles_for_one_model_the_one_edited_last_is_used(workspace, tavern, user):
    library = workspace.library
    first, second = create(workspace, "A"), create(workspace, "B")
    create(workspace, "C", characters=("Mira",))
    linking.link(workspace, tavern)

    def used():
        stored = library.profiles.listing().profiles
        in_file = [name for name in linking.refresh(workspace)[0].profiles if name != "C"]
        names = [linking.used_for(library, profile, stored).name for profile in stored]
        assert names == [in_file[0], in_file[0], "C"]
        return in_file[0]

    assert used() == "B"
    profiles.save(library, first, replace(first, entries=ENTRIES[:1]))
    assert used() == "A"
    export = LastExport("logit-bias", "", "", "", "2026-01-01T00:00:00")
    profiles.save(library, second, replace(second, last_export=export))
    assert used() == "A"
    file = library.profiles.path(second.key)
    file.write_text(file.read_text().replace("smirk", "glint"))
    assert used() == "B"


def test_without_a_window_a_hand_edit_and_a_ban_reach_the_link(workspace, tavern, user):
    key = create(workspace, entries=(Entry("ozone", -3),)).key
    linking.link(workspace, tavern)
    upkeep, file = LinkUpkeep(workspace), workspace.library.profiles.path(key)
    assert upkeep.look() == []
    file.write_text(file.read_text().replace("ozone", "smirk"))
    assert upkeep.look() == []
    assert [SMIRK, -3] in planned(user)["ids"]
    for number, text in enumerate(("*Smirk*", "well, well, well", "x" * 501)):
        ban = json.dumps({"profile": key, "text": text})
        (user / f"user/files/ltbias-ban-{number}.json").write_text(ban)
    assert ["not banned" in said for said in upkeep.look()] == [False, False, True]
    assert [SMIRK, -100] in planned(user)["ids"]
    entries = workspace.library.profiles.get(key).entries
    assert [entry.text for entry in entries] == ["smirk", "well, well, well"]
    assert [ban.text for ban in handover.bans(user).values()] == ["x" * 501]


def test_a_ban_that_cannot_be_stored_goes_on_waiting(workspace, tavern, user):
    key = create(workspace).key
    linking.link(workspace, tavern)
    (user / "user/files/ltbias-ban-1.json").write_text(json.dumps({"profile": key, "text": "hm"}))
    assert link_inbox.take_bans(workspace.library, lambda *_: False) == []
    linking.refresh(workspace)
    assert len(link_inbox.take_bans(workspace.library)) == 1


def test_a_failed_write_is_told_and_tried_again(workspace, tavern, user, monkeypatch):
    monkeypatch.setattr(link_keeper, "_RETRY_SECONDS", 0)
    linking.link(workspace, tavern)
    upkeep, file = LinkUpkeep(workspace), user / installation.DATA_FILE
    file.unlink()
    file.mkdir()
    create(workspace)
    assert "not up to date" in upkeep.look()[0]
    assert upkeep.look() == []
    file.rmdir()
    assert upkeep.look() == ["SillyTavern's link is up to date again."]
    assert [SMIRK, -100] in planned(user)["ids"]


def test_a_link_of_the_last_release_is_upgraded(workspace, tavern, user):
    create(workspace)
    linking.link(workspace, tavern)
    current = tree(user)
    shutil.rmtree(user / installation.EXTENSION)
    (user / installation.EXTENSION).mkdir()
    for name in ("index.js", "manifest.json", "names.js", "panel.js", "request.js"):
        (user / installation.EXTENSION / name).write_text("old")
    (user / installation.DATA_FILE).write_text('{"format": 1, "profiles": [], "relayPorts": []}')
    assert run(["link"]) == 0
    assert tree(user) == current


def test_the_relay_is_told_the_saved_addresses(workspace, tavern):
    settings = text_settings("llamacpp", " http://a:1 ") | {
        "oai_settings": {"custom_url": "http://b:2/v1"},
        "extension_settings": {"connectionManager": {"profiles": [{"api-url": "http://c:3"}, 4]}},
    }
    make_install(tavern, settings)
    linking.link(workspace, tavern)
    saved = linking.saved_addresses(workspace.library)
    assert saved == ["http://a:1", "http://b:2/v1", "http://c:3"]


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
def test_the_script_reads_names_as_ltbias_does(workspace, tavern, user, tmp_path):
    library = workspace.library
    library.teach("my-own-merge", "tekken")
    linking.link(workspace, tavern)
    samples = [
        *known_names(),
        *" ".join(NAMES.values()).split(),
        *(
            "koboldcpp/My-Own-Merge.Q4_K_M",
            r"C:\模型\Cydonia_22B.i1-IQ3_XXS.gguf",
            "constructor",
            "",
        ),
        *("claude-opus-4", "openai/gpt-5.1", "deepseek-v4-pro", "deepseek/deepseek-v4-pro"),
    ]
    shutil.copy(installation.SCRIPTS / "names.js", tmp_path / "names.mjs")
    script = """import { identify } from "./names.mjs"; import { readFileSync } from "fs";
        const [samples, rules] = JSON.parse(readFileSync(0));
        console.log(JSON.stringify(samples.map((name) => identify(name, rules))));"""
    answer = subprocess.check_output(
        ["node", "--input-type=module", "-e", script],
        input=json.dumps([samples, linked_data(user)["names"]]).encode(),
        cwd=tmp_path,
    )
    for name, theirs in zip(samples, json.loads(answer), strict=True):
        ours = library.identify(name)
        tokenizer = ours.vocabulary and names.tokenizer_id(library.vocabularies, ours.vocabulary)
        assert (theirs["key"], theirs["takesBias"]) == (name_key(name), ours.takes_bias), name
        assert theirs["tokenizer"] in ([tokenizer] if tokenizer else ["", "other"]), name
