"""The words and marks that answers are made of, in English and Chinese.

The patterns match `plain` text. Their repeats are possessive, which keeps reading linear.
"""

import re
import unicodedata

MARKUP = "*_`"
_LOOKALIKES = {"’": "'", "‘": "'", "【": "(", "】": ")", "[": "(", "]": ")"}
_LOOKALIKES |= dict.fromkeys("–—−", "-") | dict.fromkeys(MARKUP + '"“”「」•◦·\ufe0f\u20e3', " ")
_REFUSING_EMOJI = "👎❌🚫🤔❓"
_DECORATION = re.compile(
    r"~~?[^~\s][^~]{0,200}+~~?"  # Struck through.
    r"|<[@!][^<>]{1,80}+>|(?<!\w)@[\w.-]++"
    r"|(?<!\w):(?!-1:|x:|thumbsdown:)[a-z+][\w+-]{0,40}+:"
)


def plain(text: str) -> str:
    """Lower case and half width, with markup blanked. Every character keeps its position."""
    text = _DECORATION.sub(lambda found: " " * len(found[0]), text)
    text = re.sub(r"(?<=[A-Za-z])_(?=[A-Za-z])", "'", text)  # Inside a word it is not markup.
    return text.translate({ord(char): _plain_char(char) for char in set(text)})


def _plain_char(char: str) -> str:
    folded = unicodedata.normalize("NFKC", char).lower()
    char = folded if len(folded) == 1 else char
    is_blank = char.isspace() or unicodedata.category(char) in {"So", "Sk", "Cf"}
    return " " if is_blank and char not in _REFUSING_EMOJI else _LOOKALIKES.get(char, char)


def _any_of(english: str, chinese: str) -> str:
    return rf"(?:(?:{english})(?![a-z'])|{chinese})"


_COURTESY = _any_of(
    r"thanks?(?: you| all| a lot)?|thx|ty|please|pls|plz|cheers|ok(?:ay)?|for (?:me|now|sure)"
    r"|i (?:think|guess)|imh?o|then|too|instead|it is|(?:is |are )?fine|works|sounds good|done",
    r"谢谢|多谢|好的|就好|就行|[吧啊呀哦了]",
)
_CHOOSING = _any_of(
    r"(?:i|we)(?:'?d|'?ll|'?m| would| will)?|let'?s|go(?:ing)?|with|do|take|pick|choose|prefer"
    r"|votes?|say|think|want|like|use|for|on|my|our|answers?|picks|choices?|options?|is|are|be"
    r"|should|to|make (?:it|that)|change|switch|just|definitely|probably",
    r"我们?|选择|选项|选|答案|回答|觉得|认为|投|改[成为选]?|是|就|用",
)
_GREETING = _any_of(r"hi|hey|so|well|yes|yeah|yep|sure|alright|hm+|also|and|plus", r"嗯|那|还有|和")
_CORRECTION = _any_of(r"(?:no,? )?wait(?:,? no)?|actually|sorry|oops|i meant?", r"不对|等等|更正")
_UNSURE = _any_of(
    r"(?:i'?m |i am |i have |i )?(?:really |still |honestly )?"
    r"(?:not (?:really |too |quite )?(?:sure|certain)|unsure|undecided|no (?:idea|clue)"
    r"|(?:don'?t|do not) know|can'?t (?:say|decide)|dunno|idk)(?: yet| tbh)?",
    r"我?[还也]?(?:不太?(?:确定|知道|清楚)|没想好|不好说|说不准|拿不准)",
)
_NUMBER = (
    r"(?:(?:questions?|q|no\.|#|问题|第|题) *+#?)?"
    r"(?P<number>[0-9]{1,3}+(?![0-9])|(?<=[第题])[一二三四五六七八九十](?![一二三四五六七八九十]))"
    r"(?: ?(?:个?问题|题|问))?"
)

QUOTE = re.compile(r"\s*+(?:>|&gt;)")
LEAD_IN = re.compile(rf"(?:[ ,.:;!。、+-]++|{_COURTESY}|{_CORRECTION}|{_GREETING}|{_CHOOSING})*+")
BULLET = re.compile(r"[ +-]*+")
BETWEEN = re.compile(
    rf"(?:[ ,.;!。、/|&+)-]++|{_COURTESY}|(?P<correction>{_CORRECTION})|{_GREETING}|{_CHOOSING})*+"
)
SIGN_OFF = re.compile(rf"(?:[ ,.;!。、~)…]++|{_COURTESY})*+$")
LABEL = re.compile(
    rf"\(?{_NUMBER}(?P<mark> *+(?::(?![0-9])|[-=]>|→|[.=-](?![0-9])|[)、。,](?![0-9])))?"
)
LATER_LABEL = re.compile(rf"(?<=[ ,;。]){LABEL.pattern}")
LABEL_AFTER = re.compile(rf" ++(?:for|on|about) ++{_NUMBER}")
CHOOSING = re.compile(rf"(?: ++|{_CHOOSING})*+")
SPACES = re.compile(r" *+")
LETTERS = re.compile(r"\(?(?P<run>[a-z]-[a-z](?![a-z])|[a-z]++)(?!')\)?")
JOINER = re.compile(r"(?:[ ,、/+和与及]++|&(?:amp;)?|and(?![a-z])|还有)*+")
EVERY_OPTION = re.compile(
    _any_of(r"all(?: of (?:them|the above|these))?", r"全选|全部|都要|全都要")
)
UNSURE = re.compile(_UNSURE)
PUZZLED = re.compile(r" *+(?:\?++|🤔|❓)")
UNSURE_OF = re.compile(r" ++(?:what|which|how|about|on this|here)(?![a-z])")
BECAUSE = re.compile(
    r"[ ,;.。(-]*+"
    + _any_of(r"because|since|b/c|cause|'cause|cuz|coz|bc(?= ++[a-z]{2})", r"因为|理由是?|原因是?")
    + r"[:,]?"
)
DASH = re.compile(r" ++-++|-++ |--++| *+(?::|//)| *+(?=\()")
PAUSE = re.compile(r" *+(?:[,;。]|[.!]++ )")
QUALIFIER = re.compile(r" *+" + _any_of(r"but|or|unless|if|only|except", r"但|不过|或|还是|如果"))
ASKING = re.compile(
    r" *+(?:(?:what|why|how|which|can you|could you)(?![a-z]).*\? *+$|.{0,20}(?:什么意思|啥意思))"
)
COMMAND = re.compile(r" *+(?:skip|explain|ask) ++[0-9]")
# After one of these words, `2b` is being talked about and not given as an answer.
REFERRING = re.compile(
    r"(?<![a-z])(?:a|an|the|as|at|by|in|of|on|to|for|from|with|without|like|unlike|than|not|no|or"
    r"|and|nor|vs|is|are|be|if|see|use|uses|need|needs|step|phase|option|plan|because|since) *+$"
)
WAVERING = re.compile(r" *+(?:or|maybe|no|not sure|right\?|或|还是)(?![a-z])")
TRAILING_GAP = re.compile(r"(?:[,;] *and)?[ ,;]*$")
CLOSING_MARKUP = re.compile(r"[^\s,;，；]+")
ENDS_IN_PAUSE = re.compile(r"[,;.!。](?: *and)? *$")
BEFORE_ECHO = re.compile(r"[ .:-]*+")
UNITS = frozenset(
    {"am", "pm", "st", "nd", "rd", "th", "ms", "hr", "hrs", "min", "mo", "px", "fa", "kb", "gb"}
)
GARBLED = re.compile(rf"(?!(?:{'|'.join(sorted(UNITS))})(?![a-z]))[a-z]{{1,4}}+(?![a-z])")
COMPACT_PICK = re.compile(r"[0-9][a-j]++(?<![23]d)$")
AFTERTHOUGHT = re.compile(r" ++(?!(?:or|vs|is|are|was|would|means?|if|unless|maybe|not)\b)[a-z]")
UNIT_LETTERS = frozenset("hkmpswxy")
CHAT_LETTERS = frozenset({"i", "k", "n", "y", "u", "hi", "ha", "ah", "eh", "bc"})


def number_in(label: re.Match[str]) -> int:
    digits = label["number"]
    return int(digits) if digits.isascii() else int(unicodedata.numeric(digits))


# After a mark and a space, letters that run into a digit are a word: `1: b2b`, `1: k8s`.
TERM = re.compile(r"(?<=\s)[a-z]++[0-9]")
