#include "base/cpu.h"

bool tfidf_vectors;

static bool cpu_has_vectors(void) {
#if defined(__x86_64__)
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2");
#elif defined(__aarch64__)
    return true;
#else
    return false;
#endif
}

bool tfidf_use_vectors(bool wanted) { return tfidf_vectors = wanted && cpu_has_vectors(); }
