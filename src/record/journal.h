// The way from the recorder to its file. Naming an address can take as long as reading a large
// debug file, so a thread of its own names, compresses and writes while the samples are drained.
#pragma once

#include <pthread.h>

#include "format/tgist/writer.h"
#include "record/locator.h"

struct batch {
    ARRAY(struct place) places; // They get the next location ids, and are written first.
    struct buffer records;
};

/// One run's. A zeroed journal can be stopped.
struct journal {
    struct batch pending; // The recorder adds to this.

    struct tgist_writer *writer;
    struct locator *locator;
    pthread_t thread;
    bool has_thread;
    bool has_begun;
    pthread_mutex_t lock; // Guards the rest.
    pthread_cond_t changed;
    struct batch queued;
    bool is_stopping;
};

/// Starts a run. The journal has both arguments to itself until it stops.
void journal_start(struct journal *journal, struct tgist_writer *writer, struct locator *locator);
/// Hands on what is pending, without waiting.
void journal_flush(struct journal *journal);
/// Waits until everything is written.
void journal_stop(struct journal *journal);
