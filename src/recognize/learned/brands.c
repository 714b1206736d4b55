#include "recognize/learned/brands.h"

/* With the Japanese operators, which sold handsets under their own names. */
const known_brand known_brands[] = {
    {"acer", "Acer", false},
    {"alcatel", "Alcatel", false},
    {"amazon", "Amazon", false},
    {"amoi", "Amoi", false},
    {"apple", "Apple", false},
    {"archos", "Archos", false},
    {"asus", "Asus", false},
    {"audiovox", "Audiovox", false},
    {"benq", "BenQ", false},
    {"blackberry", "BlackBerry", false},
    {"blackview", "Blackview", false},
    {"blu", "BLU", false},
    {"casio", "Casio", false},
    {"coolpad", "Coolpad", false},
    {"cubot", "Cubot", false},
    {"dell", "Dell", false},
    {"docomo", "DoCoMo", true},
    {"doogee", "Doogee", false},
    {"doro", "Doro", false},
    {"ericsson", "Ericsson", false},
    {"fairphone", "Fairphone", false},
    {"fly", "Fly", false},
    {"fujitsu", "Fujitsu", false},
    {"gionee", "Gionee", false},
    {"google", "Google", false},
    {"haier", "Haier", false},
    {"hisense", "Hisense", false},
    {"hmd", "HMD", false},
    {"hmdglobal", "HMD", true},
    {"honor", "Honor", false},
    {"htc", "HTC", false},
    {"huawei", "Huawei", false},
    {"infinix", "Infinix", false},
    {"intex", "Intex", false},
    {"itel", "itel", false},
    {"karbonn", "Karbonn", false},
    {"kddi", "KDDI", true},
    {"kwc", "Kyocera", true},
    {"kyocera", "Kyocera", false},
    {"lava", "Lava", false},
    {"lenovo", "Lenovo", false},
    {"lg", "LG", false},
    {"lge", "LG", true},
    {"lyf", "LYF", false},
    {"maxx", "Maxx", false},
    {"meizu", "Meizu", false},
    {"micromax", "Micromax", false},
    {"microsoft", "Microsoft", false},
    {"mot", "Motorola", true},
    {"motorola", "Motorola", false},
    {"nec", "NEC", false},
    {"nokia", "Nokia", false},
    {"nubia", "Nubia", false},
    {"oneplus", "OnePlus", false},
    {"oppo", "OPPO", false},
    {"oukitel", "Oukitel", false},
    {"palm", "Palm", false},
    {"panasonic", "Panasonic", false},
    {"pantech", "Pantech", false},
    {"philips", "Philips", false},
    {"realme", "realme", false},
    {"sagem", "Sagem", false},
    {"samsung", "Samsung", true},
    {"sanyo", "Sanyo", false},
    {"sec", "Samsung", true},
    {"sendo", "Sendo", false},
    {"sharp", "Sharp", false},
    {"sie", "Siemens", true},
    {"siemens", "Siemens", false},
    {"softbank", "SoftBank", true},
    {"sonim", "Sonim", false},
    {"sony", "Sony", false},
    {"sonyericsson", "Sony Ericsson", false},
    {"spice", "Spice", false},
    {"tcl", "TCL", false},
    {"tecno", "Tecno", false},
    {"toshiba", "Toshiba", false},
    {"ulefone", "Ulefone", false},
    {"umidigi", "UMIDIGI", false},
    {"utstarcom", "UTStarcom", false},
    {"vivo", "vivo", false},
    {"wiko", "Wiko", false},
    {"xiaomi", "Xiaomi", false},
    {"zte", "ZTE", false},
};
const size_t known_brand_count = G_N_ELEMENTS(known_brands);

const known_brand *brand_leading(slice key) {
    if (!key.size)
        return NULL;
    size_t low = 0;
    for (size_t high = known_brand_count; low < high;) {
        size_t middle = (low + high) / 2;
        if (known_brands[middle].key[0] < key.data[0])
            low = middle + 1;
        else
            high = middle;
    }
    const known_brand *found = NULL;
    for (; low < known_brand_count && known_brands[low].key[0] == key.data[0]; low++)
        if (slice_starts(key, slice_of(known_brands[low].key)))
            found = &known_brands[low];
    return found;
}
