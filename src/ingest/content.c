#include "ingest/content.h"

#include "base/error.h"
#include "ingest/parquet/parquet.h"

enum { MAGIC_BYTES = 4 };

static typed_source *open_capture(source *bytes, content_request request, tacit_error **error) {
    if (request.packets)
        return capture_open(request.packets, bytes, request.name, error);
    source_close(bytes);
    fail(error, "this is a packet capture; `tacit extract` makes a table of it");
    return NULL;
}

static typed_source *open_parquet(source *bytes, content_request request, tacit_error **error) {
    return parquet_open(bytes, request.name, error);
}

/* The binary formats. `open` takes over the bytes. */
static const struct {
    bool (*matches)(slice start);
    typed_source *(*open)(source *bytes, content_request request, tacit_error **error);
} formats[] = {
    {capture_matches, open_capture},
    {parquet_matches, open_parquet},
};

bool content_open(input_content *self, source *bytes, content_request request, tacit_error **error) {
    *self = (input_content){0};
    slice start;
    if (!(bytes = source_decompress(bytes, error)) || !source_peek(bytes, MAGIC_BYTES, &start, error)) {
        source_close(bytes);
        return false;
    }
    for (size_t index = 0; index < G_N_ELEMENTS(formats); index++)
        if (formats[index].matches(start))
            return (self->typed = formats[index].open(bytes, request, error));
    return (self->text = source_as_utf8(bytes, error));
}

uint64_t content_progress(input_content self) {
    return self.typed ? typed_source_progress(self.typed) : source_progress(self.text);
}

void content_close(input_content *self) {
    source_close(self->text);
    typed_source_close(self->typed);
    *self = (input_content){0};
}
