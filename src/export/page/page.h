// The interactive page: the files of viewer/ and a profile's data, as one HTML file.
#pragma once

#include "base/sink.h"
#include "profile/heap.h"
#include "query/signposts.h"

/// Past so many samples, those that are alike and close in time become one entry.
enum { PAGE_MOST_SAMPLES = 250000, PAGE_MOST_STEPS = 5000 };

/// The lines of a source file, the first at index 0.
struct page_source {
    const struct str *lines;
    size_t line_count;
    const char *problem; // Why there are none, or NULL.
};

struct page {
    const struct profile *profile;
    /// What the page opens with: the metric, the switches and the named functions.
    const struct query *query;
    bool is_inverted;
    /// All that the page can be asked to show, so of every state and stack. NULL if the
    /// profile has signposts in the place of samples.
    const struct selection *samples;
    const struct signpost_selection *signposts;
    const struct heap_track *memory; // Or NULL.
    const struct warning_list *warnings;

    struct text_list files;
    /// The options that no switch in the page changes. An option's value is the next item, and
    /// that of a flag is NULL.
    struct text_list fixed_options;

    /// NULL leaves all source text out. What it returns lasts until the page is written.
    struct page_source (*find_source)(void *context, string_id file, const char *function);
    void *context;
};

/// Fails, if at all, before it writes anything.
MUST_USE bool page_write(const struct page *page, struct sink *out, struct error *err);
