/* Patterns cost more than the rest of parsing, so a row is tried only on agents that have its trigger word,
 * and is compiled when it is first needed. Android's usual slot is in most agents, and so has code of its own
 * in cues.c. Patterns see scrubbed agents, in which 4.4.2 has become 4. */
#include "recognize/learned/agent/grammars.h"

#include <assert.h>

/* A field's text, with the brackets of a name such as "moto g(7)". */
#define FIELD "(?:[^;()/]|\\([^;()]{1,10}\\))++"
/* The same, up to a firmware's version, as in "QX-200 V2.1". */
#define FIELD_BEFORE_VERSION "(?:(?! (?:WP|V)\\d+\\.)[^;()/]|\\([^;()]{1,10}\\))++"
#define MODEL "(?<model>" FIELD ")"
/* Up to the next product, as in "QX-200-AB1 device-type/phone". */
#define MODEL_BEFORE_PRODUCT "(?<model>[^/]{1,100}?)(?: [\\w-]+/|/|$)"

const grammar grammars[] = {
    /* IMS and RCS clients: GSMA IR.92, Samsung's stack, Android's and its makers', Apple's, and RCC.07. */
    {"PRD-IR92/12 term-Qorex/QX-200-AB1 device-type/smart-phone", .trigger = "term",
     "(?i)\\bterm-(?<brand>[^/]{1,40})/" MODEL_BEFORE_PRODUCT,
     .flags = FORM_IMS | FORM_WHOLE | FORM_FIRMWARE},
    {"PRD-IR92/15 Qorex/QX-200-AB1", .trigger = "prd", "^PRD-\\S+ (?<brand>[^/]{1,40})/" MODEL_BEFORE_PRODUCT,
     .flags = FORM_IMS | FORM_WHOLE | FORM_FIRMWARE},
    {"QX-200-TB4 Qorex IMS 6.0", .trigger = "ims",
     "^(?<model>[^/;]{1,80}-\\S+) (?<brand>\\D[^-/;]{0,30}) IMS\\b",
     .flags = FORM_IMS | FORM_WHOLE | FORM_FIRMWARE},
    {"QX200 Qorex IMS 6.0", .trigger = "ims",
     "^(?<model>[^/;]{0,40}\\d[^/;]{0,40}) (?<brand>[A-Za-z]+) IMS\\b", .flags = FORM_IMS | FORM_WHOLE},
    {"Qorex_QX-200_Android14_AB1", .trigger = "android",
     "^(?<brand>[^_/;()]{1,40})_(?<model>[^/;]{1,80}?)_Android ?_?[\\d.]*_[^/;]+$",
     .flags = FORM_IMS | FORM_WHOLE},
    {"Qorex_QX-200_UQ1A.240105.004", .trigger = NULL,
     "^(?<brand>[^_/;()]{1,40})_(?<model>[^/;]{1,80})_"
     "(?:[A-Z]\\w{3}\\.\\d{6}\\.\\S+|(?:V|OS)[\\d.]+\\.[A-Z]{5,8})$",
     PLATFORM_ANDROID, FORM_IMS | FORM_WHOLE},
    {"Nokia_QX-200_V1.310", .trigger = NULL,
     "^(?<brand>[A-Za-z]+)_(?<model>[^/;]{1,80}\\d[^/;]{0,20})_[A-Z]\\w*\\.[\\w.-]+$",
     .flags = FORM_WHOLE | FORM_KNOWN_BRAND},
    {"iOS/18.1 iPhone", .trigger = "ios", "^iOS/[\\d.]+ (?:\\(\\w+\\) )?iPhone$",
     .flags = FORM_IMS | FORM_WHOLE},
    {"IM-client/OMA1.0 Qorex/QX-200-13 Qorex-RCS/6.0", .trigger = "oma1",
     "^IM-client/OMA[\\d.]+ (?<brand>[^/]{1,40})/(?!v\\d+\\.)(?=[^/]+-)" MODEL_BEFORE_PRODUCT,
     .flags = FORM_WHOLE | FORM_FIRMWARE},
    {"QOREX-ANDROID-MMS/QX-200", .trigger = "mms", "(?i)^(?<brand>[a-z]+)-Android-MMS/(?![\\d.]+$)" MODEL,
     .flags = FORM_WHOLE},

    /* Systems' own services. */
    {"Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/60 Safari/537.36",
     .trigger = "x11", "\\(X11; Linux x86_64\\).* Chrome/(?:52|60)\\b", PLATFORM_ANDROID_CHECK, FORM_WHOLE},
    {"com.apple.trustd/3.0", .trigger = "comapple", "^com\\.apple\\.[^;]*$", PLATFORM_IOS},
    {"Microsoft NCSI", .trigger = "microsoft",
     "^Microsoft[ -](?:NCSI|CryptoAPI|BITS|Delivery|WNS|Edge Update)", PLATFORM_COMPUTER_SERVICE, FORM_WHOLE},

    /* Modules and routers. */
    {"QUECTEL_MODULE", .trigger = "quectel", "(?i)^Quectel[ _-]?Module", PLATFORM_MODULE, FORM_WHOLE,
     "Quectel"},
    {"SIMCOM_MODULE", .trigger = "simcom", "(?i)^SIMCom[ _-]?Module", PLATFORM_MODULE, FORM_WHOLE, "SIMCom"},
    {"UBlox-HttpClient V2.0", .trigger = NULL, "(?i)^u-?blox[ _-]?Http", PLATFORM_MODULE, FORM_WHOLE,
     "u-blox"},
    {"QOREX_MODULE", .trigger = "module", "^(?<brand>[A-Z]{3,20})_MODULE$", PLATFORM_MODULE, FORM_WHOLE},
    {"Mikrotik/7.x Fetch", .trigger = "mikrotik", "(?i)^MikroTik[/ ]", PLATFORM_ROUTER, FORM_WHOLE,
     "MikroTik"},
    {"uclient-fetch", .trigger = NULL, "(?i)^(?:uclient-fetch|OpenWrt|RutOS|\\S*cwmp|\\S*TR-?069)",
     PLATFORM_ROUTER, FORM_WHOLE},
    /* A Wi-Fi chip, which can only be a guest. */
    {"ESP32 HTTP Client/1.0", .trigger = "esp", "^ESP(?:32|8266)", .flags = FORM_WHOLE},
    /* MediaTek's feature phones lead with the name of a board, which many models share. */
    {"QOREX60A_11B_HW (MRE/3.1; MAUI/11B)", .trigger = "mre", "^\\w+_HW \\(MRE", PLATFORM_FEATURE_PHONE,
     FORM_WHOLE},

    /* Browsers and apps with a slot of their own. */
    {"UCWEB/2.0 (Linux; U; Opera Mini/7; en-US; QX-200) U2/1", .trigger = "ucweb",
     "^UCWEB/[\\d.]+ ?\\([^()]{1,80}; ?[a-z]{2}(?:[-_]\\w\\w)?; ?(?:(?<brand>[A-Za-z]+); )?" MODEL "[/)]"},
    {"Telegram-Android/11 (Qorex mobile limited QX-200; Android 12; SDK 31; LOW)", .trigger = "telegram",
     "Telegram-Android/\\S+ \\((?<brand>[^ ;]+)(?i:[^;]{0,40} "
     "(?:limited|ltd\\.?|inc\\.?|corporation|global))? " MODEL "; Android"},
    {"QX-200_TD/1.0 Linux/3 Android/4.3 Release/03 Browser/AppleWebKit534.30", .trigger = "release",
     "^(?:MQQBrowser/[\\d.]+/|MT\\d{4}\\w*/|sprd-)?+(?!Mozilla|Dalvik|Linux)(?<model>[^/;()]{1,80}?)"
     "(?:_LTE|-\\k<model>)?(?:(?:/[^ /]*)? *Linux/\\S+|/[^ /]*) +Android/[^;(]{1,40} Release/"},
    {"Mozilla/5.0 (Mobile; QX-200; rv:28.0) Gecko/28.0 Firefox/28.0", .trigger = "rv",
     "^Mozilla/5.0 \\((?:Mobile|Tablet); (?!Android|Windows)" MODEL "; rv:", PLATFORM_OTHER_PHONE},
    {"Mozilla/5.0 (webOS/1.4; U; en-US) Version/1.0 Safari/532.2 QX200/1.0", .trigger = "webos",
     "\\(webOS/.* Safari/\\S+ (?<model>[A-Z]\\w+)/[\\d.]+$"},
    {"Mozilla/5.0 (Linux; hpwOS/3; U; en-US) Safari/534.6 QX200/1.0", .trigger = "hpwos",
     " Safari/\\S+ (?<model>[A-Z]\\w+)/[\\d.]+$", .brand = "HP"},
    {"Mozilla/4.0 (jig browser web; 1; QX200)", .trigger = "jig",
     "\\(jig browser[^;]*;(?: [\\d.]+;)? (?<model>\\w+)", PLATFORM_FEATURE_PHONE, FORM_WHOLE},
    {"Mozilla/5.0 (QX200;FOMA;like Gecko)", .trigger = "foma", "^Mozilla/[\\d.]+ \\((?<model>\\w+);FOMA",
     PLATFORM_FEATURE_PHONE, FORM_WHOLE},
    {"Mozilla/4.08 (QX200;SoftBank) NetFront/3.3", .trigger = "softbank",
     "^Mozilla/[\\d.]+ \\((?<model>\\w+);SoftBank", PLATFORM_FEATURE_PHONE, FORM_WHOLE},
    {"Qorex/1.0 (QX200; like Gecko) Browser/1.0", .trigger = NULL,
     "^[A-Za-z]+/[\\d.]+ \\((?<model>[A-Z]+\\d\\w+); ?like Gecko", PLATFORM_FEATURE_PHONE, FORM_WHOLE},
    {"Mozilla/5.0 (SymbianOS/9.3; Series60/3.2 QorexQuest/1.0; Profile/MIDP-2.1)", .trigger = "series60",
     "; Series60/[\\d.]+ (?!Mozilla|Profile)(?<model>[A-Z][a-z]+[A-Z][A-Za-z-]+)/\\d"},
    {"QorexQuest/1.0 SymbianOS/6.1 Series60/1.2", .trigger = "symbianos",
     "^(?!Mozilla|Opera)(?<model>[A-Z][a-z]+[A-Z][A-Za-z-]+)/[\\d.]+ (?:\\([\\d.]+\\) )?SymbianOS/"},
    {"Mozilla/5.0 (Symbian; U; QX200; en-GB)", .trigger = "symbian",
     "\\(Symbian(?:/3)?; U; (?<model>[A-Z]*\\d[\\w-]*); [a-z]{2}[-_)]"},

    /* Windows Phone, and Windows Mobile before it. */
    {"Mozilla/5.0 (compatible; MSIE 10.0; Windows Phone 8.0; IEMobile/10.0; ARM; Touch; Qorex; QX-200)",
     .trigger = "windows",
     "(?:IEMobile/[\\d.]+|Windows Phone 10[\\d.]*; Android [\\d.]+|WPDesktop); (?:ARM; |Touch; "
     "|WebView/[\\d.]+; )*+"
     "(?:(?<brand>[^;()/]+); ?)?(?<model>" FIELD_BEFORE_VERSION ")[;) ]"},
    {"Mozilla/5.0 (Windows NT 10.0; ARM; QX-200) Edge/13", .trigger = "arm",
     "\\(Windows NT 10.0; ARM; " MODEL "\\).* Edge/", PLATFORM_WINDOWS_PHONE},
    {"Mozilla/4.0 (compatible; MSIE 4.01; Windows CE; PPC; QX-200/1.0 Profile/MIDP-2.0)", .trigger = "ce",
     "(?:Windows CE|PPC|Smartphone); (?:\\d+x\\d+; "
     ")?(?!PPC|Smartphone|IEMobile|MSIE|Mozilla|Profile|Opera|Windows)"
     "(?=[A-Za-z])" MODEL "(?:; \\d+x\\d+|/\\d)"},
    {"Qorex_Quest/480x640 (compatible; MSIE 6.0; Windows CE)", .trigger = "ce",
     "^(?<model>[A-Za-z]+_[A-Za-z_]+)/\\S+ \\(compatible; MSIE [\\d.]+; Windows CE"},
    {"Qorex_QX200 Opera/9.7 (Windows NT 5.1; U; en)", .trigger = "opera",
     "^(?:Vodafone/[\\d.]+/)?(?<model>[A-Za-z][A-Za-z\\d]*[_-][\\w-]+)(?:/\\S+)?(?: \\(\\d+\\))? Opera/9\\S* "
     "\\((?:Microsoft )?Windows",
     PLATFORM_WINDOWS_PHONE},
};
const size_t grammar_count = G_N_ELEMENTS(grammars);

typedef uint64_t row_set;
static_assert(G_N_ELEMENTS(grammars) <= 64, "a row_set has a bit for each row");

enum { TRIGGER_BUCKETS = 1024 };

struct grammar_set {
    GRegex *compiled[G_N_ELEMENTS(grammars)];
    row_set by_trigger[TRIGGER_BUCKETS], without_trigger;
};

/* By a key's first two bytes. */
static size_t trigger_bucket(const char *key) {
    return (size_t)(key[0] & 31) << 5 | (size_t)(key[1] & 31);
}

grammar_set *grammar_set_new(void) {
    grammar_set *self = g_new0(grammar_set, 1);
    for (size_t row = 0; row < grammar_count; row++)
        *(grammars[row].trigger ? &self->by_trigger[trigger_bucket(grammars[row].trigger)]
                                : &self->without_trigger) |= (row_set)1 << row;
    return self;
}

void grammar_set_free(grammar_set *self) {
    for (size_t row = 0; self && row < grammar_count; row++)
        if (self->compiled[row])
            g_regex_unref(self->compiled[row]);
    g_free(self);
}

static const GRegex *compiled(grammar_set *self, size_t row) {
    if (g_once_init_enter(&self->compiled[row])) {
        GRegex *made = g_regex_new(grammars[row].pattern, G_REGEX_RAW, 0, NULL);
        assert(made);
        g_once_init_leave(&self->compiled[row], made);
    }
    return self->compiled[row];
}

static row_set triggered_rows(const grammar_set *self, const word_list *agent) {
    row_set found = agent->platform == PLATFORM_NONE ? self->without_trigger : 0;
    for (size_t at = 0; at < agent->count; at++) {
        slice key = words_key(agent, at, at + 1);
        for (row_set rows = key.size < 2 ? 0 : self->by_trigger[trigger_bucket(key.data)]; rows;
             rows &= rows - 1)
            if (slice_starts(key, slice_of(grammars[__builtin_ctzll(rows)].trigger)))
                found |= rows & -rows;
    }
    return found;
}

/* The words that lie wholly in a group. */
static span group_words(const GMatchInfo *match, const char *group, const word_list *agent) {
    int begin = -1, end = -1;
    span words = {0};
    if (!g_match_info_fetch_named_pos(match, group, &begin, &end) || begin < 0)
        return words;
    while (words.first < agent->count && agent->words[words.first].begin < begin)
        words.first++;
    for (words.end = words.first; words.end < agent->count && agent->words[words.end].end <= end;)
        words.end++;
    return words;
}

static bool follows_hyphen(const word_list *agent, size_t index) {
    return agent->words[index].joint == JOINT_TIGHT && agent->text.data[agent->words[index].begin - 1] == '-';
}

/* A model ends with its first part that has a digit, and with short suffixes as in XT2417-1. */
static span without_firmware(const word_list *agent, span all) {
    enum { LONGEST_SUFFIX = 2, SHORTEST_FIRMWARE = 6 };
    bool has_digit = agent->words[all.first].has_digit;
    for (size_t at = all.first + 1; at < all.end; at++) {
        slice part = words_text(agent, at, at + 1);
        bool is_last = at + 1 == all.end;
        bool is_version = memchr(part.data, '.', part.size) ||
                          (is_last && part.size >= SHORTEST_FIRMWARE && at - all.first > 1);
        bool is_suffix =
            !is_last &&
            (part.size <= LONGEST_SUFFIX || !agent->words[at].has_digit ||
             (at + 2 == all.end && follows_hyphen(agent, at + 1) && part.size < SHORTEST_FIRMWARE));
        if (follows_hyphen(agent, at) && (is_version || (has_digit && !is_suffix)))
            return (span){all.first, at};
        has_digit |= agent->words[at].has_digit;
    }
    return all;
}

grammar_match grammars_match(grammar_set *self, const word_list *agent) {
    for (row_set rows = triggered_rows(self, agent); rows; rows &= rows - 1) {
        size_t row = (size_t)__builtin_ctzll(rows);
        g_autoptr(GMatchInfo) match = NULL;
        if (!g_regex_match_full(compiled(self, row), agent->text.data,
                                (gssize)MIN(agent->text.size, MOST_AGENT_BYTES), 0, 0, &match, NULL))
            continue;
        const grammar *form = &grammars[row];
        span model = group_words(match, "model", agent), brand = group_words(match, "brand", agent);
        if (form->flags & FORM_KNOWN_BRAND && agent->words[brand.first].meaning.role != ROLE_BRAND)
            continue;
        if (form->flags & FORM_FIRMWARE && model.end > model.first)
            model = without_firmware(agent, model);
        return (grammar_match){form, model,
                               brand.end > brand.first ? words_text(agent, brand.first, brand.end)
                                                       : slice_of(form->brand ? form->brand : "")};
    }
    return (grammar_match){0};
}

bool agent_may_be_ims(slice agent) {
    return !slice_starts(agent, SLICE("Mozilla/")) && !slice_starts(agent, SLICE("Dalvik/")) &&
           !memchr(agent.data, ';', agent.size);
}
