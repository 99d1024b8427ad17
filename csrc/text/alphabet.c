#include "text/analyzer.h"

tfidf_alphabet *tfidf_alphabet_new(bool lowercase) {
    tfidf_alphabet *alphabet = tfidf_alloc_zeroed(1, sizeof *alphabet);
    if (!alphabet) return NULL;
    tfidf_discard(alphabet, 0, SIZE_MAX); /* few of its pages are ever used */
    alphabet->lowercase = lowercase;
    return alphabet;
}

void tfidf_alphabet_define(tfidf_alphabet *alphabet, uint32_t code_point, tfidf_letter letter) {
    __atomic_store_n(&alphabet->letters[code_point], letter, __ATOMIC_RELEASE);
    if (code_point >= 0x80) return;

    uint8_t bit = (uint8_t)(1 << (code_point >> 4));
    bool lowered = alphabet->lowercase && code_point >= 'A' && code_point <= 'Z';
    if (role_of(letter) == TFIDF_GAP) alphabet->gaps[code_point & 15] |= bit;
    if (letter == one_byte_letter((uint8_t)(code_point + 32 * lowered), TFIDF_WORD))
        alphabet->plain_letters[code_point & 15] |= bit;
}
