/* Answers are sorted into groups three times: by brand, to spell it one way; by model, to give its brand to
 * the devices that lack one; and by both, to spell the model one way. A model is its name less a leading
 * brand. */
#include "recognize/learned/unify.h"

#include "recognize/learned/hashes.h"
#include "recognize/learned/names.h"
#include "recognize/learned/product_lines.h"

/* One device's say on a text that its group will share. */
typedef struct member {
    uint64_t group, weight;
    answer *of;
    const char **text;
} member;

typedef enum { BRAND_SPELLINGS, BRANDS_OF_MODELS, MODEL_SPELLINGS, AGREEMENTS } agreement;

static int by_group_and_text(const void *left_address, const void *right_address) {
    const member *left = left_address, *right = right_address;
    if (left->group != right->group)
        return left->group < right->group ? -1 : 1;
    return g_strcmp0(*left->text, *right->text);
}

/* A number after at most one letter. Many makers have an X1, and several an A100. */
static bool is_plain_number(slice key, size_t most_digits) {
    slice number = slice_from(key, key.size && g_ascii_isalpha(key.data[0]));
    return number.size <= most_digits && count_digits(number) == number.size;
}

/* False when the answer has no part in this agreement. */
static bool write_group(const answer *self, agreement on, buffer *key) {
    slice brand = slice_of(self->brand ? self->brand : "");
    key->size = 0;
    if (on == BRAND_SPELLINGS ? !self->brand : !self->model)
        return false;
    if (on != BRAND_SPELLINGS)
        name_bare_key(slice_of(self->model), brand, key);
    if (on == BRANDS_OF_MODELS && is_plain_number(buffer_text(key), 4)) {
        key->size = 0;
        name_key(slice_of(self->model), key);
    }
    if (on == BRANDS_OF_MODELS)
        return !is_plain_number(buffer_text(key), 2);
    buffer_add_char(key, ' ');
    name_key(brand, key);
    return true;
}

static void share_spelling(member *group, size_t size) {
    const char *best = NULL;
    uint64_t most = 0;
    for (size_t at = 0; at < size;) {
        const char *text = *group[at].text;
        uint64_t weight = 0;
        for (; at < size && !strcmp(*group[at].text, text); at++)
            weight += group[at].weight;
        best = weight > most ? text : best;
        most = MAX(most, weight);
    }
    for (size_t at = 0; at < size; at++)
        *group[at].text = best;
}

/* Sister brands share code prefixes and hosts, so a brand inferred from those gives way to its sister, if
 * that is the only brand that the model's agents gave. */
static void prefer_stated_brand(member *group, size_t size) {
    const char *stated = NULL;
    for (const member *each = group; each < group + size; each++) {
        if (!each->of->brand || each->of->brand_is_inferred)
            continue;
        if (stated && strcmp(stated, each->of->brand) != 0)
            return;
        stated = each->of->brand;
    }
    for (member *each = group; stated && each < group + size; each++)
        if (each->of->brand && brands_are_related(each->of->brand, stated))
            each->of->brand = stated;
}

/* Two makers may use one name, so a brand only fills gaps, and only if it is the group's only one. */
static void share_brand(member *group, size_t size) {
    prefer_stated_brand(group, size);
    size_t first = 0;
    while (first < size && !*group[first].text)
        first++;
    for (size_t at = first; at < size; at++)
        if (strcmp(*group[first].text, *group[at].text) != 0)
            return;
    for (size_t at = 0; at < first && first < size; at++) {
        group[at].of->brand = *group[first].text;
        group[at].of->brand_is_inferred = true;
    }
}

bool unify_answers(answers *self) {
    member *members = malloc((self->count + 1) * sizeof *members);
    buffer key = {0};
    for (agreement on = 0; members && on < AGREEMENTS; on++) {
        size_t count = 0;
        for (size_t index = 0; index < self->count; index++) {
            answer *each = &self->items[index];
            if (write_group(each, on, &key))
                members[count++] =
                    (member){hash_key(buffer_text(&key)), 1 + (uint64_t)self->devices[index].handsets.size,
                             each, on == MODEL_SPELLINGS ? &each->model : &each->brand};
        }
        qsort(members, count, sizeof *members, by_group_and_text);
        for (size_t first = 0, end = 0; first < count; first = end) {
            while (end < count && members[end].group == members[first].group)
                end++;
            (on == BRANDS_OF_MODELS ? share_brand : share_spelling)(members + first, end - first);
        }
    }
    bool ok = members && !key.failed;
    free(members);
    buffer_free(&key);
    return ok;
}
