#include "stream/points/space.h"

const char *space_kind_name(space_kind kind) {
    static const char *const names[] = {"nothing", "columns", "svmlight", "terms", "topics"};
    return names[kind];
}

void space_free(point_space *self) {
    g_strfreev(self->names);
    topics_free(&self->subjects);
    *self = (point_space){0};
}
