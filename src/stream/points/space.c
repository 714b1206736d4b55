#include "stream/points/space.h"

#include "base/error.h"
#include "base/options.h"

static bool bind_text(layout *shape, const char *given, tacit_error **error) {
    int column;
    if (!layout_resolve(shape, "text", given, &column, error))
        return false;
    /* Spreadsheets quote a text that has line breaks, and the first rows may have none. */
    shape->multiline = shape->multiline || shape->delimiter == ',' || shape->delimiter == ';';
    layout_select(shape, &column, 1);
    return true;
}

const char *space_kind_name(space_kind kind) {
    static const char *const names[] = {"nothing", "columns", "svmlight", "terms", "topics"};
    return names[kind];
}

bool space_bind(point_space *self, layout *shape, slice first_lines, const tacit_options *options,
                char **note, tacit_error **error) {
    const char *text = option_text(options, "text");
    if (!text && shape->format == &whole_line_format &&
        (self->kind ? self->kind >= SPACE_TERMS : self->subjects.count || !lines_are_numbers(first_lines)))
        text = "1";
    space_kind kind = text                                ? self->subjects.count ? SPACE_TOPICS : SPACE_TERMS
                      : shape->format == &svmlight_format ? SPACE_SVMLIGHT
                                                          : SPACE_COLUMNS;
    *note = NULL;
    if (self->kind >= SPACE_TERMS && !text)
        return fail_misuse(error, "the centroids were made from text; name its column with --text");
    if (self->kind && self->kind != kind)
        return fail(error, "this input is read as %s, but the centroids were made from %s",
                    space_kind_name(kind), space_kind_name(self->kind));
    self->kind = kind;
    if (kind == SPACE_SVMLIGHT)
        return !option_given(options, "columns") ||
               fail_misuse(error, "--columns does not apply to svmlight");
    return text ? bind_text(shape, text, error)
                : space_bind_columns(self, shape, first_lines, options, note, error);
}

void space_free(point_space *self) {
    g_strfreev(self->names);
    topics_free(&self->subjects);
    *self = (point_space){0};
}
