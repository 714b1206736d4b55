/* Big-endian fields in packets. The callers check sizes first. */
#pragma once

#include "base/slice.h"

#include <stdint.h>

static inline unsigned byte_at(slice bytes, size_t offset) {
    return (uint8_t)bytes.data[offset];
}

static inline unsigned be16(slice bytes, size_t offset) {
    return byte_at(bytes, offset) << 8 | byte_at(bytes, offset + 1);
}

static inline uint32_t be24(slice bytes, size_t offset) {
    return be16(bytes, offset) << 8 | byte_at(bytes, offset + 2);
}

static inline uint32_t be32(slice bytes, size_t offset) {
    return be16(bytes, offset) << 16 | be16(bytes, offset + 2);
}

static inline uint64_t be64(slice bytes, size_t offset) {
    return (uint64_t)be32(bytes, offset) << 32 | be32(bytes, offset + 4);
}

/* At most the first `size` bytes. */
static inline slice first_bytes(slice bytes, size_t size) {
    return (slice){bytes.data, MIN(size, bytes.size)};
}

/* Moves `size` bytes from the front of `rest` to `taken`, unless there are fewer. */
static inline bool take_bytes(slice *rest, size_t size, slice *taken) {
    if (size > rest->size)
        return false;
    *taken = (slice){rest->data, size};
    *rest = slice_from(*rest, size);
    return true;
}

static inline bool skip_bytes(slice *rest, size_t size) {
    slice skipped;
    return take_bytes(rest, size, &skipped);
}
