#include "recognize/learned/unify.h"

#include "recognize/learned/hashes.h"
#include "recognize/learned/names.h"

/* One device's say on a text that its group will share. */
typedef struct member {
    uint64_t group;
    const char **text;
    uint64_t weight;
} member;

typedef enum { BRAND_SPELLINGS, BRANDS_OF_MODELS, MODEL_SPELLINGS, AGREEMENTS } agreement;

static int by_group_and_text(const void *left_address, const void *right_address) {
    const member *left = left_address, *right = right_address;
    if (left->group != right->group)
        return left->group < right->group ? -1 : 1;
    return g_strcmp0(*left->text, *right->text);
}

static uint64_t group_of(const answer *self, agreement on, buffer *key) {
    slice model = slice_of(self->model), brand = slice_of(self->brand ? self->brand : "");
    key->size = 0;
    if (on == MODEL_SPELLINGS && brand.size)
        name_bare_key(model, brand, key);
    else if (on != BRAND_SPELLINGS)
        name_key(model, key);
    buffer_add_char(key, ' ');
    if (on != BRANDS_OF_MODELS)
        name_key(brand, key);
    return hash_key(buffer_text(key));
}

/* Two makers may use one name, so a brand only fills gaps, and only if it is the group's only one. */
static void agree(member *group, size_t size, agreement on) {
    const char *best = NULL;
    size_t texts = 0;
    uint64_t most = 0;
    for (size_t at = 0; at < size;) {
        const char *text = *group[at].text;
        uint64_t weight = 0;
        for (; at < size && !g_strcmp0(*group[at].text, text); at++)
            weight += group[at].weight;
        texts += text != NULL;
        if (text && weight > most) {
            best = text;
            most = weight;
        }
    }
    for (size_t at = 0; at < size && (on != BRANDS_OF_MODELS || texts == 1); at++)
        *group[at].text = best;
}

bool unify_answers(answers *self) {
    member *members = malloc((self->count + 1) * sizeof *members);
    buffer key = {0};
    for (agreement on = 0; members && on < AGREEMENTS; on++) {
        size_t count = 0;
        for (size_t index = 0; index < self->count; index++) {
            answer *each = &self->items[index];
            if (each->model)
                members[count++] =
                    (member){group_of(each, on, &key), on == MODEL_SPELLINGS ? &each->model : &each->brand,
                             1 + (uint64_t)self->devices[index].handsets.size};
        }
        qsort(members, count, sizeof *members, by_group_and_text);
        for (size_t first = 0, end = 0; first < count; first = end) {
            while (end < count && members[end].group == members[first].group)
                end++;
            agree(members + first, end - first, on);
        }
    }
    bool ok = members && !key.failed;
    free(members);
    buffer_free(&key);
    return ok;
}
