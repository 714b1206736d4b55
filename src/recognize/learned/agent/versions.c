#include "recognize/learned/agent/versions.h"

enum {
    LARGEST_VERSION = 99,
    LARGEST_ANDROID = 20, /* above it, apps mean the API level */
    FROZEN_ANDROID = 10,
    FROZEN_IOS = 18,
    FIRST_FROZEN_IOS_MINOR = 6,
    FIRST_YEARLY_DARWIN = 14, /* iOS 8 */
    DARWIN_OF_IOS_26 = 25,
};

unsigned major_version(slice text) {
    while (text.size && !g_ascii_isdigit(text.data[0]))
        text = slice_from(text, 1);
    unsigned number = 0;
    for (size_t at = 0, digits = count_digits(text); at < digits && number <= LARGEST_VERSION; at++)
        number = 10 * number + (unsigned)(text.data[at] - '0');
    return number <= LARGEST_VERSION ? number : 0;
}

/* The number that is glued to a word, or follows it. */
static unsigned version_after(const word_list *agent, size_t index) {
    if (agent->words[index].has_digit)
        return major_version(words_text(agent, index, index + 1));
    const word *next = &agent->words[index + 1];
    bool is_next = index + 1 < agent->count && !next->has_letter && next->mark != '(' && next->mark != ')';
    return is_next ? major_version(words_text(agent, index + 1, index + 2)) : 0;
}

static unsigned version_of_word(const word_list *agent, const char *key, size_t *index) {
    for (*index = 0; *index < agent->count; ++*index)
        if (word_is(agent, *index, key) && version_after(agent, *index))
            return version_after(agent, *index);
    return 0;
}

static unsigned apple_version(const word_list *agent) {
    size_t at = 0;
    unsigned version = 0;
    static const char *const names[] = {"ios", "ipados", "iphoneos", "fbsv"};
    for (size_t index = 0; index < G_N_ELEMENTS(names); index++)
        if ((version = version_of_word(agent, names[index], &at)))
            return version;
    if ((version = version_of_word(agent, "os", &at))) {
        bool may_be_frozen = version == FROZEN_IOS && at + 2 < agent->count &&
                             major_version(words_text(agent, at + 2, at + 3)) >= FIRST_FROZEN_IOS_MINOR;
        return !may_be_frozen || version_of_word(agent, "version", &at) == FROZEN_IOS ? version : 0;
    }
    unsigned darwin = version_of_word(agent, "darwin", &at);
    return darwin >= DARWIN_OF_IOS_26 ? darwin + 1 : darwin >= FIRST_YEARLY_DARWIN ? darwin - 6 : 0;
}

unsigned system_version(const word_list *agent, platform which) {
    size_t at = 0;
    if (platforms[which].system == SYSTEM_APPLE)
        return apple_version(agent);
    if (which == PLATFORM_WINDOWS_PHONE)
        return version_of_word(agent, "phone", &at) ? version_after(agent, at)
                                                    : version_of_word(agent, "os", &at);
    for (; platforms[which].os && at < agent->count; at++) {
        meaning sense = agent->words[at].meaning;
        bool names_system =
            sense.platform == which && (sense.role == ROLE_ANDROID || which == PLATFORM_KAIOS);
        unsigned version = names_system ? version_after(agent, at) : 0;
        if (which == PLATFORM_ANDROID && version == FROZEN_ANDROID && word_is(agent, at + 2, "k"))
            return 0;
        if (version && version <= LARGEST_ANDROID)
            return version;
    }
    return 0;
}
