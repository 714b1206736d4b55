/* gzip through ISA-L, member after member. */
#include "base/error.h"
#include "ingest/source/decoder.h"

#include <isa-l/igzip_lib.h>

typedef struct gzip_source {
    decoder base;
    struct inflate_state state;
    struct isal_gzip_header header;
    bool in_header;
} gzip_source;

/* Passes the zeros with which tapes and some loggers pad a member. False when nothing else is left. */
static bool start_member(gzip_source *self) {
    slice *pending = &self->base.pending;
    while (pending->size && !pending->data[0])
        *pending = slice_from(*pending, 1);
    if (!pending->size)
        return false;
    isal_inflate_init(&self->state);
    isal_gzip_header_init(&self->header);
    /* The header is read apart, since isal_inflate forgets its place in one that spans two reads. */
    self->state.crc_flag = ISAL_GZIP_NO_HDR_VER;
    self->base.midway = self->in_header = true;
    return true;
}

static ssize_t inflate_some(decoder *base, char *into, size_t capacity, tacit_error **error) {
    gzip_source *self = (gzip_source *)base;
    struct inflate_state *state = &self->state;
    if (!base->midway && !start_member(self))
        return 0;
    state->next_in = (uint8_t *)base->pending.data;
    state->avail_in = (uint32_t)base->pending.size;
    state->next_out = (uint8_t *)into;
    state->avail_out = (uint32_t)MIN(capacity, INT32_MAX);
    int status = self->in_header ? isal_read_gzip_header(state, &self->header) : isal_inflate(state);
    if (status < 0) {
        fail(error, "the gzip data is corrupt (%s); copy the file again",
             status == ISAL_INCORRECT_CHECKSUM ? "wrong checksum"
             : self->in_header                 ? "bad header"
                                               : "bad block");
        return -1;
    }
    self->in_header = self->in_header && status != ISAL_DECOMP_OK;
    base->pending = slice_from(base->pending, base->pending.size - state->avail_in);
    base->midway = state->block_state != ISAL_BLOCK_FINISH;
    return (char *)state->next_out - into;
}

source *gzip_open(source *inner) {
    static const source_kind kind = {decoder_read, NULL};
    gzip_source *self = source_new(&kind, sizeof *self, inner);
    self->base.step = inflate_some;
    self->base.name = "gzip";
    return &self->base.base;
}
