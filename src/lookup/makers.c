#include "lookup/makers.h"

#include "recognize/learned/brands.h"
#include "recognize/learned/names.h"

/* Brands with one owner, or one that makes the other's phones. */
static const char *const sisters[] = {"nokia hmd microsoft",
                                      "huawei honor",
                                      "zte nubia",
                                      "tcl tct alcatel blackberry palm",
                                      "blackberry rim researchinmotion",
                                      "sony ericsson",
                                      "lenovo motorola",
                                      "oppo realme oneplus",
                                      "vivo iqoo bbk",
                                      "xiaomi redmi poco",
                                      "benq siemens",
                                      "transsion tecno infinix itel"};
/* These put their name on other makers' phones, or say nothing. */
static const char resellers[] =
    "google docomo nttdocomo kddi softbank vodafone orange tmobile verizon notknown unknown";

static bool starts_with_any(slice key, const char *words) {
    for (slice rest = slice_of(words); rest.size;)
        if (slice_starts(key, slice_take(&rest, ' ')))
            return true;
    return false;
}

static makers_relation compare_keys(slice shorter, slice longer) {
    if (!shorter.size)
        return MAKERS_UNCLEAR;
    const known_brand *first = brand_leading(shorter), *second = brand_leading(longer);
    if (slice_starts(longer, shorter) || (shorter.size >= 4 && slice_contains(longer, shorter)) ||
        (first && second && !strcmp(first->name, second->name)))
        return MAKERS_AGREE;
    for (size_t index = 0; index < G_N_ELEMENTS(sisters); index++)
        if (starts_with_any(shorter, sisters[index]) && starts_with_any(longer, sisters[index]))
            return MAKERS_UNCLEAR;
    return starts_with_any(shorter, resellers) || starts_with_any(longer, resellers) ? MAKERS_UNCLEAR
                                                                                     : MAKERS_DIFFER;
}

makers_relation compare_makers(slice left, slice right) {
    g_autofree char *room = g_malloc(KEY_GROWTH * (left.size + right.size) + 1);
    slice first = {room, name_fold(left, room)};
    slice second = {room + first.size, name_fold(right, room + first.size)};
    return first.size <= second.size ? compare_keys(first, second) : compare_keys(second, first);
}

enum { LONGEST_WORD = 32 };

static bool is_company_form(slice key) {
    static const char forms[] =
        "co coltd company corp corporation gmbh inc limited llc ltd oy plc pvt sa sas";
    for (slice rest = SLICE(forms); rest.size;)
        if (slice_equal(key, slice_take(&rest, ' ')))
            return true;
    return false;
}

slice brand_of_maker(slice maker) {
    slice brand = {maker.data, 0};
    for (slice rest = maker; rest.size;) {
        slice word = slice_take(&rest, ' ');
        char room[KEY_GROWTH * LONGEST_WORD];
        slice key = {room, word.size <= LONGEST_WORD ? name_fold(word, room) : 0};
        const known_brand *known = brand_leading(key);
        if (known && strlen(known->key) == key.size)
            return slice_of(known->name);
        if (word.size && !(brand.size && is_company_form(key)))
            brand = slice_between(maker.data, slice_end(word) - (slice_end(word)[-1] == ','));
    }
    return brand;
}
