"""`make picture`: check a long vote's height, and draw the README's cards. Needs npm, Chromium."""

import json
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

from tests.conversations.conftest import open_chat
from tests.picture.session import blocks, long_vote, replay

HERE = Path(__file__).parent
TALLEST_VOTE = 1_000


def main(target):
    browsers = map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))
    if not (browser := next(filter(None, browsers), None)) or not shutil.which("npm"):
        sys.exit("Drawing the picture needs npm, and Chromium or Chrome, on the PATH.")
    subprocess.run(["npm", "install", "--silent", "--no-package-lock"], cwd=HERE, check=True)
    with TemporaryDirectory() as folder, open_chat("slack", Path(folder)) as chat:
        long_vote(chat)
        [[height]] = draw(browser, Path(folder) / "vote.png", {"": blocks(chat)[1:2]})
    print(f"A wordy five-question vote is {height} pixels tall on a phone.")
    if height > TALLEST_VOTE:
        sys.exit(f"That is over {TALLEST_VOTE}.")
    with TemporaryDirectory() as folder, open_chat("slack", Path(folder)) as chat:
        during, after = replay(chat)
    draw(browser, target, {"While the team votes": during, "The same thread, afterwards": after})
    Image.open(target).convert("RGB").quantize(64).save(target, optimize=True)


def draw(browser, target, columns):
    """The height of each message, by column."""
    given = json.dumps([{"caption": name, "messages": them} for name, them in columns.items()])
    command = ["node", HERE / "columns.js", browser, target]
    done = subprocess.run(command, input=given, text=True, check=True, stdout=subprocess.PIPE)
    return json.loads(done.stdout)


if __name__ == "__main__":
    main(*sys.argv[1:])
