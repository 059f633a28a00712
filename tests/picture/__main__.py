"""`make picture`: draw the recorded session's cards for the README. Needs npm and Chromium."""

import json
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

from tests.conversations.conftest import open_chat
from tests.picture.session import replay

HERE = Path(__file__).parent


def main(target):
    browsers = map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))
    if not (browser := next(filter(None, browsers), None)) or not shutil.which("npm"):
        sys.exit("Drawing the picture needs npm, and Chromium or Chrome, on the PATH.")
    subprocess.run(["npm", "install", "--silent", "--no-package-lock"], cwd=HERE, check=True)
    with TemporaryDirectory() as folder, open_chat("slack", Path(folder)) as chat:
        during, after = replay(chat)
    columns = [
        {"caption": "While the team votes", "messages": during},
        {"caption": "The same thread, afterwards", "messages": after},
    ]
    command = ["node", HERE / "columns.js", browser, target]
    subprocess.run(command, input=json.dumps(columns), text=True, check=True)
    Image.open(target).convert("RGB").quantize(64).save(target, optimize=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
