#include "recognize/learned/product_lines.h"

/* A shape matches the start of a name, in any letter case. # is a digit, @ a letter and ? either; a space is
 * any one separator, and $ is the end of a word. */
typedef struct line {
    const char *shape, *value;
} line;

/* These are distinct enough to mark a model in any part of an agent. */
static const line prefixes[] = {
    {"Aquaris$", "BQ"},      {"CPH####", "OPPO"},     {"Droid$", "Motorola"},  {"Galaxy$", "Samsung"},
    {"GT @####", "Samsung"}, {"IdeaTab", "Lenovo"},   {"iQOO$", "vivo"},       {"LM @###", "LG"},
    {"Lumia ###", "Nokia"},  {"MediaPad$", "Huawei"}, {"Moto ", "Motorola"},   {"Nexus #", NULL},
    {"Pixel #", "Google"},   {"POCO ", "POCO"},       {"Pocophone$", "POCO"},  {"Redmi$", "Xiaomi"},
    {"RMX####", "realme"},   {"SCH @###", "Samsung"}, {"SGH @###", "Samsung"}, {"SHV @###", "Samsung"},
    {"SHW @###", "Samsung"}, {"SM @###", "Samsung"},  {"SPH @###", "Samsung"}, {"XQ @@##", "Sony"},
    {"Xperia$", "Sony"},     {"XT####", "Motorola"},  {"Zenfone$", "Asus"},
};

/* These only tell whose a known model is. */
static const line codes[] = {
    {"Pixel$", "Google"},     {"SC ##@$", "Samsung"},   {"SCV##$", "Samsung"},     {"SCG##$", "Samsung"},
    {"YP G", "Samsung"},      {"Mi$", "Xiaomi"},        {"MIX #", "Xiaomi"},       {"HM Note", "Xiaomi"},
    {"M####@#", "Xiaomi"},    {"2###?PC", "POCO"},      {"GM19##$", "OnePlus"},    {"HD19##$", "OnePlus"},
    {"IN20##$", "OnePlus"},   {"KB20##$", "OnePlus"},   {"LE21##$", "OnePlus"},    {"NE22##$", "OnePlus"},
    {"2#####??@$", "Xiaomi"}, {"2####???@$", "Xiaomi"}, {"2###????@@$", "Xiaomi"}, {"2#######@@$", "Xiaomi"},
    {"@@@-L##", "Huawei"},    {"@@@-LX#", "Huawei"},    {"@@@-@L##", "Huawei"},    {"@@@-AN##", "Huawei"},
    {"@@@-W#9$", "Huawei"},   {"@@@#-L##", "Huawei"},   {"@@@#-W#9$", "Huawei"},   {"@##-L##$", "Huawei"},
    {"V####$", "vivo"},       {"V####@$", "vivo"},      {"V####@A$", "vivo"},      {"P@@M##$", "OPPO"},
    {"P@@T##$", "OPPO"},      {"XT###$", "Motorola"},   {"MB###$", "Motorola"},    {"MotoG", "Motorola"},
    {"MotoE", "Motorola"},    {"LGM @###", "LG"},       {"VS###$", "LG"},          {"TA 1###$", "Nokia"},
    {"RM ###", "Nokia"},      {"SO ##@$", "Sony"},      {"SOV##$", "Sony"},        {"SOG##$", "Sony"},
    {"SGP###$", "Sony"},      {"LT##@$", "Sony"},       {"ST##@$", "Sony"},        {"MT##i$", "Sony"},
    {"SH ##@$", "Sharp"},     {"SH M##", "Sharp"},      {"SHV##$", "Sharp"},       {"###SH$", "Sharp"},
    {"@###SH$", "Sharp"},     {"F ##@$", "Fujitsu"},    {"KYV##", "Kyocera"},      {"KYF##", "Kyocera"},
    {"KF@@@@$", "Amazon"},    {"KF@@$", "Amazon"},      {"Kindle$", "Amazon"},     {"TB ?###", "Lenovo"},
    {"TB###@@$", "Lenovo"},   {"Yoga Tab", "Lenovo"},   {"Z@###KL$", "Asus"},      {"Transformer$", "Asus"},
    {"NX###J$", "Nubia"},     {"Blade$", "ZTE"},        {"One Touch$", "Alcatel"}, {"BV####", "Blackview"},
    {"PMT####", "Prestigio"}, {"PMP####", "Prestigio"}, {"PSP####", "Prestigio"},  {"PAP####", "Prestigio"},
    {"HLTE###", "Hisense"},   {"HS @###", "Hisense"},   {"BQ ####", "BQ"},
};

static const line types[] = {
    {"SM T###", "tablet"},  {"SM X###", "tablet"}, {"SM P###", "tablet"},    {"GT P####", "tablet"},
    {"TB ?###", "tablet"},  {"TB###", "tablet"},   {"Tab$", "tablet"},       {"Tab#", "tablet"},
    {"Tablet$", "tablet"},  {"Pad$", "tablet"},    {"Pad#", "tablet"},       {"MediaPad$", "tablet"},
    {"MatePad$", "tablet"}, {"IdeaTab", "tablet"}, {"SM R###", "watch"},     {"SM L###", "watch"},
    {"Watch$", "watch"},    {"Watch#", "watch"},   {"SmartWatch$", "watch"}, {"MiFi$", "router"},
    {"CPE$", "router"},     {"Router$", "router"}, {"Hotspot$", "router"},   {"Quectel", "module"},
    {"SIMCom", "module"},   {"Telit$", "module"},  {"Fibocom", "module"},
};

static const line docomo_letters[] = {
    {"SH#", "Sharp"},    {"SO#", "Sony Ericsson"}, {"CA#", "Casio"}, {"F#", "Fujitsu"}, {"N#", "NEC"},
    {"P#", "Panasonic"}, {"D#", "Mitsubishi"},     {"L#", "LG"},     {"T#", "Toshiba"},
};

static const line kddi_letters[] = {
    {"CA#", "Casio"}, {"HI#", "Hitachi"}, {"KC#", "Kyocera"},       {"MA#", "Panasonic"}, {"PT#", "Pantech"},
    {"SA#", "Sanyo"}, {"SH#", "Sharp"},   {"SN#", "Sony Ericsson"}, {"TS#", "Toshiba"},
};

static bool fits(char wanted, char byte) {
    switch (wanted) {
    case '#':
        return g_ascii_isdigit(byte);
    case '@':
        return g_ascii_isalpha(byte);
    case '?':
        return g_ascii_isalnum(byte);
    case ' ':
        return byte == ' ' || byte == '-' || byte == '_';
    case '$':
        return !g_ascii_isalnum(byte);
    default:
        return (wanted | 0x20) == (byte | 0x20);
    }
}

static bool has_shape(slice text, const char *shape) {
    for (size_t at = 0; shape[at]; at++)
        if (!fits(shape[at], at < text.size ? text.data[at] : '\0'))
            return false;
    return true;
}

static const line *find(const line *lines, size_t count, slice text) {
    for (const line *each = lines; each < lines + count; each++)
        if (has_shape(text, each->shape))
            return each;
    return NULL;
}

#define FIND(lines, text) find(lines, G_N_ELEMENTS(lines), text)

const char *product_line_brand(slice model) {
    const line *found = FIND(prefixes, model);
    found = found ? found : FIND(codes, model);
    return found ? found->value : NULL;
}

bool starts_product_line(slice text) {
    if (text.size < 2)
        return false;
    /* Every prefix starts with two letters. Unrolled, this compares with constants and seldom branches. */
    const int start = (text.data[0] | 0x20) * 256 + (text.data[1] | 0x20);
#pragma GCC unroll 64
    for (const line *each = prefixes; each < prefixes + G_N_ELEMENTS(prefixes); each++)
        if ((each->shape[0] | 0x20) * 256 + (each->shape[1] | 0x20) == start && has_shape(text, each->shape))
            return true;
    return false;
}

const char *product_line_type(slice model) {
    for (size_t at = 0; at < model.size; at++) {
        const line *found =
            at && g_ascii_isalnum(model.data[at - 1]) ? NULL : FIND(types, slice_from(model, at));
        if (found)
            return found->value;
    }
    return NULL;
}

const char *operator_code_maker(const char *seller, slice model) {
    const line *found = !strcmp(seller, "DoCoMo") ? FIND(docomo_letters, model)
                        : !strcmp(seller, "KDDI") ? FIND(kddi_letters, model)
                                                  : NULL;
    return found ? found->value : NULL;
}

static const char *parent_of(const char *brand) {
    static const char *const parents[][2] = {
        {"Honor", "Huawei"},    {"OnePlus", "OPPO"},    {"realme", "OPPO"}, {"POCO", "Xiaomi"},
        {"Nubia", "ZTE"},       {"Microsoft", "Nokia"}, {"HMD", "Nokia"},   {"Sony Ericsson", "Sony"},
        {"Motorola", "Lenovo"}, {"Alcatel", "TCL"}};
    for (size_t index = 0; index < G_N_ELEMENTS(parents); index++)
        if (!strcmp(brand, parents[index][0]))
            return parents[index][1];
    return brand;
}

bool brands_are_related(const char *one, const char *other) {
    return !strcmp(parent_of(one), parent_of(other));
}
