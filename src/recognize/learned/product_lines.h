/* Makers' own code prefixes and product lines, such as SM- and Pixel. It lists no models. */
#pragma once

#include "base/slice.h"

/* The maker of a model that is spelt so, without its brand; or NULL. */
const char *product_line_brand(slice model);

/* Whether the text starts with a prefix that little but a model starts with. */
bool starts_product_line(slice text);

/* "tablet", "watch", "router" or "module" where the name says so; otherwise NULL. */
const char *product_line_type(slice model);

/* The maker behind the code of a phone that a Japanese operator sold, as in DoCoMo's SH06B; or NULL. */
const char *operator_code_maker(const char *seller, slice model);

/* Whether they are one brand, or two that share product lines. */
bool brands_are_related(const char *one, const char *other);
