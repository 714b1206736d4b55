#include "jobs/catalog/verdict.h"

#include "lookup/makers.h"
#include "recognize/learned/brands.h"
#include "recognize/learned/names.h"

enum { LONGEST_NAME = 200 };

/* A name less its brand, in fixed memory. */
typedef struct phone_name {
    slice text;
    char key[KEY_GROWTH * LONGEST_NAME];
    size_t size;
} phone_name;

static slice key_of(const phone_name *name) {
    return (slice){name->key, name->size};
}

/* Lists add the radio, the SIMs or the storage to a name, and devices don't. */
static slice without_edition(slice text) {
    static const char *const editions[] = {"5g", "4g", "3g", "lte", "dual", "sim", "duos", "ds", "nfc"};
    for (const char *space; text.size && (space = memrchr(text.data, ' ', text.size));) {
        slice word = slice_between(space + 1, slice_end(text));
        bool is_edition = word.size > 2 && g_ascii_isdigit(*word.data) &&
                          slice_starts_nocase(slice_from(word, word.size - 2), SLICE("gb"));
        for (size_t index = 0; index < G_N_ELEMENTS(editions); index++)
            is_edition = is_edition || (word.size == strlen(editions[index]) &&
                                        slice_starts_nocase(word, slice_of(editions[index])));
        slice rest = slice_trim(slice_between(text.data, space));
        /* The "3G" of "iPhone 3G" is all that tells it apart. */
        size_t digits = 0;
        for (size_t index = 0; index < rest.size; index++)
            digits += g_ascii_isdigit(rest.data[index]);
        if (!is_edition || !digits)
            break;
        text = rest;
    }
    return text;
}

static void read_name(phone_name *self, slice text, slice brand) {
    text = slice_trim(text);
    self->text = without_edition((slice){text.data, MIN(text.size, LONGEST_NAME)});
    buffer key = {0};
    name_bare_key(self->text, brand, &key);
    self->size = MIN(key.size, sizeof self->key);
    memcpy(self->key, buffer_text(&key).data, self->size);
    buffer_free(&key);
}

static slice pair_key(const phone_name *left, const phone_name *right, char room[2 * sizeof left->key + 1]) {
    bool in_order = slice_compare(key_of(left), key_of(right)) < 0;
    const phone_name *first = in_order ? left : right, *second = in_order ? right : left;
    memcpy(room, first->key, first->size);
    room[first->size] = ' ';
    memcpy(room + first->size + 1, second->key, second->size);
    return (slice){room, first->size + 1 + second->size};
}

bool synonyms_add(synonyms *self, slice brand, slice model, slice name) {
    phone_name code, other;
    char room[2 * sizeof code.key + 1];
    read_name(&code, model, brand);
    read_name(&other, name, brand);
    return !code.size || !other.size || slice_equal(key_of(&code), key_of(&other)) ||
           (dictionary_add(&self->pairs, pair_key(&code, &other, room)) != NO_ID &&
            dictionary_add(&self->names, key_of(&code)) != NO_ID &&
            dictionary_add(&self->names, key_of(&other)) != NO_ID);
}

void synonyms_free(synonyms *self) {
    dictionary_free(&self->pairs);
    dictionary_free(&self->names);
}

/* How a key starts: "sms918b" with 3 letters and 3 digits. */
typedef struct key_shape {
    size_t letters, digits;
} key_shape;

static key_shape shape_of(const phone_name *name) {
    key_shape shape = {0, 0};
    while (shape.letters < name->size && !g_ascii_isdigit(name->key[shape.letters]))
        shape.letters++;
    while (shape.letters + shape.digits < name->size &&
           g_ascii_isdigit(name->key[shape.letters + shape.digits]))
        shape.digits++;
    return shape;
}

/* SM-S918B, CPH2239, 2201117TG and iPhone14,2 are codes; Galaxy S23, A54 and iPhone 13 are names. */
static bool is_code(const phone_name *name) {
    const char *comma = memchr(name->text.data, ',', name->text.size);
    if (comma && comma > name->text.data && comma + 1 < slice_end(name->text) && g_ascii_isdigit(comma[-1]) &&
        g_ascii_isdigit(comma[1]))
        return true;
    key_shape shape = shape_of(name);
    bool has_word = false;
    for (size_t index = 0, run = 0; index < name->size; index++) {
        run = g_ascii_isdigit(name->key[index]) ? 0 : run + 1;
        has_word = has_word || run > 4;
    }
    bool is_joined = slice_contains(name->text, SLICE("-")) || slice_contains(name->text, SLICE("_"));
    return !has_word && (shape.digits >= 3 || (shape.digits && is_joined && name->size > 4));
}

/* Whether some run of the whole's words is the part: "GT-I9100" has "I9100", "Galaxy S5 SM-G900F" has its
 * code. */
static bool has_words(const phone_name *whole, const phone_name *part) {
    slice text = whole->text;
    char key[sizeof whole->key];
    for (size_t start = 0; start < text.size; start++) {
        bool follows_brand =
            start && g_ascii_islower(text.data[start - 1]) && g_ascii_isdigit(text.data[start]);
        if (start && g_ascii_isalnum(text.data[start - 1]) && !follows_brand)
            continue;
        for (size_t end = start + part->size; end <= text.size; end++) {
            if (end < text.size && (g_ascii_isalnum(text.data[end]) || text.data[end] == '+'))
                continue;
            slice run = {key, name_fold((slice){text.data + start, end - start}, key)};
            if (slice_equal(run, key_of(part)))
                return true;
            if (run.size > part->size)
                break;
        }
    }
    return false;
}

typedef struct trial {
    const synonyms *known;
    phone_name model;
    slice brand;
    makers_relation makers;
    const char *agreement;
    bool is_one_maker, has_name, is_comparable;
} trial;

/* Whether the two would be the same text if they were the same phone, or the catalogue would pair them. */
static bool is_comparable(const trial *self, const phone_name *name) {
    if (dictionary_find(&self->known->names, key_of(&self->model)) != NO_ID && !is_code(name))
        return true;
    if (is_code(&self->model) != is_code(name))
        return false;
    /* One maker may have two series of codes: a Nokia 3310 is also a TA-1030. */
    key_shape left = shape_of(&self->model), right = shape_of(name);
    return !is_code(name) || !self->is_one_maker || left.letters == right.letters;
}

static void try_name(trial *self, slice text, bool is_whole) {
    phone_name name;
    char room[2 * sizeof name.key + 1];
    read_name(&name, text, self->brand);
    if (!name.size)
        return;
    self->has_name = true;
    bool is_same = slice_equal(key_of(&name), key_of(&self->model)) ||
                   (is_code(&self->model) && has_words(&name, &self->model)) ||
                   (is_code(&name) && has_words(&self->model, &name));
    if (is_same && (self->makers != MAKERS_DIFFER || !key_is_common(key_of(&name))))
        self->agreement = "the same model";
    else if (!self->agreement &&
             dictionary_find(&self->known->pairs, pair_key(&name, &self->model, room)) != NO_ID)
        self->agreement = "a catalogue gives both names to one phone";
    else if (is_whole)
        self->is_comparable = self->is_comparable || is_comparable(self, &name);
}

static void try_cell(trial *self, slice cell) {
    try_name(self, cell, true);
    for (size_t start = 0, end = 0; end <= cell.size; end++)
        if (end == cell.size || (cell.data[end] && strchr(",;/|()", cell.data[end]))) {
            if (end - start < cell.size)
                try_name(self, (slice){cell.data + start, end - start}, false);
            start = end + 1;
        }
}

/* The well-known brand that is the name's first word, or empty. */
static slice leading_brand(slice name) {
    char key[KEY_GROWTH * LONGEST_NAME];
    name.size = MIN(name.size, LONGEST_NAME);
    slice word = {key, name_fold(slice_take(&name, ' '), key)};
    const known_brand *brand = brand_leading(word);
    return slice_starts(word, SLICE("iphone"))        ? SLICE("Apple")
           : brand && strlen(brand->key) == word.size ? slice_of(brand->name)
                                                      : SLICE("");
}

verdict judge_listing(const synonyms *known, slice model, slice brand, slice family,
                      const listed_device *listed) {
    if (!brand.size)
        brand = leading_brand(model.size ? model : family);
    trial self = {.known = known, .brand = listed->brand, .makers = compare_makers(brand, listed->brand)};
    /* A list may give the factory as the maker, and the brand in the name. */
    for (size_t index = 0; index < listed->name_count; index++) {
        slice named = leading_brand(listed->names[index]);
        makers_relation relation = compare_makers(brand, named);
        if (relation == MAKERS_AGREE ||
            (relation == MAKERS_DIFFER && !listed->brand.size && self.makers != MAKERS_AGREE))
            self.makers = relation;
    }
    self.is_one_maker =
        self.makers == MAKERS_AGREE || (self.makers == MAKERS_UNCLEAR && brand.size && listed->brand.size);
    if (!self.brand.size || (self.makers == MAKERS_AGREE && brand.size < self.brand.size))
        self.brand = brand;
    read_name(&self.model, model, self.brand);
    for (size_t index = 0; index < listed->name_count; index++)
        if (self.model.size)
            try_cell(&self, listed->names[index]);
        else
            self.has_name = self.has_name || listed->names[index].size;

    if (self.agreement)
        return (verdict){VERDICT_AGREES, self.agreement};
    if (!listed->name_count && self.makers != MAKERS_DIFFER)
        return (verdict){VERDICT_UNVERIFIED, "the list has no model column"};
    if (!self.has_name && listed->name_count)
        return (verdict){VERDICT_MISSING, "the list has the TAC but no model"};
    if (self.makers == MAKERS_DIFFER)
        return (verdict){VERDICT_DISAGREES, "another brand"};
    if (!self.model.size)
        return (verdict){VERDICT_UNVERIFIED, "the traffic names no model"};
    return self.is_comparable ? (verdict){VERDICT_DISAGREES, "another model"}
                              : (verdict){VERDICT_UNVERIFIED, "a name and a code that no catalogue links"};
}
