"""Use an installed ltbias as a new user would: an empty home, no network, away from the checkout.

    check_installed.py PROGRAM [--no-window] [--screenshot FILE]

The window is driven with xdotool under Xvfb, so other systems than Linux need --no-window.
"""

import argparse
import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
import time
import urllib.request
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

MODEL = "Meta-Llama-3.1-8B-Instruct"
WORD = "pineapple"
PATIENCE_SECONDS = 60
# What would let the program lean on this checkout, or keep its window off the virtual screen.
HIDDEN = ("PYTHONPATH", "VIRTUAL_ENV", "QT_QPA_PLATFORM", "WAYLAND_DISPLAY")


def expect(condition, complaint):
    if not condition:
        sys.exit(f"FAILED: {complaint}")


def output(*command):
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=PATIENCE_SECONDS)
    expect(done.returncode == 0, f"{command} ended with {done.returncode}:\n{done.stderr}")
    return done.stdout


def check_commands(program):
    """Between them, these load each kind of bundled data and most compiled libraries."""

    def answer(*arguments):
        return json.loads(output(program, *arguments))

    expect(answer("list", "--json")["profiles"] == [], "the home isn't empty")
    Path("my wörds.txt").write_text("tapestry\nwhisper\n", encoding="utf-8")
    Path("wörter.yaml").write_text("- flüstern\n- whisper\n", encoding="utf-8")
    for source, model, language in (
        ("my wörds.txt", MODEL, "en"),
        ("wörter.yaml", "mistral-v1", "de"),
    ):
        options = "--model", model, "--language", language, "--bias=-7", "--aim", "strong"
        biases = answer("export", source, "--to", "logit-bias", *options)["logit_bias"]
        first = answer("tokenize", " whisper", "--model", model, "--json")["tokens"][0]
        expect(biases.get(str(first["id"])) == -7, f"{first} isn't biased in {biases}")

    cliche = "her voice barely above a whisper"
    lines = (f"At {hour} she spoke of {hour * 7} things, {cliche}." for hour in range(40))
    Path("story.txt").write_text("\n\n".join(lines), encoding="utf-8")
    found = answer("mine", "story.txt", "--json")["candidates"]
    expect(any("barely above" in each["text"] for each in found), f"mine found only {found}")

    Path("słowa.txt").write_bytes("szepnęła\nwestchnął\nuśmiechnęła się\n".encode("cp1250"))
    read = [entry["text"] for entry in answer("show", "słowa.txt", "--json")["entries"]]
    expect("szepnęła" in read, f"a Polish list was read as {read}")
    options = "--model", MODEL, "--language", "de", "--inflect", "--json"
    (entry,) = answer("preview", "flüstern", *options)["entries"]
    expect(" flüsterte" in [form["text"] for form in entry["forms"]], "German isn't inflected")
    print("ok: the command line reads, exports and mines")


def check_link(program):
    user = Path("SillyTavern/data/default-user")
    (user / "chats").mkdir(parents=True)
    (user / "settings.json").write_text("{}")
    output(program, "new", "Noir", "--model", MODEL, "--add", WORD, "--bias=-100")
    output(program, "link", "SillyTavern")
    expect((user / "extensions/ltbias-link/index.js").is_file(), "the link has no script")
    print("ok: the link is installed")


class Server(BaseHTTPRequestHandler):
    """Stands in for a model server, and knows only its model's name."""

    def do_GET(self):
        body = json.dumps({"data": [{"id": MODEL}]}).encode()
        with suppress(ConnectionError):
            self.send_response(200 if self.path == "/v1/models" else 404)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_):
        pass


def check_relay(program):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Server)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    options = "--server", f"http://127.0.0.1:{server.server_port}", "--port", "0"
    relay = subprocess.Popen([program, "relay", "Noir", *options], stdout=subprocess.PIPE)
    try:
        address = relay.stdout.readline().decode().strip()
        expect(address.startswith("http://"), "the relay didn't start")
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(f"{address}/v1/models", timeout=PATIENCE_SECONDS) as passed_on:
            expect(MODEL.encode() in passed_on.read(), "the relay passed nothing on")
    finally:
        relay.terminate()
        relay.wait()
    print("ok: the relay passes a request on")


class Window:
    def __init__(self, program):
        self.process = subprocess.Popen([program])

    def wait_for(self, what, look):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (found := look()):
            expect(self.process.poll() is None, f"the window closed before {what}")
            expect(time.monotonic() < deadline, f"gave up waiting for {what}")
            time.sleep(0.3)
        return found

    def find(self, title):
        search = "xdotool", "search", "--onlyvisible", "--name", title
        return subprocess.run(search, capture_output=True, text=True).stdout.split()

    def focus(self, title):
        """There is no window manager to do it."""
        found = self.wait_for(f"a window called {title}", lambda: self.find(title))
        output("xdotool", "windowfocus", "--sync", found[0], "sleep", "0.5")

    def press(self, *keys):
        output("xdotool", "key", "--delay", "200", *keys)

    def enter(self, text):
        output("xdotool", "type", "--", text)
        self.press("Return")


def check_window(program, screenshot):
    home, saved = Path(os.environ["LTBIAS_HOME"]), Path("from the window.json").absolute()
    window = Window(program)

    def profiles():
        return "".join(path.read_text("utf-8") for path in home.glob("profiles/*.json"))

    def exported():
        window.press("F5")
        time.sleep(1)
        return token in json.loads(saved.read_bytes())["logit_bias"]

    tokens = json.loads(output(program, "tokenize", f" {WORD}", "--model", MODEL, "--json"))
    token = str(tokens["tokens"][0]["id"])
    try:
        window.focus("^ltbias$")
        window.enter(MODEL)
        window.wait_for("the new profile", lambda: MODEL in profiles())
        (profile,) = json.loads(output(program, "list", "--json"))["profiles"]
        output(program, "edit", profile["name"], "--to", "logit-bias")
        output(program, "export", profile["name"], "-o", saved)
        window.focus(". ltbias$")
        window.press("ctrl+l")
        window.enter(WORD)
        window.wait_for("the new word", lambda: WORD in profiles())
        window.wait_for("the new word in the export", exported)
        window.press("ctrl+e")
        window.focus("^Export$")
        window.press("Escape")
        window.focus(". ltbias$")
        if screenshot:
            output("import", "-window", "root", screenshot)
        window.press("ctrl+q")
        window.wait_for("the window to quit", lambda: window.process.poll() is not None)
        expect(window.process.returncode == 0, f"it quit with {window.process.returncode}")
    except SystemExit:
        if screenshot:
            output("import", "-window", "root", screenshot)
        raise
    finally:
        window.process.kill()
        if (log := home / "errors.log").exists():
            sys.exit(f"FAILED: the window logged:\n{log.read_text('utf-8')}")

    output(program, "export", profile["name"], "-o", "from the command line.json")
    same = saved.read_bytes() == Path("from the command line.json").read_bytes()
    expect(same, "the window and the command line export different files")
    print("ok: the window makes a profile, adds a word and exports it")


def without_network():
    """The start of a command that runs the rest with no network, if this system allows it."""
    if shutil.which("unshare") and shutil.which("ip"):
        loopback_up = "sh", "-c", 'ip link set lo up && exec "$@"', "sh"
        command = ["unshare", "-n" if os.geteuid() == 0 else "-rn", *loopback_up]
        if subprocess.run([*command, "true"]).returncode == 0:
            return command
    return []


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("program", type=os.path.abspath)
    parser.add_argument("--no-window", action="store_true", help="check only the command line")
    parser.add_argument("--screenshot", type=os.path.abspath, help="needs ImageMagick")
    parser.add_argument("--inside", action="store_true", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.inside:
        offline = [name for _, name in socket.if_nameindex()] == ["lo"]
        print("ok: no network" if offline else "NOT CHECKED: that it works with no network")
        check_commands(args.program)
        check_link(args.program)
        check_relay(args.program)
        if not args.no_window:
            os.environ["LTBIAS_HOME"] += " for the window"
            check_window(args.program, args.screenshot)
        return 0

    options = ["--no-window"] if args.no_window else []
    options += ["--screenshot", args.screenshot] if args.screenshot else []
    screen = [] if args.no_window else ["xvfb-run", "-a", "-s", "-screen 0 1280x800x24"]
    inner = [sys.executable, "-u", Path(__file__).resolve(), args.program, "--inside", *options]
    with tempfile.TemporaryDirectory(prefix="ltbias-") as folder:
        env = {name: value for name, value in os.environ.items() if name not in HIDDEN}
        env |= {"LTBIAS_HOME": str(Path(folder, "my höme")), "XDG_CONFIG_HOME": folder}
        return subprocess.call([*without_network(), *screen, *inner], cwd=folder, env=env)


if __name__ == "__main__":
    sys.exit(main())
