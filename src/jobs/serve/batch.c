#include "jobs/serve/batch.h"

#include <json.h>

/* A tree takes hundreds of bytes for each value, so a body that cannot be a batch is not parsed. */
static bool has_too_many_values(slice text) {
    size_t starts = 0;
    for (size_t index = 0; index < text.size; index++)
        starts += text.data[index] == ',' || text.data[index] == '[' || text.data[index] == '{';
    return starts > 3 * (size_t)LARGEST_BATCH;
}

/* NULL unless the text is one array. */
static json_object *parse_array(slice text) {
    text = slice_trim(slice_starts(text, SLICE("\xEF\xBB\xBF")) ? slice_from(text, 3) : text);
    json_tokener *parser = json_tokener_new();
    if (!parser)
        return NULL;
    json_tokener_set_flags(parser, JSON_TOKENER_STRICT);
    json_object *parsed = json_tokener_parse_ex(parser, text.data, (int)text.size);
    if (json_tokener_get_parse_end(parser) != text.size || !json_object_is_type(parsed, json_type_array))
        json_object_put(g_steal_pointer(&parsed));
    json_tokener_free(parser);
    return parsed;
}

/* A number stands as it was written; any other value that is no string is an empty entry. */
static slice entry_text(json_object *entry) {
    if (json_object_is_type(entry, json_type_string))
        return (slice){json_object_get_string(entry), (size_t)json_object_get_string_len(entry)};
    bool is_number =
        json_object_is_type(entry, json_type_int) || json_object_is_type(entry, json_type_double);
    return slice_of(is_number ? json_object_get_string(entry) : "");
}

batch_outcome batch_read(slice body, void (*visit)(void *context, slice entry), void *context) {
    if (has_too_many_values(body))
        return BATCH_TOO_LONG;
    json_object *entries = parse_array(body);
    if (!entries)
        return BATCH_MALFORMED;
    size_t count = json_object_array_length(entries);
    for (size_t index = 0; count <= LARGEST_BATCH && index < count; index++)
        visit(context, entry_text(json_object_array_get_idx(entries, index)));
    json_object_put(entries);
    return count <= LARGEST_BATCH ? BATCH_READ : BATCH_TOO_LONG;
}
