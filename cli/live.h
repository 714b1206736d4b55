/* The stages of a stream: on a terminal, a view that is redrawn in place; elsewhere, their JSON lines. */
#pragma once

#include "command.h"

#include <json.h>

enum { LIVE_HISTORY = 24 };

/* A command's own flags for it. */
extern const tacit_option_info live_flags[];

/* Adds the task's own lines, each with its ending: `events` scroll away above the view, and `view` follows
 * the engine's lines. The lines are made safe and cut to the terminal's size afterwards. */
typedef void stage_painter(json_object *stage, GString *events, GString *view);

typedef struct live_view {
    stage_painter *paint; /* NULL when the stages are printed as they are */
    size_t lines_drawn, messages_seen, stages;
    int64_t last_drift;
    double rates[LIVE_HISTORY], windows[LIVE_HISTORY];
} live_view;

live_view live_start(const call *self, stage_painter *paint);
/* A tacit_writer whose context is a live_view. */
bool live_write(void *view, const char *data, size_t size, tacit_error **error);

/* A member of a stage, or of a part of it; 0 when absent. */
double stage_number(json_object *object, const char *name);
const char *stage_text(json_object *object, const char *name, const char *otherwise);
/* A bar that is `share` of `width` cells long, padded to that width. */
void append_bar(GString *line, double share, int width);
