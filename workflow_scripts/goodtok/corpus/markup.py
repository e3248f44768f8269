"""The wiki markup that WikiExtractor gets wrong: it deletes some visible text, and leaves some markup."""

import re
from collections.abc import Collection

import regex

# What these hold is no prose. Ruby text repeats its word, as a reading.
DROPPED_TAGS = (
    "categorytree charinsert gallery graph hiero imagemap indicator inputbox mapframe maplink rp rt rtc score"
    " script source style syntaxhighlight templatedata timeline"
)
# Readers see what these hold. WikiExtractor would keep the tag, or drop the content.
UNWRAPPED_TAGS = (
    "bdi bdo code data del dfn div h5 h6 ins langconvert link mark meta onlyinclude q rb ruby samp section"
    " small time translate tvar wbr"
)
COMMENT = re.compile(r"<!--.*?(-->|\Z)", re.DOTALL)
# An element's content ends at the next tag of its name, so that unclosed tags cost no quadratic time.
ELEMENT = r"<({})\b[^<>]*(?<!/)>((?:(?!</?\1\b).)*+)</\1\s*>"
DROPPED = re.compile(ELEMENT.format("|".join(DROPPED_TAGS.split())), re.DOTALL | re.IGNORECASE)
FORMULA = re.compile(ELEMENT.format("math|chem|ce"), re.DOTALL | re.IGNORECASE)
PLAIN_FORMULA = re.compile(r"[^\\{}^_&<>\[\]|\n]*")
TAG = re.compile(
    rf"</?({'|'.join([*DROPPED_TAGS.split(), *UNWRAPPED_TAGS.split(), 'math', 'chem', 'ce'])})(\s[^<>]*|/)?>",
    re.IGNORECASE,
)

QUOTE_RUN = re.compile("(''+)")
# Stands for an apostrophe that is text, until the markup is gone. No text holds this noncharacter.
APOSTROPHE = "\ufdd0"
VERBATIM = re.compile(
    ELEMENT.format("|".join(["nowiki", "pre", "math", "chem", "ce", *DROPPED_TAGS.split()])), re.S | re.I
)
# Bold and italics in a link, a template or a footnote do not pair with those around it.
QUOTE_SCOPES = (
    re.compile(r"\[\[[^\[\]]*+\]\]|\{\{[^{}]*+\}\}"),
    re.compile(ELEMENT.format("ref"), re.DOTALL | re.IGNORECASE),
    re.compile(".+"),
)

# The Chinese, Serbian and other wikis show one of several variants: -{zh-hans:软件; zh-hant:軟體}-
CONVERSION = re.compile(r"-\{((?:(?!-\{|\}-).)*+)\}-", re.DOTALL)
FLAGS = re.compile(r"\s*((?:[AHTRDN-]|[a-z]{2,3}(?:-[a-z]+)*)?(?:\s*;\s*[\w-]*)*)\s*\|")
VARIANT = re.compile(
    r"(?:^|;)\s*(?:([^;:]*?)=>)?\s*((?:zh|sr|sh|kk|uz|ku|tg|iu|gan|crh|shi|wuu)(?:-[A-Za-z]+)*)\s*:"
)

# The start of a link whose target has a colon.
COLON_LINK = re.compile(r"\[\[\s*([^\[\]|{}<>\n:]*:[^\[\]|{}<>\n]*)(\||\]\])")
MEDIA = re.compile(
    r"\.(jpe?g|png|svg|gif|tiff?|webp|xcf|pdf|djvu|og[gva]|webm|mpe?g|mp3|wav|flac|opus|midi?|stl)\s*$", re.I
)
# A dump lists each namespace under one name, but links also use these.
HIDDEN_NAMESPACES = {
    *(
        "file",
        "image",
        "category",
        "kategori",
        "kategoria",
        "kategorie",
        "kategorija",
        "kategória",
        "categoria",
    ),
    *(
        "categoría",
        "catégorie",
        "categorie",
        "luokka",
        "категория",
        "категорія",
        "категорија",
        "к",
        "تصنيف",
        "رده",
    ),
    *(
        "분류",
        "カテゴリ",
        "分类",
        "分類",
        "cat",
        "श्रेणी",
        "பகுப்பு",
        "หมวดหมู่",
        "thể loại",
        "קטגוריה",
        "κατηγορία",
    ),
}
LANGUAGE_CODE = re.compile(r"(?!(doi|rfc|hdl|voy|wmf|mw|wp|rev)$)([a-z]{2,3}(-[a-z]+)*|simple)")

# Behaviour switches, which each wiki translates.
SWITCH = regex.compile(r"__(?:[\p{Lu}\p{Lo}]+_?)+?__")
# What is left of a table, template, link or heading that its page never closes, or never opens.
TABLE_ROW = re.compile(r"\s*(\{\||\||!.*(!!|\|)|!\s)|.*\|\|.*\|\|")
BRACKETS = re.compile(r"\[\[(?:[^\[\]|]*\|)?|\]\]|\{\{.*?(\}\}|$)|\}\}|^=={1,5}|\[https?://\S+")


def mend_wikitext(text: str, hidden_namespaces: Collection[str] = ()) -> str:
    """Rewrite it into what WikiExtractor reads rightly. Links into `hidden_namespaces` show no text."""
    text = DROPPED.sub("", _without_emphasis(COMMENT.sub("", text)))
    text = FORMULA.sub(lambda found: found[2] if PLAIN_FORMULA.fullmatch(found[2]) else "", text)
    text, converted = TAG.sub("", text), 1
    while converted:
        text, converted = CONVERSION.subn(_shown_variant, text)
    hidden = HIDDEN_NAMESPACES | {name.casefold() for name in hidden_namespaces}
    # WikiExtractor resolves entities only after it has looked for bold and italics.
    return COLON_LINK.sub(lambda found: _plain_link(found, hidden), text).replace(APOSTROPHE, "&#39;")


def without_leftovers(lines: list[str]) -> list[str]:
    return [BRACKETS.sub("", SWITCH.sub("", line)) for line in lines if not TABLE_ROW.match(line)]


def _without_emphasis(text: str) -> str:
    text = VERBATIM.sub(lambda found: found[0].replace("'", APOSTROPHE), text)
    for scope in QUOTE_SCOPES:
        text = scope.sub(lambda found: "\n".join(map(_shown_apostrophes, found[0].split("\n"))), text)
    return text


def _shown_apostrophes(line: str) -> str:
    """By MediaWiki's rule. Two mean italics, three bold and five both. Any others in a run are text."""
    if "''" not in line:
        return line
    parts = QUOTE_RUN.split(line)
    texts, runs = parts[::2], parts[1::2]
    marks = [3 if len(run) == 4 else min(len(run), 5) for run in runs]
    shown = [len(run) - mark for run, mark in zip(runs, marks, strict=True)]

    def unlikeliness(place: int) -> int:
        """An apostrophe most often follows a word of one letter, and least often a space."""
        before = (texts[place] + "'" * shown[place]).encode()
        if before.endswith(b" "):
            return 2
        return 0 if before[-2:-1] == b" " else 1

    # If neither bold nor italics pair up, one bold mark is an apostrophe and an italic mark.
    bold, both = [place for place, mark in enumerate(marks) if mark == 3], marks.count(5)
    if bold and (len(bold) + both) % 2 and (marks.count(2) + both) % 2:
        shown[min(bold, key=unlikeliness)] += 1
    return "".join(text + APOSTROPHE * count for text, count in zip(texts, [*shown, 0], strict=True))


def _shown_variant(found: re.Match[str]) -> str:
    """The first variant. A rule that is only for the title, or for later text, shows nothing."""
    text = found[1]
    if flags := FLAGS.match(text):
        given, text = set(re.split(r"[\s;]+", flags[1])), text[flags.end() :]
        if given & {"H", "T", "N", "D", "-"}:
            return ""
        if "R" in given:
            return text
    before, *variants = VARIANT.split(text)
    return (variants[0] or variants[2]).strip().rstrip(";") if variants and not before.strip() else text


def _plain_link(found: re.Match[str], hidden: Collection[str]) -> str:
    """WikiExtractor deletes every link whose target has a colon, so a visible one gets another target."""
    target, end = found[1].strip(), found[2]
    prefix, _, rest = target.partition(":")
    name = prefix.replace("_", " ").strip().casefold()
    before = found.string[found.start() - 1 : found.start()]
    after = found.string[found.end() : found.end() + 1]
    # Categories stand on lines of their own, whatever a wiki calls them.
    alone = (
        before in ("", "\n") and end == "]]" and after in ("", "\n") and name.isalpha() and rest[:1] != " "
    )
    if prefix and (name in hidden or alone or (MEDIA.search(rest) and name != "media")):
        return f"[[File:{end}"
    if end == "]]" and LANGUAGE_CODE.fullmatch(prefix):
        return ""
    return "[[link|" if end == "|" else f"[[link|{target.removeprefix(':')}]]"
