/* UTF-16 with a byte-order mark, through iconv. */
#include "base/error.h"
#include "ingest/source/decoder.h"

#include <errno.h>

typedef struct utf16_source {
    decoder base;
    GIConv converter;
    slice converted; /* not yet read; a character may not fit what the reader has room for */
    char output[DECODER_BYTES];
} utf16_source;

static ssize_t convert_some(decoder *base, char *into, size_t capacity, tacit_error **error) {
    utf16_source *self = (utf16_source *)base;
    if (!self->converted.size) {
        char *out = self->output;
        gsize room = sizeof self->output;
        gsize status =
            g_iconv(self->converter, (char **)&base->pending.data, &base->pending.size, &out, &room);
        if (status == (gsize)-1 && errno == EILSEQ) {
            fail(error, "the text starts as UTF-16 but does not stay so; save it again, as UTF-8");
            return -1;
        }
        self->converted = slice_between(self->output, out);
    }
    size_t size = MIN(capacity, self->converted.size);
    memcpy(into, self->converted.data, size);
    self->converted = slice_from(self->converted, size);
    base->midway = self->converted.size > 0;
    return (ssize_t)size;
}

static void close_converter(source *base) {
    g_iconv_close(((utf16_source *)base)->converter);
}

source *source_as_utf8(source *inner, tacit_error **error) {
    static const source_kind kind = {decoder_read, close_converter};
    slice start;
    if (inner && source_peek(inner, 2, &start, error)) {
        if (!slice_equal(start, SLICE("\xFF\xFE")) && !slice_equal(start, SLICE("\xFE\xFF")))
            return inner;
        GIConv converter = g_iconv_open("UTF-8", "UTF-16");
        if (converter != (GIConv)-1) {
            utf16_source *self = source_new(&kind, sizeof *self, inner);
            self->base.step = convert_some;
            self->base.name = "UTF-16";
            self->converter = converter;
            return &self->base.base;
        }
        fail(error, "this system cannot convert UTF-16; save the file as UTF-8");
    }
    source_close(inner);
    return NULL;
}
