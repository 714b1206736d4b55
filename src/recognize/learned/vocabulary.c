#include "recognize/learned/vocabulary.h"

#include "recognize/learned/brands.h"
#include "recognize/learned/names.h"

static const struct word_group {
    word_role role;
    platform platform;
    const char *keys;
} groups[] = {
    {ROLE_ANDROID, PLATFORM_ANDROID, "android adr"},
    {ROLE_GRAMMAR, PLATFORM_ANDROID, "dalvik fb4a harmonyos"},
    {ROLE_FILLER, PLATFORM_IPHONE, "iphone"},
    {ROLE_FILLER, PLATFORM_IPAD, "ipad"},
    {ROLE_GRAMMAR, PLATFORM_IOS, "ios cfnetwork darwin"},
    {ROLE_GRAMMAR, PLATFORM_COMPUTER, "macintosh macos cros win32 win64 wow64"},
    {ROLE_FILLER, PLATFORM_COMPUTER, "windows"},
    {ROLE_GRAMMAR, PLATFORM_FEATURE_PHONE,
     "midp cldc j2me wap upbrowser mmp netfront obigo teleca brew bada dolfin maui series30plus series40 "
     "palmos "
     "palmsource"},
    {ROLE_GRAMMAR, PLATFORM_SYMBIAN, "symbian symbianos symbos series60"},
    {ROLE_BRAND, PLATFORM_BLACKBERRY, "blackberry"},
    {ROLE_GRAMMAR, PLATFORM_BLACKBERRY, "bb10"},
    {ROLE_GRAMMAR, PLATFORM_KAIOS, "kaios"},
    {ROLE_GRAMMAR, PLATFORM_WINDOWS_PHONE, "iemobile wds msiemobile wpdesktop xblwp7 zunewp7"},
    {ROLE_LINUX, PLATFORM_NONE, "linux"},
    {ROLE_BUILD, PLATFORM_NONE, "build"},
    {ROLE_IMS, PLATFORM_NONE, "ims term prd"},
    {ROLE_MODEL_LABEL, PLATFORM_NONE, "model device devicemodel devicename fbdv"},
    {ROLE_BRAND_LABEL, PLATFORM_NONE, "brand manufacturer vendor fbmf fbbd"},
    {ROLE_GRAMMAR, PLATFORM_NONE,
     "mozilla applewebkit webkit khtml gecko chrome safari firefox opera presto trident msie version "
     "compatible profile configuration release untrusted okhttp ucweb ucbrowser rv wv x11 http https miui"},
    {ROLE_FILLER, PLATFORM_NONE,
     "u k like mobile mobilephone phone smartphone tablet touch os ce nt arm arm64 aarch64 x86 x64 java "
     "browser app "
     "sdk api unknown generic null"},
};

const char *platform_family(platform which) {
    static const char *const families[PLATFORMS] = {
        [PLATFORM_IOS] = "iOS",
        [PLATFORM_FEATURE_PHONE] = "Feature phone",
        [PLATFORM_IPHONE] = "iPhone",
        [PLATFORM_IPAD] = "iPad",
        [PLATFORM_SYMBIAN] = "Symbian",
        [PLATFORM_BLACKBERRY] = "BlackBerry",
        [PLATFORM_ANDROID] = "Android",
        [PLATFORM_KAIOS] = "KaiOS",
        [PLATFORM_WINDOWS_PHONE] = "Windows Phone",
    };
    return families[which];
}

static meaning *enter(vocabulary *self, slice key) {
    return &self->meanings[hash_index_add(&self->keys, hash_key(key))];
}

bool vocabulary_init(vocabulary *self, const dictionary *stop_words) {
    enum { MOST_OWN_WORDS = 1024 };
    size_t most = MOST_OWN_WORDS + stop_words->count;
    self->meanings = calloc(most, sizeof *self->meanings);
    if (!hash_index_init(&self->keys, most) || !self->meanings)
        return false;
    for (size_t index = 0; index < known_brand_count; index++)
        enter(self, slice_of(known_brands[index].key))->role = ROLE_BRAND;
    for (const struct word_group *group = groups; group < groups + G_N_ELEMENTS(groups); group++)
        for (slice rest = slice_of(group->keys); rest.size;)
            *enter(self, slice_take(&rest, ' ')) = (meaning){group->role, group->platform, false};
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
    free(self->meanings);
}
