#include "recognize/learned/brands.h"

/* With the Japanese operators, which sold handsets under their own names. */
const known_brand known_brands[] = {
    {"acer", "Acer", BRAND_PLAIN},
    {"alcatel", "Alcatel", BRAND_PLAIN},
    {"amazon", "Amazon", BRAND_SOFTWARE},
    {"amoi", "Amoi", BRAND_PLAIN},
    {"apple", "Apple", BRAND_SOFTWARE},
    {"archos", "Archos", BRAND_PLAIN},
    {"asus", "Asus", BRAND_PLAIN},
    {"audiovox", "Audiovox", BRAND_PLAIN},
    {"benq", "BenQ", BRAND_PLAIN},
    {"blackberry", "BlackBerry", BRAND_PLAIN},
    {"blackview", "Blackview", BRAND_PLAIN},
    {"blu", "BLU", BRAND_PLAIN},
    {"casio", "Casio", BRAND_PLAIN},
    {"coolpad", "Coolpad", BRAND_PLAIN},
    {"cubot", "Cubot", BRAND_PLAIN},
    {"dell", "Dell", BRAND_PLAIN},
    {"docomo", "DoCoMo", BRAND_TAG},
    {"doogee", "Doogee", BRAND_PLAIN},
    {"doro", "Doro", BRAND_PLAIN},
    {"ericsson", "Ericsson", BRAND_PLAIN},
    {"fairphone", "Fairphone", BRAND_PLAIN},
    {"fly", "Fly", BRAND_PLAIN},
    {"fujitsu", "Fujitsu", BRAND_PLAIN},
    {"gionee", "Gionee", BRAND_PLAIN},
    {"google", "Google", BRAND_SOFTWARE},
    {"haier", "Haier", BRAND_PLAIN},
    {"hisense", "Hisense", BRAND_PLAIN},
    {"hmd", "HMD", BRAND_PLAIN},
    {"hmdglobal", "HMD", BRAND_TAG},
    {"honor", "Honor", BRAND_PLAIN},
    {"htc", "HTC", BRAND_PLAIN},
    {"huawei", "Huawei", BRAND_PLAIN},
    {"infinix", "Infinix", BRAND_PLAIN},
    {"intex", "Intex", BRAND_PLAIN},
    {"itel", "itel", BRAND_PLAIN},
    {"karbonn", "Karbonn", BRAND_PLAIN},
    {"kddi", "KDDI", BRAND_TAG},
    {"kwc", "Kyocera", BRAND_TAG},
    {"kyocera", "Kyocera", BRAND_PLAIN},
    {"lava", "Lava", BRAND_PLAIN},
    {"lenovo", "Lenovo", BRAND_PLAIN},
    {"lg", "LG", BRAND_PLAIN},
    {"lge", "LG", BRAND_TAG},
    {"lyf", "LYF", BRAND_PLAIN},
    {"maxx", "Maxx", BRAND_PLAIN},
    {"meizu", "Meizu", BRAND_PLAIN},
    {"micromax", "Micromax", BRAND_PLAIN},
    {"microsoft", "Microsoft", BRAND_SOFTWARE},
    {"mot", "Motorola", BRAND_TAG},
    {"motorola", "Motorola", BRAND_PLAIN},
    {"nec", "NEC", BRAND_PLAIN},
    {"nokia", "Nokia", BRAND_PLAIN},
    {"nubia", "Nubia", BRAND_PLAIN},
    {"oneplus", "OnePlus", BRAND_PLAIN},
    {"oppo", "OPPO", BRAND_PLAIN},
    {"oukitel", "Oukitel", BRAND_PLAIN},
    {"palm", "Palm", BRAND_PLAIN},
    {"panasonic", "Panasonic", BRAND_PLAIN},
    {"pantech", "Pantech", BRAND_PLAIN},
    {"philips", "Philips", BRAND_PLAIN},
    {"realme", "realme", BRAND_PLAIN},
    {"sagem", "Sagem", BRAND_PLAIN},
    {"samsung", "Samsung", BRAND_TAG},
    {"sanyo", "Sanyo", BRAND_PLAIN},
    {"sec", "Samsung", BRAND_TAG},
    {"sendo", "Sendo", BRAND_PLAIN},
    {"sharp", "Sharp", BRAND_PLAIN},
    {"sie", "Siemens", BRAND_TAG},
    {"siemens", "Siemens", BRAND_PLAIN},
    {"softbank", "SoftBank", BRAND_TAG},
    {"sonim", "Sonim", BRAND_PLAIN},
    {"sony", "Sony", BRAND_PLAIN},
    {"sonyericsson", "Sony Ericsson", BRAND_PLAIN},
    {"spice", "Spice", BRAND_PLAIN},
    {"tcl", "TCL", BRAND_PLAIN},
    {"tecno", "Tecno", BRAND_PLAIN},
    {"toshiba", "Toshiba", BRAND_PLAIN},
    {"ulefone", "Ulefone", BRAND_PLAIN},
    {"umidigi", "UMIDIGI", BRAND_PLAIN},
    {"utstarcom", "UTStarcom", BRAND_PLAIN},
    {"vivo", "vivo", BRAND_PLAIN},
    {"wiko", "Wiko", BRAND_PLAIN},
    {"xiaomi", "Xiaomi", BRAND_PLAIN},
    {"zte", "ZTE", BRAND_PLAIN},
};
const size_t known_brand_count = G_N_ELEMENTS(known_brands);

/* Every key has two bytes or more. */
static unsigned first_two(const char *key) {
    return (unsigned)(unsigned char)key[0] << 8 | (unsigned char)key[1];
}

const known_brand *brand_leading(slice key) {
    if (key.size < 2)
        return NULL;
    unsigned start = first_two(key.data);
    const known_brand *each = known_brands, *found = NULL;
    for (size_t left = known_brand_count; left > 1; left -= left / 2)
        each += first_two(each[left / 2 - 1].key) < start ? left / 2 : 0;
    for (; each < known_brands + known_brand_count && first_two(each->key) == start; each++)
        if (slice_starts(key, slice_of(each->key)))
            found = each;
    return found;
}
