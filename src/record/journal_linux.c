#include "record/journal.h"

static void batch_deinit(struct batch *batch)
{
    array_deinit(&batch->places);
    buffer_deinit(&batch->records);
}

static void batch_move(struct batch *to, struct batch *from)
{
    for (size_t i = 0; i < from->places.count; i++) {
        ARRAY_PUSH(&to->places, from->places.items[i]);
    }
    buffer_append(&to->records, buffer_str(&from->records));
    from->places.count = 0;
    from->records.length = 0;
}

static void write_batch(struct journal *journal, struct batch *batch)
{
    CLEANUP(buffer_deinit) struct buffer out = {0};
    if (!journal->has_begun) {
        // Not earlier: replacing a file can wait for the disk.
        tgist_writer_publish(journal->writer);
        tgist_end(&out, tgist_begin(&out, TGIST_RUN));
        journal->has_begun = true;
    }
    for (size_t i = 0; i < batch->places.count; i++) {
        locator_put_location(journal->locator, &batch->places.items[i], &out);
    }
    buffer_append(&out, buffer_str(&batch->records));
    tgist_writer_append(journal->writer, buffer_str(&out));
    batch_deinit(batch);
}

static void *write_batches(void *context)
{
    struct journal *journal = context;
    for (bool is_last = false; !is_last;) {
        pthread_mutex_lock(&journal->lock);
        while (journal->queued.records.length == 0 && !journal->is_stopping) {
            pthread_cond_wait(&journal->changed, &journal->lock);
        }
        struct batch batch = journal->queued;
        journal->queued = (struct batch){0};
        is_last = journal->is_stopping;
        pthread_mutex_unlock(&journal->lock);
        write_batch(journal, &batch);
    }
    return NULL;
}

void journal_start(struct journal *journal, struct tgist_writer *writer, struct locator *locator)
{
    *journal = (struct journal){.writer = writer,
                                .locator = locator,
                                .lock = PTHREAD_MUTEX_INITIALIZER,
                                .changed = PTHREAD_COND_INITIALIZER};
    locator_start_run(locator);
    journal->has_thread = pthread_create(&journal->thread, NULL, write_batches, journal) == 0;
}

void journal_flush(struct journal *journal)
{
    if (!journal->has_thread) {
        write_batch(journal, &journal->pending);
        return;
    }
    pthread_mutex_lock(&journal->lock);
    batch_move(&journal->queued, &journal->pending);
    pthread_cond_signal(&journal->changed);
    pthread_mutex_unlock(&journal->lock);
}

void journal_stop(struct journal *journal)
{
    if (journal->writer != NULL) {
        journal_flush(journal);
    }
    if (journal->has_thread) {
        pthread_mutex_lock(&journal->lock);
        journal->is_stopping = true;
        pthread_cond_signal(&journal->changed);
        pthread_mutex_unlock(&journal->lock);
        pthread_join(journal->thread, NULL);
    }
    batch_deinit(&journal->pending);
    *journal = (struct journal){0};
}
