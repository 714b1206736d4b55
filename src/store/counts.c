#include "store/counts.h"

enum { ID_BYTES = 8, LONGEST_NUMBER = 9 };

void counts_append(buffer *out, agent_count added) {
    char bytes[ID_BYTES + LONGEST_NUMBER + 1];
    uint64_t id = GUINT64_TO_LE((uint64_t)added.agent);
    memcpy(bytes, &id, ID_BYTES);
    size_t size = ID_BYTES;
    for (; added.records > 0x7F; added.records >>= 7)
        bytes[size++] = (char)(added.records | 0x80);
    bytes[size++] = (char)added.records;
    buffer_add(out, (slice){bytes, size});
}

bool counts_next(slice *rest, agent_count *out) {
    uint64_t id, records = 0;
    for (size_t at = ID_BYTES; at < MIN(rest->size, ID_BYTES + LONGEST_NUMBER); at++) {
        records |= (uint64_t)(rest->data[at] & 0x7F) << 7 * (at - ID_BYTES);
        if (!(rest->data[at] & 0x80)) {
            memcpy(&id, rest->data, ID_BYTES);
            *out = (agent_count){(int64_t)GUINT64_FROM_LE(id), records};
            *rest = slice_from(*rest, at + 1);
            return true;
        }
    }
    return false;
}

void counts_sum(slice left, slice right, buffer *out) {
    agent_count one, other = {0};
    bool has_other = counts_next(&right, &other);
    while (counts_next(&left, &one)) {
        for (; has_other && other.agent <= one.agent; has_other = counts_next(&right, &other))
            if (other.agent == one.agent)
                one.records += other.records;
            else
                counts_append(out, other);
        counts_append(out, one);
    }
    for (; has_other; has_other = counts_next(&right, &other))
        counts_append(out, other);
}

uint64_t counts_excess(slice part, slice whole) {
    uint64_t excess = 0;
    agent_count needed, held = {0};
    bool has_held = counts_next(&whole, &held);
    while (counts_next(&part, &needed)) {
        while (has_held && held.agent < needed.agent)
            has_held = counts_next(&whole, &held);
        excess +=
            needed.records - (has_held && held.agent == needed.agent ? MIN(held.records, needed.records) : 0);
    }
    return excess;
}
