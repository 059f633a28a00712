"""The child process of `local:`.

Given a model's folder, it answers each line of JSON on standard input with another. Given a second
folder, it writes the quantised model there instead.
"""

import json
import os
import sys
from functools import cache
from pathlib import Path
from typing import Any

MAX_TOKENS = 1536
TEMPERATURE = 0.2
SPACING = {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}
"""That of `json.dumps`. Left free, a small model spends its tokens on white space."""


@cache
def _runner(folder: str) -> Any:
    from mistralrs import Runner, Which

    quantised = sorted(file.name for file in Path(folder).glob("*.uqff"))
    # The library's type stubs do not know that `Which.Plain` is a `Which`.
    which: Any = Which.Plain(model_id=folder, from_uqff=quantised or None)
    return Runner(which, max_seqs=1, token_source="none")


def _quantise(folder: str, target: str) -> None:
    from mistralrs import ModelDType, Runner, Which

    # Left to choose, it would widen the weights to 32 bits first, in twice the memory.
    file = str(Path(target, "q4k.uqff"))
    which: Any = Which.Plain(model_id=folder, dtype=ModelDType.BF16, write_uqff=file)
    Runner(which, in_situ_quant="Q4K", max_seqs=1, token_source="none")


def messages(request: dict[str, Any]) -> list[dict[str, str]]:
    turns = [("system", request["instructions"])]
    for prompt, reply in request.get("examples", ()):
        turns += [("user", prompt), ("assistant", reply)]
    turns.append(("user", request["prompt"]))
    return [{"role": role, "content": content} for role, content in turns]


def _answer(folder: str, request: dict[str, Any]) -> dict[str, Any]:
    from mistralrs import ChatCompletionRequest

    schema = request["reply_schema"] | {"x-guidance": SPACING}
    response = _runner(folder).send_chat_completion_request(
        ChatCompletionRequest(
            model="default",
            messages=messages(request),
            grammar_type="json_schema",
            grammar=json.dumps(schema),
            temperature=request.get("temperature", TEMPERATURE),
            max_tokens=MAX_TOKENS,
            enable_thinking=False,
        )
    )
    return {
        "text": response.choices[0].message.content,
        "finish_reason": response.choices[0].finish_reason,
        "input_tokens": response.usage.prompt_tokens,
        "output_tokens": response.usage.completion_tokens,
    }


def _serve(folder: str) -> None:
    # mistralrs logs to standard output, so the replies get a descriptor of their own.
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    for line in sys.stdin:
        try:
            answer = _answer(folder, json.loads(line))
        except Exception as error:
            answer = {"error": str(error)}
        replies.write(json.dumps(answer) + "\n")
        replies.flush()


if __name__ == "__main__":
    if sys.argv[2:]:
        _quantise(sys.argv[1], sys.argv[2])
    else:
        _serve(sys.argv[1])
