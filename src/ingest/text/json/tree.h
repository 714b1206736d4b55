/* A line of JSON as json-c reads it: the careful path behind the picker, and its measure. */
#pragma once

#include "ingest/rows.h"

#include <json.h>

/* A line of only [ or ], around an array that has one object a line. */
bool json_is_bracket(slice line);
/* NULL unless the line is one object. The caller puts it. */
json_object *json_parse_line(json_tokener *tokener, slice line);

typedef void key_taker(void *context, slice name);
/* Gives each key that has a value, nested ones joined by dots. */
void json_list_keys(json_object *object, key_taker *take, void *context);
/* Fills the cells of the batch's next row. */
void json_fill_cells(json_object *object, rows *batch);
