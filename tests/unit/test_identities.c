/* Identities are masked whatever parts or encodes them, and models are not. */
#include "unit/check.h"

#include "model/host.h"
#include "model/scrub.h"

#define PICK(chance, choices) (choices)[g_rand_int_range(chance, 0, G_N_ELEMENTS(choices))]

/* d is a digit, D one from 2 to 9, x a hex digit, o an octet, and ~ a joint of those listed. */
typedef struct spelling {
    const char *pattern, *joints;
} spelling;

static const spelling spellings[] = {
    {"35dddddd~dddddd~d", " -./_:"},
    {"86~dddddd~dddddd~d", " -./_:"},
    {"35~dddddd~dddddd~dd", " -./_"},
    {"35dd~dddd~dddd~ddd", " -."},
    {"35dddddd~dddddd", ",;|*#="},
    {"35dddddddddddd", " "},
    {"234~15~dddddddddd", " -"},
    {"0Ddd~ddddddd", " -/."},
    {"0Dddd~dddddd", " -"},
    {"0D~dd~dd~dd~dd", " -."},
    {"0Dd~dddd~dddd", " -."},
    {"(Ddd) Ddd~dddd", " -."},
    {"Ddd~Ddd~dddd", " -."},
    {"1~Ddd~Ddd~dddd", " -."},
    {"+Dd~dddd~dddddd", " -."},
    {"+Dd (0) ddd~ddd~dddd", " -"},
    {"00Dd~ddd~ddddddd", " -"},
    {"Ddddd~ddddd", " -"},
    {"Ddd~ddd~ddd", " -."},
    {"xxxxxxxxxxxx", " "},
    {"xx~xx~xx~xx~xx~xx", ":-._"},
    {"xxxx~xxxx~xxxx", ".-:"},
    {"10.o.o.o", " "},
    {"192.168.o.o", " "},
    {"100.7d.o.o", " "},
    {"2001~db8~~xxxx~xxxx", ":-"},
    {"annd.lee@exampled.org", " "},
    {"xxxxxxxx-xxxx-4xxx-axxx-xxxxxxxxxxxx", " "},
};

static void add_encoded(GString *out, char byte, int encoding) {
    static const char *const escapes[] = {"%%%02X", "%%%02x", "%%25%02X", "\\x%02x", "\\u%04x", "&#%d;"};
    if (encoding < (int)G_N_ELEMENTS(escapes) && !g_ascii_isalnum(byte)) {
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
        g_string_append_printf(out, escapes[encoding], byte);
#pragma GCC diagnostic pop
    } else if (encoding == 6) {
        g_string_append_unichar(out, byte == ' ' ? 0xA0 : byte == '-' ? 0x2013 : (gunichar)byte);
    } else if (encoding == 7) {
        g_string_append_unichar(out, g_ascii_isdigit(byte) ? 0xFEE0U + (gunichar)byte : (gunichar)byte);
    } else {
        g_string_append_c(out, byte);
    }
}

static char *spell(GRand *chance, spelling chosen) {
    GString *plain = g_string_new(NULL), *out = g_string_new(NULL);
    char joint = chosen.joints[g_rand_int_range(chance, 0, (int)strlen(chosen.joints))];
    const char *hex = g_rand_boolean(chance) ? "0123456789abcdef" : "0123456789ABCDEF";
    bool is_literal = strchr(chosen.pattern, '@');
    for (const char *at = chosen.pattern; *at; at++)
        if (*at == 'o' && !is_literal)
            g_string_append_printf(plain, "%d", g_rand_int_range(chance, 1, 255));
        else
            g_string_append_c(plain, *at == 'd'                  ? hex[g_rand_int_range(chance, 0, 10)]
                                     : *at == 'D'                ? hex[g_rand_int_range(chance, 2, 10)]
                                     : *at == 'x' && !is_literal ? hex[g_rand_int_range(chance, 0, 16)]
                                     : *at == '~'                ? joint
                                                                 : *at);
    int encoding = g_rand_int_range(chance, 0, 12);
    for (const char *at = plain->str; *at; at++)
        add_encoded(out, *at, encoding);
    g_string_free(plain, TRUE);
    return g_string_free(out, FALSE);
}

static void scrub_as_uploaded(slice text, buffer *out) {
    mask_ids(text, out);
}

TEST(no_spelling_of_an_identity_survives) {
    static const char *const before[] = {"",       "Shop/four (", "Shop user=", "Shop; ",
                                         "Shop [", "Shop id: ",   "Shop to "};
    static const char *const after[] = {"", ")", "; Qorex", " Qorex", ",x"};
    g_autoptr(GRand) chance = g_rand_new_with_seed(14);
    g_autoptr(GRegex) digit =
        g_regex_new("[0-9\\x{FF10}-\\x{FF19}](?<!%2|%25|%252|x2|u0|u00|u002|#4|#43)", 0, 0, NULL);
    int leaks = 0;
    for (int round = 0; round < 40000; round++) {
        g_autofree char *id = spell(chance, PICK(chance, spellings));
        const char *ending = PICK(chance, after);
        g_autofree char *agent = g_strconcat(PICK(chance, before), id, ending, NULL);
        buffer out = {0};
        (round % 2 ? scrub_agent : scrub_as_uploaded)(slice_of(agent), &out);
        buffer_add_char(&out, '\0');
        /* The escape of a plus may stay before the mask. */
        g_autofree char *expected = g_strconcat(ID_MASK, ending, NULL);
        const char *mask = strstr(out.data, ID_MASK);
        bool is_gone = mask && !strcmp(mask, expected) && !g_regex_match(digit, out.data, 0, NULL);
        if (!is_gone && leaks++ < 20)
            print_error("%s became %s\n", agent, out.data);
        buffer_free(&out);
    }
    assert_int_equal(leaks, 0);
}

static void check(void (*scrub)(slice, buffer *), const char *text, const char *expected) {
    buffer out = {0};
    scrub(slice_of(text), &out);
    assert_slice(buffer_text(&out), expected ? expected : text);
    buffer_free(&out);
}

TEST(an_address_is_told_from_a_version) {
    check(scrub_as_uploaded, "addr_10.8.0.5 client/203.0.113.9 x/81.2.69.142", "addr_... client/... x/...");
    check(scrub_as_uploaded, "Chrome/131.0.0.0 Viewer/13.4.2.130 MIUI/V12.0.5.0.QGG FBAV/442.0.0.33.113",
          NULL);
}

TEST(models_stay) {
    static const char *const models[] = {
        "Lenovo A6020a46", "22041216C",    "2201123c",           "23049RAD8C",
        "EA211002",        "100071485",    "MID 7016",           "MID-10421",
        "Droid 4",         "i-Call 300v2", "moto g play - 2024", "E940-2795-00",
        "Venue 8 7840",    "SM-A546B",     "5033D_EEA",          "NokiaC5-00.2/101.003"};
    for (size_t index = 0; index < G_N_ELEMENTS(models); index++) {
        g_autofree char *agent =
            g_strdup_printf("Dalvik/2 (Linux; U; Android 9; %s Build/AB1)", models[index]);
        check(scrub_agent, agent, NULL);
        check(scrub_hint, models[index], NULL);
    }
    check(scrub_agent, "Shop/4 deviceId/a1b2c3d4 model=a1b2c3d4 Redmi Note 12 0171 2345678",
          "Shop/4 deviceId/a1b2c3d4 model=a1b2c3d4 Redmi Note 12 ...");
    check(scrub_as_uploaded, "-8.733768846357008e+18 2026-01-31 23:59:58", NULL);
    check(scrub_as_uploaded, "3.51234011234564e+14", "3....+14");
}

TEST(request_ids_are_folded) {
    check(scrub_agent, "Shop/4 rid/8f3a2c1b (req=17; X-Request-Id: q7Zk2m; 5c0e9a7d31) traceId/kqzvpw",
          "Shop/4 rid/... (req=...; X-Request-Id: ...; ...) traceId/...");
    check(scrub_agent, "Shop/4-9e9009e7 (Android/140001; id-ID) Mobile/15E148", NULL);
}

TEST(encoded_agents_are_decoded) {
    const char *plain = "Dalvik/2 (Linux; Zeta 9+ Build/X) rid/...";
    check(scrub_agent, "Dalvik/2.1.0%20(Linux;%20Zeta%209+%20Build/X)%20rid/8f3a2c1b", plain);
    check(scrub_agent,
          "Dalvik%252F2%2520%2528Linux%253B%2520Zeta%25209%252B%2520Build%252FX%2529%2520rid%252F12345",
          plain);
    check(scrub_agent, "Dalvik%2F2+%28Linux%3B+Zeta+9%2B+Build%2FX%29+rid%2Fdeadbeefdeadbeef", plain);
    check(scrub_agent, "My%20Shop/4 CFNetwork/1197", NULL);
    check(scrub_agent, "a%1B%C2%9Bb%E2%80%AEc", "a  bc");
}

TEST(a_message_keeps_its_figures) {
    g_autofree char *shown =
        message_copy(SLICE("t_351234011234564.gz e_20260131235958.gz: 1234567890 rows from 10.1.2.3:9092"));
    assert_string_equal(shown, "t_....gz e_20260131235958.gz: 1234567890 rows from 10.1.2.3:9092");
}

static void scrub_cell_as_host(slice cell, buffer *out) {
    scrub_host(host_in(cell), out);
}

TEST(hosts_lose_all_but_their_names) {
    check(scrub_cell_as_host, "https://ann:secret@Push.Maker.Example.:8443/a?b", "push.maker.example");
    check(scrub_cell_as_host, "a.dev351234011234564x.maker.example", "maker.example");
    check(scrub_cell_as_host, "a.351234011234564.maker.example", "maker.example");
    check(scrub_cell_as_host, "77.3.45.10.in-addr.arpa", "in-addr.arpa");
    check(scrub_cell_as_host, "a\x1B.maker.example", "maker.example");
    static const char *const nameless[] = {"10.45.3.77:80", "[2001:db8::1]:443", "2001:db8::1", "*", "..."};
    for (size_t index = 0; index < G_N_ELEMENTS(nameless); index++)
        check(scrub_cell_as_host, nameless[index], "");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(no_spelling_of_an_identity_survives),
                                       cmocka_unit_test(an_address_is_told_from_a_version),
                                       cmocka_unit_test(models_stay),
                                       cmocka_unit_test(request_ids_are_folded),
                                       cmocka_unit_test(encoded_agents_are_decoded),
                                       cmocka_unit_test(a_message_keeps_its_figures),
                                       cmocka_unit_test(hosts_lose_all_but_their_names)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
