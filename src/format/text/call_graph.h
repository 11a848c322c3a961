// What the reports of macOS's `sample` and `spindump` share: a tree of sample counts for each
// thread, and after the threads of a process its Binary Images.
#pragma once

#include "format/text/outline.h"
#include "format/text/text.h"

/// A frame whose image is not known yet.
struct graph_frame {
    uint32_t row;
    string_id name; // 0 if it has none.
    string_id module;
    uint64_t load_address; // 0 if the row does not give it.
    struct frame frame;
};

struct graph_image {
    uint64_t last_address;
    struct image image;
};

struct call_graph {
    struct profile *profile;
    struct table *table;
    struct conditions *conditions;
    process_id process;
    string_id architecture;
    enum { IN_HEADER, IN_THREADS, IN_STATISTICS, IN_IMAGES } section;
    struct outline outline;
    ARRAY(struct graph_frame) frames;
    ARRAY(struct graph_image) images;
};

/// Reads a whole report. `read_line` gets the graph as its context.
MUST_USE bool call_graph_read(struct source *source, const char *table_name,
                              text_line_reader *read_line, struct profile *profile,
                              struct error *err);

/// Takes what both reports say in lines such as "Path: /bin/ls" or "Process: ls [301]".
MUST_USE bool call_graph_read_field(struct call_graph *graph, struct str line, struct error *err);
/// Reads a line of Binary Images. Any other is ignored.
void call_graph_read_image(struct call_graph *graph, struct str line);

/// `thread` needs no process.
MUST_USE bool call_graph_add_thread(struct call_graph *graph, struct thread thread, uint64_t count,
                                    struct error *err);
/// `name` is "???" for a frame without one.
MUST_USE bool call_graph_add_frame(struct call_graph *graph, size_t indent, uint64_t count,
                                   struct str name, struct graph_frame frame, struct error *err);

/// Removes "[0x1f3a]" or "[0x1f3a,0x1f40]" and all after it from `text`, which `after` then holds.
/// Returns the first address, or 0.
uint64_t call_graph_take_address(struct str *text, struct str *after);
/// Removes " + 123" from the end of `text`, and returns the number, or 0.
uint64_t call_graph_take_offset(struct str *text);
