"""Repair in the real SillyTavern, with ltbias closed, before a server that follows a script."""

import json

import pytest

from ltbias_gui.files import Home
from ltbias_gui.library.delivery import linking, repairing
from ltbias_gui.library.library import Library
from ltbias_gui.library.profiles import profiles
from ltbias_gui.library.workspace import Workspace
from ltbias_gui.link import handover, repair
from ltbias_gui.profile import BAN, Entry, Profile
from tests.link.scripted import Line, scripted
from tests.sillytavern import sillytavern, wait_for  # noqa: F401

MODEL = "claude-sonnet-4-5"
ENTRIES = (
    Entry("a shiver ran down her spine", BAN, inflect=True),
    Entry("barely above a whisper", BAN),
    Entry("ozone", -1),
    Entry("Kael", BAN),
)
BAD = '*Rain fell. Shivers ran down her spine.*\n\n"Come in," she said.  😀'
GOOD = '*Rain fell. She went cold.*\n\n"Come in," she said.  😀'
FIX = "1: She went cold."
CLEAN = "The door stood open."
both_ways = pytest.mark.parametrize("stream", [False, True], ids=["whole", "streamed"])


class Chat:
    def __init__(self, tavern, server, library, profile):
        self.tavern, self.page, self.server = tavern, tavern.page, server
        self.library, self.profile = library, profile
        self._connected = None

    def begin(self, api="claude", *, stream=False, on=True):
        """A new chat with Ann, on a connection for which repair is on or off."""
        tavern, url = self.tavern, self.server.url
        if (api, stream) != self._connected:
            if api == "text":
                tavern.connect_text("generic", url, MODEL, stream=stream)
            else:
                tavern.connect_chat(f"{url}/v1", MODEL, stream=stream)
            if api == "claude":
                self._use_claude(f"{url}/v1")
            self._connected = api, stream
        tavern.talk_to("Ann")
        tavern.new_chat()
        self.page.wait_for_function("SillyTavern.getContext().chat.length === 1")
        self.switch("on" if on else "off")

    def _use_claude(self, url):
        self.tavern.run(
            """const { getStringHash } = await import('/scripts/utils.js');
            context.accountStorage.setItem(`Proxy_SkipConfirm_${getStringHash(argument)}`, 'true');
            Object.assign(context.chatCompletionSettings, {
                chat_completion_source: 'claude', claude_model: 'claude-sonnet-4-5',
                reverse_proxy: argument, proxy_password: 'a test',
            });""",
            url,
        )

    def switch(self, state):
        self.tavern.command(f"/ltbias-repair {state}")
        self.page.wait_for_selector(f".toast-message:has-text('Repair is {state}')")

    def send(self, *lines):
        self.server.will_say(*lines)
        self.tavern.send()

    def send_and_hold(self, *later):
        """Returns the repair's answer, which the server is holding back."""
        held = Line(FIX, held=True)
        self.send(BAD, held, *later)
        wait_for(held.asked.is_set)
        self.page.wait_for_selector(".ltbias_repair_note:has-text('repairing')")
        return held

    def finish(self, held):
        """Until the page has read the held answer, and done all that it will with it."""
        with self.page.expect_request_finished(lambda request: "/generate" in request.url):
            held.release()
        self.page.wait_for_timeout(300)

    def settle(self):
        self.page.wait_for_timeout(300)  # long enough for a request that must not be made
        self.page.wait_for_selector(".ltbias_repair_note:has-text('repairing')", state="detached")
        self.page.wait_for_function("!document.body.dataset.generating")

    def message(self, index=-1):
        return self.tavern.run("return context.chat.at(argument)", index)

    def wait_until(self, text, index=-1):
        wait_for(lambda: self.message(index)["mes"] == text)
        self.settle()
        return self.message(index)

    def saved(self):
        """The swipes of each message in the open chat's file."""
        name = self.tavern.run("return context.getCurrentChatId()")
        lines = (self.tavern.folder / "chats/Ann" / f"{name}.jsonl").read_bytes().splitlines()
        return [json.loads(line).get("swipes") for line in lines[1:]]

    def warnings(self):
        return self.page.locator(".toast-warning .toast-message").all_inner_texts()

    def press(self, button, index=None):
        message = ".last_mes" if index is None else f"#chat .mes[mesid='{index}']"
        if button == ".ltbias_repair_button":
            self.page.click(f"{message} .extraMesButtonsHint")
        self.page.click(f"{message} {button}")

    def go_on(self):
        self.page.click("#options_button")
        self.page.click("#option_continue")


@pytest.fixture(scope="module")
def chat(sillytavern, tmp_path_factory):  # noqa: F811
    library = Library(Home.at(tmp_path_factory.mktemp("home")))
    noir = Profile("Noir", MODEL, destination="sillytavern-chat/claude", entries=ENTRIES)
    profile = profiles.create(library, noir)
    linking.link(Workspace(library), sillytavern.folder)
    sillytavern.reload()
    for name in ("Bob", "Ann"):
        sillytavern.add_character(name)
    with scripted(MODEL) as server:
        yield Chat(sillytavern, server, library, profile)


@both_ways
@pytest.mark.parametrize("api", ["text", "chat", "claude"])
def test_the_sentence_is_rewritten_and_the_original_stays_a_swipe(chat, api, stream):
    chat.begin(api, stream=stream)
    chat.send(BAD, FIX)
    message = chat.wait_until(GOOD)
    assert (message["swipes"], message["swipe_id"]) == ([BAD, GOOD], 1)
    wait_for(lambda: chat.saved()[-1] == [BAD, GOOD])
    _, asked = map(json.dumps, chat.server.requests)
    assert "1: Shivers ran down her spine." in asked and "Rain fell." in asked
    assert "Hello." not in asked and "barely above" not in asked
    assert "She went cold." in chat.page.inner_text(".last_mes .mes_text")
    assert chat.page.inner_text(".last_mes .swipes-counter").replace("\u200b", "") == "2/2"
    wait_for(lambda: handover.replies(chat.tavern.folder)[-1].repaired == 1)
    assert not chat.warnings()

    chat.send(CLEAN)
    chat.settle()
    assert len(chat.server.requests) == 1 and "She went cold." in json.dumps(chat.server.requests)


def test_the_user_sees_what_changed_and_can_swipe_back(chat):
    chat.begin()
    chat.send(BAD, FIX, CLEAN)
    chat.wait_until(GOOD)
    chat.tavern.run("await context.reloadCurrentChat()")
    chat.press(".ltbias_repair_note summary")
    assert chat.page.inner_text(".ltbias_repair_note del") == "Shivers ran down her spine."
    assert chat.page.inner_text(".ltbias_repair_note ins") == "She went cold."
    for button, text, notes in ((".swipe_left", BAD, 0), (".swipe_right", GOOD, 1)):
        chat.press(button)
        chat.wait_until(text)
        assert chat.page.locator(".ltbias_repair_note").count() == notes
    chat.press(".swipe_right")
    assert chat.wait_until(CLEAN)["swipes"] == [BAD, GOOD, CLEAN]
    assert chat.page.locator(".ltbias_repair_note").count() == 0


def test_it_is_off_until_turned_on_for_that_connection_but_the_button_works(chat):
    chat.begin("chat")
    chat.begin("claude", on=False)
    chat.send(BAD, CLEAN, FIX)
    chat.settle()
    assert len(chat.server.requests) == 1 and chat.message()["swipes"] == [BAD]
    assert wait_for(lambda: handover.replies(chat.tavern.folder)[-1].through) == (ENTRIES[0].text,)
    chat.tavern.send()
    chat.press(".ltbias_repair_button", 2)
    assert chat.wait_until(GOOD, 2)["swipes"] == [BAD, GOOD] and chat.message()["mes"] == CLEAN
    chat.press(".ltbias_repair_button")
    chat.page.wait_for_selector(".toast-message:has-text('holds nothing')")
    assert len(chat.server.requests) == 3


def test_the_window_and_the_panel_share_one_switch(chat):
    chat.begin(on=False)
    chat.send(CLEAN)
    wait_for(lambda: handover.replies(chat.tavern.folder)[-1].identity == "chat/claude")
    repairing.target(chat.library, chat.profile.key).switch(on=True)
    chat.send(BAD, FIX)
    chat.wait_until(GOOD)
    chat.tavern.open_panel()
    chat.page.wait_for_selector("#ltbias_repair:checked")
    chat.page.click("#ltbias_repair")
    wait_for(lambda: "chat/claude" not in repair.switched_on(chat.tavern.folder))
    chat.page.click("#extensions-settings-button .drawer-toggle")


@both_ways
def test_an_error_a_refusal_or_a_bad_sentence_leaves_the_reply_and_says_so_once(chat, stream):
    chat.begin(stream=stream)
    listed = "1: It was barely above a whisper."
    error = Line("", status=529, held=True)  # or SillyTavern's report of it would fail the send
    for answers in ([error], ["I can't help with that."], [listed, '1: "Hm," Bob said.']):
        chat.send(BAD, *answers, FIX)
        error.release()
        (warning,) = wait_for(chat.warnings)
        chat.settle()
        assert "stays as it was" in warning and chat.warnings() == [warning]
        assert chat.message()["swipes"] == [BAD] and len(chat.server.requests) == 1 + len(answers)
    chat.send(BAD, listed, FIX)
    chat.wait_until(GOOD)
    assert not chat.warnings()


@pytest.mark.parametrize(("roll", "requests"), [(0.36, 1), (0.38, 2)])
def test_a_mild_entry_is_let_through_at_its_odds(chat, roll, requests):
    chat.begin()
    chat.tavern.run("window.random = Math.random; Math.random = () => argument", roll)
    try:
        chat.send("It smelt of ozone.", "1: It smelt of rain.")
        chat.settle()
    finally:
        chat.tavern.run("Math.random = window.random")
    assert len(chat.server.requests) == requests


def test_a_listed_name_is_changed_only_while_it_is_new_to_the_story(chat):
    chat.begin()
    chat.send("A guard called Kael came in.", "1: A guard called Dunn came in.", "Kael nodded.")
    chat.wait_until("A guard called Dunn came in.")
    assert chat.tavern.send("I wave to my brother Kael.") == "Kael nodded."
    chat.settle()
    assert len(chat.server.requests) == 3


@both_ways
def test_a_continue_is_repaired_with_its_first_part_kept(chat, stream):
    chat.begin("text", stream=stream)
    chat.send("The door stood open. A shiver ran", " down her spine. She left.", FIX)
    chat.go_on()
    message = chat.wait_until("The door stood open. She went cold. She left.")
    assert message["swipes"][0] == "The door stood open. A shiver ran down her spine. She left."


@both_ways
def test_a_continue_in_the_meantime_is_kept_and_takes_over_the_repair(chat, stream):
    chat.begin("text", stream=stream)
    more = Line(" She left.", held=True)
    held = chat.send_and_hold(more, FIX)
    chat.go_on()
    wait_for(more.asked.is_set)
    chat.finish(held)
    more.release()
    assert chat.wait_until(f"{GOOD} She left.")["swipes"] == [
        f"{BAD} She left.",
        f"{GOOD} She left.",
    ]


@both_ways
def test_a_swipe_in_the_meantime_wins(chat, stream):
    chat.begin(stream=stream)
    other = Line(CLEAN, held=True)
    held = chat.send_and_hold(other)
    chat.press(".swipe_right")
    wait_for(other.asked.is_set)
    chat.finish(held)
    other.release()
    assert chat.wait_until(CLEAN)["swipes"] == [BAD, CLEAN]


@both_ways
@pytest.mark.parametrize("is_confirmed", [True, False], ids=["confirmed", "still open"])
def test_an_edit_in_the_meantime_wins(chat, stream, is_confirmed):
    chat.begin(stream=stream)
    held = chat.send_and_hold()
    chat.press(".mes_edit")
    chat.page.fill("#curEditTextarea", "My own words.")
    if not is_confirmed:
        chat.finish(held)
    chat.press(".mes_edit_done")
    if is_confirmed:
        chat.finish(held)
    assert chat.wait_until("My own words.")["swipes"] == ["My own words."]


@both_ways
def test_a_new_message_in_the_meantime_goes_on_and_the_right_one_is_repaired(chat, stream):
    chat.begin(stream=stream)
    next_reply = Line(CLEAN, held=True)
    held = chat.send_and_hold(next_reply)
    chat.page.fill("#send_textarea", "And then?")
    chat.page.click("#send_but")
    wait_for(next_reply.asked.is_set)
    chat.finish(held)
    next_reply.release()
    chat.wait_until(CLEAN)
    wait_for(lambda: chat.saved()[2:] == [[BAD, GOOD], None, [CLEAN]])


@both_ways
def test_another_chat_in_the_meantime_is_left_alone_and_the_first_keeps_its_reply(chat, stream):
    chat.begin(stream=stream)
    held = chat.send_and_hold(BAD)
    wait_for(lambda: chat.saved()[-1] == [BAD])
    first = chat.tavern.run("return context.getCurrentChatId()")
    chat.switch("off")
    chat.tavern.new_chat()
    chat.tavern.send()  # the same text, at the same place
    chat.finish(held)
    assert chat.message()["swipes"] == [BAD]
    chat.tavern.run("await context.openCharacterChat(argument)", first)
    assert chat.message()["swipes"] == [BAD]


def test_a_reply_that_the_user_stops_is_not_repaired(chat):
    chat.begin(stream=True)
    line = Line(BAD, held=True)
    chat.server.will_say(line, FIX)
    chat.page.fill("#send_textarea", "Hello.")
    chat.page.click("#send_but")
    wait_for(lambda: "Rain" in chat.message()["mes"])
    chat.page.wait_for_timeout(500)
    chat.page.click("#mes_stop")
    chat.settle()
    line.release()
    assert len(chat.server.requests) == 1 and chat.message()["swipes"] == [BAD]


@both_ways
def test_stop_during_the_repair_keeps_the_reply(chat, stream):
    chat.begin(stream=stream)
    held = chat.send_and_hold()
    chat.tavern.command("/stop")
    assert "Stop" in wait_for(chat.warnings)[0]
    held.release()
    chat.settle()
    assert chat.message()["swipes"] == [BAD] and len(chat.server.requests) == 2


@both_ways
@pytest.mark.parametrize("api", ["text", "claude"])
def test_macros_in_the_reply_stay_text(chat, api, stream):
    chat.begin(api, stream=stream)
    macros = "{{setvar::trap::1}} {{random::a::b}} $& <USER>"
    text = f"{macros}\nIt was barely above a whisper to {{{{user}}}}."
    chat.send(text, "1: It was too low for {{user}}.")
    written = wait_for(lambda: len(swipes := chat.message()["swipes"]) == 2 and swipes)
    assert written == [text, f"{macros}\nIt was too low for {{{{user}}}}."]
    assert macros in json.dumps(chat.server.requests[1])
    if api == "text":  # in Chat Completion, SillyTavern runs them itself to count the chat's tokens
        assert not chat.tavern.run("return context.variables.local.has('trap')")


@both_ways
def test_reasoning_is_neither_repaired_nor_lost(chat, stream):
    thought = "Barely above a whisper, then."
    chat.begin(stream=stream)
    chat.tavern.run("context.chatCompletionSettings.show_thoughts = true")
    chat.send(Line(BAD, thinking=thought), Line(FIX, thinking="1: Not this."))
    message = chat.wait_until(GOOD)
    assert [each["extra"]["reasoning"] for each in (message, *message["swipe_info"])] == [
        thought
    ] * 3

    chat.begin("text", stream=stream)
    inline = f"<think>\n{thought}\n</think>\n"
    for is_parsed in (True, False):
        chat.tavern.run("context.powerUserSettings.reasoning.auto_parse = argument", is_parsed)
        chat.send(inline + BAD, f"<think>\n1: Not this.\n</think>\n{FIX}")
        message = chat.wait_until(GOOD if is_parsed else inline + GOOD)
        assert (message["extra"]["reasoning"].strip() == thought) is is_parsed
        assert len(chat.server.requests) == 2


@both_ways
def test_in_a_group_each_member_is_repaired_before_the_next_speaks(chat, stream):
    chat.begin(stream=stream)
    chat.tavern.add_group("Ann", "Bob")
    chat.send(BAD, FIX, "It was barely above a whisper.", "1: It was faint.")
    chat.wait_until("It was faint.")
    last_two = [chat.message(index) for index in (-2, -1)]
    assert [(each["name"], each["swipes"][-1]) for each in last_two] == [
        ("Ann", GOOD),
        ("Bob", "It was faint."),
    ]
    assert "She went cold." in json.dumps(chat.server.requests[2])
