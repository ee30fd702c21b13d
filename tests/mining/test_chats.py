import base64
import json
import os
import pickle
import shutil
from datetime import UTC, datetime
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ltbias_gui.errors import LtbiasError
from ltbias_gui.formats.chats import folders as chat_folders
from ltbias_gui.formats.chats import reading as chats
from ltbias_gui.formats.chats.dates import parse_time
from ltbias_gui.formats.chats.log import ChatLog, prose
from ltbias_gui.formats.chats.reading import read_chats

HEADER = {"chat_metadata": {}, "user_name": "unused", "character_name": "unused"}
GREETING = {"name": "Mira", "is_user": False, "mes": "Welcome.", "extra": {}}
USER = {"name": "Tam", "is_user": True, "mes": "Hello."}


def reply(text, model="nemo", name="Mira", **more):
    date = "2025-03-01T10:00:00.000Z"
    return {"name": name, "mes": text, "send_date": date, "extra": {"model": model}, **more}


def lines(*rows):
    return "".join(f"{json.dumps(row, ensure_ascii=False)}\n" for row in rows)


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def chat(path, *rows):
    return write(path, lines(HEADER, GREETING, USER, *rows))


def texts(*paths):
    return [message.text for message in read_chats(paths).messages]


def card(name):
    text = b"chara\0" + base64.b64encode(json.dumps({"data": {"name": name}}).encode())
    chunks = ((b"IDAT", b"pixels"), (b"tEXt", text))
    body = b"".join(len(data).to_bytes(4) + kind + data + bytes(4) for kind, data in chunks)
    return b"\x89PNG\r\n\x1a\n" + body


@pytest.fixture
def install(tmp_path):
    root = tmp_path / "SillyTavern"
    user = root / "data" / "default-user"
    chat(user / "chats" / "Mira" / "one.jsonl", reply("Alone."))
    chat(user / "group chats" / "two.jsonl", reply("Together.", "gemma", "Oren"))
    chat(user / "backups" / "chat_mira.jsonl", reply("A backup."))
    settings = {"username": "Tam", "power_user": {"personas": {"a.png": "Wren"}}}
    write(user / "settings.json", json.dumps(settings))
    write(user / "characters" / "silent.png", card("Sable"))
    write(user / "characters" / "broken.png", b"\x89PNG")
    for other in ("server.js", "README.md", "public/robots.txt", "node_modules/a/LICENSE.txt"):
        write(root / other, "Not a chat.")
    write(root / "data" / "cookie-secret.txt", "Not a chat.")
    return root


def test_a_chat_that_sillytavern_wrote(shared):
    read = read_chats([shared / "files" / "sillytavern" / "chat-with-swipes.jsonl"])
    assert [(message.text, message.model) for message in read.messages] == [
        ("Mock reply 1.", "gpt-4o"),
        ("Mock reply 2.", "llama-3-8b"),
        ("Mock reply 3.", "gpt-4o"),
    ]
    assert (read.characters, read.personas, read.skipped) == (("Mira",), ("User",), 0)
    assert pickle.loads(pickle.dumps(read)) == read


def test_a_card_that_sillytavern_ships(tmp_path):
    if not (root := os.environ.get("LTBIAS_TEST_SILLYTAVERN")):
        pytest.skip("needs LTBIAS_TEST_SILLYTAVERN")
    (tmp_path / "characters").mkdir()
    shutil.copy(Path(root, "default/content/default_Seraphina.png"), tmp_path / "characters")
    assert chat_folders.card_names(tmp_path) == ["Seraphina"]


@pytest.mark.parametrize("start", ["..", ".", "data", "data/default-user"])
def test_only_the_chats_of_an_install_are_read(install, start):
    before = {path: path.stat().st_mtime_ns for path in install.rglob("*")}
    read = read_chats([install / start])
    assert [message.text for message in read.messages] == ["Alone.", "Together."]
    assert read.characters == ("Mira", "Oren", "Sable")
    assert read.personas == ("Tam", "Wren")
    assert {path: path.stat().st_mtime_ns for path in install.rglob("*")} == before


def test_user_folders_are_found_before_there_are_chats(tmp_path):
    user = write(tmp_path / "data" / "me" / "settings.json", "{}").parent
    assert chat_folders.user_folders(tmp_path) == []
    (user / "chats").mkdir()
    assert chat_folders.user_folders(tmp_path) == [user]


def test_an_install_whose_data_was_moved(install):
    (install / "data").rename(install.parent / "else where")
    write(install / "config.yaml", "port: 8000\ndataRoot: '../else where' # moved\n")
    assert texts(install) == ["Alone.", "Together."]


def test_damaged_settings_cost_only_their_names(install):
    write(install / "data/default-user/settings.json", "[1, ")
    assert read_chats([install]).personas == ("Tam",)


def test_filters(install):
    read = read_chats([install])
    assert [message.text for message in read.filtered(model="GEM").messages] == ["Together."]
    assert [message.text for message in read.filtered(character="mira").messages] == ["Alone."]
    assert not read.filtered("gemma", "Mira").messages
    assert read.filtered("gemma").models == ("nemo", "gemma")


def test_a_whole_name_does_not_take_longer_ones(tmp_path):
    path = chat(tmp_path / "a.jsonl", reply("Big.", "gpt-4o"), reply("Small.", "gpt-4o-mini"))
    assert [message.text for message in read_chats([path]).filtered("gpt-4o").messages] == ["Big."]


def test_old_chats_name_no_model(tmp_path):
    old = {"name": "Mira", "is_user": False, "mes": "Two.", "swipes": ["One.", "Two."]}
    assert texts(chat(tmp_path / "a.jsonl", old)) == ["One.", "Two."]


def test_greetings_are_left_out_but_not_a_generated_opening(tmp_path):
    infos = [{"extra": {}}, {"extra": {}}, {"extra": {"model": "nemo"}}]
    first = {**GREETING, "swipes": ["Welcome.", "Or so.", "Made."], "swipe_info": infos}
    path = write(tmp_path / "a.jsonl", lines(HEADER, first, {**GREETING, "name": "Oren"}, USER))
    assert texts(path) == ["Made."]


def test_lines_that_no_model_wrote(tmp_path):
    typed = {"name": "Mira", "mes": "Typed.", "extra": {"api": "manual", "model": "slash command"}}
    system = {"name": "System", "is_system": True, "mes": "Help."}
    read = read_chats([chat(tmp_path / "a.jsonl", typed, system)])
    assert not read.messages
    assert "no replies by a model" in read.notes[0]


def test_an_edited_swipe_counts_once(tmp_path):
    edited = reply("Edited.", swipes=["First.", "First.", "Before the edit."], swipe_id=2)
    assert texts(chat(tmp_path / "a.jsonl", edited)) == ["First.", "Edited."]


def test_a_branch_adds_only_its_own_messages(tmp_path):
    trunk = chat(tmp_path / "a.jsonl", reply("Shared."), reply("Left."))
    chat(tmp_path / "b.jsonl", reply("Shared."), reply("Right."))
    chat(tmp_path / "c.jsonl", reply("Shared.", send_date="2025-04-01T10:00:00Z"))
    messages = read_chats([tmp_path, trunk]).messages
    assert [message.text for message in messages] == ["Shared.", "Left.", "Right.", "Shared."]
    assert messages[0].chat == messages[2].chat != messages[3].chat


def test_damaged_lines_are_skipped_and_counted(tmp_path):
    damage = [b'{"mes": "caf', b"[1]", b'{"mes": 5}', b"\0\0\0", b"[" * 100_000]
    sound = lines(HEADER, USER, reply("Café’s\u2028open.")).encode()
    path = write(
        tmp_path / "a.jsonl", sound + b"\n".join([*damage, b"", lines(reply("End.")).encode()])
    )
    read = read_chats([path])
    assert [message.text for message in read.messages] == ["Café’s\u2028open.", "End."]
    assert read.skipped == 5
    assert "line 4 and 4 more" in read.notes[0]


def test_half_an_emoji_can_still_be_printed(tmp_path):
    assert texts(write(tmp_path / "a.jsonl", json.dumps(reply("Hi \ud83d")))) == ["Hi \ufffd"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_files_as_windows_saves_them(tmp_path, encoding, line_end):
    for name, text in {
        "renamed chat.txt": lines(HEADER, USER, reply("Café’s open."), reply("Two.")),
        "chat.jsonl": lines(HEADER, USER, reply("Café’s open."), reply("Two.")),
        "stories.txt": "---\nCafé’s open.\n\n --- \n---\nTwo.\n---",
    }.items():
        path = write(tmp_path / name, text.replace("\n", line_end).encode(encoding))
        assert texts(path) == ["Café’s open.", "Two."]


def test_each_story_is_a_chat_of_its_own(tmp_path):
    write(tmp_path / "a.txt", "One --- still one.\n---\nTwo.")
    write(tmp_path / "deeper" / "b.MD", "Three.")
    write(tmp_path / "picture.txt", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR")
    read = read_chats([tmp_path])
    assert len({message.chat for message in read.messages}) == len(read.messages) == 3
    assert "picture.txt" in read.notes[0]


def test_a_legacy_encoding_is_named_and_can_be_chosen(tmp_path):
    text = "Она прошептала его имя, и по спине пробежал холодок."
    path = write(tmp_path / "a.txt", text.encode("cp1251"))
    assert (texts(path), "Windows-1251" in read_chats([path]).notes[0]) == ([text], True)
    chosen = read_chats([path], encoding="cp1252")
    assert (chosen.messages[0].text[:3], chosen.notes) == ("Îíà", ())


def test_picture_captions_are_left_out_but_not_a_reply_with_a_picture(tmp_path):
    picture = {"url": "a.png", "title": "a red fox, masterpiece"}
    caption = {"name": "Mira", "mes": "[Mira sends a picture that contains: a red fox]"}
    rows = (
        {**caption, "extra": {"media": [picture]}},
        {**caption, "extra": {"image": "a.png", "title": "a red fox"}},
        reply("a red fox, masterpiece", extra={"model": "nemo", "media": [picture]}),
        reply("Look.", extra={"model": "nemo", "media": [picture]}),
    )
    assert texts(chat(tmp_path / "a.jsonl", *rows)) == ["Look."]


def turns(*replies):
    asked = [{"role": "system", "content": "Play."}, {"role": "user", "content": "I knock."}]
    return [row for text in replies for row in (*asked, {"role": "assistant", "content": text})]


def risu(*replies):
    rows = [{"role": "user", "data": "I knock."}, {"role": "char", "data": "-", "isComment": True}]
    return {"name": "Chat", "message": rows + [{"role": "char", "data": text} for text in replies]}


@pytest.mark.parametrize(
    ("name", "content", "chats"),
    [
        ("a.json", json.dumps({"messages": turns("One.", "Two.")}, indent=2), 1),
        ("a.txt", json.dumps(turns("One.", "Two."), indent=2), 1),
        ("a.json", json.dumps([{"messages": turns("One.")}, {"messages": turns("Two.")}]), 2),
        ("a.jsonl", lines(*turns("One.", "Two.")), 1),
        ("a.jsonl", lines({"messages": turns("One.")}, {"messages": turns("Two.")}), 2),
        ("a.jsonl", lines({"messages": turns("One.")}, {"messages": turns("One.", "Two.")}), 1),
        ("a.jsonl", lines(*turns([{"type": "text", "text": "One."}], None, "Two.")), 1),
        ("a.json", json.dumps({"type": "risuChat", "ver": 2, "data": risu("One.", "Two.")}), 1),
        ("a.json", json.dumps({"type": "risuAllChats", "data": [risu("One."), risu("Two.")]}), 2),
        ("a.json", json.dumps(risu("<Thoughts>Hm.</Thoughts>One.", "[THINK]Hm.[/THINK]Two.")), 1),
    ],
    ids=range(10),
)
def test_messages_and_risuai(tmp_path, name, content, chats):
    write(tmp_path / name, content)
    read = read_chats([tmp_path])
    assert [message.text for message in read.messages] == ["One.", "Two."]
    assert (len({message.chat for message in read.messages}), read.notes) == (chats, ())


def test_models_and_dates_outside_sillytavern(tmp_path):
    row = {"role": "char", "data": "A.", "time": 1717599360000, "generationInfo": {"model": "nemo"}}
    write(tmp_path / "a.json", json.dumps({"message": [row]}))
    write(tmp_path / "b.json", json.dumps({"model": "gemma", "messages": turns("B.")}))
    found = [(message.model, message.time) for message in read_chats([tmp_path]).messages]
    assert found == [("nemo", LOCAL), ("gemma", None)]


@pytest.mark.parametrize("name", ["risu-chat.json", "messages-chat.jsonl"])
def test_the_same_reply_three_times_in_a_chat_counts_three_times(shared, name):
    assert texts(shared / "cases" / name) == ["Her voice is barely above a whisper."] * 3


@pytest.mark.parametrize(
    ("name", "content", "why"),
    [
        ("a.txt", None, "Can't read"),
        ("a.txt", " \n", "is empty"),
        ("a.jsonl", "", "is empty"),
        ("a.jsonl", '{"role": "user"}', "not a chat"),
        ("a.json", '{\n"messages": [1,]\n}', "damaged at line 2"),
        ("a.pdf", b"%PDF-1.7\n\0\1\2\x80\0\0\3", "not a text file"),
        ("a.json", '{\n  "messages": [{"role": "user"}]\n}', "not a chat"),
    ],
)
def test_refusals_name_the_file(tmp_path, name, content, why):
    if content is not None:
        write(tmp_path / name, content)
    with pytest.raises(LtbiasError, match=why) as refusal:
        read_chats([tmp_path / name])
    assert name in str(refusal.value)


def test_limits(tmp_path, monkeypatch):
    with pytest.raises(LtbiasError, match="holds no SillyTavern chats"):
        read_chats([tmp_path])
    monkeypatch.setattr(chats, "MAX_BYTES", 1_000_000)
    for name in "ab":
        write(tmp_path / name / "story.txt", "word " * 120_000)
    with pytest.raises(LtbiasError, match="limit of 1 MB"):
        read_chats([tmp_path])
    monkeypatch.setattr(chat_folders, "MAX_FOLDERS", 2)
    with pytest.raises(LtbiasError, match="limit of 2 folders"):
        read_chats([tmp_path])


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("<think>Plan.</think>\nReply.", "Reply."),
        ("Plan.</think>Reply.", "Reply."),
        ("<Thinking>Cut off", ""),
        ("One.<think>a</think>Two.<think>b</think>", "One.\nTwo."),
        ("I think <b>so</b>.", "I think <b>so</b>."),
        ("Cafe\u0301\xa0noir", "Café noir"),
    ],
)
def test_inline_reasoning_and_look_alike_characters(text, left):
    assert prose(text) == left


MOMENT = datetime(2024, 6, 5, 14, 56)
LOCAL = MOMENT.replace(tzinfo=UTC).astimezone().replace(tzinfo=None)


@pytest.mark.parametrize(
    ("stamp", "time"),
    [
        ("2024-06-05T14:56:00.000Z", LOCAL),
        (1717599360000, LOCAL),
        ("1717599360000", LOCAL),
        (1717599360, LOCAL),
        ("June 5, 2024 2:56pm", MOMENT),
        ("June 5, 2024 12:56am", MOMENT.replace(hour=0)),
        ("2024-06-05@14h56m00s123ms", MOMENT),
        ("2024-6-5@14h56m00s", MOMENT),
        ("2024-6-5 @14h 56m 00s 682ms", MOMENT),
        *((bad, None) for bad in ("", "soon", "June 31, 2024 2:56pm", 10**400, 0, True, [1])),
    ],
    ids=lambda value: str(value)[:30],
)
def test_dates(stamp, time):
    assert parse_time(stamp) == time


KEYS = st.sampled_from(["name", "extra", "model", "swipes", "swipe_id", "swipe_info", "send_date"])
JUNK = st.recursive(
    st.none() | st.integers() | st.floats() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=2),
    max_leaves=4,
)


@given(st.dictionaries(KEYS, JUNK))
def test_a_reply_survives_any_junk_in_its_other_fields(junk):
    log = ChatLog(lines(USER, {**junk, "mes": "Kept."}), "a.jsonl")
    assert [message.text for message in log.chats[0]].count("Kept.") == 1


def test_sharegpt(tmp_path):
    def conversation(*values):
        roles = ("system", "human", "gpt", "human", "gpt")
        turns = [{"from": r, "value": v} for r, v in zip(roles, values, strict=False)]
        return {"id": "a", "conversations": turns}

    both = [
        conversation("Narrate.", "Hi.", "One.", "And?", "Two."),
        conversation("", "Go.", "Six."),
    ]
    for path in write(tmp_path / "a.json", json.dumps(both)), write(tmp_path / "b", lines(*both)):
        messages = read_chats([path]).messages
        assert [message.text for message in messages] == ["One.", "Two.", "Six."]
        assert len({message.chat for message in messages}) == 2


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("gbk", "她放下茶杯，眼中闪过一丝犹豫，随即移开了目光。"),
        ("cp932", "彼女は窓の外を見て、悪戯っぽく微笑んだ。表の通りは静かだった。"),
    ],
)
def test_chats_in_east_asian_code_pages(tmp_path, encoding, text):
    rows = lines(HEADER, USER, *[reply(text)] * 4)
    assert texts(write(tmp_path / "a.jsonl", rows.encode(encoding))) == [text] * 4
