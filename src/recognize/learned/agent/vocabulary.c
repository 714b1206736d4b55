#include "recognize/learned/agent/vocabulary.h"

#include "recognize/learned/brands.h"
#include "recognize/learned/names.h"

static const struct word_group {
    word_role role;
    platform platform;
    const char *keys;
} groups[] = {
    {ROLE_ANDROID, PLATFORM_ANDROID, "android adr"},
    {ROLE_SYNTAX, PLATFORM_ANDROID, "dalvik fb4a yunos aliyunos cyanogenmod"},
    {ROLE_ANDROID, PLATFORM_HARMONY, "harmonyos openharmony"},
    {ROLE_SYNTAX, PLATFORM_HARMONY, "arkweb"},
    {ROLE_ANDROID, PLATFORM_OTHER_PHONE, "tizen fuchsia"},
    {ROLE_SYNTAX, PLATFORM_OTHER_PHONE, "webos hpwos maemo meego"},
    {ROLE_FILLER, PLATFORM_IPHONE, "iphone"},
    {ROLE_FILLER, PLATFORM_IPAD, "ipad"},
    {ROLE_SYNTAX, PLATFORM_IPAD, "ipados"},
    {ROLE_SYNTAX, PLATFORM_IOS, "ios iphoneos cfnetwork darwin captivenetworksupport"},
    {ROLE_SYNTAX, PLATFORM_COMPUTER, "macintosh macos cros win32 win64 wow64"},
    {ROLE_FILLER, PLATFORM_COMPUTER, "windows"},
    {ROLE_SYNTAX, PLATFORM_FEATURE_PHONE,
     "midp cldc j2me wap upbrowser mmp netfront obigo teleca brew bada dolfin maui series30plus series40 "
     "mobilephone palmos palmsource dorado mmef20 mmef30 mmef300"},
    {ROLE_SYNTAX, PLATFORM_SYMBIAN, "symbian symbianos symbos series60"},
    {ROLE_BRAND, PLATFORM_BLACKBERRY, "blackberry"},
    {ROLE_SYNTAX, PLATFORM_BLACKBERRY, "bb10"},
    {ROLE_SYNTAX, PLATFORM_KAIOS, "kaios"},
    {ROLE_SYNTAX, PLATFORM_WINDOWS_PHONE, "iemobile wds msiemobile wpdesktop xblwp7 zunewp7"},
    {ROLE_LINUX, PLATFORM_NONE, "linux"},
    {ROLE_BUILD, PLATFORM_NONE, "build miui"},
    {ROLE_MODEL_LABEL, PLATFORM_NONE, "model device devicemodel devicename fbdv"},
    {ROLE_BRAND_LABEL, PLATFORM_NONE, "brand manufacturer vendor fbmf fbbd"},
    {ROLE_SYNTAX, PLATFORM_NONE,
     "mozilla applewebkit webkit khtml gecko chrome safari firefox opera presto trident msie version "
     "compatible profile configuration release untrusted okhttp ucweb ucbrowser rv wv x11 http https "
     "browser samsungbrowser ims mic"},
    /* Operators that apps put before a model. */
    {ROLE_SYNTAX, PLATFORM_NONE, "sprint verizon"},
    /* What follows a company's name. */
    {ROLE_SYNTAX, PLATFORM_NONE, "limited ltd inc corporation gmbh"},
    {ROLE_FILLER, PLATFORM_NONE,
     "u k like mobile phone smartphone tablet touch os ce nt arm arm64 aarch64 x86 x64 java "
     "app sdk api unknown generic null kbd i686 ppc cellphone alps sprd"},
};

static const char *const tags[] = {
    [TAG_MARKET] = "td tdlte cmcc cucc row", [TAG_OPERATOR] = "orange vodafone tmobile"};

const platform_facts platforms[PLATFORMS] = {
    [PLATFORM_NONE] = {.system = SYSTEM_NONE},
    [PLATFORM_MODULE] = {.system = SYSTEM_MODULE},
    [PLATFORM_ROUTER] = {.system = SYSTEM_ROUTER},
    [PLATFORM_IOS] = {SYSTEM_APPLE, "iOS", "iOS", "phone"},
    [PLATFORM_COMPUTER_SERVICE] = {.system = SYSTEM_COMPUTER},
    [PLATFORM_COMPUTER] = {.system = SYSTEM_COMPUTER},
    [PLATFORM_ANDROID_CHECK] = {.system = SYSTEM_ANDROID},
    [PLATFORM_FEATURE_PHONE] = {SYSTEM_OTHER_PHONE, "Feature phone", NULL, "feature-phone"},
    [PLATFORM_IPHONE] = {SYSTEM_APPLE, "iPhone", "iOS", "phone"},
    [PLATFORM_IPAD] = {SYSTEM_APPLE, "iPad", "iPadOS", "tablet"},
    [PLATFORM_SYMBIAN] = {SYSTEM_OTHER_PHONE, "Symbian", NULL, "phone"},
    [PLATFORM_BLACKBERRY] = {SYSTEM_OTHER_PHONE, "BlackBerry", NULL, "phone"},
    [PLATFORM_OTHER_PHONE] = {SYSTEM_OTHER_PHONE, .type = "phone"},
    [PLATFORM_ANDROID] = {SYSTEM_ANDROID, "Android", "Android", "phone"},
    [PLATFORM_HARMONY] = {SYSTEM_ANDROID, "HarmonyOS", "HarmonyOS", "phone"},
    [PLATFORM_KAIOS] = {SYSTEM_OTHER_PHONE, "KaiOS", "KaiOS", "feature-phone"},
    [PLATFORM_WINDOWS_PHONE] = {SYSTEM_OTHER_PHONE, "Windows Phone", "Windows Phone", "phone"},
};

static meaning *enter(vocabulary *self, slice key) {
    char padded[KEY_PADDING] = "";
    if (key.size <= KEY_PADDING)
        key.data = memcpy(padded, key.data, key.size);
    uint64_t hash = vocabulary_hash(key);
    uint32_t number = hash_index_number(&self->keys, true, hash);
    uint16_t *only = &self->only_entry[hash >> (64 - VOCABULARY_BITS)];
    *only = *only && *only != number ? SEVERAL_WORDS : (uint16_t)MIN(number, SEVERAL_WORDS);
    self->entries[number].hash = hash;
    return &self->entries[number].meaning;
}

bool vocabulary_init(vocabulary *self, const dictionary *stop_words) {
    enum { MOST_OWN_WORDS = 1024 };
    size_t most = MOST_OWN_WORDS + stop_words->count;
    *self = (vocabulary){.entries = calloc(most + 1, sizeof *self->entries)};
    if (!hash_index_init(&self->keys, most) || !self->entries)
        return false;
    for (const known_brand *each = known_brands; each < known_brands + known_brand_count; each++) {
        enter(self, slice_of(each->key))->role = ROLE_BRAND;
        self->brand_starts[each->key[0] & 31] |= 1U << (each->key[1] & 31);
    }
    for (const struct word_group *group = groups; group < groups + G_N_ELEMENTS(groups); group++)
        for (slice rest = slice_of(group->keys); rest.size;)
            *enter(self, slice_take(&rest, ' ')) =
                (meaning){.role = group->role, .platform = group->platform};
    for (model_tag tag = TAG_MARKET; tag <= TAG_OPERATOR; tag++)
        for (slice rest = slice_of(tags[tag]); rest.size;)
            enter(self, slice_take(&rest, ' '))->tag = (uint8_t)tag;
    buffer key = {0};
    for (size_t index = 0; index < stop_words->count; index++) {
        key.size = 0;
        name_key(stop_words->texts[index], &key);
        enter(self, buffer_text(&key))->is_stop_word = true;
    }
    bool is_complete = !key.failed;
    buffer_free(&key);
    return is_complete;
}

void vocabulary_free(vocabulary *self) {
    hash_index_free(&self->keys);
    free(self->entries);
}
