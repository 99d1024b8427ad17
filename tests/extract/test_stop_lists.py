import pytest
import Stemmer

from tfidf_c import Analyzer
from tfidf_c._analysis.stop_words import STOP_LISTS

SENTENCES = {
    "german": ("Sie hat den Hund für ihre Kinder", "hund kinder"),
    "french": ("L'été qu'il a eu n'est pas d'or", "été or"),
    "spanish": ("El estado de las cosas no es para ellos", "estado cosas"),
    "portuguese": ("Ela não está na casa dos pais", "casa pais"),
    "italian": ("Lo stato dell'arte non è più quello", "stato arte"),
    "dutch": ("De weg naar het dorp is er niet", "weg dorp"),
    "russian": ("Её дом был у реки, а ее сад уже за ним", "дом реки сад"),
    "turkish": ("Bu ev ve o okul daha çok bize ait", "ev okul"),
    "arabic": ("هذا هو البيت الذي في دمشق", "البيت دمشق"),
    "hindi": ("यह घर उनके गाँव में है", "घर गाँव"),
}


@pytest.mark.parametrize("language", SENTENCES)
def test_a_stop_list_leaves_only_the_content_words(language):
    sentence, content = SENTENCES[language]
    assert Analyzer(stop_words=language)(sentence) == content.split()


def test_every_list_but_the_chinese_is_named_as_its_stemmer_is():
    assert set(STOP_LISTS) - set(Stemmer.algorithms()) == {"chinese"}
