#include "stream/points/topics.h"

#include "base/error.h"
#include "stream/points/terms.h"

enum { MOST_TOPICS = 65536, MOST_PHRASE_TERMS = 16 };

static bool add_phrase(topics *self, slice phrase, uint32_t topic) {
    size_t terms = 1;
    for (size_t index = 0; index < phrase.size; index++)
        terms += phrase.data[index] == ' ';
    self->longest_phrase = MAX(self->longest_phrase, MIN(terms, MOST_PHRASE_TERMS));
    uint32_t id = dictionary_add(&self->phrases, phrase);
    if (id == NO_ID)
        return false;
    if (id == self->owners->len)
        g_ptr_array_add(self->owners, g_array_new(FALSE, FALSE, sizeof topic));
    g_array_append_val(self->owners->pdata[id], topic);
    return true;
}

static bool add_topic(topics *self, const char *line, size_t number, tacit_error **error) {
    const char *colon = strchr(line, ':'), *words = colon && colon[1] ? colon + 1 : line;
    g_auto(GStrv) items = g_strsplit_set(words, strpbrk(words, ",;|\t") ? ",;|\t" : " ", -1);
    buffer scratch = {0}, terms = {0};
    g_autofree char *name = words == line ? NULL : g_strstrip(g_strndup(line, (size_t)(colon - line)));
    bool ok = true, has_words = false;
    for (char **item = items; ok && *item; item++) {
        terms.size = 0;
        terms_split(slice_of(*item), NULL, &scratch, &terms);
        ok = !terms.failed &&
             (!terms.size || add_phrase(self, (slice){terms.data, terms.size - 1}, (uint32_t)self->count));
        has_words = has_words || terms.size;
        if (terms.size && !name)
            name = g_strdup(g_strstrip(*item));
    }
    buffer_free(&scratch);
    buffer_free(&terms);
    if (!ok || !has_words)
        return ok ? fail(error, "line %zu: this topic has no word to look for", number) : fail_memory(error);
    self->lines[self->count] = g_strdup(line);
    self->names[self->count++] = g_steal_pointer(&name);
    return true;
}

bool topics_parse(topics *self, slice text, tacit_error **error) {
    size_t most = MIN(text.size / 2 + 1, MOST_TOPICS);
    *self = (topics){.lines = g_new0(char *, most + 1),
                     .names = g_new0(char *, most + 1),
                     .owners = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref)};
    text = slice_from(text, slice_starts(text, SLICE("\xEF\xBB\xBF")) ? 3 : 0);
    for (size_t number = 1; text.size; number++) {
        slice line = slice_trim(slice_take_line(&text));
        if (!line.size || slice_starts(line, SLICE("# ")))
            continue;
        if (self->count == most)
            return fail(error, "more than %d topics, which is the limit", MOST_TOPICS);
        g_autofree char *valid = g_utf8_make_valid(line.data, (gssize)line.size);
        if (!add_topic(self, valid, number, error))
            return false;
    }
    return self->count ||
           fail(error, "there are no topics; write one a line, such as: flood, flooding, high water");
}

static void mark_owners(const GArray *owners, coordinates *into, size_t start) {
    for (guint owner = 0; owner < owners->len; owner++) {
        uint32_t topic = g_array_index(owners, uint32_t, owner);
        size_t marked = start;
        while (marked < into->count && into->indices[marked] != topic)
            marked++;
        if (marked == into->count)
            coordinates_add(into, topic, 1);
    }
}

void topics_mark(const topics *self, slice terms, coordinates *into) {
    for (size_t start = into->count; terms.size; slice_take(&terms, ' ')) {
        slice rest = terms;
        for (size_t taken = 0; taken < self->longest_phrase && rest.size; taken++) {
            slice last = slice_take(&rest, ' ');
            uint32_t id = dictionary_find(&self->phrases, slice_between(terms.data, slice_end(last)));
            if (id != NO_ID)
                mark_owners(self->owners->pdata[id], into, start);
        }
    }
}

void topics_free(topics *self) {
    g_strfreev(self->lines);
    g_strfreev(self->names);
    dictionary_free(&self->phrases);
    if (self->owners)
        g_ptr_array_unref(self->owners);
    *self = (topics){0};
}
