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
        """The body of an async function that has `context` and `argument`."""
        if self.page.url == "about:blank":
            self.reload()
        function = f"async argument => {{ const context = {CONTEXT}; {script} }}"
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
        self.run("(await import('/script.js')).setOnlineStatus('no_connection')")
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
        assert not self.page.locator(".toast-error").all_inner_texts()
        return self.run("return context.chat.at(-1).mes")

    def new_chat(self):
        self.run("await (await import('/script.js')).doNewChat()")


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
