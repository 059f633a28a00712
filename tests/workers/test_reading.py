"""Files on their way to the model: the caps, pictures, earlier files and the reply's bounds."""

import base64
import io
import json

import pytest
from PIL import Image

from core.analyses.digest import Digest
from core.base.limits import InputError
from core.base.people import Attachment, Remark
from core.context.formats.pictures import PIXELS, as_jpeg
from core.state.channel import Binding
from core.state.effects import Gather
from tests.core.test_context_documents import pdf, picture
from tests.standins.http import Response
from tests.standins.model import Fault
from tests.workers.workshop import open_workshop
from workers.jobs.gather import gather
from workers.models.base import Completion, ModelError
from workers.models.consult import consult
from workers.monitoring.metrics import Counters
from workers.sources import parsing as reading

# A red rectangle of 64 by 32, saved by pillow-heif.
HEIC = base64.b64decode(
    "AAAAHGZ0eXBoZWljAAAAAG1pZjFoZWljbWlhZgAAAX1tZXRhAAAAAAAAACFoZGxyAAAAAAAAAABwaWN0AAAAAAAAAAAA"
    "AAAAAAAAACJpbG9jAAAAAERAAAEAAQAAAAABoQABAAAAAAAAABsAAAAjaWluZgAAAAAAAQAAABVpbmZlAgAAAAABAABo"
    "dmMxAAAAAA5waXRtAAAAAAABAAAA/WlwcnAAAADdaXBjbwAAAHZodmNDAQNwAAAAkAAAAAAAHvAA/P34+AAADwNgAAEA"
    "GEABDAH//wNwAAADAJAAAAMAAAMAHroCQGEAAQAqQgEBA3AAAAMAkAAAAwAAAwAeoCCBBZbq5Ka5uAhoMCAAAAMDIAAA"
    "AwAhYgABAAZEAcFzwIkAAAATY29scm5jbHgAAQANAAaAAAAAFGlzcGUAAAAAAAAAQAAAAEAAAAAoY2xhcAAAAEAAAAAB"
    "AAAAIAAAAAEAAAAAAAAAAv///+AAAAACAAAAEHBpeGkAAAAAAwgICAAAABhpcG1hAAAAAAAAAAEAAQWBAgMFhAAAACNt"
    "ZGF0AAAAFygBrxmA70mlv//ihh/5rWv+v61pj5uA"
)
GEMINI, OPENAI = "gemini:gemini-4-hydrogen", "openai:qwen3"


@pytest.fixture
def model_name():
    return GEMINI


@pytest.fixture
def shop(tmp_path, model_name):
    with open_workshop(tmp_path, {"CLARIFY_MODEL": model_name}) as opened:
        opened.start()
        yield opened


def attach(shop, files):
    shop.courier.download = lambda file: files[file.name]
    return tuple(Attachment(name=name, size=len(data), handle=name) for name, data in files.items())


def gathered(shop, files, **wanted):
    return gather(shop.runtime, shop.session, Gather(attachments=attach(shop, files), **wanted))


def test_the_child_reads_and_refuses_in_the_sessions_language():
    assert "Refund" in reading.read_document("a.pdf", pdf([(11, "Refund")])).text
    with pytest.raises(InputError, match="已损坏"):
        reading.read_document("a.pdf", b"%PDF", "zh")


def test_memory_is_capped(monkeypatch):
    data = picture(size=(5_000, 5_000))
    assert reading.read_picture("a.png", data)[0]
    monkeypatch.setattr(reading, "MEMORY_BYTES", 100 * 2**20)
    with pytest.raises(InputError, match="takes too much time or memory"):
        reading.read_picture("a.png", data)


def test_time_is_capped(monkeypatch):
    monkeypatch.setattr(reading, "SECONDS", 0)
    with pytest.raises(InputError, match="takes too much time or memory"):
        reading.read_document("a.csv", b"a,b")


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "WEBP", "GIF", "HEIC"])
def test_each_kind_of_picture_becomes_a_jpeg(kind):
    jpeg, moves = as_jpeg("a", HEIC if kind == "HEIC" else picture(kind))
    seen = Image.open(io.BytesIO(jpeg))
    assert (seen.format, seen.size, moves) == ("JPEG", (64, 32), False)
    assert seen.getpixel((9, 9)) == pytest.approx((255, 0, 0), abs=6)


def test_a_photo_is_turned_upright_shrunk_and_loses_its_metadata():
    exif = Image.Exif()
    exif[0x0112], exif[0x010F] = 6, "PhoneMaker"
    jpeg, _moves = as_jpeg("a", picture("JPEG", (4000, 3000), exif=exif))
    width, height = Image.open(io.BytesIO(jpeg)).size
    assert width < height
    assert width * height == pytest.approx(PIXELS, rel=0.01)
    assert b"PhoneMaker" not in jpeg


@pytest.mark.parametrize("model_name", [GEMINI, OPENAI])
def test_a_picture_reaches_the_model_and_comes_back_as_words(shop):
    frames = picture("GIF", save_all=True, append_images=[Image.new("RGB", (64, 32), "blue")])
    found = gathered(shop, {"shot.gif": frames})
    (sent,) = shop.model.calls_to("picture")[0].pictures
    assert Image.open(io.BytesIO(sent)).size == (64, 32)
    assert found.documents[0].text.endswith("Your card was declined")
    assert found.warnings == ("I read only the first frame of shot.gif.",)
    assert shop.counted("model_calls", analysis="picture") == 1


@pytest.mark.parametrize(
    ("model_name", "reply"),
    [
        ("files:unused", {}),
        (GEMINI, Response(400, {"error": {"code": 400, "message": "Modality is not enabled."}})),
        (OPENAI, Response(500, {"error": {"message": "image input is not supported"}})),
        (OPENAI, {"seen": False}),
    ],
)
def test_a_picture_that_is_not_taken_is_refused_by_name(shop, reply):
    shop.model.always("picture", reply)
    found = gathered(shop, {"shot.png": picture(), "a.md": b"Refunds"})
    assert [document.name for document in found.documents] == ["a.md"]
    assert "shot.png" in found.warnings[0]
    assert "did not take the picture" in found.warnings[0]


def test_a_failure_that_retry_can_mend_loses_no_picture(shop):
    shop.model.always("picture", Fault.daily_quota())
    with pytest.raises(ModelError, match="quota"):
        gathered(shop, {"shot.png": picture()})


def test_pictures_count_against_the_budget(tmp_path):
    with open_workshop(tmp_path, {"CLARIFY_DAILY_CALLS": 1}) as shop:
        shop.start()
        with pytest.raises(ModelError) as raised:
            gathered(shop, {"a.png": picture(), "b.png": picture()})
        assert raised.value.kind == "budget"
        assert len(shop.model.calls_to("picture")) <= 1


def test_the_conversations_latest_files_are_read_and_the_rest_named(shop):
    files = attach(shop, {f"{n}.md": b"Words" for n in range(12)} | {"clip.m4a": b"x"})
    remarks = [Remark(author="bob", text="", attachments=(file,)) for file in files]
    shop.courier.read_conversation = lambda place, handle: remarks
    wanted = Gather(attachments=(files[11].but(handle="another"),), conversation="thread")
    found = gather(shop.runtime, shop.session, wanted)
    assert [each.name for each in found.documents] == [f"{n}.md" for n in (11, *range(2, 11))]
    assert "clip.m4a" in found.warnings[0]
    assert "0.md, 1.md:" in found.warnings[1]


def test_keys_in_an_attached_file_are_redacted(shop):
    found = gathered(shop, {"a.md": b"# Use postgres://app:x9Tq2LmZ7vRw@db.example/shop"})
    assert "db.example" in found.documents[0].text
    assert "x9Tq2LmZ7vRw" not in found.model_dump_json()


def test_a_guest_never_causes_the_repository_to_be_read(shop, monkeypatch):
    def bind(channel):
        channel.binding = Binding(repository="acme/shop", description="A shop")

    def read_repository(name, *rest):
        raise InputError(f"{name} was asked for")

    shop.store.change_channel(shop.session.place, bind)
    monkeypatch.setattr("workers.sources.bound.read_repository", read_repository)
    assert gathered(shop, {}, bound_project=True).warnings == ("acme/shop was asked for",)
    found = gathered(shop, {}, bound_project=True, for_guest=True)
    assert found.project.description == "A shop"
    assert found.warnings[0].startswith("I could not read acme/shop: Guests")


class Says:
    def __init__(self, *replies):
        self.replies, self.prompts = replies, []

    def complete(self, request):
        self.prompts.append(request.prompt.encode())
        reply = self.replies[min(len(self.prompts), len(self.replies)) - 1]
        return Completion(reply if isinstance(reply, str) else json.dumps(reply))


DIGEST = Digest(text="x", part=0, room=100, from_file=True, replaces_input=False)


def digest(*requirements):
    return {"summary": "", "requirements": requirements}


def test_an_overlong_text_is_asked_for_again_and_at_last_cut():
    model = Says(digest("x" * 200_000), digest("short"))
    assert consult(model, DIGEST, Counters()).requirements == ("short",)
    assert b"Be brief" in model.prompts[1]
    (cut,) = consult(Says(digest("x" * 200_000)), DIGEST, Counters()).requirements
    assert len(cut) == DIGEST.bounds.text


def test_an_overlong_list_is_cut_and_an_overlong_reply_fails():
    reply = consult(Says(digest(*"x" * 9_000)), DIGEST, Counters())
    assert len(reply.requirements) == DIGEST.bounds.entries
    with pytest.raises(ModelError, match="nothing fit"):
        consult(Says(digest(*["x" * 1_000] * 200)), DIGEST, Counters())


def test_half_an_emoji_and_nul_in_a_reply_crash_nothing():
    model = Says("not JSON \ud83d", "[" * 5_000, digest("a\ud83d\0b"))
    assert consult(model, DIGEST, Counters()).requirements == ("a\ufffdb",)
