"""No wiki markup reaches a corpus, and no visible text of a link is lost."""

import re
from xml.sax.saxutils import escape

import pytest
from support import goodtok, study, write

from goodtok.corpus.extract import extract_articles
from goodtok.study.jobs import Jobs
from goodtok.study.stages import EXTRACTION

SITE = '<siteinfo><namespaces><namespace key="14">Flokkur</namespace></namespaces></siteinfo>'


@pytest.fixture
def extract(tmp_path):
    def run(wikitext, *options):
        page = f"<page><title>T</title><ns>0</ns><revision><text>{escape(wikitext)}</text></revision></page>"
        dump = write(tmp_path / "dump.xml", f"<mediawiki>{SITE}{page}</mediawiki>")
        return goodtok("extract", dump, *options).removeprefix("T\n").strip()

    return run


@pytest.mark.parametrize(
    ("wikitext", "text"),
    [
        ("Kasabada [[Deniz: Bir Öykü]] filmi çekildi.", "Kasabada Deniz: Bir Öykü filmi çekildi."),
        ("Oyun [[Ada 2: Dönüş|ikinci bölüm]] ile sürdü.", "Oyun ikinci bölüm ile sürdü."),
        ("Yapıyı [[:en:Harbour Office|Liman Dairesi]] işletir.", "Yapıyı Liman Dairesi işletir."),
        ("Tren [[12:30]] seferidir.", "Tren 12:30 seferidir."),
        ("See [[Re:Zero]], [[s:Poem|this]] and [[:Category:Cats]].", "See Re:Zero, this and Category:Cats."),
        (
            "[[Dosya:L.jpg|küçükresim|Eski [[A: b|iskele]]]]\nTaştan [[1:2]].\n[[Kategori:Limanlar]]",
            "Taştan 1:2.",
        ),
        ("Um [[A: b|c]].[[flokkur:Hafnir|H]] [[de:Hafen]]\n[[Jamii:Bandari]]", "Um c."),
        ("镇上有一家-{zh-hans:软件; zh-hant:軟體}-公司。", "镇上有一家软件公司。"),
        ("镇长姓-{于}-。", "镇长姓于。"),
        ("-{H|zh-cn:鼠标;zh-tw:滑鼠;}-学校在河边。", "学校在河边。"),
        ("-{A|zh-cn:[[鼠标]];zh-tw:滑鼠}-和-{R|a:b}-和-{zh-cn:-{甲}-;zh-tw:乙}-", "鼠标和a:b和甲"),
        ("She said <q>enough</q> and <del>left</del> <ins>stayed</ins>.", "She said enough and left stayed."),
        ("Salt is <chem>NaCl</chem>, or <math>\\frac{{a}}{b}</math> <code>s</code>.", "Salt is NaCl, or s."),
        ('<onlyinclude>It dissolves.</onlyinclude><section end="a" />', "It dissolves."),
        ("町の<ruby>塩<rp>（</rp><rt>しお</rt><rp>）</rp></ruby>は白い。", "町の塩は白い。"),
        ("A <SMALL>[[b]]</SMALL> <score>\\relative c</score>tune.__ИНДЕКС__", "A b tune."),
        ("L''''écluse''' est en ''pierre''.", "L'écluse est en pierre."),
        ("L'''Almanach'' décrit le '''moulin''' du port.", "L'Almanach décrit le moulin du port."),
        ("The ''Heron'''s mast is '''tall''' and old.", "The Heron's mast is tall and old."),
        ("Le '''nom''' vient d'''aval''.", "Le nom vient d'aval."),
        ("L<nowiki>'</nowiki>'''île''' d'<nowiki/>''Ave''.", "L'île d'Ave."),
        ("Write <nowiki>''a''</nowiki> or <math>f''(x)</math>.", "Write ''a'' or f''(x)."),
        ("A ''''''b'''''' and '''''c'' d'''.", "A 'b' and c d."),
        ("An ''open one.\nThe '''next''' line's own.", "An open one.\nThe next line's own."),
        ("L'''[[Île|'''île''']]''{{a|''b}} dort<ref>''c</ref>.", "L'île dortc."),
        ("It is ''{{lang|fr|x}}''called ''\"Mill\"''.", 'It is called "Mill".'),
        ("Open [[link and more.\n! Head !! Other\nEnd.", "Open link and more.\nEnd."),
    ],
)
def test_the_text_is_what_a_reader_sees(extract, wikitext, text):
    assert extract(wikitext) == text
    assert extract(wikitext, "--extraction", "wikiextractor") != text


def test_signs_that_only_look_like_markup_stay(extract):
    assert extract("If a < b and <name> > c, then x || y.") == "If a < b and <name> > c, then x || y."


def test_only_the_papers_corpora_keep_wikiextractors_text():
    entry = {"name": "Italian", "corpus": {"wiki": "it"}}
    jobs = Jobs(study(catalog={"languages": {"it": entry}}))
    found = {
        code: jobs.of(EXTRACTION, code).options["extraction"] for code in ("ar", "fi", "id", "ko", "tr", "it")
    }
    assert found.pop("it") == "corrected" and set(found.values()) == {"wikiextractor"}


@pytest.mark.parametrize("name", ["zhwiki-minidump", "enwiki-pages-articles-shortened"])
def test_real_dumps_come_out_clean(mirror, name):
    text = "\n".join(
        line for lines in extract_articles(mirror / f"wikipedia/{name}.xml.bz2") for line in lines
    )
    assert not re.findall(r'-\{|\[\[|\]\]|\{\{|</\w+>|formula_\d|novel ""', text)
