"""The real SillyTavern for tests, in a browser. Import the fixtures into a test module.

def test_a_reply(sillytavern, llama_server):
    sillytavern.connect_text("llamacpp", llama_server, temp=0)
    assert sillytavern.send("Hello.")
"""

import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.live import free_port

INSTALL = "LTBIAS_TEST_SILLYTAVERN"
SECONDS = 180
OFFLINE = {
    "browserLaunch": {"enabled": False},
    "whitelistDockerHosts": False,
    "enableDownloadableTokenizers": False,
    "enableServerPluginsAutoUpdate": False,
    "extensions": {"enabled": True, "autoUpdate": False, "models": {"autoDownload": False}},
}
CONTEXT = "SillyTavern.getContext()"


class SillyTavern:
    """A running SillyTavern with one browser tab. `folder` is its user's data folder."""

    def __init__(self, folder, url, page):
        self.folder, self.url, self.page = folder, url, page

    def reload(self):
        """Open the page, as after installing an extension, in a chat with the stock character."""
        self.page.goto(self.url)
        self.page.wait_for_selector(".welcomePanel")
        self.page.wait_for_selector("dialog[open]", state="detached")
        self.run("await context.selectCharacterById(0)")

    def run(self, script, argument=None):
        """The body of an async function that has `context`, `argument` and `script` (.js)."""
        if self.page.url == "about:blank":
            self.reload()
        given = f"const context = {CONTEXT}, script = await import('/script.js');"
        function = f"async argument => {{ {given} {{ {script} }} }}"
        return self.page.evaluate(function, argument)

    def connect_text(self, kind, url, model="", *, stream=False, tokens=60, **samplers):
        """Text Completion. `kind` and `samplers` are SillyTavern's names: "llamacpp", temp=0."""
        self.run(
            """const [kind, url, settings, tokens] = argument;
            $('#main_api').val('textgenerationwebui').trigger('change');
            Object.assign(context.textCompletionSettings, settings).server_urls[kind] = url;
            $(`[data-tg-type="${kind}"] input[data-server-history]`).val(url);
            $('#textgen_type').val(kind).trigger('change');
            $('#amount_gen').val(tokens).trigger('input');""",
            [kind, url, {f"{kind}_model": model, "streaming": stream, **samplers}, tokens],
        )
        self._connect("#api_button_textgenerationwebui")

    def connect_chat(self, url, model="", *, stream=False, tokens=60, **samplers):
        """Chat Completion, Custom source. `url` ends in /v1; a sampler is like temp_openai=0."""
        settings = {"custom_url": url, "custom_model": model, "stream_openai": stream}
        self.run(
            """Object.assign(context.chatCompletionSettings, argument);
            $('.model_custom_select').empty(); // or the last server's model is chosen again
            $('#chat_completion_source').val('custom').trigger('change');
            $('#main_api').val('openai').trigger('change');""",
            settings | {"openai_max_tokens": tokens} | samplers,
        )
        self._connect("#api_button_openai")

    def _connect(self, button):
        self.run("script.setOnlineStatus('no_connection')")
        self.page.dispatch_event(button, "click")
        self.page.wait_for_function(f"{CONTEXT}.onlineStatus !== 'no_connection'")
        self.page.wait_for_selector(f"{button}:not(.disabled)", state="attached")

    def send(self, text="Hello."):
        """Type a message, press Send, and return the reply that the chat then holds."""
        before = self.run("toastr.remove(); return context.chat.length")
        self.page.fill("#send_textarea", text)
        self.page.click("#send_but")
        self.page.wait_for_function(
            f"""document.querySelector('.toast-error')
            || {CONTEXT}.chat.length > {before + 1} && !document.body.dataset.generating"""
        )
        errors = self.page.locator(".toast-error").all_inner_texts()
        assert not errors, errors
        return self.run("return context.chat.at(-1).mes")

    def command(self, text):
        """Type a slash command, and press Send."""
        self.page.wait_for_selector(".isExecutingCommandsFromChatInput", state="detached")
        self.run("toastr.remove()")
        self.page.fill("#send_textarea", text)
        self.page.click("#send_but")

    def select(self, words):
        """Drag the mouse over these words in the last message."""
        start, end = self.run(
            """const text = $('.last_mes .mes_text')[0];
            text.scrollIntoView({ block: 'end' });
            const walker = document.createTreeWalker(text, NodeFilter.SHOW_TEXT);
            while (walker.nextNode() && !walker.currentNode.data.includes(argument));
            const range = new Range(), at = walker.currentNode.data.indexOf(argument);
            range.setStart(walker.currentNode, at);
            range.setEnd(walker.currentNode, at + argument.length);
            const boxes = [...range.getClientRects()], first = boxes[0], last = boxes.at(-1);
            return [[first.left + 1, first.top + 5], [last.right - 1, last.top + 5]];""",
            words,
        )
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=3)
        self.page.mouse.up()

    def open_panel(self):
        self.page.click("#extensions-settings-button .drawer-toggle")
        self.page.click("#ltbias_panel .inline-drawer-toggle")

    def add_character(self, name, greeting="Hello."):
        """Make a short card, and open a chat with it."""
        self.run(
            """const [name, greeting] = argument;
            const body = JSON.stringify({ ch_name: name, first_mes: greeting });
            const headers = context.getRequestHeaders();
            await fetch('/api/characters/create', { method: 'POST', headers, body });
            await context.getCharacters();""",
            [name, greeting],
        )
        self.talk_to(name)

    def talk_to(self, name):
        self.run(
            """const groups = await import('/scripts/group-chats.js');
            while (groups.is_group_generating) await new Promise((go) => setTimeout(go, 20));
            await script.saveChatConditional();
            const place = context.characters.findIndex(({ name }) => name === argument);
            await context.selectCharacterById(place);""",
            name,
        )
        self.page.wait_for_function(f"name => {CONTEXT}.name2 === name", arg=name)

    def add_group(self, *names):
        """Open a chat with these characters, who each answer every message, in this order."""
        self.run(
            """const members = argument.map((name) => `${name}.png`);
            const body = JSON.stringify({ name: 'Group', members, activation_strategy: 1 });
            const headers = context.getRequestHeaders();
            const made = await fetch('/api/groups/create', { method: 'POST', headers, body });
            await context.getCharacters();
            const { openGroupById } = await import('/scripts/group-chats.js');
            await openGroupById((await made.json()).id);""",
            list(names),
        )

    def new_chat(self):
        self.run("await script.doNewChat()")


def wait_for(look):
    """What `look` returns, once that is true."""
    deadline = time.monotonic() + SECONDS / 3
    while not (found := look()):
        assert time.monotonic() < deadline, "it did not come"
        time.sleep(0.05)
    return found


def _install():
    if not os.environ.get(INSTALL):
        pytest.skip(f"needs SillyTavern: set {INSTALL} to its folder")
    return Path(os.environ[INSTALL])


def _environment(install):
    """It names its compiled scripts after the enclosing git commit, and deletes any others."""
    return os.environ | {"GIT_CEILING_DIRECTORIES": str(install.resolve().parent)}


@contextmanager
def _server(install, root, folder):
    # The stock settings select an online service, and ask for a name at first start.
    settings = json.loads((install / "default/content/settings.json").read_bytes())
    settings |= {"firstRun": False, "main_api": "textgenerationwebui"}
    folder.mkdir(parents=True)
    (folder / "settings.json").write_text(json.dumps(settings))
    (root / "config.yaml").write_text(json.dumps(OFFLINE))
    port, log = free_port(), root / "server.log"
    options = (
        f"--port={port}",
        f"--configPath={root / 'config.yaml'}",
        f"--dataRoot={folder.parent}",
    )
    with log.open("wb") as output:
        command = ["node", "server.js", *options]
        process = subprocess.Popen(
            command, cwd=install, env=_environment(install), stdout=output, stderr=output
        )
    try:
        deadline = time.monotonic() + SECONDS
        while b"is listening on" not in log.read_bytes():
            assert process.poll() is None and time.monotonic() < deadline, log.read_bytes()[-2000:]
            time.sleep(0.1)
        yield f"http://127.0.0.1:{port}"
    finally:
        process.kill()
        process.wait()


@contextmanager
def running_sillytavern(install, root):
    """With its settings, log and data under `root`. The browser can reach loopback only."""
    playwright = pytest.importorskip("playwright.sync_api")
    folder = root / "data" / "default-user"
    with _server(install, root, folder) as url, playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(
            executable_path=shutil.which("chromium") or shutil.which("chromium-browser"),
            args=["--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
        )
        page = browser.new_page(viewport={"width": 1400, "height": 1000}, reduced_motion="reduce")
        page.set_default_timeout(SECONDS * 1000 / 2)
        yield SillyTavern(folder, url, page)
        browser.close()


@pytest.fixture(scope="module")
def sillytavern(tmp_path_factory):
    """While it runs, Playwright holds this thread's event loop: `asyncio.run` needs another."""
    with running_sillytavern(_install(), tmp_path_factory.mktemp("sillytavern")) as running:
        yield running


@pytest.fixture
def round_trip(shared):
    """Import a file, send a message, and return what the backend received."""
    tool = [sys.executable, shared / "tools/st_roundtrip.py", "--sillytavern", _install()]

    def run(path, mode, *options):
        command = [*tool, mode, path, *options]
        done = subprocess.run(command, env=_environment(_install()), capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    return run


def biases(seen):
    return {int(id): bias for id, bias in dict(seen["fields"]["logit_bias"]).items()}
