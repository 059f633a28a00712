"""The stand-in's spec: a requirement for the request, and one for each decision."""

import re

from tests.standins.replies import is_chinese, section, topic_of


def decided(call):
    """The id, area and choice of each decision."""
    chosen = r"Chosen: (.*?)(?= \((?:not chosen|because|no reason|revised by)|$)"
    pattern = rf"^(D-\d+) \[(.*?)\].*? (?:{chosen}|In their own words: “(.*?)”)"
    found = re.findall(pattern, section(call.prompt, "decided"), re.M | re.S)
    return [(name, area, chosen or words) for name, area, chosen, words in found]


def spec(call):
    topic, chinese = topic_of(call), is_chinese(call)
    must = "{}必须是：{}" if chinese else "{} MUST be: {}"
    requirements = [{"text": must.format("结果" if chinese else "It", topic), "by": ["request"]}]
    for name, area, choice in decided(call):
        requirements.append({"text": must.format(area, choice)[:1900], "by": [name]})
    scenario = (
        ("已经上线", "有人使用", "它能工作")
        if chinese
        else ("it is live", "it is used", "it works")
    )
    return {
        "title": topic,
        "summary": f"{topic}.",
        "requirements": requirements[:60],
        "failures": [
            {"text": "失败时给出原因。" if chinese else "A failure is reported.", "by": ["request"]}
        ],
        "acceptance": [dict(zip(("given", "when", "then"), scenario, strict=True))],
    }


REPLIES = {"spec": spec, "dependents": lambda call: {"dependents": []}}
