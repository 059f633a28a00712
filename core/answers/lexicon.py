"""The words and marks that answers are made of, in English and Chinese.

The patterns match `plain` text. Their repeats are possessive, which keeps reading linear.
"""

import re
import unicodedata

from core.base.words import is_invisible, narrow

MARKUP = "*_`"
_APPROVING = "👍👌🙏🙂😊😀😄🎉🚀💯✅✔☑✓❤🏻🏼🏽🏾🏿"
_LOOKALIKES = {"’": "'", "‘": "'", "【": "(", "】": ")", "[": "(", "]": ")"}
_LOOKALIKES |= dict.fromkeys("–—−", "-")
_LOOKALIKES |= dict.fromkeys(MARKUP + _APPROVING + '"“”「」•◦·\u20e3', " ")
_DECORATION = re.compile(
    r"~~?[^~\s][^~]{0,200}+(?<!\s)~~?"  # Struck through.
    r"|:(?:\+1|thumbsup|ok_hand|pray|(?:slightly_smiling_face|smile)|tada|rocket|100|heart"
    r"|(?:white|heavy)_check_mark|skin-tone-[2-6]):|(?<= ):-?\)"
)


def plain(text: str) -> str:
    """Lower case and half width, with markup blanked. Every character keeps its position."""
    text = _DECORATION.sub(lambda found: " " * len(found[0]), text)
    # Inside a word an underscore is not markup.
    text = narrow(re.sub(r"(?<=[A-Za-z])_(?=[A-Za-z])", "'", text))
    blank = {ord(char): " " for char in set(text) if char.isspace() or is_invisible(char)}
    return text.translate(_TRANSLATION | blank)


def number_in(label: re.Match[str]) -> int:
    digits = label["number"]
    return int(digits) if digits.isascii() else int(unicodedata.numeric(digits))


def mark_of(label: re.Match[str]) -> str:
    return (label["mark"] or "").strip()


def _any_of(english: str, chinese: str) -> str:
    return rf"(?:(?:{english})(?![a-z'])|{chinese})"


_TRANSLATION = {ord(char): like for char, like in _LOOKALIKES.items()}
_COURTESY = _any_of(
    r"thanks?(?: you| all| a lot)?|thx|ty|please|pls|plz|cheers|ok(?:ay)?|for (?:me|now|sure)"
    r"|i (?:think|guess)|imh?o|it is|(?:is |are )?fine|works|sounds good"
    r"|sent from my [a-z]++",
    r"谢谢|多谢|好的|就好|就行|[吧啊呀哦了]",
)
# Whole phrases, because the same words in another order ask: "should we go with 1a".
_CHOOSING = _any_of(
    r"(?:(?:i|we)(?:'?d|'?ll|'?m| would| will)? |let'?s )?(?:go(?:ing)? (?:with|for)|pick|choose"
    r"|prefer|vote(?: for)?)|(?:(?:i|we)(?:'?d|'?ll| would| will)?|let'?s) (?:say|take|want|like"
    r"|do|use)|(?:my |our )?(?:answers?|votes?|picks|choices?)(?: is| are)?|options?|definitely",
    r"(?:我们?)?(?:选择|选项|选|答案是?|回答|觉得|认为|投|改[成为选]|就?用)",
)
_GREETING = _any_of(r"hi|hey|so|well|yes|yeah|yep|sure|alright|hm++", r"嗯|那")
_UNSURE = _any_of(
    r"(?:i'?m |i am |i have |i )?(?:really |still |honestly )?"
    r"(?:not (?:really |too |quite )?(?:sure|certain)|unsure|undecided|no (?:idea|clue)"
    r"|(?:don'?t|do not) know|can'?t (?:say|decide)|dunno|idk)(?: yet| tbh)?"
    r"(?: what (?:this|that|it) (?:is|means))?",
    r"我?[还也]?(?:不太?(?:确定|知道|清楚)|没想好|不好说|说不准|拿不准)",
)
_NUMBER = (
    r"(?:(?:questions?|q|#|问题|第|题) *+#?)?"
    r"(?P<number>[0-9]{1,3}+(?![0-9])|(?<=[第题])[一二三四五六七八九十](?![一二三四五六七八九十]))"
    r"(?: ?(?:个?问题|题|问))?"
)

# These may only open a reply: further on, "actually" takes something back.
OPENING = re.compile(
    r"\A\s*+(?:(?:<@[^<>]{1,80}+>|@clarify\b)[ ,:]*+)?(?:(?:actually|sorry|oops|i meant)\b[ ,]*+)?",
    re.IGNORECASE,
)
QUOTE = re.compile(r"\s*+(?:>|&gt;)")
BULLET = re.compile(r" *+(?:[+-] ++)?")
_FOR = r"for(?= ++(?:q|question )?[0-9])"
LEAD_IN = re.compile(
    rf"{BULLET.pattern}(?:(?:{_COURTESY}|{_GREETING}|{_CHOOSING}|{_FOR})[ ,.:;!。、]*+)*+"
)
BETWEEN = re.compile(
    rf"(?:[ ,.;。、/|&+)…]++|!++ |- |{_COURTESY}|{_CHOOSING}|{_FOR}|and(?![a-z])|还有|和)*+"
)
SIGN_OFF = re.compile(rf"(?:[ ,.;!。、~)…]++|{_COURTESY})*+$")
LABEL = re.compile(
    rf"\(?{_NUMBER}(?P<mark> *+(?::(?![0-9])|[-=]>|→|[.=-](?![0-9])|[)、。,](?![0-9])))?"
)
LATER_LABEL = re.compile(rf"(?<=[ ,;。]){LABEL.pattern}")
LABEL_AFTER = re.compile(rf" ++(?:for|on|about) ++{_NUMBER}")
CHOOSING = re.compile(rf"(?: ++|{_CHOOSING}|is(?![a-z])|是)*+")
SPACES = re.compile(r" *+")
LETTERS = re.compile(r"\(?(?P<run>[a-z]-[a-z](?![a-z])|[a-z]++)(?!')\)?")
JOINER = re.compile(r"(?:[ ,;、/+和与及]++|&(?:amp;)?|and(?![a-z])|还有)*+")
EVERY_OPTION = re.compile(
    _any_of(r"all(?: of (?:them|the above|these))?", r"全选|全部|都要|全都要")
)
UNSURE = re.compile(_UNSURE)
PUZZLED = re.compile(r" *+(?:\?++|🤔|❓)")
# After a dash people object as often as they explain. "Otherwise" is about the other options.
BECAUSE = re.compile(
    r"[ ,;.。(-]*+"
    + _any_of(
        r"because|since|b/c|'cause|cause(?= (?:it|we|i|the)\b)|cuz|coz|bc(?= ++[a-z]{2})",
        r"因为|理由是?|原因是?",
    )
    + r"[:,]?| ++- (?=(?:(?!but|no|fine|good|ok)[a-z]++ ){1,8}otherwise[.! ]*+$)"
)
# 2D and 3D are more often words.
PICK = re.compile(r"(?<![a-z0-9./:#-])(?![23]d)(?P<number>[0-9]{1,3}+)[a-j]{1,4}+(?![a-z0-9])")
# A reason that goes on to another pick, a condition or a second thought.
TAKES_BACK = re.compile(
    rf"{PICK.pattern}|(?<![a-z'])(?:actually|wait(?=[,.! ]*+(?:no|$))|scratch|never ?mind|nvm|jk"
    r"|kidding|unless|(?:only|but) if|but (?:i|we)|on second|i meant?"
    r"|make (?:it|that) [a-j]\b|ignore (?:that"
    r"|this|me)|(?:and|also|or|but|rather) [b-h](?![a-z0-9+#-]))(?![a-z])|[,.;] *+(?:no|not|[b-h])"
    r"[.! ]*+$|[.;!…] *+(?:but|though|however)\b|^ *+when\b|[-=]>|→|[👎❌⛔🚫]|不对|算了|除非|改成"
)
# After `N:`, a letter with a remark is not the writer's own option: `1: b if it is signed`.
HEDGED_PICK = re.compile(
    r"\(?(?P<letter>[a-j])(?![a-z0-9+#'&/-]|\.[a-z])(?!(?<=[ai]) ++(?!(?:or|but|if|unless|is|and"
    r"|not|only|for|as)\b)[\w$])(?!$)"
    r"|(?:not|anything but|all (?:but|except)) (?P<refused>[a-j])\W*+$"
)
REACTION = re.compile(r"[+-]1|:[\w+-]++:|\W++")
REMARK = re.compile(r" ++-| *+[(?]| ++[^\w &+/]|,? ++(?:but|if|unless|or|maybe|as)\b")
ASKING = re.compile(
    r"(?:what|why|how|which|can you|could you)(?![a-z]).*\?$|.{0,20}(?:什么意思|啥意思)"
)
SECOND_THOUGHT = re.compile(r"(?:actually|(?:no,? )?wait|scratch that|sorry|oops|edit:|不对)")
TICK = re.compile(r"[✅✔☑✓👍]|_check_mark:|:\+1:")
# Lines under free text that may be about the picks below them.
INTRODUCES = re.compile(r": *+$|\b(?:against|not|no|never|avoid|said|says)\b|反对|不要")
# After one of these words, `2b` is being talked about and not given as an answer.
REFERRING = re.compile(
    r"(?<![a-z])(?:a|an|the|as|at|by|in|of|on|to|for|from|with|without|like|unlike|than|not|no|or"
    r"|nor|vs|is|are|be|if|see|use|uses|need|needs|step|phase|option|plan|because|since) *+$"
)
TRAILING_GAP = re.compile(r"(?:[,;] {0,3}and)?[ ,;]{0,24}$")
CLOSING_MARKUP = re.compile(r"[^\s,;，；]+")
ENDS_IN_PAUSE = re.compile(r"[,;.!。](?: *+and)? *+$")
BEFORE_ECHO = re.compile(r"[ .:-]*+\(?")
UNITS = frozenset(
    {"am", "pm", "st", "nd", "rd", "th", "ms", "hr", "hrs", "min", "mo", "px", "fa", "kb", "gb"}
)
UNIT_LETTERS = frozenset("hkmpswxy")
CHAT_LETTERS = frozenset({"i", "k", "n", "y", "u", "hi", "ha", "ah", "eh", "bc"})
# After a mark and a space, letters that run into a digit are a word: `1: b2b`, `1: k8s`.
TERM = re.compile(r" ++[a-z]++[0-9]")
