#include "recognize/apple.h"

static const struct product {
    const char *name;
    const char *identifiers; /* several where regions, radios or sizes differ */
} products[] = {
    {"iPhone", "iPhone1,1"},
    {"iPhone 3G", "iPhone1,2"},
    {"iPhone 3GS", "iPhone2,1"},
    {"iPhone 4", "iPhone3,1 iPhone3,2 iPhone3,3"},
    {"iPhone 4S", "iPhone4,1"},
    {"iPhone 5", "iPhone5,1 iPhone5,2"},
    {"iPhone 5c", "iPhone5,3 iPhone5,4"},
    {"iPhone 5s", "iPhone6,1 iPhone6,2"},
    {"iPhone 6 Plus", "iPhone7,1"},
    {"iPhone 6", "iPhone7,2"},
    {"iPhone 6s", "iPhone8,1"},
    {"iPhone 6s Plus", "iPhone8,2"},
    {"iPhone SE (1st generation)", "iPhone8,4"},
    {"iPhone 7", "iPhone9,1 iPhone9,3"},
    {"iPhone 7 Plus", "iPhone9,2 iPhone9,4"},
    {"iPhone 8", "iPhone10,1 iPhone10,4"},
    {"iPhone 8 Plus", "iPhone10,2 iPhone10,5"},
    {"iPhone X", "iPhone10,3 iPhone10,6"},
    {"iPhone XS", "iPhone11,2"},
    {"iPhone XS Max", "iPhone11,4 iPhone11,6"},
    {"iPhone XR", "iPhone11,8"},
    {"iPhone 11", "iPhone12,1"},
    {"iPhone 11 Pro", "iPhone12,3"},
    {"iPhone 11 Pro Max", "iPhone12,5"},
    {"iPhone SE (2nd generation)", "iPhone12,8"},
    {"iPhone 12 mini", "iPhone13,1"},
    {"iPhone 12", "iPhone13,2"},
    {"iPhone 12 Pro", "iPhone13,3"},
    {"iPhone 12 Pro Max", "iPhone13,4"},
    {"iPhone 13 Pro", "iPhone14,2"},
    {"iPhone 13 Pro Max", "iPhone14,3"},
    {"iPhone 13 mini", "iPhone14,4"},
    {"iPhone 13", "iPhone14,5"},
    {"iPhone SE (3rd generation)", "iPhone14,6"},
    {"iPhone 14", "iPhone14,7"},
    {"iPhone 14 Plus", "iPhone14,8"},
    {"iPhone 14 Pro", "iPhone15,2"},
    {"iPhone 14 Pro Max", "iPhone15,3"},
    {"iPhone 15", "iPhone15,4"},
    {"iPhone 15 Plus", "iPhone15,5"},
    {"iPhone 15 Pro", "iPhone16,1"},
    {"iPhone 15 Pro Max", "iPhone16,2"},
    {"iPhone 16 Pro", "iPhone17,1"},
    {"iPhone 16 Pro Max", "iPhone17,2"},
    {"iPhone 16", "iPhone17,3"},
    {"iPhone 16 Plus", "iPhone17,4"},
    {"iPhone 16e", "iPhone17,5"},
    {"iPhone 17 Pro", "iPhone18,1"},
    {"iPhone 17 Pro Max", "iPhone18,2"},
    {"iPhone 17", "iPhone18,3"},
    {"iPhone Air", "iPhone18,4"},
    {"iPad", "iPad1,1"},
    {"iPad 2", "iPad2,1 iPad2,2 iPad2,3 iPad2,4"},
    {"iPad mini", "iPad2,5 iPad2,6 iPad2,7"},
    {"iPad (3rd generation)", "iPad3,1 iPad3,2 iPad3,3"},
    {"iPad (4th generation)", "iPad3,4 iPad3,5 iPad3,6"},
    {"iPad Air", "iPad4,1 iPad4,2 iPad4,3"},
    {"iPad mini 2", "iPad4,4 iPad4,5 iPad4,6"},
    {"iPad mini 3", "iPad4,7 iPad4,8 iPad4,9"},
    {"iPad mini 4", "iPad5,1 iPad5,2"},
    {"iPad Air 2", "iPad5,3 iPad5,4"},
    {"iPad Pro 9.7-inch", "iPad6,3 iPad6,4"},
    {"iPad Pro 12.9-inch", "iPad6,7 iPad6,8"},
    {"iPad (5th generation)", "iPad6,11 iPad6,12"},
    {"iPad Pro 12.9-inch (2nd generation)", "iPad7,1 iPad7,2"},
    {"iPad Pro 10.5-inch", "iPad7,3 iPad7,4"},
    {"iPad (6th generation)", "iPad7,5 iPad7,6"},
    {"iPad (7th generation)", "iPad7,11 iPad7,12"},
    {"iPad Pro 11-inch", "iPad8,1 iPad8,2 iPad8,3 iPad8,4"},
    {"iPad Pro 12.9-inch (3rd generation)", "iPad8,5 iPad8,6 iPad8,7 iPad8,8"},
    {"iPad Pro 11-inch (2nd generation)", "iPad8,9 iPad8,10"},
    {"iPad Pro 12.9-inch (4th generation)", "iPad8,11 iPad8,12"},
    {"iPad mini (5th generation)", "iPad11,1 iPad11,2"},
    {"iPad Air (3rd generation)", "iPad11,3 iPad11,4"},
    {"iPad (8th generation)", "iPad11,6 iPad11,7"},
    {"iPad (9th generation)", "iPad12,1 iPad12,2"},
    {"iPad Air (4th generation)", "iPad13,1 iPad13,2"},
    {"iPad Pro 11-inch (3rd generation)", "iPad13,4 iPad13,5 iPad13,6 iPad13,7"},
    {"iPad Pro 12.9-inch (5th generation)", "iPad13,8 iPad13,9 iPad13,10 iPad13,11"},
    {"iPad Air (5th generation)", "iPad13,16 iPad13,17"},
    {"iPad (10th generation)", "iPad13,18 iPad13,19"},
    {"iPad mini (6th generation)", "iPad14,1 iPad14,2"},
    {"iPad Pro 11-inch (4th generation)", "iPad14,3 iPad14,4"},
    {"iPad Pro 12.9-inch (6th generation)", "iPad14,5 iPad14,6"},
    {"iPad Air 11-inch (M2)", "iPad14,8 iPad14,9"},
    {"iPad Air 13-inch (M2)", "iPad14,10 iPad14,11"},
    {"iPad Air 11-inch (M3)", "iPad15,3 iPad15,4"},
    {"iPad Air 13-inch (M3)", "iPad15,5 iPad15,6"},
    {"iPad (A16)", "iPad15,7 iPad15,8"},
    {"iPad mini (A17 Pro)", "iPad16,1 iPad16,2"},
    {"iPad Pro 11-inch (M4)", "iPad16,3 iPad16,4"},
    {"iPad Pro 13-inch (M4)", "iPad16,5 iPad16,6"},
    {"iPad Pro 11-inch (M5)", "iPad17,1 iPad17,2"},
    {"iPad Pro 13-inch (M5)", "iPad17,3 iPad17,4"},
    {"Apple Watch", "Watch1,1 Watch1,2"},
    {"Apple Watch Series 2", "Watch2,3 Watch2,4"},
    {"Apple Watch Series 1", "Watch2,6 Watch2,7"},
    {"Apple Watch Series 3", "Watch3,1 Watch3,2 Watch3,3 Watch3,4"},
    {"Apple Watch Series 4", "Watch4,1 Watch4,2 Watch4,3 Watch4,4"},
    {"Apple Watch Series 5", "Watch5,1 Watch5,2 Watch5,3 Watch5,4"},
    {"Apple Watch SE", "Watch5,9 Watch5,10 Watch5,11 Watch5,12"},
    {"Apple Watch Series 6", "Watch6,1 Watch6,2 Watch6,3 Watch6,4"},
    {"Apple Watch Series 7", "Watch6,6 Watch6,7 Watch6,8 Watch6,9"},
    {"Apple Watch SE (2nd generation)", "Watch6,10 Watch6,11 Watch6,12 Watch6,13"},
    {"Apple Watch Series 8", "Watch6,14 Watch6,15 Watch6,16 Watch6,17"},
    {"Apple Watch Ultra", "Watch6,18"},
    {"Apple Watch Series 9", "Watch7,1 Watch7,2 Watch7,3 Watch7,4"},
    {"Apple Watch Ultra 2", "Watch7,5"},
    {"Apple Watch Series 10", "Watch7,8 Watch7,9 Watch7,10 Watch7,11"},
    {"Apple Watch Ultra 3", "Watch7,12"},
    {"Apple Watch SE 3", "Watch7,13 Watch7,14 Watch7,15 Watch7,16"},
    {"Apple Watch Series 11", "Watch7,17 Watch7,18 Watch7,19 Watch7,20"},
};

const char *apple_name(slice identifier) {
    if (!apple_type(identifier))
        return NULL;
    for (const struct product *each = products; each < products + G_N_ELEMENTS(products); each++)
        for (slice rest = slice_of(each->identifiers); rest.size;) {
            slice listed = slice_take(&rest, ' ');
            if (listed.size == identifier.size && slice_starts_nocase(listed, identifier))
                return each->name;
        }
    return NULL;
}

static bool have_same_letters(const char *name, slice text) {
    for (const char *other = text.data;; name++, other++) {
        while (*name && !g_ascii_isalnum(*name))
            name++;
        while (other < slice_end(text) && !g_ascii_isalnum(*other))
            other++;
        if (!*name || other == slice_end(text))
            return !*name && other == slice_end(text);
        if (g_ascii_tolower(*name) != g_ascii_tolower(*other))
            return false;
    }
}

const char *apple_identifier(slice name) {
    for (const struct product *each = products; each < products + G_N_ELEMENTS(products); each++)
        if (have_same_letters(each->name, name))
            return strchr(each->identifiers, ' ') ? NULL : each->identifiers;
    return NULL;
}

const char *apple_type(slice identifier) {
    static const char *const lines[][2] = {{"iPhone", "phone"}, {"iPad", "tablet"}, {"Watch", "watch"}};
    for (size_t index = 0; index < G_N_ELEMENTS(lines); index++) {
        slice line = slice_of(lines[index][0]);
        if (!slice_starts_nocase(identifier, line))
            continue;
        slice minor = slice_from(identifier, line.size), major = slice_take(&minor, ',');
        if (major.size && count_digits(major) == major.size && minor.size &&
            count_digits(minor) == minor.size)
            return lines[index][1];
    }
    return NULL;
}
