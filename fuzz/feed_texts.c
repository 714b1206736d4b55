/* The texts that feeds parse: saved positions, Kafka sources and properties, and the names of rotated files.
 * A position that is accepted is written again as one that means the same. */
#include "ingest/source/files/bookmarks.h"
#include "ingest/source/kafka/address.h"
#include "recognize/recent/recent_traffic.h"

static char *rewrite_bookmarks(const char *position) {
    bookmarks marks;
    char *text = bookmarks_load(&marks, position, true, NULL) ? bookmarks_position(&marks, 0) : NULL;
    bookmarks_free(&marks);
    return text;
}

static char *rewrite_offsets(const char *position) {
    g_autoptr(GArray) offsets = g_array_new(FALSE, FALSE, sizeof(int64_t));
    uint64_t cluster = 0;
    return kafka_position_read(position, &cluster, offsets, NULL) ? kafka_position_write(cluster, offsets)
                                                                  : NULL;
}

static void check_stable(char *(*rewrite)(const char *), const char *position) {
    g_autofree char *first = rewrite(position), *second = first ? rewrite(first) : NULL;
    if (g_strcmp0(first, second) != 0)
        abort();
}

static bool check_property(void *context G_GNUC_UNUSED, const char *name, const char *value,
                           tacit_error **error G_GNUC_UNUSED) {
    if (!*name || strpbrk(name, "= \n") || strchr(value, '\n'))
        abort();
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    slice bytes = {(const char *)data, size}, rest = bytes, first = slice_take(&rest, '\n');
    g_autofree char *text = g_strndup(bytes.data, size), *brokers = NULL, *topic = NULL;
    g_autofree char *name = g_strndup(first.data, first.size), *other = g_strndup(rest.data, rest.size);
    check_stable(rewrite_bookmarks, text);
    check_stable(rewrite_offsets, text);
    kafka_address_read(text, &brokers, &topic, NULL);
    kafka_properties_read(bytes, check_property, NULL, NULL);
    is_rotated_name(name, other);
    agent_side(rest, name, NULL);
    return 0;
}
