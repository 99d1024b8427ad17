import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tfidf_c._extract.sentences import sentence_spans


def split(text):
    return [text[start:end] for start, end in sentence_spans(text)]


# A bar stands where a sentence ends.
@pytest.mark.parametrize(
    "marked",
    [
        "今天下雨。|明天放晴",
        "Dr. Lee paid $3.50.| It rained.",
        "»Es regnet.«| Wir bleiben.",
        "« Il pleut. »| Nous restons.",
        "他说：“今天下雨。”|我们没去！|真的吗？|「是的。」|“好。”",
        '他说："好。"|她来了。|"走吧。"',
        "“你好！”，他说。|然后走了。",
        "效果明显(P<0.05).|结论是有效!|1.概述在这里",
        "यह घर है।| वह पेड़ है।",
        "Mr. J. R. Smith of the U.S. Army came at 5 p.m. on Jan. 3.| He left.",
        "See Fig. 2, e.g. Table 4.| Smith et al. (2020) agree.",
        "She moved to the U.S.| Her brother stayed.",
        "We sell nuts, bolts, etc.| They are cheap.",
        "Acme Inc. Chairman Wu of St. Louis spoke.| He said no.| Bob got No. 7.",
        "John A. Lee met T. A. Ray.| It went well.",
        "Cells of E. coli grew at pH 7.4.| p53 did not.",
        'He said "We stay."| Then he left.| "Why?" she asked.',
        'A 5" nail is long.| A tack is not.| It is "short".| Yes.',
        "Well... maybe.| Wait!| What?!| Fine…| Go.",
        "It rained.[1]| It stopped.",
        "It rained.¹| It stopped.[citation needed]| It froze.[2, 3]| So.",
        "《你好！小猫》是一部电影。|票房很高。",
        "Choose one:|\na) a rope|\nb) two hooks",
        "Run this:|\n```sh|\nmake all|\n```|\nand wait.",
        "Open example.com or run.py now.| Version 3.10.2 works.",
        "the cat sat.| the dog ran",
        "It took ca. five hrs. or so.| Done.",
        "How To Grow Tomatoes In Small Gardens|\nTomatoes need sun.",
        "Results|\nThe pump failed twice.",
        "Results|\n\nthe pump failed twice.",
        "Results|\r\n\r\nThe pump failed\r\ntwice.",
        "# A heading that runs on for rather a long while|\nthe pump failed.",
        "Bring these:|\n- a rope|\n- two hooks|\n1. Tie it.|\n2. Pull.",
        "第一章 蜜蜂|\n蜜蜂是一种会飞的昆虫，它们成群地生活在\n蜂巢里面。",
        "Der Bau beginnt am 3. Oktober.| Anwohner fürchten Lärm.",
        "Er kam Montag, 12. Mai, z. B. zum 80. Fest.| Es waren 12.| Die Gäste gingen.",
        "Sein 80. Geburtstag kam.| Dipl.-Ing. Maier lehrt eine 5. Klasse.",
        "El Lic. Pérez vive en EE. UU. desde mayo.| Es feliz.",
        "डॉ. शर्मा आए।| वे खुश थे।",
        '"Stop!" Tom said.| "Why?"| Ann said nothing.',
        "## 2. Setup|\n7.1.2. Manual pages|\n\nThey help.| We use 7.1.| It works.",
        "It rose by 5%.3| Others fell.",
        "Choose Format… – Font.| Then type.",
        "We have\n$$\n\\int f(x) dx\n$$\nwhich is small.| Good.",
        "The score was 3.| October was wet.| He is 12.| Anna is not.",
        "Школа стоит на ул. Лесной.| Её открыл проф. Зимин.",
        "Это было в 1990 г.| Он жил в г. Туле, т. е. рядом с А. С. Лосевым.",
        "“桥已经修好了。”村长说。|大家都很高兴。",
        "他问：“好吗？”|她说，很好。",
        "「橋が直った。」と村長は言った。|皆が喜んだ。",
        "The drug lowered fever.12| Nurses recorded doses.3,4| See Fig.2 Top, or v1.2 Beta.",
        "We bound\n\nC\n\nfor all inputs, so that\nx = y + max(z)\nholds.| It is small.",
        "ผึ้งช่วยผสมเกสรดอกไม้ในสวน| ชาวสวนเลี้ยงผึ้งที่ เชียงใหม่ ทุกปี",
        "We spoke about the plan with Dr.\nLee and with the mayor of the city of New\nYork.",
    ],
)
def test_sentences_end_where_a_reader_ends_them(marked):
    assert split(marked.replace("|", "")) == [part.strip() for part in marked.split("|")]


@pytest.mark.parametrize("width", range(30, 101, 7))
def test_hard_wrapping_changes_no_sentence(width):
    sentences = [
        "The Harbour Board met Prof. Ada North in West Bay on Monday to discuss 14 new cranes.",
        "Captain Reyes Ortega told Radio South that Pier Nine Holdings would pay $2.5 million.",
        "Work starts in March.",
    ] * 2
    found = split(textwrap.fill(" ".join(sentences), width))
    assert [" ".join(sentence.split()) for sentence in found] == sentences


@given(
    st.lists(st.sampled_from([*'aB1 \n\r\t.!?。”"»)-#猫\u2028\ud800\0', "Dr", ". "])).map("".join)
)
def test_sentences_hold_all_of_the_text_but_its_spaces(text):
    sentences = split(text)
    assert all(sentence and sentence == sentence.strip() for sentence in sentences)
    assert "".join("".join(sentences).split()) == "".join(text.split())
