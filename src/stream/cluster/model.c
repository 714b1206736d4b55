#include "stream/cluster/model.h"

#include "base/error.h"
#include "base/json_text.h"

#include <inttypes.h>
#include <json.h>
#include <math.h>

#define FORMAT_NAME "tacit-kmeans"

enum { MODEL_VERSION = 2, DOUBLE_DIGITS = 17, FLOAT_DIGITS = 9 };

size_t model_first_coordinate(const point_space *space) {
    return space->kind == SPACE_SVMLIGHT && !space->from_zero;
}

void model_write_centroid(cluster_model self, size_t cluster, int digits, buffer *out) {
    buffer_add_char(out, '[');
    for (size_t first = model_first_coordinate(self.space), index = first; index < self.means->dimensions;
         index++) {
        buffer_add(out, (slice){",", index > first});
        json_add_number(out, centre_row(self.means, cluster)[index], digits);
    }
    buffer_add_char(out, ']');
}

static void write_list(buffer *out, const char *name, char **texts) {
    if (!texts)
        return;
    buffer_printf(out, ",\n\"%s\":", name);
    json_add_strings(out, (const char *const *)texts);
}

static void write_terms(const tfidf *words, size_t count, buffer *out) {
    buffer_add(out, SLICE(",\n\"terms\":["));
    for (size_t term = 0; term < count; term++) {
        buffer_add(out, (slice){",", term > 0});
        json_add_string(out, words->terms.texts[term]);
    }
    buffer_add(out, SLICE("],\n\"weights\":["));
    for (size_t term = 0; term < count; term++) {
        buffer_add(out, (slice){",", term > 0});
        json_add_number(out, term < words->weighed ? words->weights[term] : words->new_weight, FLOAT_DIGITS);
    }
    buffer_add_char(out, ']');
}

static void write_identities(const lineage *identities, buffer *out) {
    buffer_printf(out, ",\n\"labels\":\"%s\",\"next_id\":%" PRIu64 ",\"clusters\":[",
                  identities->names_labels ? "id" : "place", identities->next_id);
    for (size_t cluster = 0; cluster < identities->count; cluster++) {
        cluster_identity each = identities->clusters[cluster];
        buffer_printf(out, "%s{\"id\":%" PRIu64 ",\"size\":%" PRIu64 ",\"spread\":", cluster ? "," : "",
                      each.id, each.size);
        json_add_number(out, each.spread, DOUBLE_DIGITS);
        buffer_add_char(out, '}');
    }
    buffer_add_char(out, ']');
}

void model_write(cluster_model self, bool centroids, buffer *out) {
    const point_space *space = self.space;
    buffer_printf(out, "{\"format\":\"" FORMAT_NAME "\",\"version\":%d,\"metric\":\"%s\",\"input\":\"%s\"",
                  MODEL_VERSION, self.means->cosine ? "cosine" : "euclidean", space_kind_name(space->kind));
    if (space->kind == SPACE_COLUMNS)
        buffer_printf(out, ",\"dimensions\":%zu", space->dimensions);
    if (space->kind == SPACE_SVMLIGHT)
        buffer_printf(out, ",\"first_index\":%zu", model_first_coordinate(space));
    write_list(out, "columns", space->names);
    write_list(out, "topics", space->subjects.lines);
    if (space->kind == SPACE_TERMS)
        write_terms(self.words, centroids ? self.means->dimensions : self.words->terms.count, out);
    write_identities(self.identities, out);
    for (size_t cluster = 0; centroids && cluster < self.means->count; cluster++) {
        buffer_add(out, cluster ? SLICE(",\n") : SLICE(",\n\"centroids\":[\n"));
        model_write_centroid(self, cluster, DOUBLE_DIGITS, out);
    }
    buffer_add(out, centroids ? SLICE("]}\n") : SLICE("}\n"));
}

bool model_matches(slice text) {
    return slice_contains(text, SLICE("\"" FORMAT_NAME "\""));
}

static json_object *member(json_object *object, const char *name, json_type type) {
    json_object *value = NULL;
    return json_object_object_get_ex(object, name, &value) && json_object_is_type(value, type) ? value : NULL;
}

static const char *text_member(json_object *object, const char *name) {
    json_object *value = member(object, name, json_type_string);
    return value ? json_object_get_string(value) : "";
}

static size_t length(json_object *array) {
    return json_object_is_type(array, json_type_array) ? json_object_array_length(array) : 0;
}

static bool number_at(json_object *array, size_t index, double *number) {
    json_object *value = json_object_array_get_idx(array, index);
    *number = json_object_get_double(value);
    return (json_object_is_type(value, json_type_double) || json_object_is_type(value, json_type_int)) &&
           fabs(*number) <= 1e15;
}

static char **read_list(json_object *root, const char *name) {
    json_object *array = member(root, name, json_type_array);
    if (!array)
        return NULL;
    char **texts = g_new0(char *, length(array) + 1);
    for (size_t index = 0; index < length(array); index++) {
        const char *text = json_object_get_string(json_object_array_get_idx(array, index));
        texts[index] = g_utf8_make_valid(text ? text : "", -1);
    }
    return texts;
}

static bool damaged(const char *part, tacit_error **error) {
    return fail_as(error, TACIT_ERROR_DAMAGED,
                   "the model is damaged at \"%s\"; save it again with --save-model", part);
}

static bool read_terms(tfidf *words, json_object *root, tacit_error **error) {
    g_auto(GStrv) terms = read_list(root, "terms");
    json_object *weights = member(root, "weights", json_type_array);
    if (!terms || length(weights) != g_strv_length(terms))
        return damaged("terms", error);
    if (!(words->weights = calloc(length(weights) + 1, sizeof *words->weights)))
        return fail_memory(error);
    for (double weight; terms[words->weighed]; words->weights[words->weighed++] = (float)weight)
        if (dictionary_add(&words->terms, slice_of(terms[words->weighed])) != words->weighed ||
            !number_at(weights, words->weighed, &weight))
            return damaged("terms", error);
    return true;
}

static bool read_topics(point_space *space, json_object *root, const char *given, tacit_error **error) {
    g_auto(GStrv) lines = read_list(root, "topics");
    g_autofree char *joined = lines ? g_strjoinv("\n", lines) : NULL;
    if (given && g_strcmp0(given, joined))
        return fail_misuse(error, "it was not made with these --topics");
    return joined ? topics_parse(&space->subjects, slice_of(joined), error)
                  : space->kind != SPACE_TOPICS || damaged("topics", error);
}

static bool read_space(cluster_model self, json_object *root, tacit_error **error) {
    point_space *space = self.space;
    g_autofree char *given_topics = space->subjects.lines ? g_strjoinv("\n", space->subjects.lines) : NULL;
    space_free(space);
    tfidf_free(self.words);
    while (strcmp(space_kind_name(space->kind), text_member(root, "input")) != 0)
        if (space->kind++ == SPACE_TOPICS)
            return damaged("input", error);
    json_object *first_index = member(root, "first_index", json_type_int);
    space->from_zero = first_index && !json_object_get_int(first_index);
    space->names = read_list(root, "columns");
    int dimensions = json_object_get_int(member(root, "dimensions", json_type_int));
    space->dimensions = (size_t)MAX(dimensions, 0);
    if ((space->kind == SPACE_COLUMNS) != (dimensions > 0) ||
        (space->names && g_strv_length(space->names) != space->dimensions))
        return damaged("columns", error);
    return read_topics(space, root, given_topics, error) &&
           (space->kind != SPACE_TERMS || read_terms(self.words, root, error));
}

static bool read_centroids(cluster_model self, json_object *list, tacit_error **error) {
    const point_space *space = self.space;
    size_t count = length(list), first = model_first_coordinate(space);
    size_t width = space->kind == SPACE_COLUMNS  ? space->dimensions
                   : space->kind == SPACE_TERMS  ? self.words->terms.count
                   : space->kind == SPACE_TOPICS ? space->subjects.count
                                                 : length(json_object_array_get_idx(list, 0));
    for (size_t cluster = 0; cluster < count; cluster++)
        if (length(json_object_array_get_idx(list, cluster)) != width)
            return damaged("centroids", error);
    if (!count || count > MOST_CLUSTERS || !width || !space->kind)
        return damaged("centroids", error);
    if (!centres_reset(self.means, count, first + width))
        return fail_memory(error);
    for (size_t cluster = 0; cluster < count; cluster++)
        for (size_t index = 0; index < width; index++)
            if (!number_at(json_object_array_get_idx(list, cluster), index,
                           &centre_row(self.means, cluster)[first + index]))
                return damaged("centroids", error);
    return true;
}

static bool read_count(json_object *object, const char *name, uint64_t *count) {
    json_object *value = member(object, name, json_type_int);
    *count = json_object_get_uint64(value);
    return value && json_object_get_int64(value) >= 0 && *count < (uint64_t)1 << 53;
}

/* Version 1 has none, so its clusters get theirs at the next stage, by their places. */
static bool read_identities(lineage *identities, json_object *root, tacit_error **error) {
    json_object *list = member(root, "clusters", json_type_array);
    lineage_free(identities);
    identities->names_labels = !strcmp(text_member(root, "labels"), "id");
    if (!list)
        return true;
    g_autoptr(GHashTable) seen = g_hash_table_new(g_int64_hash, g_int64_equal);
    identities->clusters = g_new0(cluster_identity, identities->count = length(list));
    bool ok = read_count(root, "next_id", &identities->next_id);
    for (size_t cluster = 0; ok && cluster < identities->count; cluster++) {
        json_object *item = json_object_array_get_idx(list, cluster), *spread = NULL;
        cluster_identity *each = &identities->clusters[cluster];
        json_object_object_get_ex(item, "spread", &spread);
        each->spread = json_object_get_double(spread);
        ok = read_count(item, "id", &each->id) && each->id < identities->next_id &&
             g_hash_table_add(seen, &each->id) && read_count(item, "size", &each->size) &&
             isfinite(each->spread);
    }
    return ok || damaged("clusters", error);
}

static bool read_root(cluster_model self, json_object *root, tacit_error **error) {
    if (strcmp(text_member(root, "format"), FORMAT_NAME) != 0)
        return fail_as(error, TACIT_ERROR_FOREIGN, "this is not a whole model; --save-model writes one");
    int version = json_object_get_int(member(root, "version", json_type_int));
    if (version < 1 || version > MODEL_VERSION)
        return fail_as(
            error, TACIT_ERROR_NEWER,
            "this model is of version %d, and this tacit reads up to version %d; use a newer tacit", version,
            MODEL_VERSION);
    centres_free(self.means);
    self.means->cosine = !strcmp(text_member(root, "metric"), "cosine");
    if (!self.means->cosine && strcmp(text_member(root, "metric"), "euclidean") != 0)
        return damaged("metric", error);
    json_object *centroids = member(root, "centroids", json_type_array);
    if (!read_space(self, root, error) || (centroids && !read_centroids(self, centroids, error)) ||
        !read_identities(self.identities, root, error))
        return false;
    return !centroids || !self.identities->count || self.identities->count == self.means->count ||
           damaged("clusters", error);
}

bool model_read(cluster_model self, slice text, tacit_error **error) {
    json_tokener *tokener = json_tokener_new();
    if (!tokener)
        return fail_memory(error);
    text = slice_from(text, slice_starts(text, SLICE("\xEF\xBB\xBF")) ? 3 : 0);
    json_object *root = json_tokener_parse_ex(tokener, text.data, (int)MIN(text.size, G_MAXINT));
    json_tokener_free(tokener);
    bool ok = read_root(self, root, error);
    json_object_put(root);
    return ok;
}
