#include "recognize/learned/brands.h"

/* With the Japanese operators, which sold handsets under their own names. */
const known_brand known_brands[] = {
    {"acer", "Acer"},
    {"alcatel", "Alcatel"},
    {"amazon", "Amazon"},
    {"amoi", "Amoi"},
    {"apple", "Apple"},
    {"archos", "Archos"},
    {"asus", "Asus"},
    {"audiovox", "Audiovox"},
    {"benq", "BenQ"},
    {"blackberry", "BlackBerry"},
    {"blackview", "Blackview"},
    {"blu", "BLU"},
    {"casio", "Casio"},
    {"coolpad", "Coolpad"},
    {"cubot", "Cubot"},
    {"dell", "Dell"},
    {"docomo", "DoCoMo"},
    {"doogee", "Doogee"},
    {"doro", "Doro"},
    {"ericsson", "Ericsson"},
    {"fairphone", "Fairphone"},
    {"fly", "Fly"},
    {"fujitsu", "Fujitsu"},
    {"gionee", "Gionee"},
    {"google", "Google"},
    {"haier", "Haier"},
    {"hisense", "Hisense"},
    {"hmd", "HMD"},
    {"hmdglobal", "HMD"},
    {"honor", "Honor"},
    {"htc", "HTC"},
    {"huawei", "Huawei"},
    {"infinix", "Infinix"},
    {"intex", "Intex"},
    {"itel", "itel"},
    {"karbonn", "Karbonn"},
    {"kddi", "KDDI"},
    {"kwc", "Kyocera"},
    {"kyocera", "Kyocera"},
    {"lava", "Lava"},
    {"lenovo", "Lenovo"},
    {"lg", "LG"},
    {"lge", "LG"},
    {"lyf", "LYF"},
    {"maxx", "Maxx"},
    {"meizu", "Meizu"},
    {"micromax", "Micromax"},
    {"microsoft", "Microsoft"},
    {"mot", "Motorola"},
    {"motorola", "Motorola"},
    {"nec", "NEC"},
    {"nokia", "Nokia"},
    {"nubia", "Nubia"},
    {"oneplus", "OnePlus"},
    {"oppo", "OPPO"},
    {"oukitel", "Oukitel"},
    {"palm", "Palm"},
    {"panasonic", "Panasonic"},
    {"pantech", "Pantech"},
    {"philips", "Philips"},
    {"realme", "realme"},
    {"sagem", "Sagem"},
    {"samsung", "Samsung"},
    {"sanyo", "Sanyo"},
    {"sec", "Samsung"},
    {"sendo", "Sendo"},
    {"sharp", "Sharp"},
    {"sie", "Siemens"},
    {"siemens", "Siemens"},
    {"softbank", "SoftBank"},
    {"sonim", "Sonim"},
    {"sony", "Sony"},
    {"sonyericsson", "Sony Ericsson"},
    {"spice", "Spice"},
    {"tcl", "TCL"},
    {"tecno", "Tecno"},
    {"toshiba", "Toshiba"},
    {"ulefone", "Ulefone"},
    {"umidigi", "UMIDIGI"},
    {"utstarcom", "UTStarcom"},
    {"vivo", "vivo"},
    {"wiko", "Wiko"},
    {"xiaomi", "Xiaomi"},
    {"zte", "ZTE"},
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
