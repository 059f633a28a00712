"""The stand-in model's replies to a brainstorm's analyses."""

import re

from core.base.words import content_words
from core.flows.brainstorm.statements import as_label
from core.flows.brainstorm.topic import read_request
from tests.standins.replies import proposal, section

CONCERNS = {
    "system-architect": ("Peak load", "Service outages", "Outside callers"),
    "product-manager": ("Price plans", "Rival products", "Launch markets"),
    "ux-expert": ("First visits", "Error recovery", "Screen readers"),
    "data-architect": ("Old records", "Schema changes", "Personal details"),
    "test-strategist": ("Release gates", "Flaky checks", "Sample fixtures"),
    "product-owner": ("Late wishes", "Story sizes", "Stakeholder sign-off"),
    "ui-designer": ("Small phones", "Empty states", "Brand colours"),
    "scrum-master": ("Sprint length", "Blocked tasks", "Holiday cover"),
    "subject-matter-expert": ("Legal duties", "Rare exceptions", "Audit trails"),
}
CONCERNS_ZH = {
    "system-architect": ("高峰负载", "服务中断", "外部调用"),
    "product-manager": ("定价方案", "竞争产品", "首发市场"),
    "ux-expert": ("首次访问", "出错恢复", "读屏支持"),
    "data-architect": ("历史记录", "结构变更", "个人信息"),
    "test-strategist": ("发布门槛", "偶发失败", "样例数据"),
    "product-owner": ("临时需求", "故事大小", "验收签字"),
    "ui-designer": ("小屏手机", "空白状态", "品牌配色"),
    "scrum-master": ("迭代长度", "任务阻塞", "假期轮值"),
    "subject-matter-expert": ("法律义务", "罕见例外", "审计留痕"),
}
ENGLISH = {
    "intent": (
        ("Users", "Who should {topic} serve before anyone else?", "Small teams", "Enterprises"),
        ("Limits", "Which business limit binds {topic} hardest?", "The date", "The budget"),
        ("Success", "What result proves that {topic} works?", "Weekly use", "Revenue"),
    ),
    "role": (
        ("With 1,000 people on {topic}, who handles {concern}?", "We do", "A vendor", "Nobody"),
        ("When should {topic} deal with {concern}?", "At launch", "In a month", "In a year"),
        ("How much may {topic} spend on {concern}?", "A day", "A week", "A month"),
    ),
    "conflict": ("Ownership", "Two choices for {topic} need the same people. Which goes first?"),
    "ways out": ("The first choice", "The second choice"),
    "cast": "Which roles should look at {topic}?",
    "why": "{concern} could sink {topic}.",
    "effect": "Its schedule moves by a week.",
    "challenge": "an unproven audience",
    "positioning": "{topic} starts small, for the people who need it most.",
    "objective": "The first release serves the chosen users.",
    "criterion": "The chosen measure rises within a quarter.",
    "impact": "The first release is planned around this.",
    "consideration": "The other roles need these choices before they plan.",
    "integration": "All roles share one release plan.",
    "risk": ("The audience may be smaller than hoped.", "Run a pilot first."),
    "step": "Each role drafts its design from these decisions.",
}
CHINESE = {
    "intent": (
        ("目标用户", "{topic}最先服务哪一类人群？", "小型团队", "大型企业"),
        ("业务限制", "哪项业务限制对{topic}约束最大？", "上线日期", "预算金额"),
        ("成功标准", "什么结果能证明{topic}取得成功？", "每周活跃", "营业收入"),
    ),
    "role": (
        ("{topic}的{concern}由谁负责？", "自己负责", "交给供应商", "暂不处理"),
        ("{topic}何时处理{concern}？", "上线之时", "一个月后", "一年之后"),
        ("{topic}为{concern}投入多久？", "一天", "一周", "一个月"),
    ),
    "conflict": ("人手分配", "{topic}的两项选择需要同一批人，先做哪一项？"),
    "ways out": ("先做第一项", "先做第二项"),
    "cast": "哪些角色应当参与分析{topic}？",
    "why": "{concern}关系到{topic}的成败。",
    "effect": "排期推迟一周。",
    "challenge": "用户需求未经验证",
    "positioning": "{topic}从小处做起，先服务最需要的人。",
    "objective": "首个版本服务选定的用户。",
    "criterion": "选定的指标在一个季度内上升。",
    "impact": "首个版本据此规划。",
    "consideration": "其他角色需要先了解这些选择。",
    "integration": "所有角色共用一份发布计划。",
    "risk": ("用户可能少于预期。", "先做小范围试点。"),
    "step": "各角色根据这些决定起草设计。",
}


def wording(call):
    """The phrase book, and a topic so short that questions which share it are not repeats."""
    goal = re.sub(r"[?？؟]", " ", read_request(section(call.prompt, "request")).goal)
    if han := re.findall(r"[\u4e00-\u9fff]{2,6}", goal):
        return CHINESE, next((run for run in han if content_words(run)), han[0])
    words = [word for word in goal.split() if content_words(word)]
    # An address, or a script without spaces, has many words in one.
    plain = [word for word in words if len(content_words(word)) < 3 and len(word) < 100]
    return ENGLISH, " ".join(plain[:3] or content_words(goal)[:1])[:500] or "the idea"


def weighed(book, area, question, *labels, **more):
    asked = proposal(area, question, *labels, **{"topic": "behaviour"} | more)
    if book is CHINESE:
        asked["why"] = "这是最简单可行的做法。"
        asked["tradeoffs"] = [f"选择{label}的收益与代价。" for label in labels]
    return asked


def answers(call):
    """The id and the side of each decision."""
    return re.findall(r"^(D-\d+) \(([\w-]+)\)", section(call.prompt, "decided"), re.MULTILINE)


def conflict(call, *ids, question=None, **more):
    book, topic = wording(call)
    area, text = book["conflict"]
    found = weighed(book, area, question or text.format(topic=topic), *book["ways out"])
    sides = dict.fromkeys(side for source, side in answers(call) if source in ids)
    effects = [{"side": side, "effect": book["effect"]} for side in sides]
    found["effects"] = [effects for _option in found["options"]]
    del found["topic"]
    return found | {"kind": "hidden_dependency", "decisions": ids, "severity": 2} | more


def intent(call):
    book, topic = wording(call)
    questions = [
        weighed(book, area, text.format(topic=topic), *labels, topic=covers)
        for (area, text, *labels), covers in zip(
            book["intent"], ("purpose", "limits", "done"), strict=True
        )
    ]
    return {"keywords": topic.split(), "challenges": [book["challenge"]], "questions": questions}


def concerns(book):
    return CONCERNS_ZH if book is CHINESE else CONCERNS


def roles(call):
    book, topic = wording(call)
    nominations = [
        {"role": role, "why": book["why"].format(concern=first, topic=topic)}
        for role, (first, *_) in concerns(book).items()
    ]
    wanted = int(section(call.prompt, "wanted"))
    return {"question": book["cast"].format(topic=topic), "roles": nominations[:wanted]}


def role(call):
    book, topic = wording(call)
    name = section(call.prompt, "role").partition(":")[0]
    own = concerns(book).get(name) or [f"{name} {it}" for it in ("audit", "access", "budget")]
    return {
        "questions": [
            weighed(book, concern, text.format(topic=topic, concern=concern.lower()), *labels)
            for concern, (text, *labels) in zip(own, book["role"], strict=True)
        ]
    }


def conflicts(call):
    """One between the first two roles, until it has been resolved."""
    first = {}
    for source, side in answers(call):
        first.setdefault(side, source)
    ids = [source for side, source in first.items() if side in CONCERNS][:2]
    return {
        "conflicts": [conflict(call, *ids)] if len(ids) == 2 and "conflicts" not in first else []
    }


def guidance(call):
    book, topic = wording(call)
    ids = [source for source, _side in answers(call)]
    positioning = book["positioning"].format(topic=as_label(topic))
    prose = {
        "positioning": positioning,
        "objectives": [{"text": book["objective"], "decisions": ids[:1]}],
        "success_criteria": [{"text": book["criterion"], "decisions": ids[2:3]}],
        "impacts": [{"decision": source, "text": book["impact"]} for source in ids],
        "considerations": [
            {"role": name, "text": book["consideration"]}
            for name in section(call.prompt, "roles").split()
        ],
        "integration_points": [{"text": book["integration"], "decisions": ids[-2:]}],
        "risks": [dict(zip(("risk", "mitigation"), book["risk"], strict=True))],
        "next_steps": [book["step"]],
    }
    sizes = {"files": 12, "stories": 6}
    return {"summary": positioning, "guidance": prose, **sizes}


REPLIES = {
    "brainstorm_intent": intent,
    "brainstorm_roles": roles,
    "brainstorm_role": role,
    "brainstorm_conflicts": conflicts,
    "brainstorm_guidance": guidance,
}
