/* Inline SVG that needs no script. Shapes stretch to the screen's width, and text keeps its size. */
#pragma once

#include "report/figures.h"
#include "report/html.h"

/* One item of an <ol class='bars'>. */
typedef struct bar {
    const char *label;
    const char *aside;   /* after the label, or NULL */
    const char *note;    /* under the bar, or NULL */
    const char *colour;  /* a class, or NULL */
    const char *address; /* that the label links to, or NULL */
    double value, longest, whole;
} bar;

void chart_add_bar(buffer *out, const bar *item);

typedef struct plot_line {
    const char *name;
    const double *values;       /* NaN leaves a point out */
    const double *lows, *highs; /* a band around the line, or NULL */
} plot_line;

enum { PLOT_LINES = 24 };

/* Values from 0 up, against ascending places. */
typedef struct plot {
    const char *title, *x_name;
    size_t count;
    const double *places;
    measure x_kind, y_kind;
    bool is_logarithmic; /* the places, which then start at 1 */
    plot_line lines[PLOT_LINES];
    bool has_key;      /* even for one line */
    const bool *marks; /* places to draw a vertical line at, or NULL */
    const char *mark_name;
} plot;

/* Its values are also in a table that opens below it, for a keyboard or a screen reader. */
void chart_add_plot(buffer *out, const plot *chart);
