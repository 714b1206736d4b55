#include "recognize/learned/names.h"

#include "recognize/learned/brands.h"

/* Folds the character that starts `rest`, and returns how many bytes it had. */
static size_t fold_wide(slice rest, char **out) {
    gunichar letter = g_utf8_get_char_validated(rest.data, (gssize)rest.size);
    if (!g_unichar_validate(letter))
        return 1;
    if (letter >= 0xFF01 && letter <= 0xFF5E) /* the full-width copy of ASCII */
        letter -= 0xFF00 - ' ';
    if (g_unichar_isalnum(letter) || g_unichar_ismark(letter) || letter == '+')
        *out += g_unichar_to_utf8(g_unichar_tolower(g_unichar_toupper(letter)), *out);
    return (size_t)(g_utf8_next_char(rest.data) - rest.data);
}

size_t name_fold(slice name, char *out) {
    char *end = out;
    for (size_t at = 0; at < name.size;) {
        char byte = name.data[at];
        if (g_ascii_isalnum(byte)) {
            *end++ = (char)(byte | 0x20); /* digits have this bit already */
            at++;
        } else if (byte & 0x80) {
            at += fold_wide(slice_from(name, at), &end);
        } else {
            if (byte == '+')
                *end++ = byte;
            at += slice_starts(slice_from(name, at), SLICE("%20")) ? 3 : 1;
        }
    }
    return (size_t)(end - out);
}

/* Some systems save an accent apart from its letter. The caller frees `*copy`. */
static slice composed(slice name, char **copy) {
    bool is_wide = false;
    for (size_t at = 0; at < name.size; at++)
        is_wide |= (name.data[at] & 0x80) != 0;
    if (is_wide && g_utf8_validate_len(name.data, name.size, NULL))
        *copy = g_utf8_normalize(name.data, (gssize)name.size, G_NORMALIZE_NFC);
    return *copy ? slice_of(*copy) : name;
}

void name_key(slice name, buffer *out) {
    g_autofree char *copy = NULL;
    name = composed(name, &copy);
    char *room = buffer_room(out, KEY_GROWTH * name.size + 1);
    if (room)
        out->size += name_fold(name, room);
}

typedef struct bare_name {
    slice key;
    const known_brand *maker; /* the well-known brand that it lost */
} bare_name;

static bool same_maker(const known_brand *left, const known_brand *right) {
    return left && right && !strcmp(left->name, right->name);
}

/* Whether the first `size` bytes of the name's key end with a word, as in "MOT-V3" but not "Moto G". */
static bool ends_word(slice name, size_t size) {
    size_t at = 0;
    for (; at < name.size && size; at++)
        size -= g_ascii_isalnum(name.data[at]);
    return at == name.size || !g_ascii_islower(name.data[at]);
}

/* `key` is the name's, and `brand` is a key too. */
static bare_name strip_brand(slice name, slice key, slice brand) {
    enum { SHORTEST_GLUED = 5 };
    bare_name bare = {key, brand_leading(key)};
    size_t size = bare.maker ? strlen(bare.maker->key) : 0;
    bool agrees = !brand.size || same_maker(bare.maker, brand_leading(brand));
    if (size && size < key.size && agrees && !(size < brand.size && slice_starts(key, brand)) &&
        (size >= SHORTEST_GLUED || ends_word(name, size)))
        bare.key = slice_from(key, size);
    else
        bare.maker = NULL;
    while (brand.size && bare.key.size > brand.size && slice_starts(bare.key, brand))
        bare.key = slice_from(bare.key, brand.size);
    return bare;
}

/* Folds a text into `*room`, and moves that on. */
static slice take_key(slice name, char **room) {
    slice key = {*room, name_fold(name, *room)};
    *room += key.size;
    return key;
}

void name_bare_key(slice name, slice brand, buffer *out) {
    g_autofree char *name_copy = NULL, *brand_copy = NULL;
    name = composed(name, &name_copy);
    brand = composed(brand, &brand_copy);
    char *start = buffer_room(out, KEY_GROWTH * (name.size + brand.size) + 1), *room = start;
    if (!room)
        return;
    slice key = take_key(name, &room);
    slice bare = strip_brand(name, key, take_key(brand, &room)).key;
    memmove(start, bare.data, bare.size);
    out->size += bare.size;
}

bool names_match(slice left, slice right, slice brand) {
    g_autofree char *left_copy = NULL, *right_copy = NULL, *brand_copy = NULL;
    left = composed(left, &left_copy);
    right = composed(right, &right_copy);
    brand = composed(brand, &brand_copy);
    char *keys = g_malloc(KEY_GROWTH * (left.size + right.size + brand.size) + 1), *room = keys;
    slice left_key = take_key(left, &room), right_key = take_key(right, &room);
    slice brand_key = take_key(brand, &room);
    bare_name first = strip_brand(left, left_key, brand_key);
    bare_name second = strip_brand(right, right_key, brand_key);
    bool makers_agree = !first.maker || !second.maker || same_maker(first.maker, second.maker);
    bool match = slice_equal(left_key, right_key) || (slice_equal(first.key, second.key) && makers_agree);
    g_free(keys);
    return match && left_key.size;
}
