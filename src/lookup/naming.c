#include "lookup/naming.h"

#include "base/plain_text.h"
#include "recognize/apple.h"
#include "recognize/learned/names.h"

/* As name_key spells them. The GSMA's "Handheld" and "Dongle" could be several of ours. */
static const struct {
    const char *type, *words;
} type_words[] = {
    {"phone", "phone smartphone phablet"},
    {"feature-phone", "featurephone mobilephonefeaturephone basicphone"},
    {"tablet", "tablet"},
    {"watch", "watch smartwatch wearable"},
    {"router", "router wlanrouter wifirouter cpe hotspot mifi"},
    {"module", "module modem iotdevice m2m"},
};

enum { LONGEST_TYPE = 40 };

const char *device_type_named(slice word) {
    char room[KEY_GROWTH * LONGEST_TYPE];
    slice key = {room, word.size <= LONGEST_TYPE ? name_fold(word, room) : 0};
    for (size_t index = 0; index < G_N_ELEMENTS(type_words); index++)
        for (slice rest = slice_of(type_words[index].words); rest.size;)
            if (slice_equal(key, slice_take(&rest, ' ')))
                return type_words[index].type;
    return NULL;
}

slice name_of_model(slice brand, slice model, buffer *scratch) {
    const char *apple = apple_name(model);
    if (apple)
        return slice_of(apple);
    name_key(brand, scratch);
    size_t brand_size = scratch->size;
    name_key(model, scratch);
    slice keys = buffer_text(scratch);
    if (!model.size || scratch->failed ||
        slice_starts(slice_from(keys, brand_size), (slice){keys.data, brand_size}))
        return model;
    scratch->size = 0;
    buffer_printf(scratch, "%.*s %.*s", (int)brand.size, brand.data, (int)model.size, model.data);
    return scratch->failed ? model : buffer_text(scratch);
}

uint32_t shown_text_add(dictionary *texts, slice text) {
    g_autofree char *plain = is_plain_text(text) ? NULL : plain_text_copy(text);
    return dictionary_add(texts, plain ? slice_of(plain) : text);
}
