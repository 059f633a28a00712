"""The floor: a bare Bolt app, one RQ job and one post. `python -m tests.benchmarks.floor ROLE`."""

import os
import sys
from functools import cache
from socketserver import ThreadingMixIn
from wsgiref.simple_server import WSGIRequestHandler, WSGIServer, make_server

from redis import Redis
from rq import Queue, SimpleWorker
from slack_sdk import WebClient


class Server(ThreadingMixIn, WSGIServer):
    daemon_threads, request_queue_size = True, 128


class Unlogged(WSGIRequestHandler):
    def log_message(self, *_arguments):
        pass


@cache
def client():
    return WebClient(os.environ["SLACK_BOT_TOKEN"], os.environ["SLACK_API_URL"])


def post(channel, text):
    client().chat_postMessage(channel=channel, text=text)


def listen(queue):
    """With Bolt's defaults, so it acknowledges first and enqueues afterwards."""
    from slack_bolt import App
    from slack_bolt.adapter.wsgi import SlackRequestHandler

    app = App(client=client(), signing_secret=os.environ["SLACK_SIGNING_SECRET"])

    @app.command("/clarify")
    def on_command(ack, command):
        ack()
        queue.enqueue("tests.benchmarks.floor.post", command["channel_id"], command["text"])

    address = ("127.0.0.1", int(os.environ["PORT"]))
    server = make_server(*address, SlackRequestHandler(app), Server, Unlogged)
    print("listening to Slack", flush=True)
    server.serve_forever()


def work(queue):
    print('"started"', flush=True)
    SimpleWorker([queue], connection=queue.connection).work(logging_level="WARNING")


if __name__ == "__main__":
    role = {"slack": listen, "worker": work}[sys.argv[1]]
    role(Queue("floor", connection=Redis.from_url(os.environ["REDIS_URL"])))
