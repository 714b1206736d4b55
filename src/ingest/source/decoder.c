#include "ingest/source/decoder.h"

#include "base/error.h"

/* An archive may hold an archive, as when a rotated .gz is compressed again. */
enum { MOST_LAYERS = 4 };

ssize_t decoder_read(source *base, char *into, size_t capacity, tacit_error **error) {
    decoder *self = (decoder *)base;
    for (;;) {
        size_t before = self->pending.size;
        ssize_t size = before || self->midway ? self->step(self, into, capacity, error) : 0;
        if (size)
            return size;
        size_t kept = self->pending.size;
        if (kept && kept < before)
            continue;
        if (kept)
            memmove(self->input, self->pending.data, kept);
        size = source_read(base->inner, self->input + kept, DECODER_BYTES - kept, error);
        if (!size && (kept || self->midway)) {
            fail(error, "the %s data is cut short; copy the file again, or wait until it is complete",
                 self->name);
            return -1;
        }
        if (size <= 0)
            return size;
        self->pending = (slice){self->input, kept + (size_t)size};
    }
}

static bool is_zstd(slice start) {
    bool skippable_frame =
        start.size == 4 && (start.data[0] & 0xF0) == 0x50 && !memcmp(start.data + 1, "\x2A\x4D\x18", 3);
    return skippable_frame || slice_starts(start, SLICE("\x28\xB5\x2F\xFD"));
}

static const char *other_archive(slice start) {
    static const char *const kinds[][2] = {{"PK\3\4", "a zip archive or an Excel workbook"},
                                           {"\xFD"
                                            "7zX",
                                            "an xz archive"},
                                           {"BZh9", "a bzip2 archive"},
                                           {"Obj\1", "an Avro file"},
                                           {"Rar!", "a RAR archive"},
                                           {"7z\xBC\xAF", "a 7-Zip archive"},
                                           {"\x04\x22\x4D\x18", "an LZ4 archive"},
                                           {"\xD0\xCF\x11\xE0", "an Excel workbook"}};
    for (size_t index = 0; index < G_N_ELEMENTS(kinds); index++)
        if (slice_equal(start, slice_of(kinds[index][0])))
            return kinds[index][1];
    return NULL;
}

source *source_decompress(source *inner, tacit_error **error) {
    slice start;
    for (int layers = 0; inner && source_peek(inner, 4, &start, error); layers++) {
        bool gzip = slice_starts(start, SLICE("\x1F\x8B"));
        if (other_archive(start)) {
            fail(error, "this is %s; unpack it or save it as CSV first. Only gzip and zstd are read directly",
                 other_archive(start));
            break;
        }
        if (layers == MOST_LAYERS || !(gzip || is_zstd(start)))
            return inner;
        inner = gzip ? gzip_open(inner) : zstd_open(inner);
    }
    source_close(inner);
    return NULL;
}
