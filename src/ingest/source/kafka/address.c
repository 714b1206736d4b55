#include "ingest/source/kafka/address.h"

#include "base/error.h"

#include <inttypes.h>

#define KIND "kafka/"
#define PREFIX KIND "1 "
#define NAME_LETTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "._-"

bool kafka_address_read(const char *source, char **brokers, char **topic, tacit_error **error) {
    static const slice scheme = {"kafka://", 8};
    if (strpbrk(source, "@?"))
        return fail_misuse(
            error, "a Kafka source takes no credentials or properties; give them with --kafka-config FILE");
    const char *slash =
        slice_starts_nocase(slice_of(source), scheme) ? strchr(source + scheme.size, '/') : NULL;
    if (!slash || !slash[1] || slash[1 + strspn(slash + 1, NAME_LETTERS)])
        return fail_misuse(error, "name one topic, as in kafka://broker1:9092,broker2:9092/topic");
    *brokers = g_strndup(source + scheme.size, (size_t)(slash - source) - scheme.size);
    *topic = g_strdup(slash + 1);
    return true;
}

static bool read_property(slice line, property_setter *set, void *context, tacit_error **error) {
    bool has_value = slice_contains(line, SLICE("="));
    slice left = slice_trim(slice_take(&line, '=')), right = slice_trim(line);
    g_autofree char *name = g_ascii_strdown(left.data, (gssize)left.size),
                    *value = g_strndup(right.data, right.size);
    if (!has_value || !*name || strspn(name, NAME_LETTERS) != left.size)
        return fail_misuse(error, "write a property as NAME=VALUE");
    return set(context, name, value, error);
}

bool kafka_properties_read(slice text, property_setter *set, void *context, tacit_error **error) {
    bool has_lines = slice_contains(text, SLICE("\n"));
    if (slice_starts(text, SLICE("\xEF\xBB\xBF")))
        text = slice_from(text, 3);
    for (size_t number = 1; text.size; number++) {
        slice line = slice_trim(slice_take_line(&text));
        if (!line.size || line.data[0] == '#' || line.data[0] == '!' ||
            read_property(line, set, context, error))
            continue;
        g_autofree char *place = g_strdup_printf("line %zu", number);
        return has_lines && error_prefix(error, place);
    }
    return true;
}

char *kafka_position_write(uint64_t cluster, const GArray *offsets) {
    GString *text = g_string_new(NULL);
    g_string_printf(text, PREFIX "%" PRIx64, cluster);
    for (guint partition = 0; partition < offsets->len; partition++)
        g_string_append_printf(text, " %" PRId64, g_array_index(offsets, int64_t, partition));
    return g_string_free(text, FALSE);
}

bool kafka_position_read(const char *position, uint64_t *cluster, GArray *offsets, tacit_error **error) {
    if (!position || !g_str_has_prefix(position, KIND))
        return true;
    g_auto(GStrv) words = g_strsplit(position, " ", 0);
    bool ok = g_str_has_prefix(position, PREFIX) &&
              g_ascii_string_to_unsigned(words[1], 16, 0, UINT64_MAX, cluster, NULL);
    for (size_t index = 2; ok && words[index]; index++) {
        int64_t offset = 0;
        ok = g_ascii_string_to_signed(words[index], 10, 0, INT64_MAX, &offset, NULL);
        g_array_append_val(offsets, offset);
    }
    return ok || fail(error, "the saved position is damaged, or comes from a newer tacit");
}
