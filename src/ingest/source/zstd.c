/* zstd, frame after frame. */
#include "base/error.h"
#include "ingest/source/decoder.h"

#include <zstd.h>
#include <zstd_errors.h>

typedef struct zstd_source {
    decoder base;
    ZSTD_DStream *stream;
} zstd_source;

static ssize_t decompress_some(decoder *base, char *into, size_t capacity, tacit_error **error) {
    ZSTD_DStream *stream = ((zstd_source *)base)->stream;
    if (!stream) {
        fail_memory(error);
        return -1;
    }
    ZSTD_inBuffer in = {base->pending.data, base->pending.size, 0};
    ZSTD_outBuffer out = {into, capacity, 0};
    size_t status = ZSTD_decompressStream(stream, &out, &in);
    if (ZSTD_getErrorCode(status) == ZSTD_error_memory_allocation) {
        fail_as(error, TACIT_ERROR_MEMORY, "there is too little memory for this zstd archive's window");
        return -1;
    }
    if (ZSTD_isError(status)) {
        fail(error, "the zstd data is corrupt or unsupported (%s); copy the file again",
             ZSTD_getErrorName(status));
        return -1;
    }
    base->pending = slice_from(base->pending, in.pos);
    base->midway = status != 0;
    return (ssize_t)out.pos;
}

static void free_stream(source *base) {
    ZSTD_freeDStream(((zstd_source *)base)->stream);
}

source *zstd_open(source *inner) {
    static const source_kind kind = {decoder_read, free_stream};
    zstd_source *self = source_new(&kind, sizeof *self, inner);
    self->base.step = decompress_some;
    self->base.name = "zstd";
    self->stream = ZSTD_createDStream();
    /* As for zstd --long, whose window is more than the library allows unasked. */
    if (self->stream)
        ZSTD_DCtx_setParameter(self->stream, ZSTD_d_windowLogMax,
                               ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
    return &self->base.base;
}
