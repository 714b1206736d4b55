#include "model/host.h"

#include "model/record.h"
#include "model/scrub.h"

enum { MOST_LABELS = 8 };

static slice before_any(slice text, const char *stops) {
    size_t size = 0;
    while (size < text.size && !strchr(stops, text.data[size]))
        size++;
    return (slice){text.data, size};
}

slice host_in(slice cell) {
    cell = slice_trim(cell);
    if (slice_starts(cell, SLICE("\"")))
        cell = slice_from(cell, 1);
    slice scheme = before_any(cell, ":/");
    if (slice_starts(slice_from(cell, scheme.size), SLICE("://")))
        cell = slice_from(cell, scheme.size + 3);
    cell = before_any(cell, "/?#\", \t\r\n");
    const char *at = cell.size ? memrchr(cell.data, '@', cell.size) : NULL;
    cell = at ? slice_between(at + 1, slice_end(cell)) : cell;
    slice host = before_any(cell, ":[");
    bool is_ipv6 = host.size < cell.size && slice_contains(slice_from(cell, host.size + 1), SLICE(":"));
    host.size = is_ipv6 ? 0 : host.size - (host.size && slice_end(host)[-1] == '.');
    return host;
}

static bool is_label_byte(char byte) {
    return g_ascii_isalnum(byte) || byte == '-' || byte == '_';
}

void scrub_host(slice name, buffer *out) {
    if (name.size > LONGEST_HOST)
        return;
    size_t start = out->size;
    mask_ids(name, out);
    if (out->size == start)
        return;
    char *first = out->data + start, *end = out->data + out->size, *kept = end;
    bool has_letter = false;
    for (size_t labels = 0; !out->failed && kept > first && labels < MOST_LABELS; labels++) {
        char *label_end = kept - (labels > 0), *label = label_end;
        for (; label > first && is_label_byte(label[-1]); label--) {
            label[-1] = g_ascii_tolower(label[-1]);
            has_letter |= !labels && g_ascii_isalpha(label[-1]);
        }
        bool follows_mask =
            label - first >= 3 && !memcmp(label - 3, ID_MASK, 3) && !(label - first >= 4 && label[-4] == '.');
        bool is_octet =
            labels > 1 && count_digits(slice_between(label, label_end)) == (size_t)(label_end - label);
        if (label == label_end || is_octet || (label > first && label[-1] != '.') || follows_mask)
            break;
        kept = label;
    }
    out->size = start + (has_letter ? (size_t)(end - kept) : 0);
    if (out->size > start)
        memmove(first, kept, out->size - start);
}
