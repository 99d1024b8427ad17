/* From a term's spelling to its postings: reading them into the cache, and unpacking them. */
#include "index/weights.h"
#include "search/postings.h"

/* Unpacked terms may fill this share of the cache. The rest is left for packed and short ones, so
 * that a cache that is too small for every term lasts long. */
#define UNPACKED_SHARE 0.875
/* A term is unpacked for good once its blocks have cost this share of doing so. A lower share warms
 * the cache sooner, and wastes more on terms that are not seen again. */
#define SPENT_SHARE 0.25

void tfidf_decoder_forget(tfidf_decoder *decoder) {
    while (decoder->uncached.count) tfidf_free(decoder->uncached.items[--decoder->uncached.count]);
}

void tfidf_decoder_release(tfidf_decoder *decoder) {
    tfidf_decoder_forget(decoder);
    tfidf_cursor_release(&decoder->cursor);
    tfidf_free(decoder->rows.items);
    tfidf_free(decoder->counts.items);
    tfidf_free(decoder->impacts.items);
    tfidf_free(decoder->uncached.items);
}

/* Sets each block's peak, and returns the highest. A skip is the best posting at the segment's own
 * mean length. A shorter mean only lowers BM25's tf parts, and one r times as long raises none by
 * more than r times the count would. */
static double bound_blocks(tfidf_packed *packed, const tfidf_weighting *weighting,
                           const tfidf_segment *segment) {
    double own = segment->own_mean_length, top = 0;
    double ratio = own > 0 ? MAXIMUM(segment->mean_length / own, 1) : 1;
    for (size_t i = 0; i < packed->blocks; i++) {
        tfidf_skip skip = packed->skips[i];
        tfidf_document size = at_least((tfidf_document){skip.length, 0}, skip.count);
        packed->peaks[i] = tf_part(weighting->tf, weighting, skip.count * ratio, size, own);
        top = MAXIMUM(top, packed->peaks[i]);
    }
    return top;
}

/* Copies the long term that the cursor is on into the cache. */
static tfidf_status read_packed(tfidf_cursor *cursor, const tfidf_snapshot *snapshot,
                                tfidf_spelling key, tfidf_postings **made) {
    const tfidf_segment *segment = cursor->segment;
    size_t blocks = skips_for(cursor->stored.df), size = cursor->stored.postings_size;
    size_t skips = blocks * sizeof(tfidf_skip);
    if (size < skips) return TFIDF_DAMAGED;
    const uint8_t *stored;
    TRY(tfidf_window_read(&cursor->contents, &segment->blob, cursor->stored.data, size, &stored));
    size_t head = sizeof(tfidf_postings) + sizeof(tfidf_packed) + blocks * sizeof(double);
    tfidf_postings *term = *made =
        tfidf_cache_reserve(snapshot->cache, segment->stamp, key, head + size + TFIDF_PADDING);
    if (!term) return TFIDF_NO_MEMORY;
    const uint8_t *bytes = memcpy((uint8_t *)term + head, stored, size);
    tfidf_packed *packed = term->packed = (tfidf_packed *)(term + 1);
    packed->skips = (const tfidf_skip *)bytes;
    packed->df = term->df = (uint32_t)cursor->stored.df;
    packed->blocks = blocks;
    packed->bits = (tfidf_bits){bytes + skips, 0, 8 * (size - skips)};
    if (!tfidf_packed_is_sound(packed, segment->rows)) return TFIDF_DAMAGED;
    term->top = bound_blocks(packed, &snapshot->weighting, segment);
    return TFIDF_OK;
}

tfidf_status tfidf_postings_read(tfidf_decoder *decoder, const tfidf_snapshot *snapshot,
                                 const tfidf_segment *segment, tfidf_spelling key,
                                 const tfidf_postings **made) {
    tfidf_cursor *cursor = &decoder->cursor;
    tfidf_cursor_open(cursor, segment, TFIDF_TERMS, 0);
    TRY(tfidf_cursor_seek(cursor, key));
    size_t df = cursor_is_on(cursor, key) ? cursor->stored.df : 0;
    if (df > segment->rows) return TFIDF_DAMAGED;
    tfidf_postings *term;
    if (skips_for(df) && !segment->norms) { /* skips know nothing of norms */
        TRY(read_packed(cursor, snapshot, key, &term));
    } else {
        TRY(RESERVE(decoder->rows, df));
        TRY(RESERVE(decoder->counts, df));
        decoder->rows.count = df;
        for (size_t at = 0, size; at < df; at += size)
            TRY(tfidf_cursor_postings(cursor, decoder->rows.items + at, decoder->counts.items + at,
                                      &size));
        term = tfidf_postings_lay_out(decoder, snapshot, segment, &key);
        if (!term) return TFIDF_NO_MEMORY;
    }
    term->first = term;
    term->positions_at = cursor->stored.data + cursor->stored.postings_size;
    term->positions_size = cursor->stored.positions_size;
    tfidf_cache_publish(snapshot->cache, term);
    *made = term;
    return TFIDF_OK;
}

tfidf_status tfidf_postings_make(tfidf_decoder *decoder, const tfidf_snapshot *snapshot,
                                 const tfidf_segment *segment, tfidf_spelling key) {
    tfidf_postings *term = tfidf_postings_lay_out(decoder, snapshot, segment, &key);
    if (term) tfidf_cache_publish(snapshot->cache, term);
    return term ? TFIDF_OK : TFIDF_NO_MEMORY;
}

const tfidf_postings *tfidf_postings_latest(const tfidf_decoder *decoder, const tfidf_cache *cache,
                                            const tfidf_postings *term) {
    const tfidf_cached *cached = (const tfidf_cached *)term - 1;
    const tfidf_postings *newest = cache_find(cache, cached->stamp, key_of_cached(cached));
    for (size_t i = 0; newest->packed && i < decoder->uncached.count; i++)
        if (decoder->uncached.items[i]->first == term) return decoder->uncached.items[i];
    return newest->packed ? term : newest;
}

static bool has_room(const tfidf_cache *cache, const tfidf_segment *segment, size_t df) {
    return cache->size + tfidf_unpacked_size(segment, df, 1) <= cache->limit * UNPACKED_SHARE;
}

static tfidf_status unpack(tfidf_decoder *decoder, const tfidf_snapshot *snapshot,
                           const tfidf_segment *segment, bool cached, const tfidf_postings **term) {
    const tfidf_postings *first = *term;
    TRY(RESERVE(decoder->uncached, decoder->uncached.count + 1));
    tfidf_spelling key = key_of_cached((const tfidf_cached *)first - 1);
    tfidf_postings *made;
    TRY(tfidf_postings_lay_out_packed(first, snapshot, segment, cached ? &key : NULL, &made));
    made->first = first->first;
    if (cached) tfidf_cache_publish(snapshot->cache, made);
    else decoder->uncached.items[decoder->uncached.count++] = made;
    *term = made;
    return TFIDF_OK;
}

tfidf_status tfidf_postings_unpack(tfidf_decoder *decoder, const tfidf_snapshot *snapshot,
                                   const tfidf_segment *segment, const tfidf_postings **term) {
    *term = tfidf_postings_latest(decoder, snapshot->cache, *term);
    if (!(*term)->packed) return TFIDF_OK;
    return unpack(decoder, snapshot, segment, has_room(snapshot->cache, segment, (*term)->df), term);
}

tfidf_status tfidf_postings_promote(tfidf_decoder *decoder, const tfidf_snapshot *snapshot,
                                    const tfidf_segment *segment, const tfidf_postings **term) {
    uint64_t spent = atomic_load_explicit(&(*term)->packed->spent, memory_order_relaxed);
    size_t df = (*term)->df;
    if (spent < df * (DECODING_COST * SPENT_SHARE) || !has_room(snapshot->cache, segment, df))
        return TFIDF_OK;
    return unpack(decoder, snapshot, segment, true, term);
}
