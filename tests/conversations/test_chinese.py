"""Whole sessions in Chinese: none of the bot's own wording is left in English."""

import re

from tests.core.wording import catalogue
from tests.standins.replies import reply_to

WORD = re.compile(r"[A-Za-z]{2,}")
# Addresses, slugs and file names, diagrams' source, and ballots such as 4ab.
NOT_PROSE = re.compile(r"https?://\S+|\S*[a-z]+(?:-[a-z]+){3,}\S*|```mermaid.*?```|\d[a-j]+", re.S)
NAMES = ("ann", "bob", "/scout", "standard", "UTC", "FR", "EC", "OS")
# Other programs look for these in an interview's spec.
SPEC_FORMAT = (
    *("Metadata", "Clarity Breakdown", "Goal", "Constraints", "Non-Goals", "Acceptance Criteria"),
    *("Assumptions", "Approach & Design Decisions", "Topology", "Diagrams", "Risks"),
    *("Technical Context", "Ontology", "Ontology Convergence", "Transcript"),
    *("Status", "PASSED", "greenfield", "decider", "from-user", "Lens", "Trigger FACT"),
    *("drawn", "trigger FALSE", "System topology", "Module/API", "Actor scenario"),
    *("Entity lifecycle", "Domain entity", "Logic branching"),
)


def strings_in(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for part in value.values() if isinstance(value, dict) else value:
            yield from strings_in(part)


def english_in(chat, text, fixed=()):
    """The English words that are not the model's, a command, a name or fixed by a format."""
    from_model = strings_in([reply_to(call) for call in chat.model.calls])
    # The terminal wraps lines, and Markdown escapes punctuation.
    text = " ".join(NOT_PROSE.sub(" ", text).replace("\\", "").split())
    for phrase in sorted({*from_model, *NAMES, *fixed}, key=len, reverse=True):
        if WORD.search(phrase):
            text = re.sub(rf"(?<![A-Za-z]){re.escape(phrase)}(?![A-Za-z])", " ", text)
    typed = (code for entry in catalogue("zh").values() for code in entry.split("`")[1::2])
    commands = WORD.findall(re.sub(r"\{.*?\}", " ", " ".join(typed)))
    return set(WORD.findall(text)) - {"Clarify", *commands}


def converse(chat, request, *turns):
    """Everything shown along the way, since a card is rewritten once it has been answered."""
    chat.start(request)
    shown = [chat.text]
    for name, text in turns:
        chat.say(text, by=name)
        shown.append(chat.told(name))
    return "\n".join(shown)


def markdown(chat):
    return "\n".join(text for name, text in chat.files().items() if name.endswith(".md"))


def test_a_vote_with_a_run_off(chat):
    shown = converse(
        chat,
        "--vote 为支付失败添加通知",
        ("bob", "问题1选a，问题2选b，问题3选a"),
        ("ann", "问题1选b，问题2选b，问题3选a"),
        ("ann", "status"),
        ("ann", "结束投票"),
        ("bob", "问题4选a"),
        ("ann", "问题4选a"),
    )

    assert chat.choices == ["Staff", "Redis", "At once"]
    assert "【问题1 - Rollout】" in shown
    assert "决选" in shown
    assert "## 决策" in markdown(chat)
    assert english_in(chat, shown) == set()
    assert english_in(chat, markdown(chat)) == set()


def test_a_brainstorm(slack):
    shown = converse(
        slack,
        "--brainstorm --count 2 搭建诊所预约平台",
        ("ann", "问题1选a"),
        *[("ann", "接受")] * 5,
    )

    assert slack.choices[0] == "小型团队"
    assert slack.artifact["data"]["decisions"][0]["rule"] != "accepted"
    assert "【问题1 - 目标用户】" in shown
    for role in ("系统架构师", "产品经理", "用户体验专家", "数据架构师"):
        assert role in shown
    assert "指导规范已通过检查" in shown
    statements, appendix = slack.files()["guidance-specification.md"].split("## 附录")
    assert "## 系统架构师" in statements
    assert not re.search(r"[?？]|待定|TBD", statements)
    assert "最先服务哪一类人群？" in appendix
    assert english_in(slack, shown) == set()
    assert english_in(slack, markdown(slack)) == set()


def test_a_deep_interview(slack):
    replies = ("推迟 2", "接受", "问题1选a", "go on", "问题2选a", "问题3选b", "go on")
    shown = converse(
        slack, "--deep --threshold 0.4 团队习惯打卡应用", *(("ann", reply) for reply in replies)
    )

    assert slack.choices == ["Handle guests simply", "Postgres", "Push"]
    assert "【问题1 - Guests】" in shown
    assert "模糊度 37.8%" in shown
    assert "| 管理后台 | 暂缓 |" in markdown(slack)
    assert english_in(slack, shown, fixed=["PASSED"]) == set()
    assert english_in(slack, markdown(slack), fixed=SPEC_FORMAT) == set()
