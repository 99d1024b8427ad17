/* The public interface of the C core, and the cffi cdef. Each part holds plain declarations only.
 *
 * Functions are re-entrant, start no threads, never print or abort, and borrow their arguments for
 * the call unless they say otherwise. Whatever a `_new` returns (NULL: out of memory) goes back to
 * the matching `_free`, which accepts NULL. */
#ifndef TFIDF_H
#define TFIDF_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/api.h"
#include "weight/api.h"
#include "dense/api.h"
#include "input/api.h"
#include "text/api.h"
#include "count/api.h"
#include "compare/api.h"
#include "index/api.h"
#include "search/api.h"
#include "query/api.h"
#include "join/api.h"
#include "extract/api.h"

#endif
